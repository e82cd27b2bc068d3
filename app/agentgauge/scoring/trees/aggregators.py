"""The functions that combine children's scores into their parent's.

`scores` is (..., variants, children); the leading axes are resamples or trial weights, and `weights`
broadcasts against it.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np

from agentgauge.records.arrays import Floats
from agentgauge.scoring.trees.formula import parse_formula
from agentgauge.scoring.trees.tree import Node


def weighted_sum(scores: Floats, weights: Floats) -> Floats:
    return np.asarray(np.einsum("...k,...k->...", scores, weights))


def weighted_mean(scores: Floats, weights: Floats) -> Floats:
    return np.asarray(weighted_sum(scores, weights) / weights.sum(axis=-1))


def geometric_mean(scores: Floats, weights: Floats) -> Floats:
    """Take the weighted geometric mean. It is NaN where a child that counts is negative."""
    return np.exp(weighted_mean(np.log(np.where(weights > 0, scores, 1.0)), weights))


def harmonic_mean(scores: Floats, weights: Floats) -> Floats:
    """Take the weighted harmonic mean. It is NaN where a child that counts is negative."""
    inverses = np.where(scores < 0, np.nan, 1 / np.abs(scores))
    return 1 / weighted_mean(np.where(weights > 0, inverses, 0.0), weights)


def owa(scores: Floats, positions: Floats) -> Floats:
    """Weigh children by rank, best first."""
    return weighted_mean(np.flip(np.sort(scores, axis=-1), axis=-1), positions)


def choquet(scores: Floats, capacity: Floats) -> Floats:
    """Take the Choquet integral.

    `capacity` has the value of each set of children, at the index whose bits are its members.
    """
    best_first = np.argsort(-scores, axis=-1)
    gains = np.diff(capacity[np.cumsum(1 << best_first, axis=-1)], axis=-1, prepend=0.0)
    return weighted_sum(np.take_along_axis(scores, best_first, axis=-1), gains)


def topsis(scores: Floats, weights: Floats, rivals: Floats) -> Floats:
    """Score closeness to the ideal of those `rivals` that have every child; 0.5 where they are all alike."""
    rivals = np.where(np.isnan(rivals).any(axis=-1, keepdims=True), np.nan, rivals)
    norms = np.sqrt(np.nansum(rivals**2, axis=-2, keepdims=True))
    factors = np.where(norms > 0, weights / norms, 0.0)
    to_best, to_worst = (
        np.linalg.norm(
            (scores - pick.reduce(rivals, axis=-2, keepdims=True, initial=np.nan)) * factors, axis=-1
        )
        for pick in (np.fmax, np.fmin)
    )
    return np.where(to_best + to_worst == 0, 0.5, to_worst / (to_best + to_worst))


def _capacity_table(node: Node) -> Floats:
    bits = {child.name: 1 << place for place, child in enumerate(node.children)}
    table = np.zeros(1 << len(bits))
    for members, value in node.capacity:
        table[sum(bits[name] for name in members)] = value
    return table


def _formula(node: Node, scores: Floats) -> Floats:
    children = {child.name: scores[..., place] for place, child in enumerate(node.children)}
    return parse_formula(node.formula or "").value(children) + np.zeros(scores.shape[:-1])


@dataclass(frozen=True, slots=True, eq=False)
class _Inputs:
    node: Node
    scores: Floats
    weights: Floats
    rivals: Floats


@dataclass(frozen=True, slots=True)
class Aggregator:
    """One way to combine children.

    `weighted` says whether weights count; `needs` is the key that a node must give with it.
    """

    combine: Callable[[_Inputs], Floats] | None
    weighted: bool = False
    linear: bool = False
    needs: str | None = None


POOLED = "pooled_iqm"

AGGREGATORS = {
    "weighted_mean": Aggregator(lambda x: weighted_mean(x.scores, x.weights), weighted=True, linear=True),
    "weighted_sum": Aggregator(lambda x: weighted_sum(x.scores, x.weights), weighted=True, linear=True),
    "geometric_mean": Aggregator(lambda x: geometric_mean(x.scores, x.weights), weighted=True),
    "harmonic_mean": Aggregator(lambda x: harmonic_mean(x.scores, x.weights), weighted=True),
    "min": Aggregator(lambda x: x.scores.min(axis=-1)),
    "max": Aggregator(lambda x: x.scores.max(axis=-1)),
    "median": Aggregator(lambda x: np.median(x.scores, axis=-1)),
    # It takes its leaves' runs, not its children's scores: see `columns.Pool`.
    POOLED: Aggregator(None),
    "owa": Aggregator(lambda x: owa(x.scores, np.array(x.node.positions)), needs="positions"),
    "choquet": Aggregator(lambda x: choquet(x.scores, _capacity_table(x.node)), needs="capacity"),
    "topsis": Aggregator(lambda x: topsis(x.scores, x.weights, x.rivals), weighted=True),
    "formula": Aggregator(lambda x: _formula(x.node, x.scores), needs="formula"),
}


def weights_of(node: Node) -> Floats:
    return np.array([child.weight for child in node.children], dtype=np.float64)


@np.errstate(all="ignore")
def aggregate(
    node: Node, scores: Floats, weights: Floats | None = None, rivals: Floats | None = None
) -> Floats:
    """Compute a composite's score, (..., variants): NaN where a child has none or the result is not finite.

    `rivals` are the children's scores that set the ideal for TOPSIS, if not `scores` themselves.
    """
    weights = weights_of(node) if weights is None else weights
    combine = AGGREGATORS[node.aggregate].combine
    assert combine is not None
    value = combine(_Inputs(node, scores, weights, scores if rivals is None else rivals))
    return np.where(np.isfinite(value) & ~np.isnan(scores).any(axis=-1), value, np.nan)


def side_by_side(scores: Iterable[Floats]) -> Floats:
    """Stack children's scores, each (..., variants), into the one array that `aggregate` takes."""
    return np.stack(np.broadcast_arrays(*scores), axis=-1)


def coefficients(node: Node) -> Floats:
    """Return what one point of each child adds to a linear node."""
    weights = weights_of(node)
    return weights / (weights.sum() or np.nan) if node.aggregate == "weighted_mean" else weights


@np.errstate(all="ignore")
def reach(node: Node, lows: Floats, highs: Floats) -> tuple[Floats, Floats]:
    """Return the least and most that a composite can score while its children stay within these limits."""
    combine, weights = AGGREGATORS[node.aggregate].combine, weights_of(node)
    if combine is None:
        return lows.min(axis=-1), highs.max(axis=-1)
    if node.aggregate in ("topsis", "formula"):
        low, high = (0.0, 1.0) if node.aggregate == "topsis" else (-np.inf, np.inf)
        return np.full(lows.shape[:-1], low), np.full(lows.shape[:-1], high)
    if node.aggregate in ("geometric_mean", "harmonic_mean"):
        lows = np.maximum(lows, 0.0)
    if AGGREGATORS[node.aggregate].weighted:
        lows, highs = (
            np.where(weights > 0, same, np.where(weights < 0, other, 0.0))
            for same, other in ((lows, highs), (highs, lows))
        )
    least, most = (combine(_Inputs(node, ends, weights, ends)) for ends in (lows, highs))
    return np.where(np.isnan(least), -np.inf, least), np.where(np.isnan(most), np.inf, most)
