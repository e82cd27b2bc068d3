"""Each player's rating in Elo, with its interval and its wins, draws and losses."""

from collections.abc import Iterator
from typing import Literal

import numpy as np
import scipy

from agentgauge.errors import BadInput
from agentgauge.matches.fit import ELO
from agentgauge.matches.league import League, in_elo
from agentgauge.matches.results import PlayerRating
from agentgauge.records.arrays import Bools, Ints
from agentgauge.records.matches import Matches
from agentgauge.wording import listing, nearest, quoted


def standings(league: League, anchor: str | None = None) -> tuple[PlayerRating, ...]:
    """Rate every player, with the anchor at 0 Elo. In a pool without it, the mean is at 0."""
    names, tallies = league.names, tallies_of(league.matches).tolist()
    anchored = None if anchor is None else _place_of(league, anchor)
    rated = (
        rating
        for number, pool in enumerate(league.pools, 1)
        for rating in _ratings(league, pool, number, anchored if anchored in pool else None, tallies)
    )
    unrated = (
        PlayerRating(names[player], None, None, None, *_counts(tallies[player]), None, ())
        for player in np.flatnonzero(~league.is_rated)
    )
    return (*rated, *unrated)


def tallies_of(matches: Matches) -> Ints:
    """Count each player's wins, draws, losses and unfinished games, as (players, 4).

    A game in which a player is on every side is neither its win nor its loss, so it is not counted.
    """
    match, results, players = matches.match_of_side, matches.results, len(matches.players.names)
    if not len(matches):
        return np.zeros((0, 4), np.int64)
    is_top = results == np.fmax.reduceat(results, np.cumsum(matches.sides) - matches.sides)[match]
    is_unfinished = np.isnan(results) | (np.bincount(match, ~np.isnan(results)) < 2)[match]
    fate = np.where(is_unfinished, 3, np.where(is_top, np.bincount(match, is_top)[match] > 1, 2))
    side = matches.side_of_member
    # Each fate has digits of its own, so one sum over a player's places in a match says which it met there.
    met = scipy.sparse.csr_array(
        (1 << (15 * fate[side]), (match[side], matches.players.codes)), shape=(len(matches), players)
    )
    fates = np.log2(met.data).astype(np.int64) // 15
    places = met.data >> (15 * fates)
    is_own_rival = met.data != places << (15 * fates)
    is_own_rival |= places == np.repeat(np.bincount(match, matches.sizes), np.diff(met.indptr))
    counted = (met.indices * 4 + fates)[~is_own_rival]
    return np.bincount(counted, minlength=4 * players).reshape(players, 4)


def _counts(tally: list[int]) -> tuple[int, int, int, int, int]:
    wins, draws, losses, unfinished = tally
    return wins + draws + losses, wins, draws, losses, unfinished


def _place_of(league: League, anchor: str) -> int:
    if anchor not in league.names:
        known = f" The players are {listing(map(quoted, league.names), 20)}." if league.names else ""
        hint = nearest(anchor, league.names) or known
        raise BadInput(f"The anchor {quoted(anchor)} is not a player.", hint=hint, field="anchor")
    if not league.is_rated[place := league.names.index(anchor)]:
        raise BadInput(f"The anchor {quoted(anchor)} has finished no game against another.", field="anchor")
    return place


def _ratings(
    league: League, pool: Ints, number: int, anchor: int | None, tallies: list[list[int]]
) -> Iterator[PlayerRating]:
    """Intervals are of the gap to the anchor or to the largest circle's mean, so a perfect score widens no other."""
    fit, names = league.fit, league.names
    circles, sizes = np.unique(fit.circle[pool], return_counts=True)
    core = pool[fit.circle[pool] == circles[sizes.argmax()]]
    if (sizes == sizes.max()).sum() > 1:
        core = pool
    base = core if anchor is None else np.array([anchor])
    contrasts = np.eye(len(fit.parameters))[pool]
    contrasts[:, base] -= 1 / len(base)
    in_base = np.isin(fit.circle[pool], fit.circle[base])
    others = np.where(in_base, pool, base[0]) if anchor is None else np.full(len(pool), anchor)
    reaches = league.noise.of(contrasts, np.column_stack([pool, others])).reaches
    strengths = fit.strengths[pool] - fit.strengths[pool if anchor is None else base].mean()
    is_bound: Bools = ~in_base | (len(set(fit.circle[base])) > 1)
    for place, player in enumerate(pool.tolist()):
        is_above = fit.strengths[player] >= fit.strengths[base].mean()
        bound: Literal["at_least", "at_most"] = "at_least" if is_above else "at_most"
        yield PlayerRating(
            names[player],
            float(strengths[place] * ELO),
            in_elo(strengths[place], reaches[place]),
            number,
            *_counts(tallies[player]),
            bound if is_bound[place] else None,
            tuple(names[other] for other in pool[fit.block[pool] == fit.block[player]] if other != player),
        )
