"""How far each score, and each difference between two variants, could be off by chance."""

import math
from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np

from agentgauge.records.arrays import Bools, Floats, Ints
from agentgauge.scoring.intervals.bootstrap import resample
from agentgauge.scoring.intervals.spread import Spread, added, leaf_spread, wilson
from agentgauge.scoring.intervals.strata import stratify
from agentgauge.scoring.intervals.student import t_95, t_below
from agentgauge.scoring.results import IntervalKind
from agentgauge.scoring.scores.columns import Column
from agentgauge.scoring.scores.scored import Scored
from agentgauge.scoring.trees.aggregators import AGGREGATORS, coefficients
from agentgauge.scoring.trees.scales import Relative
from agentgauge.scoring.trees.tree import Node


@dataclass(frozen=True, slots=True)
class Contrast:
    """One variant's score less another's. `error` is its standard error: NaN where it cannot be told."""

    gap: float
    error: float
    freedom: float = 1.0
    paired: bool = False

    @property
    def measurable(self) -> bool:
        return not math.isnan(self.error)

    @property
    def interval(self) -> tuple[float, float] | None:
        half = float(t_95(self.freedom)) * self.error
        return (self.gap - half, self.gap + half) if half > 0 else None

    def p_below(self) -> float:
        """The chance of a gap this low or lower, were the variants alike."""
        if self.error == 0:
            return float(self.gap >= 0)
        return float(t_below(self.gap / self.error, self.freedom))

    def p_either_way(self) -> float:
        return min(1.0, 2 * replace(self, gap=-abs(self.gap)).p_below())


@dataclass(frozen=True, slots=True, eq=False)
class _Estimate:
    """By variant. `measurable` is False where every leaf rests on one unit."""

    variance: Floats
    freedom: Floats
    measurable: Bools
    approximate: Bools


class Noise:
    """Every node's noise. `contrast` works for the root and for the nodes named in `compared`."""

    @np.errstate(all="ignore")
    def __init__(self, scored: Scored, compared: Collection[str] = ()) -> None:
        self.scored = scored
        self.strata = stratify(scored)
        self.spreads: dict[str, Spread] = {}
        self.draws: dict[str, Floats] = {}
        self.estimates: dict[str, _Estimate] = {}
        self._kept = {scored.root.name, *compared}
        self._curved: set[str] = set()
        self._estimate(scored.root)
        if self._curved:
            # Where nothing can vary there is nothing to draw.
            varying = [name for name in self._curved if self.estimates[name].measurable.any()]
            variances, self.draws = (
                resample(scored, self.strata, varying, self._kept) if varying else ({}, {})
            )
            for name, variance in variances.items():
                self.estimates[name] = replace(self.estimates[name], variance=variance)

    def _estimate(self, node: Node) -> Spread:
        """For a node that is not linear, the spread of a stand-in that is gives the degrees of freedom."""
        roster = self.scored.roster
        if node.is_leaf:
            column = self.scored.columns[node.name]
            spread, linear = leaf_spread(column), node.over_runs == "mean"
            measurable = roster.tally(column.units) > len(column.scenarios)
            approximate = roster.tally(spread.units[spread.unseen > 0]) > 0
            approximate |= column.is_discrete or isinstance(node.scale, Relative)
        else:
            spreads = [self._estimate(child) for child in node.children]
            below = [self.estimates[child.name] for child in node.children]
            aggregator = AGGREGATORS[node.aggregate]
            linear = aggregator.linear and not any(child.name in self._curved for child in node.children)
            spread = added(spreads, coefficients(node) if aggregator.weighted else np.ones(len(spreads)))
            counting = [
                e for e, c in zip(below, node.children, strict=True) if c.weight or not aggregator.weighted
            ]
            measurable = np.any([estimate.measurable for estimate in counting or below], axis=0)
            approximate = np.any([estimate.approximate for estimate in below], axis=0)
        labels = self.strata.stratum[spread.units], roster.variant[spread.units]
        variance, freedom = spread.pooled(*labels, len(roster.variants))
        self.estimates[node.name] = _Estimate(variance, freedom, measurable, approximate | (not linear))
        if not linear:
            self._curved.add(node.name)
        if node.name in self._kept:
            self.spreads[node.name] = spread
        return spread

    @np.errstate(all="ignore")
    def intervals(self, node: Node) -> tuple[Floats, Floats, list[IntervalKind]]:
        """Each variant's 95% interval, NaN where there is none, and what kind it is."""
        estimate, scores = self.estimates[node.name], self.scored.scores[node.name]
        half = t_95(estimate.freedom) * np.sqrt(estimate.variance)
        low, high = scores - half, scores + half
        varies = estimate.measurable & (half > 0) & np.isfinite(low) & np.isfinite(high)
        if column := self._discrete_column(node):
            ends = wilson(column, scores)
            low, high = np.where(self._wilson_fits(column), ends, (low, high))
        least, most = self.scored.bounds[node.name]
        low, high = np.minimum(np.maximum(low, least), scores), np.maximum(np.minimum(high, most), scores)
        kinds = np.select(
            [~estimate.measurable, ~varies, estimate.approximate],
            ["fixed", "no_variation", "approximate"],
            "exact",
        )
        return np.where(varies, low, np.nan), np.where(varies, high, np.nan), kinds.tolist()

    def _discrete_column(self, node: Node) -> Column | None:
        while node.aggregate == "weighted_mean" and len(node.children) == 1:
            node = node.children[0]
        column = self.scored.columns.get(node.name)
        return column if column and column.is_discrete and node.over_runs == "mean" else None

    def _wilson_fits(self, column: Column) -> Bools:
        """The variants whose scores are all at the scale's ends, or all the same."""
        cells, between = column.cells, ~np.isin(column.scores, column.bounds)
        varied = column.by_variant(column.scores[cells.lasts] - column.scores[cells.starts]) > 0
        return np.asarray((self.scored.roster.tally(column.units[between]) == 0) | ~varied)

    def of_variant(self, node: str, variant: int) -> Spread:
        spread = self.spreads[node]
        start, stop = np.searchsorted(self.scored.roster.variant, (variant, variant + 1))
        return spread.take(slice(*np.searchsorted(spread.units, (start, stop))))

    def groups(self, node: str, variant: int) -> Ints:
        return self.strata.group[self.of_variant(node, variant).units]

    @np.errstate(all="ignore")
    def contrast(self, node: str, first: int, second: int) -> Contrast:
        """Welch's t, or the paired t as far as the two variants share their seeds or raters."""
        estimate, gap, pair = self.estimates[node], self.scored.gap(node, first, second), [first, second]
        if math.isnan(gap) or not estimate.measurable[pair].all():
            return Contrast(gap, math.nan)
        shared = np.intersect1d(self.groups(node, first), self.groups(node, second))
        if len(shared):
            variances, freedoms = self._paired_parts(node, first, second, shared)
        else:
            variances, freedoms = estimate.variance[pair], estimate.freedom[pair]
        variance = variances.sum()
        freedom = 1 / ((variances / variance) ** 2 / freedoms).sum() if variance else freedoms.min()
        if node in self.draws:
            gaps = self.draws[node][:, first] - self.draws[node][:, second]
            variance = gaps[np.isfinite(gaps)].var() if np.isfinite(gaps).any() else math.nan
            variance = 0.0 if variance <= (1e-12 * self.scored.scores[node][first]) ** 2 else variance
        error = math.sqrt(variance) if math.isfinite(variance) else math.nan
        return Contrast(gap, error, float(freedom), paired=bool(len(shared)))

    def _paired_parts(self, node: str, first: int, second: int, shared: Ints) -> tuple[Floats, Floats]:
        """The variance and freedom of three parts: the shared strata, the first's own, the second's own."""
        sides = [self.of_variant(node, variant) for variant in (first, second)]
        by_slot = [replace(side, units=self.strata.slot[side.units]) for side in sides]
        difference = added(by_slot, np.array([1.0, -1.0]))
        groups = np.searchsorted(np.cumsum(self.strata.sizes), difference.units, side="right")
        parts = np.where(
            np.isin(groups, shared), 0, np.where(np.isin(difference.units, by_slot[0].units), 1, 2)
        )
        return difference.pooled(groups, parts, 3)
