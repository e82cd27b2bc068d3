"""Estimates how much more evidence would settle a lead that is too close to call."""

import math
from collections import Counter
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from agentgauge.scoring.intervals.contrasts import Contrast
from agentgauge.scoring.intervals.noise import Noise
from agentgauge.scoring.intervals.spread import CROSSING, RESIDUAL, unit_and_role
from agentgauge.scoring.intervals.student import ALPHA
from agentgauge.scoring.verdicts.comparison import FEWEST_UNITS, Race, is_early

_POWER = NormalDist().inv_cdf(0.8)
# The true gap is as likely to lie within this many standard errors of the one seen as not.
_EVEN_ODDS = NormalDist().inv_cdf(0.75)


@dataclass(frozen=True, slots=True)
class ScarcestUnit:
    """Names the `kind` of unit that brings most of the two leaders' noise, and how many of them each has."""

    kind: str
    have: int


def scarcest(noise: Noise, leaders: list[int]) -> ScarcestUnit:
    scored, design = noise.scored, noise.scored.design
    variance: Counter[str] = Counter()
    sizes: Counter[str] = Counter()
    spreads = [noise.spreads[scored.root.name].of_variant(variant) for variant in leaders]
    for spread in spreads:
        units, roles = unit_and_role(spread.sources)
        sizes.update(design.labels[unit][0] for unit in units[roles != RESIDUAL].tolist())
    # What a shared unit did to both cancels, and a crossing unit counts only beyond the residuals.
    for gap in [spreads[0].less(spreads[1])] if spreads[1:] else spreads:
        (units, roles), squares = unit_and_role(gap.sources), gap.deviation**2 + gap.unseen
        squares[roles == CROSSING] -= squares[roles == RESIDUAL].sum() / max((roles == CROSSING).sum(), 1)
        for unit, square in zip(units[roles != RESIDUAL].tolist(), squares[roles != RESIDUAL], strict=True):
            variance[design.labels[unit][0]] += square
    kind = max(variance, key=variance.__getitem__, default="run")
    if kind == "game" and (played := next((c.estimates for c in scored.leaf_columns if c.estimates), None)):
        have = [played.players[scored.variants[variant]].units for variant in leaders]
        return ScarcestUnit(played.kind, math.ceil(sum(have) / len(have)))
    runs = int(design.tally(np.setdiff1d(scored.attempted, scored.failed))[leaders].sum())
    if kind == "seed" and sizes[kind] == runs:
        kind, sizes["run"] = "run", runs
    return ScarcestUnit(kind, math.ceil(sizes[kind] / max(len(leaders), 1)))


def units_needed(noise: Noise, race: Race, have: int) -> tuple[int | None, int | None, int | None]:
    """Return the units that each variant needs if the true gaps are those seen, a little larger and a little smaller.

    That is enough to part the leader from its closest rival and, allowing for their number, from the next.
    None stands for a gap too small to speak of.
    """
    pairs = zip(race.matchups, race.differences, strict=True)
    close = [own.contrast for own, difference in pairs if own.contrast.measurable and not difference.clear]
    close.sort(key=Contrast.p_either_way, reverse=True)
    early = noise.scored.ranked - 1 if is_early(noise.scored) else 0

    def needed(shift: float) -> int | None:
        totals = [
            _needed(contrast, shift, have, place, early) for place, contrast in enumerate(close, start=1)
        ]
        return None if None in totals else max(filter(None, totals), default=None)

    return needed(0.0), needed(_EVEN_ODDS), needed(-_EVEN_ODDS)


def _needed(contrast: Contrast, shift: float, have: int, rivals: int, early_rivals: int) -> int | None:
    """Return the total at which a true gap of this size shows four times in five."""
    t = abs(contrast.gap) / contrast.error + shift if contrast.error else math.inf
    if t <= 1e-4:
        return None
    z = -NormalDist().inv_cdf(ALPHA / 2 / rivals)
    total = have * ((z + _POWER) / t) ** 2
    if early_rivals:
        # The always-valid test's bar rises with the logarithm of the number of runs, so two rounds settle it.
        for _ in range(2):
            z = math.sqrt(2 * math.log(early_rivals / ALPHA) + math.log(1 + max(total, FEWEST_UNITS) / 2))
            total = max(have * ((z + _POWER) / t) ** 2, have * FEWEST_UNITS / contrast.units - z**2 / 4)
    # Guenther's term makes up for using the normal curve in place of Student's.
    return max(have + 1, math.ceil(total + z**2 / (2 if contrast.paired else 4)))
