"""Whether other weights would give another winner."""

from collections.abc import Callable, Iterator

import numpy as np

from agentgauge.records.arrays import Floats
from agentgauge.scoring.results import Firmness, Flip, WeightRange
from agentgauge.scoring.scores.directions import directions
from agentgauge.scoring.scores.scored import Scored
from agentgauge.scoring.trees.aggregators import (
    AGGREGATORS,
    aggregate,
    coefficients,
    side_by_side,
    weights_of,
)
from agentgauge.scoring.trees.tree import Node

WOBBLE = 0.5
_WOBBLES = 1000
_BLOCK_VALUES = 4_000_000
_SEARCH_VALUES = 40_000_000
_GRID = 24
_REFINEMENTS = 4


def firmness(scored: Scored) -> Firmness | None:
    """None where fewer than two variants have a score."""
    if len(scored.ranking) < 2:
        return None
    return Firmness(flip_points(scored), wobbled_wins(scored), dominated(scored))


def dominated(scored: Scored) -> dict[str, str]:
    """The variants that another matches on every leaf and beats on some, each with the best such."""
    signs, ranking = directions(scored), scored.ranking
    leaves = side_by_side(signs[c.leaf.name] * scored.scores[c.leaf.name] for c in scored.leaf_columns)[
        ranking
    ]
    beaten = {}
    for place, own in enumerate(leaves):
        better = np.flatnonzero((leaves[:place] >= own).all(axis=1) & (leaves[:place] > own).any(axis=1))
        if len(better):
            beaten[scored.variants[ranking[place]]] = scored.variants[ranking[better[0]]]
    return beaten


def wobbled_wins(scored: Scored) -> dict[str, float]:
    """Each variant's share of wins as every weight moves at random by up to half of itself."""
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


def flip_points(scored: Scored) -> tuple[WeightRange, ...]:
    """For each weight, the nearest values at which the lead changes hands, the most fragile first.

    They are solved for where the path to the root is linear, and searched for elsewhere. In a very
    large tree the search covers only the weights nearest the root.
    """
    if not scored.gap(scored.root.name, *scored.ranking[:2]):
        return ()
    ranges: list[WeightRange] = []
    budget = _SEARCH_VALUES
    for path, factor in sorted(_weighing(scored, (scored.root,), 1.0), key=lambda found: len(found[0])):
        if factor is not None:
            ranges += _solved(scored, path[-1], factor)
            continue
        cost = 2 * _GRID * _REFINEMENTS * len(scored.variants) * sum(len(node.children) for node in path)
        for place in np.argsort(-np.abs(weights_of(path[-1])), kind="stable").tolist():
            if budget > 0:
                ranges.append(_searched(scored, path, place))
                budget -= cost
    return tuple(sorted(ranges, key=_change_needed))


def _change_needed(span: WeightRange) -> float:
    return abs(span.flips[0].weight - span.weight) / (abs(span.weight) or 1.0) if span.flips else np.inf


def _weighing(
    scored: Scored, path: tuple[Node, ...], factor: float | None
) -> Iterator[tuple[tuple[Node, ...], float | None]]:
    """The paths to composites whose weights count, with what each adds to the root if all is linear."""
    node = path[-1]
    if node.is_leaf or node.name in scored.pools:
        return
    aggregator = AGGREGATORS[node.aggregate]
    factor = factor if aggregator.linear else None
    if aggregator.weighted and (len(node.children) > 1 or node.aggregate == "weighted_sum"):
        yield path, factor
    for child, coefficient in zip(node.children, coefficients(node).tolist(), strict=True):
        yield from _weighing(scored, (*path, child), None if factor is None else factor * coefficient)


@np.errstate(all="ignore")
def _solved(scored: Scored, parent: Node, factor: float) -> list[WeightRange]:
    leader, rivals = scored.ranking[0], scored.ranking[1:]
    root, weights = scored.scores[scored.root.name], weights_of(parent)
    is_mean = parent.aggregate == "weighted_mean"
    pulls = scored.children_scores(parent) - (scored.scores[parent.name][:, None] if is_mean else 0.0)
    leads = pulls[leader] - pulls[rivals]
    leads[np.abs(leads) <= 1e-12 * np.abs(scored.children_scores(parent)[leader])] = 0.0
    changes = (root[rivals] - root[leader])[:, None] / (factor * leads)
    if is_mean:
        # In a mean, adding d to a weight moves the parent d / (total + d) of the way to that child.
        changes = np.where(changes < 1 - 1e-9, changes * weights.sum() / (1 - changes), np.nan)
        changes[~(weights + changes > 1e-9 * weights)] = np.nan
    ranges = []
    for child, column in zip(parent.children, changes.T, strict=True):
        flips = []
        for sign in (-1, 1):
            distances = np.where(sign * column > 0, sign * column, np.inf)
            first = distances.argmin()
            flip = Flip(child.weight + float(column[first]), scored.variants[rivals[first]])
            flips.append(flip if np.isfinite(distances[first]) else None)
        ranges.append(WeightRange(child.name, child.weight, *flips))
    return ranges


def _searched(scored: Scored, path: tuple[Node, ...], place: int) -> WeightRange:
    parent, ranking = path[-1], scored.ranking
    child = parent.children[place]

    def roots(trials: Floats) -> Floats:
        weights = np.tile(weights_of(parent), (len(trials), 1, 1))
        weights[:, 0, place] = trials
        value = aggregate(parent, scored.children_scores(parent), weights)
        for above, below in zip(path[-2::-1], path[:0:-1], strict=True):
            parts = (value if other is below else scored.scores[other.name] for other in above.children)
            value = aggregate(above, side_by_side(parts))
        return np.nan_to_num(value[:, ranking], nan=-np.inf)

    names = [scored.variants[variant] for variant in ranking]
    far = np.append(0.0, np.geomspace(1e-3, 1e3, _GRID - 1)) * (np.abs(weights_of(parent)).sum() or 1.0)
    down = child.weight - far if parent.aggregate == "weighted_sum" else np.linspace(child.weight, 0, _GRID)
    lower, higher = (_first_flip(roots, grid, names) for grid in (down, child.weight + far))
    return WeightRange(child.name, child.weight, lower, higher)


def _first_flip(roots: Callable[[Floats], Floats], grid: Floats, names: list[str]) -> Flip | None:
    flip = None
    for _ in range(_REFINEMENTS):
        winners = roots(grid).argmax(axis=1)
        if not winners[1:].any():
            break
        first = 1 + int(np.flatnonzero(winners[1:])[0])
        flip = Flip(float(grid[first]), names[winners[first]])
        grid = np.linspace(grid[first - 1], grid[first], _GRID)
    return flip
