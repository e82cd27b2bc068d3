"""A first tree, made from the metrics that a project has."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from sqlalchemy import select

from agentgauge.errors import BadInput
from agentgauge.records.limits import Limits
from agentgauge.records.series import Metric
from agentgauge.scoring.starter.names import Better, direction_in, reasons_against
from agentgauge.scoring.starter.suggestions import Suggestion, first_tree, suggest
from agentgauge.scoring.trees import edits
from agentgauge.services import samples, trees
from agentgauge.services.access import Caller
from agentgauge.services.checks import checked_name
from agentgauge.services.paging import Page, Window, slice_of
from agentgauge.services.rights import check_role
from agentgauge.services.trees import StoredTree
from agentgauge.store.database import Database
from agentgauge.store.tables.projects import VariantRow
from agentgauge.wording import nearest, quoted

DEFAULT_NAME = "Overall score"
MOST_SUGGESTED = 100


@dataclass(frozen=True, slots=True)
class Choice:
    """A metric to weigh. An end of its range that is not given comes from the data."""

    metric: str
    better: Better
    low: float | None = None
    high: float | None = None


@dataclass(frozen=True, slots=True)
class _Catalogue:
    """A project's metrics, the likeliest results first. `ambiguous` names come from several sources."""

    metrics: dict[str, Metric]
    reasons: dict[str, str]
    ambiguous: frozenset[str]

    @property
    def candidates(self) -> list[str]:
        return [name for name in self.metrics if name not in self.reasons]


def suggestions(
    db: Database, caller: Caller, *, project_id: int, window: Window, find: str = ""
) -> Page[Suggestion]:
    """The metrics whose names hold every word of `find`, with the likeliest results first."""
    catalogue = _catalogue(db, caller, project_id)
    wanted = find.casefold().split()
    page = slice_of([n for n in catalogue.metrics if all(word in n.casefold() for word in wanted)], window)
    return Page(_suggest(db, caller, project_id, catalogue, page.items), page.total, page.limit, page.offset)


def settled(db: Database, caller: Caller, *, project_id: int, choices: Sequence[Choice]) -> list[Suggestion]:
    """Each choice, checked, with what it leaves open filled in from the data."""
    return _settled(db, caller, project_id, _catalogue(db, caller, project_id), choices)


def start(
    db: Database,
    caller: Caller,
    *,
    project_id: int,
    name: str = DEFAULT_NAME,
    choices: Sequence[Choice] | None = None,
    limits: Limits | None = None,
) -> StoredTree:
    """Add a tree that weighs the chosen metrics alike. With no `choices`, it takes the suggested ones."""
    check_role(db, caller, project_id=project_id)
    catalogue = _catalogue(db, caller, project_id)
    if choices is None:
        found = _suggest(db, caller, project_id, catalogue, catalogue.candidates)
        chosen = [suggestion for suggestion in found if not suggestion.left_out]
    else:
        chosen = _settled(db, caller, project_id, catalogue, choices)
    if not chosen:
        raise BadInput(
            "This project has no metrics yet. Add data first."
            if not catalogue.metrics
            else "A tree needs a metric. Choose at least one that says how good a variant is."
        )
    tree = first_tree(checked_name(name, "A tree's name"), chosen, catalogue.ambiguous)
    return trees.create(db, caller, project_id=project_id, tree=edits.checked(tree, limits or Limits()))


def _catalogue(db: Database, caller: Caller, project_id: int) -> _Catalogue:
    listed = samples.list_metrics(db, caller, project_id=project_id)
    named = {metric.name: metric for metric in reversed(listed)}
    ambiguous = frozenset(metric.name for metric in listed if metric.source != named[metric.name].source)
    with db.read() as session:
        stated = session.scalars(select(VariantRow.parameters).where(VariantRow.project_id == project_id))
        parameters = {name for each in stated for name in each}
    metrics = [named[name] for name in dict.fromkeys(metric.name for metric in listed)]
    reasons = reasons_against(metrics, parameters)
    likely = [metric for metric in metrics if metric.name not in reasons]
    if len(likely) > MOST_SUGGESTED:
        likely.sort(key=lambda metric: direction_in(metric) is None)
        beyond = (metric.name for metric in likely[MOST_SUGGESTED:])
        reasons |= dict.fromkeys(beyond, f"Past the first {MOST_SUGGESTED}")
    ordered = {metric.name: metric for metric in (*likely, *metrics)}
    return _Catalogue(ordered, reasons, ambiguous)


def _suggest(
    db: Database, caller: Caller, project_id: int, catalogue: _Catalogue, names: Collection[str]
) -> list[Suggestion]:
    # Whether one metric is worth using depends on the other candidates, so they are always read too.
    read = dict.fromkeys([*catalogue.candidates, *names])
    evidence = samples.gather(db, caller, project_id=project_id, metrics=read)
    found = suggest([catalogue.metrics[name] for name in read], evidence, catalogue.reasons)
    by_name = {suggestion.metric: suggestion for suggestion in found}
    return [by_name[name] for name in names]


def _settled(
    db: Database, caller: Caller, project_id: int, catalogue: _Catalogue, choices: Sequence[Choice]
) -> list[Suggestion]:
    by_name: dict[str, Choice] = {}
    for choice in choices:
        metric, name = catalogue.metrics.get(choice.metric), quoted(choice.metric)
        if metric is None:
            raise BadInput(f"This project has no metric {name}.{nearest(choice.metric, catalogue.metrics)}")
        if metric.type == "category":
            raise BadInput(metric.misfit or f"{name} holds text. Add it in the editor, and score each text.")
        if choice.metric in by_name:
            raise BadInput(f"{name} is chosen twice. Keep one.")
        by_name[choice.metric] = choice
    found = _suggest(db, caller, project_id, catalogue, by_name)
    return [_as_chosen(suggestion, by_name[suggestion.metric]) for suggestion in found]


def _as_chosen(suggestion: Suggestion, choice: Choice) -> Suggestion:
    low = suggestion.low if choice.low is None else choice.low
    high = suggestion.high if choice.high is None else choice.high
    if not (low < high and math.isfinite(high - low)):
        raise BadInput(
            f"The range of {quoted(choice.metric)} is {low:g} to {high:g}. It must run from a lower number "
            "to a higher one; its direction says which end is better."
        )
    assumed = suggestion.assumed and choice.better == suggestion.better
    return replace(suggestion, better=choice.better, assumed=assumed, low=low, high=high, left_out=None)
