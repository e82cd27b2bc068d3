"""Builds the tree that some suggestions make."""

import re
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

from agentgauge.records.series import Source, ValueType
from agentgauge.scoring.starter.fitting import spanning
from agentgauge.scoring.starter.names import short_names
from agentgauge.scoring.starter.suggestions import LeafSuggestion
from agentgauge.scoring.starter.texts import scale_of
from agentgauge.scoring.starter.weighing import COSTS_WEIGHT, only_costs, weights
from agentgauge.scoring.trees.edits import unused_name
from agentgauge.scoring.trees.tree import Node, Require, Tree
from agentgauge.wording import quoted

ROOT = "Overall"
SOURCE_NAMES: dict[Source, str] = {
    "match": "Matches",
    "rating": "Ratings",
    "journal": "Journals",
    "anytime": "Anytime test",
    "measurement": "Measurements",
}
_PREFIX = re.compile(r"[^/]+(?=/)|\w+(?=\.\D)")


def first_tree(name: str, chosen: Sequence[LeafSuggestion], ambiguous: Collection[str] = ()) -> Tree:
    """Build a tree in which all sources count alike, and results outweigh costs.

    Only the `ambiguous` metrics, whose names come from several sources, have their source stated.
    """
    weighed = {each.metric for each in chosen if not each.assumed}
    by_source: dict[Source, list[LeafSuggestion]] = defaultdict(list)
    for each in sorted(chosen, key=lambda each: each.assumed):
        by_source[each.source].append(each if each.copy_of in weighed else replace(each, copy_of=None))
    taken = {ROOT}
    children: list[Node] = []
    for source in SOURCE_NAMES:
        members = by_source.get(source, [])
        if len(by_source) == 1:
            children += _nodes(members, taken, ambiguous)
        elif members:
            children += branch(members, taken, ambiguous)
    return Tree(name, Node(ROOT, children=tuple(children)))


def branch(
    chosen: Sequence[LeafSuggestion], taken: set[str], ambiguous: Collection[str] = ()
) -> tuple[Node, ...]:
    """Build the nodes of one source's metrics, to stand beside other sources'.

    The names that it uses are added to `taken`. They are one node, unless none has a weight. Ratings are optional,
    since they come later than a build's other evidence, or never. A source that tells only of costs weighs as costs
    do.
    """
    source = chosen[0].source
    nodes = _nodes(chosen, taken, ambiguous)
    if not any(node.weight for node in nodes):
        return nodes
    whole = nodes[0] if len(nodes) == 1 else Node(_claim(SOURCE_NAMES[source], taken), children=nodes)
    weight = COSTS_WEIGHT if only_costs(whole) else 1.0
    return (replace(whole, weight=weight, optional=whole.optional or source == "rating"),)


def leaf_of(chosen: LeafSuggestion, name: str, ambiguous: Collection[str] = (), weight: float = 1.0) -> Node:
    """Make a suggestion's leaf. A copy has no weight, but keeps its scale, so that the gate still watches it."""
    leaf = Node(
        name,
        metric=chosen.metric,
        source=chosen.source if chosen.metric in ambiguous else None,
        over_steps=chosen.over_steps,
        over_agents=chosen.over_agents,
        optional=chosen.optional,
    )
    if chosen.assumed:
        texts: ValueType | None = "category" if chosen.is_text else None
        return replace(leaf, weight=0.0, undecided=True, description=chosen.doubt, type=texts)
    return replace(
        leaf,
        weight=0.0 if chosen.copy_of else weight,
        description=chosen.copy_of
        and f"It says the same as {quoted(chosen.copy_of)}, which counts for both.",
        scale=scale_of(chosen.levels, chosen.better)
        if chosen.levels
        else spanning(chosen.low, chosen.high, chosen.better),
        require=Require(max=chosen.limit) if chosen.limit and chosen.better == "lower" else None,
    )


def _weights(chosen: Sequence[LeafSuggestion]) -> Mapping[str, float]:
    measured = (each for each in chosen if each.source == "measurement" and not each.copy_of)
    return weights({each.metric: None if each.assumed else each.better for each in measured})


def _nodes(chosen: Sequence[LeafSuggestion], taken: set[str], ambiguous: Collection[str]) -> tuple[Node, ...]:
    """Make the metrics' leaves.

    Measurements whose names start alike form a group, which weighs as much as its leaves together.
    """
    short = short_names([each.metric for each in chosen])
    weighed = _weights(chosen)
    groups: dict[str, list[Node]] = defaultdict(list)
    for each in chosen:
        # A group would keep the weight of an optional leaf that is dropped from it.
        is_grouped = each.source == "measurement" and not (each.assumed or each.optional)
        prefix = _PREFIX.match(each.metric) if is_grouped else None
        name = short[each.metric] if each.title == each.metric else each.title
        leaf = leaf_of(each, _claim(name, taken), ambiguous, weighed.get(each.metric, 1.0))
        groups[prefix[0].strip() if prefix else ""].append(leaf)
    nodes: list[Node] = []
    for group, leaves in groups.items():
        weight = round(sum(leaf.weight for leaf in leaves), 10)
        if group and weight and 1 < len(leaves) < len(chosen):
            nodes.append(Node(_claim(group, taken), weight=weight, children=tuple(leaves)))
        else:
            nodes += leaves
    return tuple(nodes)


def _claim(wanted: str, taken: set[str]) -> str:
    taken.add(free := unused_name(wanted, taken))
    return free
