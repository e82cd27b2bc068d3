"""Tests whether a pool's leader is its winner, by the rules of any verdict."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from agentgauge.matches.cross_table import results_against
from agentgauge.matches.fit import ELO, spread_of
from agentgauge.matches.league import League, in_elo
from agentgauge.matches.noise import Errors
from agentgauge.matches.results import Lead, PoolResult, RankingOutcome, RankingWithheld
from agentgauge.records.arrays import Floats, Ints
from agentgauge.scoring.intervals.student import ALPHA
from agentgauge.scoring.verdicts.comparison import FEWEST_UNITS, adjusted, holm, log_e_value
from agentgauge.wording import count, percent

# With fewer, even units that all agree could well do so by chance.
FEWEST_TO_WIN = 6
# Where nobody changed sides, a lead must outlast an advantage of this many Elo, which is a large one.
LARGE_ADVANTAGE = 100
# A true gap of this many standard errors shows four times in five, and the true one is as likely as not to lie
# within the second number of the one seen.
_SHOWS, _EVEN_ODDS = 2.8, 0.67


@dataclass(frozen=True, slots=True, eq=False)
class _Race:
    league: League
    leader: int
    rivals: Ints
    gaps: Floats
    errors: Errors

    def p_values(self, gaps: Floats) -> Floats:
        return adjusted(self.errors.p_values(gaps), len(self.rivals) + 1)


# A hurdle returns the rivals' p-values under a harder test, and what to say if the lead does not pass it.
_Hurdle = Callable[[_Race], tuple[Floats, str] | None]


def pool_result(league: League, pool: Ints, *, early: bool) -> PoolResult:
    """Hold a pool's leader against each rival. `early` says that games are still coming in."""
    names, fit, leader = league.names, league.fit, int(pool[0])
    rivals = pool[fit.block[pool] != fit.block[leader]]
    if not len(rivals):
        return PoolResult(names[leader], "noise_unknown", ())
    errors = league.noise.between(np.full(len(rivals), leader), rivals)
    race = _Race(league, leader, rivals, fit.strengths[leader] - fit.strengths[rivals], errors)
    p, withheld, obstacle = race.p_values(race.gaps), None, ""
    for name, hurdle in _HURDLES.items():
        is_ahead = bool((p <= ALPHA).all())
        if (early or name != "still_running") and (found := hurdle(race)):
            p = np.maximum(p, found[0])
            if is_ahead and (p > ALPHA).any():
                withheld, obstacle = name, found[1]
    if (p <= ALPHA).all() and len(rivals) < len(pool) - 1:
        withheld, obstacle = (
            "always_together",
            "they always play together, so none of them can be singled out",
        )
    leads = tuple(
        Lead(
            names[leader],
            names[rival],
            float(gap * ELO),
            in_elo(gap, reach),
            None if np.isnan(reach) else q,
            q <= ALPHA,
        )
        for rival, gap, reach, q in zip(rivals, race.gaps, errors.reaches, p.tolist(), strict=True)
    )
    closest, outcome = int(errors.statistics(race.gaps).argmin()), _outcome(leads, withheld)
    needed = _units_needed(race, closest) if outcome == "too_close" and not withheld else None
    return PoolResult(names[leader], outcome, leads, errors.kinds[closest], withheld, obstacle, needed)


def objections(league: League, field: Ints) -> dict[str, str]:
    """Say, for each rival that the field's first player leads, what but noise and looking early puts that in doubt."""
    leader, rivals, strengths = int(field[0]), field[1:], league.fit.strengths
    errors = league.noise.between(np.full(len(rivals), leader), rivals)
    race, found = (
        _Race(league, leader, rivals, strengths[leader] - strengths[rivals], errors),
        dict[str, str](),
    )
    p = race.p_values(race.gaps)
    for name, hurdle in _HURDLES.items():
        if name != "still_running" and (harder := hurdle(race)):
            for rival in rivals[(harder[0] > ALPHA) & ((harder[0] > p) | (name == "beaten"))]:
                found.setdefault(league.names[rival], harder[1])
    return found


def _outcome(leads: tuple[Lead, ...], withheld: RankingWithheld | None) -> RankingOutcome:
    close = [lead for lead in leads if not lead.clear]
    if not close:
        return "too_close" if withheld else "winner"
    if leads[0].gap < 1e-6:
        return "tie"
    return "noise_unknown" if all(lead.p is None for lead in close) else "too_close"


def _units_needed(race: _Race, rival: int) -> tuple[int, int | None] | None:
    errors = race.errors
    if np.isnan(errors.errors[rival]):
        return None
    seen, have = (
        replace(errors, steps=0 * errors.steps).statistics(race.gaps)[rival],
        int(errors.units[rival]),
    )

    def needed(size: float) -> int:
        return max(math.ceil(have * (_SHOWS / size) ** 2), have + 1, FEWEST_TO_WIN)

    return needed(seen + _EVEN_ODDS), needed(seen - _EVEN_ODDS) if seen > _EVEN_ODDS else None


def _few_units(race: _Race) -> tuple[Floats, str]:
    """Units that all agree do so by chance with p = 2^(1−n), and nothing says more than that."""
    units, fewest = race.errors.units, int(race.errors.units.argmin())
    have = count(int(units[fewest]), race.errors.kinds[fewest])
    return np.minimum(2.0 ** (1 - units), 1), f"that rests on {have}, and a win takes {FEWEST_TO_WIN}"


def _one_side(race: _Race) -> tuple[Floats, str] | None:
    """Take from each gap what a large advantage would have added to it, where the games cannot measure one."""
    fit = race.league.fit
    if fit.has_advantage or not fit.duels.has_real_sides:
        return None
    pull = fit.duels.by_pairing(1.0) * spread_of(fit.chances) * fit.duels.sided
    moves = fit.response @ (fit.design.T @ (pull * ~fit.one_sided))
    moves += fit.bound_response @ (fit.design.T @ (pull * fit.one_sided))
    gaps = race.gaps - np.abs(moves[race.leader] - moves[race.rivals]) * LARGE_ADVANTAGE / ELO
    return race.p_values(gaps), "the players never changed sides, so that may be the side's advantage"


def _beaten(race: _Race) -> tuple[Floats, str] | None:
    """One who is clearly beaten by a rival is not better than all, however many others it beats."""
    games, margins, p = (each[race.rivals] for each in results_against(race.league, race.leader))
    met = np.flatnonzero(games)
    beaten_by = met[(margins[met] < 0) & (holm(p[met] / 2) <= ALPHA)]
    if not len(beaten_by):
        return None
    worst = beaten_by[np.argmin(margins[beaten_by] / games[beaten_by])]
    share, rival = percent(0.5 + margins[worst] / games[worst]), race.league.names[race.rivals[worst]]
    words = f"it takes only {share} of the points from {rival}, and that is unlikely to be noise"
    return np.isin(np.arange(len(games)), beaten_by).astype(np.float64), words


def _unfinished_games(race: _Race) -> tuple[Floats, str] | None:
    """Count the leader's unfinished games as lost, since a player may crash or stall where it is losing."""
    matches = race.league.matches
    is_blank = np.isnan(matches.results)
    if not is_blank.any():
        return None
    is_own = np.zeros(len(is_blank), np.bool_)
    is_own[matches.side_of_member[matches.players.codes == race.leader]] = True
    match = matches.match_of_side
    is_lost = is_own & (np.bincount(match, is_blank) > 0)[match] & (is_blank | (matches.sides == 2)[match])
    if not is_lost.any():
        return None
    in_lost = (np.bincount(match, is_lost) > 0)[match]
    results = np.where(is_lost, -np.inf, np.where(in_lost & is_blank, np.finfo(float).min, matches.results))
    harder = League.of(replace(matches, results=results))
    errors = harder.noise.between(np.full(len(race.rivals), race.leader), race.rivals)
    gaps = harder.fit.strengths[race.leader] - harder.fit.strengths[race.rivals]
    lost = count(len(np.unique(match[is_lost])), "unfinished game")
    return replace(race, errors=errors).p_values(gaps), f"not if it would have lost its {lost}"


def _still_running(race: _Race) -> tuple[Floats, str]:
    """Use the always-valid test of verdicts, which holds however often the ranking is looked at."""
    errors = race.errors
    p = [
        len(race.rivals) * math.exp(-max(log_e_value(t, units, units - 1), 0)) if units >= FEWEST_UNITS else 1
        for t, units in zip(errors.statistics(race.gaps).tolist(), errors.units.tolist(), strict=True)
    ]
    return np.minimum(p, 1.0), "games are still coming in, and an early lead may be luck"


_HURDLES: dict[RankingWithheld, _Hurdle] = {
    "few_units": _few_units,
    "one_side": _one_side,
    "beaten": _beaten,
    "unfinished_games": _unfinished_games,
    "still_running": _still_running,
}
