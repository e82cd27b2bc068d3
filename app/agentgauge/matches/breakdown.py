"""Results by scenario and by side."""

from dataclasses import dataclass

import numpy as np
import scipy

from agentgauge.matches.league import League
from agentgauge.matches.results import PoolResult
from agentgauge.matches.winner import pool_result
from agentgauge.records.arrays import Floats, Ints
from agentgauge.scoring.intervals.student import ALPHA
from agentgauge.wording import listing, natural_order

MOST_SCENARIOS = 40


@dataclass(frozen=True, slots=True, eq=False)
class Breakdown:
    """Each player's duels and share of the points in each part, as (players, parts), with NaN where it has none.

    The players are in the ranking's order. `expected` is the share that the ratings foretell against the same rivals.
    """

    players: tuple[str, ...]
    parts: tuple[str, ...]
    games: Ints
    shares: Floats
    expected: Floats


def by_side(league: League) -> Breakdown | None:
    """Split results by who had the first side. None where the order of sides means nothing."""
    duels = league.fit.duels
    if not (league.fit.has_advantage or (duels.has_real_sides and duels.sided.any())):
        return None
    part = np.where(duels.sided[duels.pairing] > 0, 0, -1)
    return _breakdown(league, ("first side", "second side"), part, np.where(part < 0, -1, 1))


def by_scenario(league: League) -> Breakdown | None:
    """Split results by the scenarios that were played most. None with fewer than two."""
    scenarios, chosen = league.matches.scenarios, _most_played(league)
    if len(chosen) < 2:
        return None
    places = np.full(len(scenarios.names) + 1, -1)
    places[chosen] = np.arange(len(chosen))
    part = places[scenarios.codes[league.fit.duels.match]]
    return _breakdown(league, tuple(scenarios.names[code] for code in chosen), part, part)


def upsets(league: League, *, early: bool = False) -> str:
    """Name the scenarios in which another player than the overall leader clearly wins, allowing for their number."""
    scenarios, chosen, found = league.matches.scenarios, _most_played(league), dict[str, list[str]]()
    if len(chosen) < 2 or len(league.pools) != 1:
        return ""
    leader = league.names[league.pools[0][0]]
    for code in chosen:
        alone = League.of(league.matches.take(scenarios.codes == code))
        pool = next((pool for pool in alone.pools if leader in map(alone.names.__getitem__, pool)), None)
        if pool is not None and alone.names[pool[0]] != leader:
            result = pool_result(alone, pool, early=early)
            if _is_clearly_ahead(result, leader, len(chosen)):
                found.setdefault(result.leader, []).append(scenarios.names[code])
    told = [f"{name} in {listing(places, 3)}" for name, places in found.items()]
    return f"{leader} does not lead everywhere: it is clearly behind {listing(told, 3)}." if told else ""


def _is_clearly_ahead(result: PoolResult, rival: str, scenarios: int) -> bool:
    return any(
        lead.second == rival and lead.p is not None and lead.p * scenarios <= ALPHA for lead in result.leads
    )


def _most_played(league: League) -> list[int]:
    scenarios = league.matches.scenarios
    games = np.bincount(scenarios.codes[league.fit.duels.match] + 1, minlength=len(scenarios.names) + 1)[1:]
    chosen = np.argsort(-games, kind="stable")[: min(MOST_SCENARIOS, np.count_nonzero(games))]
    return sorted(chosen.tolist(), key=lambda code: natural_order(scenarios.names[code]))


def _breakdown(league: League, parts: tuple[str, ...], first_part: Ints, second_part: Ints) -> Breakdown:
    """`first_part` and `second_part` say, by duel, where each side's result counts, or are -1 for nowhere."""
    duels, order = league.fit.duels, np.concatenate([np.empty(0, np.int64), *league.pools])
    firsts, seconds = ((league.presence * sign > 0).astype(np.float64).T for sign in (1, -1))
    chances, shape = league.fit.chances[duels.pairing], (len(duels.sided), len(parts) + 1)

    def summed(first: Floats, second: Floats) -> Floats:
        own = scipy.sparse.csr_array((first, (duels.pairing, first_part + 1)), shape=shape)
        other = scipy.sparse.csr_array((second, (duels.pairing, second_part + 1)), shape=shape)
        return np.asarray((firsts @ own + seconds @ other).toarray()[order, 1:])

    games = summed(np.ones(len(chances)), np.ones(len(chances)))
    with np.errstate(invalid="ignore"):
        shares, expected = (summed(points, 1 - points) / games for points in (duels.points, chances))
    return Breakdown(
        tuple(league.names[player] for player in order), parts, games.astype(np.int64), shares, expected
    )
