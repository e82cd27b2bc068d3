"""The noise of a linear node, worked out exactly: what resampling would give after endless draws."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from agentgauge.records.arrays import Floats, Ints
from agentgauge.scoring.scores.columns import Column
from agentgauge.scoring.segments import Segments

Z = 1.959963984540054
# Leaves that cancel each other leave rounding behind, which is not variation.
_CANCELLED = 1e-20


@dataclass(frozen=True, slots=True, eq=False)
class Spread:
    """Each unit's part in a node's variance, which is the sum of `deviation`² and `unseen`.

    `deviation` is summed over the leaves before it is squared, so one run's metrics stay correlated.
    `unseen` is variance that the units cannot show: see `unseen_variance`. `own` sums the leaves' separate
    variances, and `thin` the same over their degrees of freedom + 2: their ratio says how well it is known.
    """

    units: Ints
    deviation: Floats
    unseen: Floats
    own: Floats
    thin: Floats

    def take(self, part: slice | np.ndarray) -> "Spread":
        return Spread(
            self.units[part], self.deviation[part], self.unseen[part], self.own[part], self.thin[part]
        )

    def pooled(self, strata: Ints, owners: Ints, width: int) -> tuple[Floats, Floats]:
        """The variance and its degrees of freedom for each of `width` owners, from each unit's labels.

        The degrees of freedom are Σ(n − 1) over the strata, and fewer where one stratum holds most of the
        variance (Welch, 1947): three raters beside a hundred runs are still only three raters.
        """
        _, firsts, labels = np.unique(strata, return_index=True, return_inverse=True)
        variance, own, thin = (
            np.bincount(labels, part) for part in (self.deviation**2 + self.unseen, self.own, self.thin)
        )
        variance = np.where(variance > _CANCELLED * own, variance, 0.0)
        inverse = np.where(own > 0, thin / own, 0.5)
        owner = owners[firsts]
        total = np.bincount(owner, variance, width).astype(np.float64)
        welch = 1 / np.bincount(owner, (variance / total[owner]) ** 2 * inverse, width) - 2
        return total, np.fmax(np.fmin(welch, np.bincount(owner, 1 / inverse - 2, width)), 1.0)


def added(spreads: Sequence[Spread], factors: Floats) -> Spread:
    """The spread of a weighted sum, with its units in rising order."""
    units, labels = np.unique(np.concatenate([spread.units for spread in spreads]), return_inverse=True)
    each = np.repeat(factors, [len(spread.units) for spread in spreads])

    def summed(name: str, power: int) -> Floats:
        parts = np.concatenate([getattr(spread, name) for spread in spreads])
        return np.bincount(labels, parts * each**power).astype(np.float64)

    return Spread(units, summed("deviation", 1), summed("unseen", 2), summed("own", 2), summed("thin", 2))


def leaf_spread(column: Column) -> Spread:
    """The spread of a leaf's mean."""
    cells = column.cells
    n = cells.spread(cells.sizes)
    deviation = _centred(column) / (len(column.scenarios) * np.sqrt(n * np.maximum(n - 1, 1)))
    unseen = cells.spread(unseen_variance(column) / cells.sizes) / len(column.scenarios) ** 2
    own = deviation**2 + unseen
    return Spread(column.units, deviation, unseen, own, own / (n + 1)).take(np.argsort(column.units))


def _centred(column: Column) -> Floats:
    return np.asarray(column.scores - column.cells.spread(column.cells.mean(column.scores)))


def unseen_variance(column: Column) -> Floats:
    """For each cell, variance of its mean that its own units cannot show.

    A scenario's only run is taken to vary as the variant's other scenarios do. Equal answers on a
    discrete scale, such as five wins out of five, get the variance that Wilson's bound implies.
    """
    cells = column.cells
    if not column.is_discrete and (cells.sizes > 1).all():
        return np.zeros(len(cells.sizes))
    variants = Segments.of(np.repeat(column.present, len(column.scenarios)))
    squares, freedom = (
        variants.sum(cells.sum(_centred(column) ** 2)),
        variants.sum(cells.sizes.astype(np.float64) - 1),
    )
    unseen = np.where(cells.sizes == 1, variants.spread(squares / np.maximum(freedom, 1)), 0.0)
    if column.is_discrete:
        means = column.by_variant(cells.mean(column.scores))
        low, high = wilson(column, means)
        width = np.maximum(means - low, high - means)[column.present]
        agreed = variants.spread((squares == 0) & (freedom > 0))
        unseen = np.where(agreed, variants.spread((width / Z) ** 2) * len(column.scenarios), unseen)
    return unseen


def wilson(column: Column, means: Floats) -> tuple[Floats, Floats]:
    """Wilson's 95% interval for each variant's mean, taken as a share of the way up a bounded scale."""
    low, high = column.bounds
    share = np.clip((means - low) / (high - low), 0, 1)
    n = len(column.scenarios) / column.by_variant(1 / column.cells.sizes)
    middle = (share + Z**2 / (2 * n)) / (1 + Z**2 / n)
    half = Z * np.sqrt(share * (1 - share) / n + Z**2 / (4 * n**2)) / (1 + Z**2 / n)
    lower, upper = (low + (high - low) * end for end in (middle - half, middle + half))
    return np.minimum(lower, means), np.maximum(upper, means)
