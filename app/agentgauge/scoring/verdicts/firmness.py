"""Tests whether other weights would give another winner."""

import numpy as np

from agentgauge.records.arrays import Floats
from agentgauge.scoring.results import Firmness
from agentgauge.scoring.scores.directions import directions
from agentgauge.scoring.scores.scored import Scored
from agentgauge.scoring.trees.aggregators import aggregate, side_by_side, weights_of
from agentgauge.scoring.trees.tree import Node
from agentgauge.scoring.verdicts.flips import flip_points

WOBBLE = 0.5
_WOBBLES = 1000
_BLOCK_VALUES = 4_000_000


def firmness(scored: Scored) -> Firmness | None:
    """Work out how firm the lead is against other weights, or return None if under two variants have a score."""
    if len(scored.ranking) < 2:
        return None
    ranges, untried = flip_points(scored)
    return Firmness(ranges, wobbled_wins(scored), dominated(scored), untried)


def dominated(scored: Scored) -> dict[str, str]:
    """Return the variants that another matches on every leaf and beats on some, each with the best such."""
    signs, ranking = directions(scored), scored.ranking
    names = [column.leaf.name for column in scored.leaf_columns]
    leaves = side_by_side(signs[name] * scored.scores[name] for name in names)[ranking]
    beaten = {}
    for place, own in enumerate(leaves):
        better = np.flatnonzero((leaves[:place] >= own).all(axis=1) & (leaves[:place] > own).any(axis=1))
        if len(better):
            beaten[scored.variants[ranking[place]]] = scored.variants[ranking[better[0]]]
    return beaten


def wobbled_wins(scored: Scored) -> dict[str, float]:
    """Return each variant's share of wins as every weight moves at random by up to half of itself."""
    generator, ranking = np.random.default_rng(0), scored.ranking

    def wobbled(node: Node, trials: int) -> Floats:
        if node.is_leaf or node.name in scored.pools:
            return scored.scores[node.name]
        factors = generator.uniform(1 - WOBBLE, 1 + WOBBLE, (trials, 1, len(node.children)))
        children = side_by_side(wobbled(child, trials) for child in node.children)
        return aggregate(node, children, weights_of(node) * factors)

    wins = np.zeros(len(ranking))
    block = max(1, _BLOCK_VALUES // (len(scored.nodes) * len(scored.variants)))
    for done in range(0, _WOBBLES, block):
        trials = min(block, _WOBBLES - done)
        scores = np.broadcast_to(wobbled(scored.root, trials), (trials, len(scored.variants)))[:, ranking]
        top = np.fmax.reduce(scores, axis=1, keepdims=True)
        best = scores >= top - 1e-12 * np.abs(top)
        wins += (best / np.maximum(best.sum(axis=1, keepdims=True), 1)).sum(axis=0)
    return {scored.variants[v]: float(share) for v, share in zip(ranking, wins / _WOBBLES, strict=True)}
