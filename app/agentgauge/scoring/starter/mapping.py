"""Pointing a ready-made tree's leaves at a project's own metrics."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace

from agentgauge.errors import BadInput
from agentgauge.records.samples import Evidence
from agentgauge.scoring.pruning import only_leaves
from agentgauge.scoring.scales import Linear
from agentgauge.scoring.starter.names import words
from agentgauge.scoring.starter.observed import Observed, observe, stretched
from agentgauge.scoring.tree import Node, Tree
from agentgauge.wording import quoted

_SAME_MEANING = {"reward": "return", "rew": "return", "ep": "episode", "success": "win", "won": "win"}
_FILLERS = frozenset(("mean", "avg", "total", "rate", "per", "of", "num", "count"))


def likely_metrics(tree: Tree, known: Sequence[str]) -> dict[str, str | None]:
    """For each leaf, the known metric of the same name, or else the shortest that has all its words."""
    meanings = {name: _meaning(name) for name in known}

    def likely(wanted: str) -> str | None:
        meaning = _meaning(wanted)
        # One letter, such as `r`, is too little to go by.
        if wanted in meanings or sum(map(len, meaning)) < 2:
            return wanted if wanted in meanings else None
        fitting = (name for name, has in meanings.items() if meaning <= has)
        return min(fitting, key=lambda name: (len(meanings[name]), "mean" not in words(name)), default=None)

    found = {metric: likely(metric) for metric in tree.metrics}
    return {leaf.name: found[leaf.metric or ""] for leaf in tree.root.leaves()}


def _meaning(name: str) -> frozenset[str]:
    return frozenset(_SAME_MEANING.get(word, word) for word in words(name)) - _FILLERS


def mapped(tree: Tree, metrics: Mapping[str, str | None]) -> Tree:
    """`metrics` has a metric for some leaves' names, or None to leave that leaf out. The rest stay as they are."""
    leaves = {leaf.name for leaf in tree.root.leaves()}
    if others := metrics.keys() - leaves:
        group = tree.find(min(others))
        raise BadInput(f"{quoted(group.name)} is a group. Only a leaf reads a metric.", field="metrics")
    root = only_leaves(tree.root, {name for name in leaves if metrics.get(name, name)})
    if root is None:
        raise BadInput("Every leaf is left out. Give at least one of them a metric.")

    def pointed(leaf: Node) -> Node:
        metric = metrics.get(leaf.name) or leaf.metric
        return leaf if metric == leaf.metric else replace(leaf, metric=metric, source=None)

    return replace(tree, root=_with_leaves(root, pointed))


def refitted(tree: Tree, names: Collection[str], evidence: Evidence) -> Tree:
    """The named leaves' straight scales span their data instead, in the same direction and in its unit."""
    leaves = [leaf for leaf in tree.root.leaves() if leaf.name in names]
    seen = dict(zip((leaf.name for leaf in leaves), observe(leaves, evidence), strict=True))

    def fitted(leaf: Node) -> Node:
        observed = seen.get(leaf.name, Observed())
        if not observed.values or not isinstance(leaf.scale, Linear):
            return leaf
        return replace(leaf, unit=None, scale=stretched(leaf.scale, observed))

    return replace(tree, root=_with_leaves(tree.root, fitted))


def _with_leaves(node: Node, change: Callable[[Node], Node]) -> Node:
    if node.is_leaf:
        return change(node)
    return replace(node, children=tuple(_with_leaves(child, change) for child in node.children))
