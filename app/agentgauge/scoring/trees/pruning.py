"""Cuts a tree down to chosen leaves, or to the nodes that every variant has."""

from collections.abc import Collection, Mapping
from dataclasses import replace

import numpy as np

from agentgauge.errors import BadInput
from agentgauge.records.arrays import Bools
from agentgauge.scoring.trees.tree import Node
from agentgauge.wording import quoted


def only_leaves(node: Node, chosen: Collection[str]) -> Node | None:
    """Keep the chosen leaves with their paths. A formula needs every child, so it keeps them all."""
    if node.is_leaf:
        return node if node.name in chosen else None
    return _with_children(node, [only_leaves(child, chosen) for child in node.children])


def without_undecided(root: Node) -> Node:
    """Drop the leaves that wait for a direction. A group of nothing else stays whole, and has no score."""
    decided = only_leaves(root, {leaf.name for leaf in root.leaves() if not leaf.undecided})
    weightless = all(child.is_leaf for child in root.children) and root.aggregate == "weighted_mean"
    if decided is None and (root.is_leaf or not weightless):
        raise BadInput(f"Say whether higher or lower is better for {quoted(root.leaves()[0].name)} first.")
    return decided or root


def without_lacking(root: Node, lacking: Mapping[str, Bools]) -> tuple[Node, dict[str, Bools]]:
    """Drop the optional nodes that any variant lacks, innermost first, and say which variants lack each.

    `lacking` says which variants lack each leaf. A tree that would lose everything stays whole.
    """
    dropped: dict[str, Bools] = {}

    def kept(node: Node) -> Node | None:
        rest = node if node.is_leaf else _with_children(node, [kept(child) for child in node.children])
        if rest is not None and node.optional and node is not root:
            without = np.any([lacking[leaf.name] for leaf in rest.leaves()], axis=0)
            if without.any():
                dropped[node.name] = without
                return None
        return rest

    pruned = kept(root)
    if pruned is None:
        return root, {}
    remaining = {node.name for node in pruned.walk()}
    return pruned, {name: variants for name, variants in dropped.items() if name not in remaining}


def _with_children(node: Node, children: list[Node | None]) -> Node | None:
    left = tuple(child for child in children if child is not None)
    if not left:
        return None
    if node.formula:
        left = tuple(new or old for new, old in zip(children, node.children, strict=True))
    if len(left) == len(children):
        return replace(node, children=left)
    return replace(node, children=left, positions=_positions(node, len(left)), capacity=_capacity(node, left))


def _positions(node: Node, size: int) -> tuple[float, ...]:
    """Spread OWA's weights over fewer ranks, keeping their leaning to the best or the worst."""
    if not node.positions:
        return ()
    running = np.cumsum((0.0, *node.positions))
    return tuple(np.diff(np.interp(np.linspace(0, 1, size + 1), np.linspace(0, 1, len(running)), running)))


def _capacity(node: Node, left: tuple[Node, ...]) -> tuple[tuple[tuple[str, ...], float], ...]:
    """Return the capacity of the remaining children, scaled so that together they are worth what all were."""
    names = {child.name for child in left}
    kept = [(members, value) for members, value in node.capacity if names.issuperset(members)]
    whole, part = (max((value for _, value in entries), default=0.0) for entries in (node.capacity, kept))
    return tuple((members, value * whole / part if part else 0.0) for members, value in kept)
