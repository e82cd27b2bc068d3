"""Finds which variant leads, and tests whether that lead is a win."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from agentgauge.records.arrays import Floats
from agentgauge.scoring.intervals.contrasts import Contrast
from agentgauge.scoring.intervals.matchups import Matchup, matchup
from agentgauge.scoring.intervals.noise import Noise
from agentgauge.scoring.intervals.student import ALPHA
from agentgauge.scoring.results import Difference, Withheld
from agentgauge.scoring.scores.directions import worth_of_root
from agentgauge.scoring.scores.scored import Scored
from agentgauge.scoring.verdicts.absences import (
    absent_characters,
    absent_units,
    absent_values,
    slow_runs,
)
from agentgauge.scoring.verdicts.games import are_coming_in, doubted_matches, same_games
from agentgauge.scoring.verdicts.hurdles import failed_runs, lone_units
from agentgauge.scoring.verdicts.lengths import longer_runs

_MOST_CHALLENGES = 3
_HURDLES = (
    failed_runs,
    absent_characters,
    absent_units,
    absent_values,
    longer_runs,
    lone_units,
    slow_runs,
    doubted_matches,
    same_games,
)


# The variance of the prior on the gap, in units of one pair's own variance.
_PRIOR = 0.5
FEWEST_UNITS = 8


@dataclass(frozen=True, slots=True, eq=False)
class Race:
    """Holds the leader's comparisons with its rivals.

    `order` has the variants with a score, the leader first. `matchups` and `differences` follow the rest.
    `withheld` is set where the lead is clear as measured and still no win, and `obstacle` then says why.
    """

    order: list[int]
    matchups: list[Matchup]
    differences: tuple[Difference, ...] = ()
    withheld: Withheld | None = None
    obstacle: str = ""

    @property
    def is_won(self) -> bool:
        return bool(self.differences) and all(difference.clear for difference in self.differences)


def race(noise: Noise) -> Race:
    return retested(Race(*_line_up(noise, worth_of_root(noise.scored))), noise.scored)


def retested(found: Race, scored: Scored) -> Race:
    """Test a race's matchups against the backdrop of `scored`."""
    order, matchups = found.order, found.matchups
    if not matchups:
        return Race(order, [])
    p, withheld, obstacle = _tested(
        scored, order[0], dict(zip(order[1:], matchups, strict=True)), in_full=True
    )
    names = [scored.variants[variant] for variant in order]
    differences = (
        _difference(names[0], name, own.contrast, q)
        for name, own, q in zip(names[1:], matchups, p, strict=True)
    )
    return Race(order, matchups, tuple(differences), withheld, obstacle)


def unproven(found: Race, obstacle: str) -> Race:
    """Withhold a win, because there are older builds that the leader has not been tested against."""
    if not found.is_won:
        return found
    differences = tuple(replace(difference, p=1.0, clear=False) for difference in found.differences)
    return replace(found, differences=differences, withheld="older_builds", obstacle=obstacle)


def duel(noise: Noise, first: int, second: int) -> tuple[Matchup, Difference]:
    """Compare any two variants by the leader's rules. Any pair of them might have been picked, so all pairs count."""
    scored, asked = noise.scored, matchup(noise, first, second)
    ahead = worth_of_root(scored) * asked.contrast.gap >= 0
    leader, rival = (first, second) if ahead else (second, first)
    own = asked if ahead else Matchup(asked.noise, asked.contrast.turned(-1), asked.narrowed)
    (p,), _, _ = _tested(scored, leader, {rival: own}, in_full=scored.ranked == 2)
    return asked, _difference(scored.variants[first], scored.variants[second], asked.contrast, p)


def _difference(first: str, second: str, contrast: Contrast, p: float) -> Difference:
    known = p if contrast.measurable else None
    return Difference(first, second, contrast.gap, contrast.interval, known, p <= ALPHA, contrast.paired)


def _line_up(noise: Noise, sign: int) -> tuple[list[int], list[Matchup]]:
    """Order the variants by score, but give the lead to one that is ahead of the best on the units that both have."""
    ranking = noise.scored.ranking.tolist()[::sign]
    leader, matchups, order = next(iter(ranking), None), list[Matchup](), ranking
    for _ in range(_MOST_CHALLENGES):
        if leader is None:
            break
        order = [leader, *(variant for variant in ranking if variant != leader)]
        matchups = [matchup(noise, leader, rival) for rival in order[1:]]
        leads = [sign * own.contrast.gap if own.narrowed else 0.0 for own in matchups]
        leader = order[1 + int(np.nanargmin([*leads, 0.0]))] if any(lead < 0 for lead in leads) else None
    return order, matchups


def _tested(
    scored: Scored, leader: int, matchups: dict[int, Matchup], *, in_full: bool
) -> tuple[list[float], Withheld | None, str]:
    """Return each rival's largest p under any hurdle, and the first hurdle that took a win away.

    `in_full` says that these are all the rivals at hand.
    """
    rivals, variants = list(matchups), scored.ranked
    others = np.array(scored.backdrop.others if scored.backdrop and in_full else ())

    def allowing(raw: Floats) -> Floats:
        return adjusted(np.append(raw, others), variants, in_full=in_full)[: len(raw)]

    raw, views, withheld, obstacle = _over_hurdles(scored, leader, matchups, allowing)
    p = allowing(raw)
    if is_early(scored):
        early = [_early_p(views, rival, variants) for rival in rivals]
        if (p <= ALPHA).all() and max(early) > ALPHA:
            withheld = "still_running"
        p = np.maximum(p, early)
    return p.tolist(), withheld, obstacle


def _over_hurdles(
    scored: Scored, leader: int, matchups: dict[int, Matchup], allowing: Callable[[Floats], Floats]
) -> tuple[Floats, list[dict[int, Contrast]], Withheld | None, str]:
    """Return the largest unadjusted p-values, the contrasts as measured and under each hurdle, and what withheld."""
    rivals, sign = list(matchups), worth_of_root(scored)
    views = [{rival: own.contrast.turned(sign) for rival, own in matchups.items()}]
    raw = np.array([_p_ahead(contrast) for contrast in views[0].values()])
    withheld: Withheld | None = None
    obstacle = ""
    for hurdle in _HURDLES:
        p = allowing(raw)
        # A rival that is not clearly behind cannot become so, and the hurdles are costly.
        retest = hurdle(
            scored, leader, {r: matchups[r] for r, q in zip(rivals, p, strict=True) if q <= ALPHA}
        )
        views.append(dict(retest.contrasts))
        harder = np.array([_p_ahead(views[-1][rival]) if rival in views[-1] else 0.0 for rival in rivals])
        raw = np.maximum(raw, harder)
        if (p <= ALPHA).all() and (allowing(raw) > ALPHA).any():
            withheld, obstacle = retest.reason, retest.words(rivals[int(np.argmax(harder))])
    return raw, views, withheld, obstacle


def _early_p(views: Sequence[dict[int, Contrast]], rival: int, variants: int) -> float:
    return max(always_valid_p(view[rival], variants - 1) for view in views if rival in view)


@np.errstate(all="ignore")
def hardest_p(scored: Scored, leader: str) -> dict[str, tuple[float, float]]:
    """For each rival, return the leader's largest unadjusted p under any hurdle, and its always-valid p.

    The second is for one rival alone, and is 0 unless runs are going.
    """
    noise, own = Noise(scored), scored.place_of(leader)
    if not (matchups := {r: matchup(noise, own, r) for r in scored.ranking.tolist() if r != own}):
        return {}
    raw, views, _, _ = _over_hurdles(scored, own, matchups, lambda p: p)
    return {
        scored.variants[rival]: (p, _early_p(views, rival, 2) if is_early(scored) else 0.0)
        for rival, p in zip(matchups, raw.tolist(), strict=True)
    }


def is_early(scored: Scored) -> bool:
    """Say whether runs or matches that the tree reads are still coming in."""
    running = scored.design.running.any() or (scored.backdrop and scored.backdrop.running)
    return (bool(running) and any(column.kind == "run" for column in scored.leaf_columns)) or are_coming_in(
        scored
    )


def _p_ahead(contrast: Contrast) -> float:
    return contrast.p_either_way() if contrast.measurable and contrast.gap > 0 else 1.0


def adjusted(p: Floats, variants: int, *, in_full: bool = True) -> Floats:
    """Return the leader's p-values, allowing for its having been picked from all the variants.

    They are `in_full` if every rival that they leave out is clearly behind.
    """
    swept = holm(p)
    # Among many equals the luckiest does beat the unluckiest, so short of a clean sweep all pairs count.
    return swept if in_full and (swept <= ALPHA).all() else holm(p, math.comb(variants, 2))


def holm(p: Floats | Sequence[float], comparisons: int | None = None) -> Floats:
    """Return Holm's adjusted p-values. With `comparisons`, `p` are taken to be the smallest of that many."""
    p = np.asarray(p, dtype=np.float64)
    order = np.argsort(p)
    result = np.empty(len(p))
    result[order] = np.maximum.accumulate(p[order] * ((comparisons or len(p)) - np.arange(len(p))))
    return np.minimum(result, 1.0)


def log_e_value(t: float, units: float, freedom: float) -> float:
    """Return the log of Lai's (1976) scale-invariant t e-process, E. Its mean is 1 if there is no gap.

    For n pairs with sum S and sum of squares V this is (1+ng)^(−1/2) · [1 − gS²/((1+ng)V)]^(−n/2).
    """
    widening = 1 + units * _PRIOR
    explained = 1 - freedom / (freedom + t * t)
    return -math.log(widening) / 2 - (freedom + 1) / 2 * math.log(1 - explained * (1 - 1 / widening))


def always_valid_p(contrast: Contrast, rivals: int) -> float:
    """Return a p-value that allows for each rival, and stays valid however often it is looked at.

    By Ville's inequality, E ever reaches 1/p with a chance of at most p.
    """
    if not contrast.measurable or contrast.units < FEWEST_UNITS or not contrast.gap:
        return 1.0
    is_noiseless = contrast.unanimous or not contrast.error
    t = math.inf if is_noiseless else min(abs(contrast.gap) / contrast.error, 1e150)
    return min(1.0, rivals * math.exp(-max(log_e_value(t, contrast.units, contrast.freedom), 0.0)))
