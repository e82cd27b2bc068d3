"""The pages that start a tree from the project's metrics."""

from collections.abc import Sequence

from fastapi import APIRouter, Request, Response

from agentgauge.access.roles import Caller
from agentgauge.charts.base import colours
from agentgauge.errors import BadInput
from agentgauge.features.projects.current import CurrentProject
from agentgauge.features.projects.projects import Project
from agentgauge.features.runs import variants
from agentgauge.features.samples.windows import window_of
from agentgauge.features.trees import fitting, starter
from agentgauge.features.trees.catalogue import MOST_SUGGESTED
from agentgauge.features.trees.pages.common import TREE, TREES, CurrentTree, address, exact, verdict_address
from agentgauge.features.trees.starter import MetricChoice
from agentgauge.scoring.starter.building import SOURCE_NAMES
from agentgauge.scoring.starter.directions import Better
from agentgauge.scoring.starter.suggestions import LeafSuggestion
from agentgauge.scoring.trees.changes import direction
from agentgauge.scoring.trees.tree import Tree
from agentgauge.store.database import Database
from agentgauge.store.paging import Window
from agentgauge.web.dependencies import Config, Db, SignedIn
from agentgauge.web.forms import Form, Submitted, redirect
from agentgauge.web.templating import render
from agentgauge.wording import listing, quoted

router = APIRouter()

_WAYS: dict[str, Better] = {"higher": "higher", "lower": "lower"}
_SHOWN = Window(MOST_SUGGESTED + 50)


@router.get(TREES + "/new")
def starter_page(request: Request, project: CurrentProject, caller: SignedIn, db: Db) -> Response:
    return _page(request, project, caller, db)


@router.post(TREES + "/new")
def start(form: Submitted, project: CurrentProject, caller: SignedIn, db: Db, settings: Config) -> Response:
    """Add a tree of the ticked metrics or, with no fields at all, of the suggested ones."""
    name, find = form.text("name") if "name" in form else starter.DEFAULT_NAME, form.text("find")
    form.shown_by(lambda: _page(form.request, project, caller, db, _ticked(form), find, name))
    choices = _choices(form) if "name" in form else None
    if form.text("do") == "find":
        return _page(form.request, project, caller, db, choices, find, name)
    stored = starter.start(
        db, caller, project_id=project.id, name=name, choices=choices, limits=settings.limits
    )
    then = address(stored) if form.text("do") == "edit" else verdict_address(stored)
    return redirect(then, _directions(stored.tree))


@router.post(TREE + "/directions")
def direct(form: Submitted, stored: CurrentTree, caller: SignedIn, db: Db) -> Response:
    """Give waiting leaves a direction.

    The button that was pressed says `higher`, `lower` or `neither` of every `leaf` in its form.
    """
    if form.text("better") not in (*_WAYS, "neither"):
        raise BadInput("Say whether higher or lower is better.", field="better")
    better = dict.fromkeys(map(_metric, form.texts("leaf")), _WAYS.get(form.text("better")))
    # A second click, or a page left open, must not undo what has been chosen since.
    better = {name: way for name, way in better.items() if name in stored.tree.waiting}
    saved = fitting.direct(db, caller, tree_id=stored.id, better=better)
    return redirect(verdict_address(saved), "" if saved == stored else f"Saved as version {saved.version}.")


def _ticked(form: Form) -> list[MetricChoice] | None:
    """Read the ticked metrics alone. The refused page fills in the rest as it was typed."""
    return [MetricChoice(_metric(sent), None) for sent in form.texts("use")] if "name" in form else None


def _metric(sent: str) -> str:
    """Read a metric's name. A browser sends a line break, as NetLogo's reporters may have, in Windows's form."""
    return sent.replace("\r\n", "\n")


def _choices(form: Form) -> list[MetricChoice]:
    def end(field: str, metric: str) -> float | None:
        name = f"{field}:{metric}"
        # An end that is left as it was shown still comes from the data.
        if form.text(name) in ("", form.text(f"fitted-{name}")):
            return None
        return form.number(name, f"The {field} end of {quoted(metric)}")

    return [
        MetricChoice(_metric(m), _WAYS.get(form.text(f"better:{m}")), end("low", m), end("high", m))
        for m in form.texts("use")
    ]


def _directions(tree: Tree) -> str:
    """Say which directions were taken, so that none goes unnoticed."""
    leaves = tree.root.leaves()
    if len(tree.waiting) == len(leaves):
        return ""
    told = (
        f"{better.capitalize()} counts as better for {listing(names, most=4)}."
        for better in ("higher", "lower")
        if (names := [quoted(leaf.name, 40) for leaf in leaves if direction(leaf) == better])
    )
    return f"{' '.join(told)} You can change this, and the weights, in the tree's editor."


def _page(
    request: Request,
    project: Project,
    caller: Caller,
    db: Database,
    choices: Sequence[MetricChoice] | None = None,
    find: str = "",
    name: str = starter.DEFAULT_NAME,
) -> Response:
    found = starter.suggestions(db, caller, project_id=project.id, window=_SHOWN, find=find)
    ticked: list[LeafSuggestion] = [suggestion for suggestion in found.items if not suggestion.left_out]
    if choices is not None:
        ticked = starter.settled(db, caller, project_id=project.id, choices=choices)
    used = {suggestion.metric for suggestion in ticked}
    return render(
        request,
        "trees/new.html",
        project=project,
        name=name,
        find=find,
        found=found,
        ticked=ticked,
        choices={choice.metric: choice for choice in choices or ()},
        others=[suggestion for suggestion in found.items if suggestion.metric not in used],
        colours=colours(variants.names(db, caller, project_id=project.id)),
        source_names=SOURCE_NAMES,
        window=window_of(db, caller, project_id=project.id),
        most_ticked=MOST_SUGGESTED,
        exact=exact,
    )
