"""A first tree, made from the metrics that a project has."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

from agentgauge.access.roles import Caller, check_role
from agentgauge.errors import BadInput
from agentgauge.features.samples import contents
from agentgauge.features.trees import trees
from agentgauge.features.trees.catalogue import Catalogue, catalogue_of, suggested
from agentgauge.features.trees.trees import StoredTree
from agentgauge.records.limits import Limits
from agentgauge.records.series import Source
from agentgauge.scoring.starter.building import SOURCE_NAMES, branch, first_tree
from agentgauge.scoring.starter.directions import Better
from agentgauge.scoring.starter.doubts import is_named_as_result
from agentgauge.scoring.starter.fitting import fits_of
from agentgauge.scoring.starter.suggestions import LeafSuggestion
from agentgauge.scoring.starter.weighing import COSTS_WEIGHT, only_costs
from agentgauge.scoring.trees import edits
from agentgauge.scoring.trees.tree import Tree
from agentgauge.store.database import Database
from agentgauge.store.lengths import checked_name
from agentgauge.store.paging import Page, Window, slice_of
from agentgauge.wording import nearest, quoted

DEFAULT_NAME = "Overall score"

_EVIDENCE = {"metrics", "journals", "ratings", "sweeps", "matches"}


@dataclass(frozen=True, slots=True)
class MetricChoice:
    """A metric to weigh. An end of its range that is not given comes from the data.

    With no direction, it takes the suggested one, or waits for one if none is certain.
    """

    metric: str
    better: Better | None
    low: float | None = None
    high: float | None = None


def suggestions(
    db: Database, caller: Caller, *, project_id: int, window: Window, find: str = ""
) -> Page[LeafSuggestion]:
    """List how each metric whose name holds every word of `find` would be scored, the likeliest results first."""
    catalogue = catalogue_of(db, caller, project_id)
    wanted = find.casefold().split()
    page = slice_of([n for n in catalogue.metrics if all(word in n.casefold() for word in wanted)], window)
    return page.holding(suggested(db, caller, catalogue, page.items))


def settled(
    db: Database, caller: Caller, *, project_id: int, choices: Sequence[MetricChoice]
) -> list[LeafSuggestion]:
    """Check each choice, and fill in from the data what it leaves open."""
    return _settled(db, caller, catalogue_of(db, caller, project_id), choices)


def start(
    db: Database,
    caller: Caller,
    *,
    project_id: int,
    name: str = DEFAULT_NAME,
    choices: Sequence[MetricChoice] | None = None,
    limits: Limits | None = None,
) -> StoredTree:
    """Add a tree of the chosen metrics. With no `choices`, it takes the suggested ones."""
    check_role(db, caller, project_id=project_id)
    catalogue = catalogue_of(db, caller, project_id)
    if choices is None:
        found = suggested(db, caller, catalogue, catalogue.candidates)
        chosen = [suggestion for suggestion in found if not suggestion.left_out]
    else:
        chosen = _settled(db, caller, catalogue, choices)
    if not chosen:
        raise BadInput(
            "This project has no metrics yet. Add data first."
            if not catalogue.metrics
            else "A tree needs a metric. Choose at least one that says how good a variant is."
        )
    tree = first_tree(checked_name(name, "A tree's name"), chosen, catalogue.ambiguous)
    by_hand = {choice.metric for choice in choices or () if (choice.low, choice.high) != (None, None)}
    fits = fits_of(leaf for leaf in tree.root.leaves() if leaf.metric not in by_hand)
    tree = edits.checked(tree, limits or Limits())
    return trees.create(db, caller, project_id=project_id, tree=tree, fits=fits)


def unweighed(db: Database, caller: Caller, *, project_id: int, tree: Tree) -> list[Source]:
    """List the sources that have results, none of which the tree reads, where a project has several sources."""
    # Every view of a verdict asks, and most projects can be answered without listing their metrics.
    if len(contents.parts_in_use(db, caller, project_id=project_id) & _EVIDENCE) < 2:
        return []
    catalogue = catalogue_of(db, caller, project_id)
    likely = (catalogue.metrics[name] for name in catalogue.candidates)
    having = {metric.source for metric in likely if metric.type != "category" or is_named_as_result(metric)}
    return [source for source in SOURCE_NAMES if source in having - _sources_read(tree, catalogue)]


def with_source(db: Database, caller: Caller, *, project_id: int, tree: Tree, source: str) -> Tree:
    """Add the results of a source that the tree lacks, weighing as much as each source there. Nothing is stored."""
    catalogue = catalogue_of(db, caller, project_id)
    names = [
        n for n in catalogue.candidates if catalogue.metrics[n].source == source and n not in tree.metrics
    ]
    found = suggested(db, caller, catalogue, names)
    chosen = [each for each in found if not each.left_out] or [each for each in found if each.means]
    if not chosen:
        return tree
    weighed = {each.metric for each in chosen} | {leaf.metric for leaf in tree.root.leaves() if leaf.weight}
    chosen = [each if each.copy_of in weighed else replace(each, copy_of=None) for each in chosen]
    sources = max(len(_sources_read(tree, catalogue)), 1)
    weight = sum(abs(child.weight) for child in tree.root.children) / sources
    if only_costs(tree.root):
        weight /= COSTS_WEIGHT
    for node in branch(chosen, {each.name for each in tree.root.walk()}, catalogue.ambiguous):
        tree = edits.add(
            tree, tree.root.name, replace(node, weight=round(node.weight * (round(weight, 2) or 1.0), 4))
        )
    return tree


def _sources_read(tree: Tree, catalogue: Catalogue) -> set[Source]:
    known = (leaf for leaf in tree.root.leaves() if leaf.metric in catalogue.metrics)
    return {leaf.source or catalogue.metrics[leaf.metric or ""].source for leaf in known}


def _settled(
    db: Database, caller: Caller, catalogue: Catalogue, choices: Sequence[MetricChoice]
) -> list[LeafSuggestion]:
    by_name: dict[str, MetricChoice] = {}
    for choice in choices:
        metric, name = catalogue.metrics.get(choice.metric), quoted(choice.metric)
        if metric is None:
            raise BadInput(
                f"This project has no metric {name}.", hint=nearest(choice.metric, catalogue.metrics)
            )
        if metric.misfit and choice.better:
            raise BadInput(metric.misfit)
        if choice.metric in by_name:
            raise BadInput(f"{name} is chosen twice. Keep one.")
        by_name[choice.metric] = choice
    found = suggested(db, caller, catalogue, by_name, {name: each.better for name, each in by_name.items()})
    return [_as_chosen(suggestion, by_name[suggestion.metric]) for suggestion in found]


def _as_chosen(suggestion: LeafSuggestion, choice: MetricChoice) -> LeafSuggestion:
    if suggestion.is_text and choice.better and not suggestion.levels:
        raise BadInput(f"{quoted(choice.metric)} holds text. Add it in the editor, and score each text.")
    low = suggestion.low if choice.low is None else choice.low
    high = suggestion.high if choice.high is None else choice.high
    if not (low < high and math.isfinite(high - low)):
        raise BadInput(
            f"The range of {quoted(choice.metric)} is {low:g} to {high:g}. It must run from a lower number "
            "to a higher one; its direction says which end is better."
        )
    if suggestion.assumed and (choice.low, choice.high) != (None, None):
        raise BadInput(f"{quoted(choice.metric)} has a range, but no direction. Say which end is better.")
    return replace(suggestion, low=low, high=high, left_out=None)
