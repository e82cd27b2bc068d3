"""The Verdict page."""

from dataclasses import replace

from fastapi import APIRouter, Request, Response

from agentgauge.charts.base import colours
from agentgauge.charts.sliders import sliders
from agentgauge.errors import BadInput
from agentgauge.features.comments import comments
from agentgauge.features.comments.comments import Topic
from agentgauge.features.comments.pages import LATEST
from agentgauge.features.mlflow.matching import survey
from agentgauge.features.projects.current import CurrentProject
from agentgauge.features.runs import variants
from agentgauge.features.trees import starter, trees
from agentgauge.features.verdicts import saved_verdicts, verdicts
from agentgauge.features.verdicts.pages.view import VerdictView
from agentgauge.features.verdicts.views import Asked, TableFormat, query_of, verdict_download
from agentgauge.scoring.starter.building import SOURCE_NAMES
from agentgauge.scoring.trees.tree import Node
from agentgauge.store.paging import Window
from agentgauge.web.dependencies import Db, SignedIn
from agentgauge.web.forms import redirect
from agentgauge.web.pinning import ShownVerdict, hand_over_verdict
from agentgauge.web.templating import render, url

router = APIRouter(prefix="/projects/{project_id}")

_RECENT_SAVED = Window(limit=5)


@router.get("/verdict")
def verdict_page(
    request: Request,
    project: CurrentProject,
    question: Asked,
    caller: SignedIn,
    db: Db,
    drawn: str | None = None,
) -> Response:
    stored = trees.of_project(
        db, caller, project_id=project.id, tree_id=question.tree, version=question.version
    )
    names = variants.names(db, caller, project_id=project.id)
    unmatched = survey.notice(db, caller, project_id=project.id)
    if stored is None:
        return render(
            request, "verdicts/no_tree.html", project=project, has_data=bool(names), unmatched=unmatched
        )
    question = replace(
        question, tree=stored.id, weights=verdicts.changed_weights(stored.tree, question.weights)
    )

    def address(page: str = "verdict", **changes: object) -> str:
        return url(f"/projects/{project.id}/{page}", **query_of(question) | changes)

    view = problem = None
    try:
        answer = verdicts.ask(db, caller, project_id=project.id, question=question)
        view = VerdictView(
            answer, project.id, colours(names), lambda node: address(node=node, leaf=None), drawn
        )
        hand_over_verdict(
            request, ShownVerdict(question.node or stored.tree.name, answer, view.ranking, question)
        )
    except BadInput as refusal:
        problem = refusal.message
    path = _path_to(stored.tree.root, question.node) or [stored.tree.root]
    topic = Topic(tree=stored.id, version=stored.version, node=path[-1].name if len(path) > 1 else None)
    # Finding these reads every metric's name, which a moving slider should not wait for.
    advised = project.allows("write") and len(path) == 1 and "x-refresh" not in request.headers
    unweighed = starter.unweighed(db, caller, project_id=project.id, tree=stored.tree) if advised else []
    return render(
        request,
        "verdicts/live.html",
        status=200 if problem is None else 422,
        project=project,
        stored=stored,
        question=question,
        address=address,
        own_weights=url(request.url.path, **query_of(replace(question, weights={}))),
        pin_address=address(drawn=drawn or None),
        thread=comments.thread(db, caller, project_id=project.id, topic=topic, window=LATEST),
        view=view,
        problem=problem,
        path=path,
        names=names,
        unmatched=unmatched,
        unweighed={source: SOURCE_NAMES[source].lower() for source in unweighed},
        sliders=sliders(view.answer.verdict) if view else [],
        trees=trees.list_trees(db, caller, project_id=project.id, window=Window()).items,
        saved=saved_verdicts.list_saved(db, caller, project_id=project.id, window=_RECENT_SAVED),
    )


@router.get("/verdict.{table_format}")
def verdict_table(
    project_id: int, table_format: TableFormat, question: Asked, caller: SignedIn, db: Db
) -> Response:
    return verdict_download(verdicts.ask(db, caller, project_id=project_id, question=question), table_format)


@router.post("/verdict/weights")
def keep_weights(project_id: int, question: Asked, caller: SignedIn, db: Db) -> Response:
    stored = verdicts.keep_weights(db, caller, project_id=project_id, question=question)
    query = query_of(replace(question, version=None, weights={}))
    return redirect(
        url(f"/projects/{project_id}/verdict", **query), f"The weights are saved as version {stored.version}."
    )


def _path_to(node: Node, name: str | None) -> list[Node]:
    """From this node down to the one of that name. Empty where there is none."""
    if node.name == name:
        return [node]
    return next(([node, *below] for child in node.children if (below := _path_to(child, name))), [])
