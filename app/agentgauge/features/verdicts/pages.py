"""The Verdict page, and the pages of verdicts that were saved from it."""

from fastapi import APIRouter, Request, Response

from agentgauge.access.roles import Caller
from agentgauge.charts.tree import sliders
from agentgauge.errors import BadInput
from agentgauge.features.comments import comments
from agentgauge.features.comments.comments import CommentTopic
from agentgauge.features.comments.pages import LATEST
from agentgauge.features.mlflow.matching import survey
from agentgauge.features.projects.current import CurrentProject
from agentgauge.features.runs import variants
from agentgauge.features.samples import contents, windows
from agentgauge.features.trees import starter, trees
from agentgauge.features.verdicts import saved_verdicts, verdicts
from agentgauge.features.verdicts.api import download_verdict
from agentgauge.features.verdicts.views import (
    AskedVerdict,
    SavedVerdictParameters,
    TableFormat,
    VerdictParameters,
    VerdictResult,
    live_verdict,
    saved_verdict,
    verdict_download,
)
from agentgauge.scoring.starter.building import SOURCE_NAMES
from agentgauge.scoring.trees.tree import Node
from agentgauge.store.database import Database
from agentgauge.store.paging import Window
from agentgauge.web.dependencies import Db, Paging, SignedIn
from agentgauge.web.forms import Submitted, redirect
from agentgauge.web.templating import render, url

router = APIRouter(prefix="/projects/{project_id}")

_RECENT_SAVED = Window(limit=5)


@router.get("/verdict")
def verdict_page(
    request: Request, project: CurrentProject, asked: AskedVerdict, caller: SignedIn, db: Db
) -> Response:
    stored = trees.of_project(db, caller, project_id=project.id, tree_id=asked.tree, version=asked.version)
    names = variants.names(db, caller, project_id=project.id)
    unmatched = survey.notice(db, caller, project_id=project.id)
    if stored is None:
        return render(
            request,
            "verdicts/no_tree.html",
            project=project,
            has_data=bool(names),
            uses=contents.parts_in_use(db, caller, project_id=project.id),
            unmatched=unmatched,
        )
    asked = asked.but(tree=stored.id, weight=verdicts.changed_weights(stored.tree, asked.weight))

    def address(page: str = "verdict", **changes: object) -> str:
        return url(f"/projects/{project.id}/{page}", **asked.but(drawn=None).query() | changes)

    result = problem = None
    try:
        result = live_verdict(db, caller, project.id, asked)
    except BadInput as refusal:
        problem = refusal.message
    path = _path_to(stored.tree.root, asked.node) or [stored.tree.root]
    topic = CommentTopic(
        tree=stored.id, version=stored.version, node=path[-1].name if len(path) > 1 else None
    )
    # Finding these reads every metric's name, which a moving slider should not wait for.
    advised = project.allows("write") and len(path) == 1 and "x-refresh" not in request.headers
    unweighed = starter.unweighed(db, caller, project_id=project.id, tree=stored.tree) if advised else []
    return render(
        request,
        "verdicts/live.html",
        status=200 if problem is None else 422,
        project=project,
        stored=stored,
        question=asked.question,
        address=address,
        own_weights=asked.but(weight={}, drawn=None).address(project.id),
        thread=comments.thread(db, caller, project_id=project.id, topic=topic, window=LATEST),
        result=result,
        problem=problem,
        path=path,
        names=names,
        offered=_offered(db, caller, project.id, names, asked, result),
        unmatched=unmatched,
        unweighed={source: SOURCE_NAMES[source].lower() for source in unweighed},
        sliders=sliders(result.answer.verdict) if result else [],
        trees=trees.list_trees(db, caller, project_id=project.id, window=Window()).items,
        saved=saved_verdicts.list_saved(db, caller, project_id=project.id, window=_RECENT_SAVED),
    )


router.get("/verdict.{table_format}")(download_verdict)


@router.post("/verdict/weights")
def keep_weights(project_id: int, asked: AskedVerdict, caller: SignedIn, db: Db) -> Response:
    stored = verdicts.keep_weights(db, caller, project_id=project_id, question=asked.question)
    back = asked.but(version=None, weight={}).address(project_id)
    return redirect(back, f"The weights are saved as version {stored.version}.")


@router.post("/verdicts")
def save_verdict(project_id: int, asked: AskedVerdict, form: Submitted, caller: SignedIn, db: Db) -> Response:
    saved = saved_verdicts.save(
        db, caller, project_id=project_id, question=asked.question, title=form.text("title")
    )
    return redirect(f"/projects/{project_id}/verdicts/{saved.id}", "Saved. This page will never change.")


@router.get("/verdicts")
def saved_list(
    request: Request, project: CurrentProject, window: Paging, caller: SignedIn, db: Db
) -> Response:
    saved = saved_verdicts.list_saved(db, caller, project_id=project.id, window=window)
    return render(request, "verdicts/saved_list.html", project=project, saved=saved)


@router.get("/verdicts/{verdict_id}")
def saved_page(
    request: Request, project: CurrentProject, verdict_id: int, caller: SignedIn, db: Db
) -> Response:
    result = saved_verdict(db, caller, project.id, SavedVerdictParameters.of_request(request))
    thread = comments.thread(
        db, caller, project_id=project.id, topic=CommentTopic(verdict=verdict_id), window=LATEST
    )
    return render(request, "verdicts/saved.html", project=project, result=result, thread=thread)


@router.get("/verdicts/{verdict_id}/table.{table_format}")
def saved_table(
    project_id: int, verdict_id: int, table_format: TableFormat, caller: SignedIn, db: Db
) -> Response:
    result = saved_verdict(db, caller, project_id, SavedVerdictParameters(verdict_id=verdict_id))
    return verdict_download(result.answer, table_format)


def _offered(
    db: Database,
    caller: Caller,
    project_id: int,
    names: list[str],
    asked: VerdictParameters,
    result: VerdictResult | None,
) -> list[str]:
    """List the variants to choose from: the window's, those that are named, and a long verdict's older rivals."""
    window = windows.window_of(db, caller, project_id=project_id, before=asked.before, among=names)
    shown = (
        result.answer.verdict.variants
        if result and (result.answer.coverage or result.answer.baseline)
        else ()
    )
    offered = {*window.names, *asked.variant, *(variant.name for variant in shown)}
    return [name for name in names if name in offered]


def _path_to(node: Node, name: str | None) -> list[Node]:
    """List the nodes from this one down to the one of that name. Empty where there is none."""
    if node.name == name:
        return [node]
    return next(([node, *below] for child in node.children if (below := _path_to(child, name))), [])
