"""The pages that find a group's weights, by pairwise questions or from the outcomes of past variants."""

from itertools import combinations

from fastapi import APIRouter, Request, Response

from agentgauge.access.roles import Caller
from agentgauge.charts.labels import shortened
from agentgauge.errors import BadInput
from agentgauge.features.projects.current import CurrentProject
from agentgauge.features.projects.projects import Project
from agentgauge.features.runs import variants
from agentgauge.features.trees import drafts, trees, weights
from agentgauge.features.trees.pages.common import TREE, CurrentTree, address
from agentgauge.features.trees.trees import StoredTree
from agentgauge.scoring.trees.tree import Node
from agentgauge.scoring.weights.learning import LearntWeights, variants_needed
from agentgauge.scoring.weights.pairwise import MOST_COMPARED, STRONGEST, PairwiseAnswer
from agentgauge.store.database import Database
from agentgauge.store.paging import Window, slice_of
from agentgauge.web.dependencies import Db, Paging, SignedIn
from agentgauge.web.forms import Form, Submitted, redirect
from agentgauge.web.templating import render, url
from agentgauge.wording import quoted

router = APIRouter()

_OUTCOMES_A_PAGE = 200

# An answer of 3 says that the first matters three times as much as the second, and -3 the reverse.
_TIMES = {
    str(step): step if step > 0 else 1 / -step
    for step in range(STRONGEST, -STRONGEST - 1, -1)
    if step not in (0, -1)
}


@router.get(TREE + "/weights")
def pairwise_page(
    request: Request,
    project: CurrentProject,
    stored: CurrentTree,
    caller: SignedIn,
    db: Db,
    node: str | None = None,
) -> Response:
    if not weights.weighable(stored.tree):
        return render(request, "trees/no_weights.html", project=project, stored=stored)
    group = weights.group_of(stored.tree, node)
    pairs = _pairs(group)
    answers = [
        PairwiseAnswer(first, second, _TIMES[given])
        for field, (first, second) in pairs.items()
        if (given := request.query_params.get(field, "")) in _TIMES
    ]
    found, lacking = None, None
    try:
        found = weights.from_answers(db, caller, tree_id=stored.id, node=group.name, answers=answers)
    except BadInput as refusal:
        lacking = refusal.message
    return render(
        request,
        "trees/pairwise.html",
        project=project,
        stored=stored,
        group=group,
        groups=weights.weighable(stored.tree),
        pairs=pairs,
        shortened=shortened,
        steps=[int(step) for step in _TIMES],
        answered=len(answers),
        found=found,
        lacking=lacking,
    )


def _pairs(group: Node) -> dict[str, tuple[str, str]]:
    """List the pairs to ask about, by field.

    Neighbours come first, since their answers alone are enough for a result.
    """
    names = [child.name for child in group.children]
    places = combinations(range(len(names)), 2) if len(names) <= MOST_COMPARED else ()
    return {f"{a}-{b}": (names[a], names[b]) for a, b in sorted(places, key=lambda pair: pair[1] - pair[0])}


@router.get(TREE + "/weights/learn")
def learning_page(
    request: Request,
    project: CurrentProject,
    stored: CurrentTree,
    caller: SignedIn,
    db: Db,
    window: Paging,
    node: str | None = None,
) -> Response:
    return _learning_page(request, project, stored, caller, db, node, window)


@router.post(TREE + "/weights/learn")
def learn(
    form: Submitted, project: CurrentProject, stored: CurrentTree, caller: SignedIn, db: Db, window: Paging
) -> Response:
    node = form.text("node")
    form.shown_by(lambda: _learning_page(form.request, project, stored, caller, db, node, window))
    learnt = weights.from_outcomes(
        db,
        caller,
        tree_id=stored.id,
        node=node,
        outcomes=_outcomes(form),
        lower_is_better=form.text("better") == "lower",
    )
    return _learning_page(form.request, project, stored, caller, db, node, window, learnt)


def _outcomes(form: Form) -> dict[str, float] | str:
    if form.text("from") == "metric":
        if not form.text("metric"):
            raise BadInput("Name the metric that holds the outcomes, or type them in.", field="metric")
        return form.text("metric")
    return {
        variant: form.number(f"outcome.{place}", f"The outcome of {quoted(variant)}")
        for place, variant in enumerate(form.texts("variant"))
        if form.text(f"outcome.{place}")
    }


def _learning_page(
    request: Request,
    project: Project,
    stored: StoredTree,
    caller: Caller,
    db: Database,
    node: str | None,
    window: Window,
    learnt: LearntWeights | None = None,
) -> Response:
    newest_first = variants.names(db, caller, project_id=project.id)[::-1]
    return render(
        request,
        "trees/learn.html",
        project=project,
        stored=stored,
        group=weights.group_of(stored.tree, node),
        groups=weights.weighable(stored.tree),
        variants=slice_of(newest_first, Window(_OUTCOMES_A_PAGE, window.offset)),
        metrics=drafts.metric_names(db, caller, project_id=project.id),
        learnt=learnt,
        variants_needed=variants_needed,
    )


@router.post(TREE + "/weights")
def use_weights(form: Submitted, stored: CurrentTree, caller: SignedIn, db: Db) -> Response:
    version = form.integer("version", "The version")
    group = trees.get(db, caller, tree_id=stored.id, version=version).tree.find(form.text("node"))
    found = {
        child.name: form.number(f"weight.{place}", f"The weight of {quoted(child.name)}")
        for place, child in enumerate(group.children)
        if f"weight.{place}" in form
    }
    saved = weights.save(db, caller, tree_id=stored.id, weights=found, edited_version=version)
    return redirect(
        url(address(saved), node=group.name), f"Saved the new weights as version {saved.version}."
    )
