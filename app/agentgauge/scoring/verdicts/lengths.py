"""Retests a lead that may be due only to running longer."""

import math
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
from msgspec import structs

from agentgauge.records.arrays import Floats
from agentgauge.records.samples import Samples
from agentgauge.scoring.intervals.matchups import Matchup, matchup
from agentgauge.scoring.intervals.noise import Noise
from agentgauge.scoring.scores.columns import Column
from agentgauge.scoring.scores.directions import worth_of_root
from agentgauge.scoring.scores.scored import Scored
from agentgauge.scoring.segments import Segments
from agentgauge.scoring.series.reducers import reduce_series
from agentgauge.scoring.verdicts.hurdles import HurdleResult, scored_again
from agentgauge.wording import number

LONGER = 1.1
_SAME_LENGTH = 1.05
_MOST_CUTS = 10

# The step at which to cut a metric's series in a scenario.
_Cuts = frozenset[tuple[tuple[str | None, str | None], float]]


def longer_runs(scored: Scored, leader: int, matchups: Mapping[int, Matchup]) -> HurdleResult:
    """Retest the leader at the last step that both variants reached, where one of them ran longer.

    Where each variant was given a set number of steps, the lead must be clear there too. Where lengths vary
    from run to run, lasting longer may be the very result, so the leader must only not trail.
    """
    contrasts, steps = {}, {}
    lengths = [found for column in scored.leaf_columns if (found := _SeriesLengths.of(column))]
    rivals: dict[tuple[_Cuts, bool], list[int]] = defaultdict(list)
    for rival in matchups if lengths and scored.evidence.lookup else ():
        uneven = [cut for each in lengths for cut in each.cuts(leader, rival)]
        if uneven:
            cuts = frozenset((where, step) for where, step, _ in uneven)
            rivals[cuts, all(is_set for _, _, is_set in uneven)].append(rival)
    for (cuts, are_set), group in list(rivals.items())[:_MOST_CUTS]:
        noise = Noise(_cut(scored, dict(cuts), [leader, *group]))
        for place, rival in enumerate(group, start=1):
            then = matchup(noise, 0, place).contrast.turned(worth_of_root(scored))
            if then.gap < 0 or (are_set and not math.isnan(then.gap)):
                contrasts[rival], steps[rival] = then, min(step for _, step in cuts)

    def words(rival: int) -> str:
        how = "trails" if contrasts[rival].gap < 0 else "is not clearly ahead"
        longer = any(each.is_longer(leader, rival) for each in lengths)
        return (
            f"{'it' if longer else scored.variants[rival]} ran longer, and at step {number(steps[rival], 12)}, "
            f"the last that both reached, {'it' if longer else scored.variants[leader]} {how}"
        )

    return HurdleResult("longer_runs", contrasts, words)


@dataclass(frozen=True, slots=True, eq=False)
class _SeriesLengths:
    """Holds, as (variants, scenarios), the step at which a leaf's series usually end, and whether all end near it."""

    column: Column
    usual: Floats
    is_set: np.ndarray

    @classmethod
    def of(cls, column: Column) -> "_SeriesLengths | None":
        ends = column.last_steps
        if np.isnan(ends).any() or not len(ends) or ends.max() <= LONGER * ends.min():
            return None
        cells = Segments.of(column.design.cell(column.attempts))
        ordered = cells.sort(ends)
        usual = ordered[cells.starts + (cells.sizes - 1) // 2]
        near = cells.mean(
            (np.abs(ends - cells.spread(usual)) <= (_SAME_LENGTH - 1) * ends).astype(np.float64)
        )
        shape = len(column.design.variants), len(column.scenarios)
        found = cls(column, np.full(shape, np.nan), np.zeros(shape, np.bool_))
        found.usual[column.present] = usual.reshape(-1, shape[1])
        found.is_set[column.present] = near.reshape(-1, shape[1]) >= 0.75
        return found

    def is_longer(self, first: int, second: int) -> bool:
        return bool((self.usual[first] > LONGER * self.usual[second]).any())

    def cuts(self, leader: int, rival: int) -> list[tuple[tuple[str | None, str | None], float, bool]]:
        own, other = self.usual[leader], self.usual[rival]
        are_set = self.is_set[leader] & self.is_set[rival]
        uneven = (own > LONGER * other) | (are_set & (other > LONGER * own))
        names = self.column.design.scenarios
        return [
            (
                (self.column.leaf.metric, names[self.column.scenarios[s]]),
                min(own[s], other[s]),
                bool(are_set[s]),
            )
            for s in np.flatnonzero(uneven).tolist()
        ]


def _cut(scored: Scored, cuts: Mapping[tuple[str | None, str | None], float], variants: list[int]) -> Scored:
    """Score these variants alone, as if their series had ended at the cuts."""
    evidence, names = scored.evidence, tuple(scored.variants[variant] for variant in variants)
    assert evidence.lookup is not None
    kept: list[Samples] = []
    longer: list[Samples] = []
    for sample in evidence.samples:
        if sample.unit.variant in names:
            is_cut = (
                sample.metric.source == "measurement" and (sample.metric.name, sample.unit.scenario) in cuts
            )
            (longer if is_cut else kept).append(sample)
    for sample, series in evidence.lookup.series(longer):
        end = cuts[sample.metric.name, sample.unit.scenario]
        early = series if series.steps is None else series.take(series.steps <= end)
        if len(early):
            kept.append(structs.replace(sample, reduction=reduce_series(early)))
    return scored_again(scored, replace(evidence, variants=names, samples=kept))
