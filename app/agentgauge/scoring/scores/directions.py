"""Tells which way is better at each node, since a subtracted cost or a formula's divisor is better when lower."""

import numpy as np

from agentgauge.records.arrays import Floats
from agentgauge.scoring.scores.scored import Scored
from agentgauge.scoring.trees.aggregators import AGGREGATORS, aggregate
from agentgauge.scoring.trees.tree import Node, Tree


def directions(scored: Scored) -> dict[str, int]:
    """Give each node 1 where a higher score lifts the root, -1 where it lowers it, and 0 where it does neither."""
    signs = {scored.root.name: 1}
    for node in (node for node in scored.nodes if node.children):
        scores = scored.children_scores(node)
        for place, child in enumerate(node.children):
            signs[child.name] = signs[node.name] * _direction(node, place, scores)
    return signs


def worths(scored: Scored) -> dict[str, int]:
    """Give the directions as the whole tree sees them, where only a sub-tree was scored."""
    outer = worth_of_root(scored)
    return {name: outer * sign for name, sign in directions(scored).items()}


def worth_of_root(scored: Scored) -> int:
    return worth_in(scored.tree, scored.root.name)


def worth_in(tree: Tree, name: str) -> int:
    """Return -1 where the whole tree takes a higher score of this node to be worse, as for a subtracted cost.

    This needs no data, so a formula above the node is probed with all its children near 1.
    """
    if name == tree.root.name:
        return 1
    signs = {tree.root.name: 1}
    for node in tree.root.walk():
        probes = 1 + np.outer((0.0, 0.1), np.ones(len(node.children))) + np.arange(len(node.children)) / 7
        for place, child in enumerate(node.children):
            signs[child.name] = signs[node.name] * (_direction(node, place, probes) or 1)
    return signs[name]


def _direction(node: Node, place: int, scores: Floats) -> int:
    """Tell how one child moves its parent. A formula is probed at `scores`, which is (variants, children)."""
    child = node.children[place]
    if node.formula:
        scores = scores[~np.isnan(scores).any(axis=1)]
        if not len(scores):
            return 0
        trials = np.stack([scores, scores])
        low, high = scores[:, place].min(), scores[:, place].max()
        trials[0, :, place], trials[1, :, place] = low, high + 1e-6 * (abs(high) or 1.0)
        return int(np.sign(np.nansum(np.diff(aggregate(node, trials), axis=0))))
    if not AGGREGATORS[node.aggregate].weighted:
        return 1
    # A node of weight 0 is only watched, and then only scales can say which way is better.
    return int(np.sign(child.weight)) or int(all(leaf.scale for leaf in child.leaves()))
