"""Works out how far each variant's score at each node could be off by chance."""

from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np

from agentgauge.records.arrays import Bools, Floats
from agentgauge.scoring.intervals.bootstrap import resample
from agentgauge.scoring.intervals.coarse import Z, coarse_interval
from agentgauge.scoring.intervals.spread import Spread, added, leaf_spread
from agentgauge.scoring.intervals.strata import stratify
from agentgauge.scoring.intervals.student import t_95
from agentgauge.scoring.results import IntervalKind
from agentgauge.scoring.scores.scored import Scored
from agentgauge.scoring.trees.aggregators import AGGREGATORS, aggregate, coefficients
from agentgauge.scoring.trees.scales import Relative
from agentgauge.scoring.trees.tree import Node


@dataclass(frozen=True, slots=True, eq=False)
class NoiseEstimate:
    """Holds one node's noise, by variant. `measurable` is False where every leaf rests on one unit.

    `variance` is what the units show. `agreed` is what they hide by agreeing on a coarse scale, as five wins
    out of five do. It widens a score's own interval; a contrast has its own rules for such leaves.
    """

    variance: Floats
    freedom: Floats
    agreed: Floats
    measurable: Bools
    approximate: Bools


class Noise:
    """Estimates every node's noise. `spreads` has the root's, the leaves' and those of the nodes named in `compared`.

    `draws` has, for the root and the `compared` nodes that are not linear, (resamples, variants) of error.
    """

    @np.errstate(all="ignore")
    def __init__(self, scored: Scored, compared: Collection[str] = ()) -> None:
        self.scored = scored
        found = {column.leaf.name: leaf_spread(column) for column in scored.leaf_columns}
        self.spreads = {name: spread for name, (spread, _) in found.items()}
        self.strata = stratify([links for _, links in found.values()])
        self.draws: dict[str, Floats] = {}
        self.estimates: dict[str, NoiseEstimate] = {}
        self._coarse = {column.leaf.name: coarse_interval(column) for column in scored.leaf_columns}
        self._kept = {scored.root.name, *compared}
        self._curved: set[str] = set()
        self._estimate(scored.root)
        # Where nothing can vary there is nothing to draw.
        if varying := [name for name in self._curved if self.estimates[name].measurable.any()]:
            variances, self.draws = resample(scored, self.strata, self.spreads, varying, self._kept)
            for name, variance in variances.items():
                self.estimates[name] = replace(self.estimates[name], variance=variance)

    def _estimate(self, node: Node) -> Spread:
        """Estimate a node's noise. One that is not linear takes its degrees of freedom from a linear stand-in."""
        width = len(self.scored.variants)
        aggregator = AGGREGATORS[node.aggregate]
        if node.is_leaf:
            spread, linear = self.spreads[node.name], node.over_runs == "mean"
        else:
            spreads = [self._estimate(child) for child in node.children]
            linear = aggregator.linear and not any(child.name in self._curved for child in node.children)
            spread = added(spreads, coefficients(node) if aggregator.weighted else np.ones(len(spreads)))
        variance, freedom = spread.pooled(self.strata.of(spread.sources), spread.variants, width)
        agreed, measurable, approximate = (
            self._of_leaf(node, variance) if node.is_leaf else self._of_children(node)
        )
        self.estimates[node.name] = NoiseEstimate(
            variance, freedom, agreed, measurable, approximate | (not linear)
        )
        if not linear:
            self._curved.add(node.name)
        if node.name in self._kept:
            self.spreads[node.name] = spread
        return spread

    def _of_leaf(self, leaf: Node, variance: Floats) -> tuple[Floats, Bools, Bools]:
        column, spread, coarse = (
            self.scored.columns[leaf.name],
            self.spreads[leaf.name],
            self._coarse[leaf.name],
        )
        estimated = (spread.unseen > 0) | (spread.roles > 0)
        approximate = np.bincount(spread.variants[estimated], minlength=len(variance)) > 0
        approximate |= column.across | isinstance(leaf.scale, Relative)
        agreed = np.zeros(len(variance))
        if coarse is not None:
            scores = self.scored.scores[leaf.name]
            reach = np.maximum(scores - coarse.low, coarse.high - scores)
            agreed = np.where(coarse.fits & column.shows_noise & (variance == 0), (reach / Z) ** 2, 0.0)
            approximate |= coarse.fits
            # A fault that no variant has ever had would swamp the whole score's interval, and part none of them.
            if len(column.present) > 1 and np.ptp(column.scores) == 0:
                agreed[:] = 0.0
        return agreed, column.shows_noise, approximate

    def _of_children(self, node: Node) -> tuple[Floats, Bools, Bools]:
        below = [self.estimates[child.name] for child in node.children]
        weighted = AGGREGATORS[node.aggregate].weighted
        counting = [e for e, child in zip(below, node.children, strict=True) if child.weight or not weighted]
        return (
            self._agreed_through(node, np.array([estimate.agreed for estimate in below]).T),
            np.any([estimate.measurable for estimate in counting or below], axis=0),
            np.any([estimate.approximate for estimate in below], axis=0),
        )

    def _agreed_through(self, node: Node, agreed: Floats) -> Floats:
        """Return what the children's hidden variances, (variants, children), come to at their parent."""
        if AGGREGATORS[node.aggregate].linear or node.name in self.scored.pools:
            factors = (
                np.full(agreed.shape[1], 1 / agreed.shape[1])
                if node.name in self.scored.pools
                else coefficients(node)
            )
            return np.asarray(np.nan_to_num(agreed @ factors**2))
        scores, total = self.scored.children_scores(node), np.zeros(len(agreed))
        for place in np.flatnonzero(agreed.any(axis=0)).tolist():
            moved = np.stack([scores, scores])
            moved[:, :, place] += np.outer((-1, 1), np.sqrt(agreed[:, place]))
            moved[:, :, place] = np.clip(moved[:, :, place], *self.scored.bounds[node.children[place].name])
            changes = aggregate(node, moved, rivals=scores) - self.scored.scores[node.name]
            total += np.nan_to_num(changes**2).max(axis=0)
        return total

    @np.errstate(all="ignore")
    def intervals(self, node: Node) -> tuple[Floats, Floats, list[IntervalKind]]:
        """Return each variant's 95% interval, NaN where there is none, and what kind it is."""
        estimate, scores = self.estimates[node.name], self.scored.scores[node.name]
        half = np.sqrt(t_95(estimate.freedom) ** 2 * estimate.variance + Z**2 * estimate.agreed)
        low, high = scores - half, scores + half
        varies = estimate.measurable & (half > 0) & np.isfinite(low) & np.isfinite(high)
        if coarse := self._coarse.get(_sole_leaf(node).name):
            ends = np.array([coarse.low, coarse.high])
            if coarse.widens:
                wider = np.array([np.minimum(low, coarse.low), np.maximum(high, coarse.high)])
                ends = np.where(estimate.variance > 0, wider, ends)
            low, high = np.where(coarse.fits, ends, (low, high))
        least, most = self.scored.bounds[node.name]
        low, high = np.minimum(np.maximum(low, least), scores), np.maximum(np.minimum(high, most), scores)
        kinds = np.select(
            [~estimate.measurable, ~varies, estimate.approximate],
            ["fixed", "no_variation", "approximate"],
            "exact",
        )
        return np.where(varies, low, np.nan), np.where(varies, high, np.nan), kinds.tolist()


def _sole_leaf(node: Node) -> Node:
    """Return the node whose score this one only passes on, or itself."""
    while node.aggregate == "weighted_mean" and len(node.children) == 1:
        node = node.children[0]
    return node
