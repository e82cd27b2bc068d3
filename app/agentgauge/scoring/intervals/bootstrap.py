"""The noise of nodes that are not linear, by resampling units."""

import zlib
from collections.abc import Collection, Iterator

import numpy as np
import scipy

from agentgauge.records.arrays import Floats
from agentgauge.scoring.intervals.spread import unseen_variance
from agentgauge.scoring.intervals.strata import Strata
from agentgauge.scoring.scores.columns import Column
from agentgauge.scoring.scores.scored import Scored
from agentgauge.scoring.series.reducers import over_runs
from agentgauge.scoring.trees.aggregators import aggregate, side_by_side

RESAMPLES = 1000
_BLOCK_VALUES = 4_000_000


def resample(
    scored: Scored, strata: Strata, nodes: Collection[str], kept: Collection[str]
) -> tuple[dict[str, Floats], dict[str, Floats]]:
    """The variance of each of `nodes`, and for those that are `kept`, their draws less their scores.

    Draws are (resamples, variants), and are made in blocks of a bounded size.
    """
    moments = {name: np.zeros((3, len(scored.variants))) for name in nodes}
    draws: dict[str, list[Floats]] = {name: [] for name in nodes if name in kept}
    for block in _blocks(scored, strata, nodes):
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


def _blocks(scored: Scored, strata: Strata, wanted: Collection[str]) -> Iterator[dict[str, Floats]]:
    needed = set(wanted)
    for node in scored.nodes:
        if node.name in needed and node.name not in scored.pools:
            needed.update(child.name for child in node.children)
    nodes = [node for node in reversed(scored.nodes) if node.name in needed]
    leaves = {node.name: _Leaf(scored.columns[node.name]) for node in nodes if node.is_leaf}
    pooled = [len(pool.units) for pool in scored.pools.values()]
    widest = max(len(strata.slot), len(nodes) * len(scored.variants), *pooled, 1)
    size = max(1, min(RESAMPLES, _BLOCK_VALUES // widest))
    generators = [np.random.default_rng(seed) for seed in strata.seeds]
    for done in range(0, RESAMPLES, size):
        counts = _counts(strata, generators, min(size, RESAMPLES - done))
        whole = counts.astype(np.int32)
        block: dict[str, Floats] = {}
        for node in nodes:
            if node.is_leaf:
                block[node.name] = leaves[node.name].drawn(counts, whole).T
            elif pool := scored.pools.get(node.name):
                block[node.name] = pool.iqm(whole[pool.units]).T
            else:
                block[node.name] = aggregate(node, side_by_side(block[c.name] for c in node.children))
        yield block


def _counts(strata: Strata, generators: list[np.random.Generator], resamples: int) -> Floats:
    """How often each unit is drawn: (units, resamples). Paired units are drawn together.

    Drawing n − 1 of a stratum's n units widens its deviation by √(n / (n − 1)), each by its own n.
    """
    slots = np.ones((strata.sizes.sum() + 1, resamples))
    start = 0
    for n, generator in zip(strata.sizes.tolist(), generators, strict=True):
        if n > 1:
            picks = generator.integers(n, size=(resamples, n - 1)) + n * np.arange(resamples)[:, None]
            slots[start : start + n] = np.bincount(picks.ravel(), minlength=n * resamples).reshape(-1, n).T
        start += n
    return slots[strata.slot]


class _Leaf:
    def __init__(self, column: Column) -> None:
        self.column = column
        self.scores = column.cell_scores()[:, None]
        self.unseen = np.sqrt(unseen_variance(column))[:, None]
        self.generator = np.random.default_rng(zlib.crc32(column.leaf.name.encode()))

    def drawn(self, counts: Floats, whole: np.ndarray) -> Floats:
        """(variants, resamples). Means are quickest on `counts` as floats, and the rest on them as `whole` numbers."""
        column = self.column
        if column.leaf.over_runs == "mean":
            cells = self._means(counts)
        else:
            cells = over_runs(column.leaf.over_runs, column.cells, column.scores, whole[column.units])
        cells = np.where(np.isnan(cells), self.scores, cells)
        if self.unseen.any():
            cells = cells + self.unseen * self.generator.standard_normal(cells.shape)
        return np.clip(column.by_variant(cells), *column.bounds)

    def _means(self, counts: Floats) -> Floats:
        """What `over_runs` gives, without copying the counts of every unit for every leaf."""
        column = self.column
        layout = column.units, np.append(column.cells.starts, len(column.units))
        sums, totals = (
            scipy.sparse.csr_array((values, *layout), shape=(len(self.scores), len(counts))) @ counts
            for values in (column.scores - column.cells.spread(self.scores[:, 0]), np.ones(len(column.units)))
        )
        return np.asarray(self.scores + sums / totals)
