"""Finds which variant leads as one weight changes and the others stay."""

from collections.abc import Callable, Iterator
from itertools import pairwise

import numpy as np

from agentgauge.records.arrays import Floats, Ints
from agentgauge.scoring.results import Flip, LeadRange, WeightRange
from agentgauge.scoring.scores.scored import Scored
from agentgauge.scoring.trees.aggregators import (
    AGGREGATORS,
    aggregate,
    coefficients,
    side_by_side,
    weights_of,
)
from agentgauge.scoring.trees.tree import Node

_ROUNDING = 1e-12
_SEARCH_VALUES = 80_000_000
# A search first tries this many weights on each side. It then splits each step in which the lead changes.
_GRID = 128
_SPLIT = 12
_REFINEMENTS = 4
# It goes as far as this many times the weights of the node and its siblings together.
_FARTHEST = 1000


def flip_points(scored: Scored) -> tuple[tuple[WeightRange, ...], int]:
    """For each weight, return the values at which the lead changes hands, the most fragile weight first.

    They are solved for where the path to the root is linear, and searched for elsewhere. In a very large
    tree the search covers only the weights nearest the root, so the number left untried is returned too.
    """
    if not scored.gap(scored.root.name, *scored.ranking[:2]):
        return (), 0
    ranges: list[WeightRange] = []
    budget, untried = _SEARCH_VALUES, 0
    for path, factor in sorted(_weighing(scored, (scored.root,), 1.0), key=lambda found: len(found[0])):
        if factor is not None:
            ranges += _solved(scored, path[-1], factor)
            continue
        trials = 2 * (_GRID + _SPLIT * _REFINEMENTS)
        cost = trials * len(scored.variants) * sum(len(node.children) for node in path)
        for place in np.argsort(-np.abs(weights_of(path[-1])), kind="stable").tolist():
            if budget > 0:
                ranges.append(_searched(scored, path, place))
                budget -= cost
            else:
                untried += 1
    return tuple(sorted(ranges, key=_change_needed)), untried


def _change_needed(span: WeightRange) -> float:
    return abs(span.flips[0].weight - span.weight) / (abs(span.weight) or 1.0) if span.flips else np.inf


def _weighing(
    scored: Scored, path: tuple[Node, ...], factor: float | None
) -> Iterator[tuple[tuple[Node, ...], float | None]]:
    """Yield the paths to composites whose weights count, with what each adds to the root if all is linear."""
    node = path[-1]
    if node.is_leaf or node.name in scored.pools:
        return
    aggregator = AGGREGATORS[node.aggregate]
    factor = factor if aggregator.linear else None
    if aggregator.weighted and (len(node.children) > 1 or node.aggregate == "weighted_sum"):
        yield path, factor
    for child, coefficient in zip(node.children, coefficients(node).tolist(), strict=True):
        yield from _weighing(scored, (*path, child), None if factor is None else factor * coefficient)


def _weight_range(
    child: Node, leader: str, down: list[Flip], up: list[Flip], ends: tuple[float | None, float | None]
) -> WeightRange:
    """Build a weight's range from the flips `down` and `up`, the nearest first. Nothing is known beyond `ends`."""
    edges = [ends[0], *(flip.weight for flip in [*down[::-1], *up]), ends[1]]
    leaders = [*(flip.winner for flip in down[::-1]), leader, *(flip.winner for flip in up)]
    stretches = tuple(LeadRange(*edge, name) for edge, name in zip(pairwise(edges), leaders, strict=True))
    return WeightRange(child.name, child.weight, next(iter(down), None), next(iter(up), None), stretches)


@np.errstate(all="ignore")
def _solved(scored: Scored, parent: Node, factor: float) -> list[WeightRange]:
    """Solve for the flips, given that each score is a straight line in how far the parent moves towards one child.

    In a sum that move is the change d of the child's weight. In a mean it is d / (total + d).
    """
    ranking, weights = scored.ranking, weights_of(parent)
    names = [scored.variants[variant] for variant in ranking]
    is_mean, total = parent.aggregate == "weighted_mean", float(weights.sum())
    children = scored.children_scores(parent)[ranking]
    slopes = factor * (children - (scored.scores[parent.name][ranking, None] if is_mean else 0.0))
    rounding = _ROUNDING * abs(factor) * np.abs(children).max(axis=0)

    def flips(sign: int, limits: Floats | float) -> Iterator[list[Flip]]:
        found = _overtakings(scored.scores[scored.root.name][ranking], sign * slopes, rounding, limits)
        for child, overtakings in zip(parent.children, found, strict=True):
            moves = [(sign * distance, names[winner]) for distance, winner in overtakings]
            yield [Flip(child.weight + (m * total / (1 - m) if is_mean else m), name) for m, name in moves]

    down = flips(-1, weights / (total - weights) if is_mean else np.inf)
    up = flips(1, 1.0 if is_mean else np.inf)
    return [
        _weight_range(child, names[0], below, above, (0.0 if is_mean else None, None))
        for child, below, above in zip(parent.children, down, up, strict=True)
    ]


def _overtakings(
    heights: Floats, slopes: Floats, rounding: Floats, limits: Floats | float
) -> list[list[tuple[float, int]]]:
    """Find, for each column of `slopes`, where another line comes out on top before the limit, and which.

    The lines start at `heights`, the highest first. `slopes` is (lines, columns).
    """
    columns = np.arange(slopes.shape[1])
    found: list[list[tuple[float, int]]] = [[] for _ in columns]
    top = np.zeros_like(columns)
    while True:
        gains = slopes - slopes[top, columns]
        meetings = np.where(gains > rounding, (heights[top] - heights[:, None]) / gains, np.inf)
        first = meetings.min(axis=0)
        overtaken = np.flatnonzero(first < limits * (1 - 1e-9))
        if not len(overtaken):
            return found
        # Of lines that meet in one point, the steepest goes on top.
        steepest = np.where(meetings <= first + 1e-9 * np.abs(first), gains, -np.inf).argmax(axis=0)
        top[overtaken] = steepest[overtaken]
        for column in overtaken.tolist():
            found[column].append((float(first[column]), int(top[column])))


def _searched(scored: Scored, path: tuple[Node, ...], place: int) -> WeightRange:
    parent, ranking = path[-1], scored.ranking
    child = parent.children[place]

    def leaders(trials: Floats) -> Ints:
        """Return the leader's place in the ranking at each trial weight, or -1 where no variant has a score."""
        weights = np.tile(weights_of(parent), (len(trials), 1, 1))
        weights[:, 0, place] = trials
        value = aggregate(parent, scored.children_scores(parent), weights)
        for above, below in zip(path[-2::-1], path[:0:-1], strict=True):
            parts = (value if other is below else scored.scores[other.name] for other in above.children)
            value = aggregate(above, side_by_side(parts))
        top = np.fmax.reduce(value[:, ranking], axis=1, keepdims=True)
        best = value[:, ranking] >= top - _ROUNDING * np.abs(top)
        return np.where(best.any(axis=1), best.argmax(axis=1), -1)

    names = [scored.variants[variant] for variant in ranking]
    shares = np.linspace(0, _FARTHEST / (1 + _FARTHEST), _GRID)
    far = shares / (1 - shares) * (np.abs(weights_of(parent)).sum() or 1.0)
    lower = child.weight - far if parent.aggregate == "weighted_sum" else np.linspace(child.weight, 0, _GRID)
    (down, start), (up, end) = (_flips_along(leaders, grid, names) for grid in (lower, child.weight + far))
    return _weight_range(child, names[0], down, up, (start, end))


def _flips_along(
    leaders: Callable[[Floats], Ints], grid: Floats, names: list[str]
) -> tuple[list[Flip], float]:
    """Return the flips along a grid that starts at the weight now, and the last weight that still gives a score."""
    found = leaders(grid)
    for _ in range(_REFINEMENTS):
        steps = np.flatnonzero(np.diff(found))
        if not len(steps):
            break
        between = np.linspace(grid[steps], grid[steps + 1], _SPLIT + 1, axis=1)[:, 1:-1].ravel()
        places = np.repeat(steps + 1, _SPLIT - 1)
        grid, found = np.insert(grid, places, between), np.insert(found, places, leaders(between))
    known = int(np.append(found < 0, True).argmax())
    changes = (np.flatnonzero(np.diff(found[:known])) + 1).tolist()
    return [Flip(float(grid[at]), names[found[at]]) for at in changes], float(grid[known - 1])
