"""The Verdict page, and verdicts saved from it."""

from dataclasses import replace

from fastapi import APIRouter, Request, Response

from agentgauge.charts.base import colours
from agentgauge.errors import BadInput, NotFound
from agentgauge.pages.comments import LATEST
from agentgauge.pages.current import CurrentProject
from agentgauge.pages.verdicts.view import sliders, view_of
from agentgauge.scoring.trees.tree import Node
from agentgauge.services import comments, saved_verdicts, trees, variants, verdicts
from agentgauge.services.comments import Topic
from agentgauge.services.paging import Window
from agentgauge.services.saved_verdicts import SavedVerdict
from agentgauge.services.verdicts import Question
from agentgauge.web.dependencies import Db, Paging, SignedIn
from agentgauge.web.forms import Submitted, redirect
from agentgauge.web.pinning import ShownVerdict, hand_over_verdict
from agentgauge.web.questions import WEIGHT_PREFIX, Asked
from agentgauge.web.templating import render, url
from agentgauge.web.verdict_tables import TableFormat, verdict_download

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
    if stored is None:
        return render(request, "verdicts/no_tree.html", project=project, has_data=bool(names))
    question = replace(
        question, tree=stored.id, weights=verdicts.changed_weights(stored.tree, question.weights)
    )

    def address(page: str = "verdict", **changes: object) -> str:
        return url(f"/projects/{project.id}/{page}", **_query(question) | changes)

    view = problem = None
    try:
        answer = verdicts.ask(db, caller, project_id=project.id, question=question)
        view = view_of(answer, project.id, colours(names), lambda node: address(node=node, leaf=None), drawn)
        hand_over_verdict(
            request, ShownVerdict(question.node or stored.tree.name, answer, view.ranking, question)
        )
    except BadInput as refusal:
        problem = refusal.message
    path = _path_to(stored.tree.root, question.node) or [stored.tree.root]
    topic = Topic(tree=stored.id, node=path[-1].name if len(path) > 1 else None)
    return render(
        request,
        "verdicts/live.html",
        status=200 if problem is None else 422,
        project=project,
        stored=stored,
        question=question,
        address=address,
        pin_address=address(drawn=drawn or None),
        thread=comments.thread(db, caller, project_id=project.id, topic=topic, window=LATEST),
        view=view,
        problem=problem,
        path=path,
        names=names,
        pinned=variants.baseline_and_latest(db, caller, project_id=project.id),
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
    query = _query(replace(question, version=None, weights={}))
    return redirect(
        url(f"/projects/{project_id}/verdict", **query), f"The weights are saved as version {stored.version}."
    )


@router.post("/verdicts")
def save_verdict(project_id: int, question: Asked, form: Submitted, caller: SignedIn, db: Db) -> Response:
    saved = saved_verdicts.save(
        db, caller, project_id=project_id, question=question, title=form.text("title")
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
    request: Request,
    project: CurrentProject,
    verdict_id: int,
    caller: SignedIn,
    db: Db,
    drawn: str | None = None,
) -> Response:
    saved = _within(project.id, saved_verdicts.get(db, caller, verdict_id=verdict_id))
    # A variant that was renamed since still needs a colour.
    names = [
        *variants.names(db, caller, project_id=project.id),
        *(v.name for v in saved.answer.verdict.variants),
    ]
    view = view_of(saved.answer, project.id, colours(dict.fromkeys(names)), lambda _node: None, drawn)
    hand_over_verdict(request, ShownVerdict(saved.title, saved.answer, view.ranking, saved.id))
    thread = comments.thread(db, caller, project_id=project.id, topic=Topic(verdict=saved.id), window=LATEST)
    return render(request, "verdicts/saved.html", project=project, saved=saved, view=view, thread=thread)


@router.get("/verdicts/{verdict_id}/table.{table_format}")
def saved_table(
    project_id: int, verdict_id: int, table_format: TableFormat, caller: SignedIn, db: Db
) -> Response:
    saved = _within(project_id, saved_verdicts.get(db, caller, verdict_id=verdict_id))
    return verdict_download(saved.answer, table_format)


def _within(project_id: int, saved: SavedVerdict) -> SavedVerdict:
    if saved.project_id != project_id:
        raise NotFound(f"This project has no saved verdict {saved.id}.")
    return saved


def _query(question: Question) -> dict[str, object]:
    return {
        "tree": question.tree,
        "version": question.version,
        "node": question.node,
        "leaf": question.leaves,
        "variant": question.variants,
        "running": "true" if question.running else None,
        "all_variants": "true" if question.all_variants else None,
        "first": question.first,
        "second": question.second,
        **{f"{WEIGHT_PREFIX}{name}": weight for name, weight in question.weights.items()},
    }


def _path_to(node: Node, name: str | None) -> list[Node]:
    """From this node down to the one of that name. Empty where there is none."""
    if node.name == name:
        return [node]
    return next(([node, *below] for child in node.children if (below := _path_to(child, name))), [])
