"""The tree that some suggestions make."""

import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Literal

from agentgauge.records.series import Source
from agentgauge.scoring.starter.names import short_names
from agentgauge.scoring.starter.observed import spanning
from agentgauge.scoring.starter.suggestions import Suggestion
from agentgauge.scoring.trees.edits import unused_name
from agentgauge.scoring.trees.tree import Node, Tree

Style = Literal["plain", "balanced"]

ROOT = "Overall"
SOURCE_NAMES: dict[Source, str] = {
    "rating": "Ratings",
    "journal": "Journals",
    "anytime": "Anytime test",
    "measurement": "Measurements",
}
_PREFIX = re.compile(r"[^/]+(?=/)|\w+(?=\.\D)")


def first_tree(
    name: str, chosen: Sequence[Suggestion], style: Style, ambiguous: Collection[str] = ()
) -> Tree:
    """In a plain tree all metrics count alike. In a balanced one all sources do, however many metrics each has.

    Only the `ambiguous` metrics, whose names come from several sources, have their source stated.
    """
    by_source: dict[Source, list[Suggestion]] = defaultdict(list)
    for suggestion in chosen:
        by_source[suggestion.source].append(suggestion)
    taken = {ROOT}
    if len(by_source) == 1:
        return Tree(name, Node(ROOT, children=_nodes(chosen, taken, ambiguous)))
    if style == "balanced":
        branches = (branch(by_source[each], taken, ambiguous) for each in SOURCE_NAMES if each in by_source)
        return Tree(name, Node(ROOT, children=tuple(branches)))
    children: list[Node] = []
    for source, members in by_source.items():
        if source == "measurement":
            children += _nodes(members, taken, ambiguous)
        else:
            children.append(replace(branch(members, taken, ambiguous), weight=len(members), optional=False))
    return Tree(name, Node(ROOT, children=tuple(children)))


def branch(chosen: Sequence[Suggestion], taken: set[str], ambiguous: Collection[str] = ()) -> Node:
    """One source's metrics, to stand beside other sources'. The names that it uses are added to `taken`.

    Ratings are optional, since they come later than a build's other evidence, or never.
    """
    source = chosen[0].source
    nodes = _nodes(chosen, taken, ambiguous)
    whole = nodes[0] if len(nodes) == 1 else Node(_claim(SOURCE_NAMES[source], taken), children=nodes)
    return replace(whole, weight=1.0, optional=source == "rating")


def leaf_of(chosen: Suggestion, name: str, ambiguous: Collection[str] = ()) -> Node:
    return Node(
        name,
        metric=chosen.metric,
        source=chosen.source if chosen.metric in ambiguous else None,
        over_steps=chosen.over_steps,
        over_agents=chosen.over_agents,
        scale=spanning(chosen.low, chosen.high, chosen.better),
    )


def _nodes(chosen: Sequence[Suggestion], taken: set[str], ambiguous: Collection[str]) -> tuple[Node, ...]:
    """Measurements whose names start alike form a group, which weighs as much as its leaves together."""
    short = short_names([each.metric for each in chosen])
    groups: dict[str, list[Node]] = defaultdict(list)
    for each in chosen:
        prefix = _PREFIX.match(each.metric) if each.source == "measurement" else None
        name = short[each.metric] if each.title == each.metric else each.title
        groups[prefix[0].strip() if prefix else ""].append(leaf_of(each, _claim(name, taken), ambiguous))
    nodes: list[Node] = []
    for group, leaves in groups.items():
        if group and 1 < len(leaves) < len(chosen):
            nodes.append(Node(_claim(group, taken), weight=len(leaves), children=tuple(leaves)))
        else:
            nodes += leaves
    return tuple(nodes)


def _claim(wanted: str, taken: set[str]) -> str:
    taken.add(free := unused_name(wanted, taken))
    return free
