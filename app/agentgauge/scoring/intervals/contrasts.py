"""Works out how far the difference between two variants could be off by chance."""

import math
from dataclasses import dataclass, replace

import numpy as np

from agentgauge.records.arrays import Floats
from agentgauge.scoring.intervals.coarse import worth_in_units
from agentgauge.scoring.intervals.noise import Noise
from agentgauge.scoring.intervals.spread import UNIT
from agentgauge.scoring.intervals.student import t_95, t_below, t_beyond
from agentgauge.scoring.scores.shapley import leaf_parts
from agentgauge.scoring.trees.tree import Node


@dataclass(frozen=True, slots=True)
class Contrast:
    """Holds one variant's score less another's. `error` is its standard error: NaN where it cannot be told.

    `units` is how many pairs, or units a side, stand behind it. It is `unanimous` where they all show the
    very same difference, so that the error comes from the chance of such agreement alone.
    """

    gap: float
    error: float
    freedom: float = 1.0
    paired: bool = False
    units: float = 1.0
    unanimous: bool = False

    @property
    def measurable(self) -> bool:
        return not math.isnan(self.error)

    @property
    def interval(self) -> tuple[float, float] | None:
        half = float(t_95(self.freedom)) * self.error
        return (self.gap - half, self.gap + half) if half > 0 else None

    def turned(self, sign: int) -> "Contrast":
        return replace(self, gap=sign * self.gap + 0.0)

    def p_below(self) -> float:
        """Return the chance of a gap this low or lower, were the variants alike."""
        if self.error == 0:
            return float(self.gap >= 0)
        return float(t_below(self.gap / self.error, self.freedom))

    def p_either_way(self) -> float:
        return min(1.0, 2 * replace(self, gap=-abs(self.gap)).p_below())


@np.errstate(all="ignore")
def contrast(noise: Noise, node: Node, first: int, second: int) -> Contrast:
    """Contrast two variants by the paired t as far as they share their units, and by Welch's for the rest."""
    return _allowing_for_agreement(noise, node, _as_seen(noise, node, first, second), first, second)


@np.errstate(all="ignore")
def contrast_of_alikes(noise: Noise, node: Node, first: int, second: int) -> Contrast:
    """Contrast two variants by Student's unpaired t, which takes both to vary alike.

    One of them may have a single unit. It cannot be told where the leaves under the node rest on different numbers
    of units.
    """
    scored, pair = noise.scored, [first, second]
    gap, estimate = scored.gap(node.name, first, second), noise.estimates[node.name]
    sizes = np.array([worth_in_units(scored.columns[leaf.name])[pair] for leaf in node.leaves()])
    if math.isnan(gap) or not estimate.measurable[pair].any() or not np.allclose(sizes, sizes[0]):
        return Contrast(gap, math.nan)
    freedoms = np.where(estimate.variance[pair] > 0, estimate.freedom[pair], sizes[0] - 1)
    freedoms *= estimate.measurable[pair]
    variance = _pooled(np.nan_to_num(estimate.variance[pair]), sizes[0], freedoms)
    seen = Contrast(gap, _root(variance), max(float(freedoms.sum()), 1.0), units=float(sizes[0].min()))
    return _allowing_for_agreement(noise, node, seen, first, second) if variance == 0 else seen


def _root(variance: float) -> float:
    return math.sqrt(variance) if math.isfinite(variance) else math.nan


def _pooled(variances: Floats, sizes: Floats, freedoms: Floats) -> float:
    """Return the variance of a difference of two means, were a unit to vary alike on both sides."""
    return float((freedoms * variances * sizes).sum() / freedoms.sum() * (1 / sizes).sum())


def _as_seen(noise: Noise, node: Node, first: int, second: int) -> Contrast:
    name, pair = node.name, [first, second]
    estimate, gap = noise.estimates[name], noise.scored.gap(name, first, second)
    if math.isnan(gap) or not estimate.measurable[pair].all():
        return Contrast(gap, math.nan)
    own, other = (noise.spreads[name].of_variant(variant) for variant in pair)
    sizes = [int(np.count_nonzero(side.roles == UNIT)) for side in (own, other)]
    shared = np.intersect1d(own.sources, other.sources[other.roles == UNIT], assume_unique=True)
    variances, freedoms = estimate.variance[pair], estimate.freedom[pair]
    if len(shared):
        # The strata that they share are one part, and each variant's own strata another.
        difference = own.less(other)
        strata = noise.strata.of(difference.sources)
        together = np.isin(strata, noise.strata.of(shared)) | (difference.roles != UNIT)
        parts = np.where(together, 0, np.where(np.isin(difference.sources, own.sources), 1, 2))
        variances, freedoms = difference.pooled(strata, parts, 3)
    variance = variances.sum()
    freedom = 1 / ((variances / variance) ** 2 / freedoms).sum() if variance else max(min(sizes) - 1, 1)
    if name in noise.draws:
        gaps = noise.draws[name][:, first] - noise.draws[name][:, second]
        variance = gaps[np.isfinite(gaps)].var() if np.isfinite(gaps).any() else math.nan
        variance = 0.0 if variance <= (1e-12 * noise.scored.scores[name][first]) ** 2 else variance
    return Contrast(gap, _root(variance), float(freedom), len(shared) > 1, min(sizes))


def _allowing_for_agreement(noise: Noise, node: Node, seen: Contrast, first: int, second: int) -> Contrast:
    """Add the noise that leaves hide where a variant's values, or the two variants' differences, all agree."""
    if not seen.measurable:
        return seen
    hidden = {
        leaf.name: share
        for leaf in node.leaves()
        if (share := _hidden_error(noise, leaf, seen, first, second))
    }
    if not hidden:
        return seen
    parts = leaf_parts(noise.scored, node, first, second)
    # The leaves may be copies of one another, so their errors add up in full.
    extra = sum(abs(part) * hidden.get(leaf.name, 0.0) for leaf, part, _ in parts)
    return replace(seen, error=math.hypot(seen.error, extra), unanimous=seen.error == 0)


def _hidden_error(noise: Noise, leaf: Node, whole: Contrast, first: int, second: int) -> float:
    """Return the error that a leaf's units do not show, as a share of its gap."""
    estimate = noise.estimates[leaf.name]
    a, b = float(estimate.variance[first]), float(estimate.variance[second])
    if a and b and not math.isclose(a, b, rel_tol=1e-6):
        return 0.0
    column, pair = noise.scored.columns[leaf.name], [first, second]
    if not (gap := abs(noise.scored.gap(leaf.name, first, second))) or not estimate.measurable[pair].any():
        return 0.0
    if bool(a) != bool(b):
        # A few runs that agree are taken to vary as the other variant's do.
        sizes = worth_in_units(column)[pair]
        return math.sqrt(max(_pooled(np.array([a, b]), sizes, sizes - 1) - a - b, 0.0)) / gap
    own = _as_seen(noise, leaf, first, second)
    if own.error > 0 or not (column.is_stepped or a):
        return 0.0
    n, m = column.unit_counts[pair].tolist()
    # Were the variants alike, each difference would fall either way, and unpaired units on either side.
    p = (
        2.0 ** (1 - min(n, m))
        if own.paired and whole.paired
        else 2 / math.comb(min(n + m, 1000), min(n, m, 500))
    )
    if not column.is_stepped:
        p = min(p, Contrast(gap, math.sqrt(a + b), n + m - 2).p_either_way())
    return 1 / max(t_beyond(p, whole.freedom), 1e-9)
