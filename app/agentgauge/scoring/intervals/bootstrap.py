"""Estimates the noise of nodes that are not linear, by resampling units."""

import zlib
from collections.abc import Collection, Iterator, Mapping

import numpy as np
import scipy

from agentgauge.records.arrays import Floats, Ints
from agentgauge.scoring.intervals.spread import CROSSING, RESIDUAL, UNIT, Spread
from agentgauge.scoring.intervals.strata import Strata
from agentgauge.scoring.scores.columns import Column
from agentgauge.scoring.scores.scored import Scored
from agentgauge.scoring.series.reducers import over_runs
from agentgauge.scoring.trees.aggregators import aggregate, side_by_side

RESAMPLES = 1000
_BLOCK_VALUES = 4_000_000


def resample(
    scored: Scored,
    strata: Strata,
    spreads: Mapping[str, Spread],
    nodes: Collection[str],
    kept: Collection[str],
) -> tuple[dict[str, Floats], dict[str, Floats]]:
    """Return the variance of each of `nodes`, and for those that are `kept`, their draws less their scores.

    Draws are (resamples, variants), and are made in blocks of a bounded size.
    """
    moments = {name: np.zeros((3, len(scored.variants))) for name in nodes}
    draws: dict[str, list[Floats]] = {name: [] for name in nodes if name in kept}
    for block in _blocks(scored, strata, spreads, nodes):
        for name in nodes:
            offsets = block[name] - scored.scores[name]
            moments[name] += [np.isfinite(offsets).sum(0), np.nansum(offsets, 0), np.nansum(offsets**2, 0)]
            if name in draws:
                draws[name].append(offsets)
    variances = {}
    for name, (n, total, squares) in moments.items():
        variance = squares / n - (total / n) ** 2
        variances[name] = np.where(variance > (1e-12 * scored.scores[name]) ** 2, variance, 0.0)
    return variances, {name: np.concatenate(blocks) for name, blocks in draws.items()}


def _blocks(
    scored: Scored, strata: Strata, spreads: Mapping[str, Spread], wanted: Collection[str]
) -> Iterator[dict[str, Floats]]:
    needed = set(wanted)
    for node in scored.nodes:
        if node.name in needed and node.name not in scored.pools:
            needed.update(child.name for child in node.children)
    nodes = [node for node in reversed(scored.nodes) if node.name in needed]
    leaves = {
        node.name: _Leaf(scored.columns[node.name], spreads[node.name], strata)
        for node in nodes
        if node.is_leaf
    }
    pooled = [len(pool.units) for pool in scored.pools.values()]
    widest = max(
        len(strata.sources), len(scored.design.attempts), len(nodes) * len(scored.variants), *pooled, 1
    )
    size = max(1, min(RESAMPLES, _BLOCK_VALUES // widest))
    generators = [(places, np.random.default_rng(seed)) for places, seed in strata.members(scored.design)]
    for done in range(0, RESAMPLES, size):
        counts, pulls = _counts(len(strata.sources), generators, min(size, RESAMPLES - done))
        block: dict[str, Floats] = {}
        for node in nodes:
            if node.is_leaf:
                block[node.name] = leaves[node.name].drawn(counts, pulls).T
            elif pool := scored.pools.get(node.name):
                block[node.name] = pool.iqm(counts[strata.places_of_units(pool.units)]).T
            else:
                block[node.name] = aggregate(node, side_by_side(block[c.name] for c in node.children))
        yield block


def _counts(
    sources: int, generators: list[tuple[Ints, np.random.Generator]], resamples: int
) -> tuple[np.ndarray, Floats]:
    """Return how often each source is drawn, and how hard that pulls on its deviation: both (sources, resamples).

    Drawing n − 1 of a stratum's n widens its deviation by √(n / (n − 1)), each by its own n. Variants that
    share a unit draw it together.
    """
    counts, pulls = np.ones((sources, resamples), np.int32), np.zeros((sources, resamples))
    for places, generator in generators:
        if (n := len(places)) > 1:
            picks = generator.integers(n, size=(resamples, n - 1)) + n * np.arange(resamples)[:, None]
            drawn = np.bincount(picks.ravel(), minlength=n * resamples).reshape(-1, n).T
            counts[places], pulls[places] = drawn, drawn * np.sqrt(n / (n - 1))
    return counts, pulls


class _Leaf:
    """Resamples a leaf. A mean moves with its sources' deviations, and any other reduction is worked out again."""

    def __init__(self, column: Column, spread: Spread, strata: Strata) -> None:
        self.column, width = column, len(column.design.variants)
        self.scores = column.by_variant(column.cell_scores)[:, None]
        self.unseen = np.sqrt(np.bincount(spread.variants, spread.unseen, width))[:, None]
        self.generator = np.random.default_rng(zlib.crc32(column.leaf.name.encode()))
        self.places = strata.places_of_units(column.units)
        self.reduced = ~column.across & (column.leaf.over_runs != "mean")
        crossing, residual = (
            np.bincount(spread.variants, spread.deviation**2 * (spread.roles == role), width)
            for role in (CROSSING, RESIDUAL)
        )
        net = np.sqrt(np.fmax(1 - residual / crossing, 0.0))[spread.variants]
        shares = np.select(
            [spread.roles == UNIT, spread.roles == CROSSING], [~self.reduced[spread.variants], net]
        )
        layout = spread.variants, strata.places(spread.sources)
        self.deviations = scipy.sparse.csr_array(
            (spread.deviation * shares, layout), shape=(width, len(strata.sources))
        )

    def drawn(self, counts: np.ndarray, pulls: Floats) -> Floats:
        """Return the leaf's resampled scores, as (variants, resamples)."""
        column, scores = self.column, self.scores
        if self.reduced.any():
            rising = column.rising
            cells = over_runs(
                column.leaf.over_runs, column.cells, column.group_scores[rising], counts[self.places[rising]]
            )
            again = column.by_variant(np.where(np.isnan(cells), column.cell_scores[:, None], cells))
            scores = np.where(self.reduced[:, None], again, scores)
        scores = scores + self.deviations @ pulls
        if self.unseen.any():
            scores += self.unseen * self.generator.standard_normal(scores.shape)
        return np.asarray(np.clip(scores, *column.bounds))
