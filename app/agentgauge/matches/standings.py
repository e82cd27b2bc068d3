"""Each player's rating in Elo, with its interval and its wins, draws and losses."""

from collections.abc import Iterator
from typing import Literal

import numpy as np

from agentgauge.errors import BadInput
from agentgauge.matches.fit import ELO
from agentgauge.matches.league import League, in_elo
from agentgauge.matches.results import PlayerRating
from agentgauge.records.arrays import Bools, Ints
from agentgauge.records.matches import Matches
from agentgauge.wording import listing, nearest, quoted


def standings(league: League, anchor: str | None = None) -> tuple[PlayerRating, ...]:
    """Rate every player, with the anchor at 0 Elo. In a pool without it, the mean is at 0."""
    names, tallies = league.names, tallies_of(league).tolist()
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


def tallies_of(league: League) -> Ints:
    """Count each player's wins, draws, losses and unfinished games, as (players, 4).

    A player who is on both sides of a game neither wins nor loses it.
    """
    matches, duels = league.matches, league.fit.duels
    is_plain = np.zeros(len(matches), np.bool_)
    is_plain[duels.match] = duels.weights == 1
    fates = (2 - 2 * duels.points).astype(np.int64)
    counts = np.bincount(4 * duels.pairing + fates, duels.weights == 1, 4 * len(duels.sided)).reshape(-1, 4)
    tallies = (league.presence > 0).T @ counts + (league.presence < 0).T @ counts[:, [2, 1, 0, 3]]
    if (others := ~is_plain & (matches.sides > 1)).any():
        np.add.at(tallies, _other_fates(matches, others), 1)
    return np.asarray(tallies, np.int64)


def _other_fates(matches: Matches, chosen: Bools) -> tuple[Ints, Ints]:
    """List the players of free-for-alls and unfinished games, each with the best that it did in one."""
    match, results, players = matches.match_of_side, matches.results, len(matches.players.names)
    is_top = results == np.fmax.reduceat(results, np.cumsum(matches.sides) - matches.sides)[match]
    is_unfinished = np.isnan(results) | (np.bincount(match, ~np.isnan(results)) < 2)[match]
    fates = np.where(is_unfinished, 3, np.where(is_top, np.bincount(match, is_top)[match] > 1, 2))
    side = matches.side_of_member
    keys = np.unique(((match[side] * players + matches.players.codes) * 4 + fates[side])[chosen[match[side]]])
    keys = keys[np.diff(keys // 4, prepend=-1) > 0]
    return keys // 4 % players, keys % 4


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


def core_of(league: League, pool: Ints) -> Ints:
    """Return the players of a pool's largest circle, or all of them where no one circle is the largest."""
    circle = league.fit.circle[pool]
    circles, sizes = np.unique(circle, return_counts=True)
    return pool if (sizes == sizes.max()).sum() > 1 else pool[circle == circles[sizes.argmax()]]


def _ratings(
    league: League, pool: Ints, number: int, anchor: int | None, tallies: list[list[int]]
) -> Iterator[PlayerRating]:
    """Intervals are of the gap to the anchor or to the largest circle's mean, so a perfect score widens no other."""
    fit, names = league.fit, league.names
    base = core_of(league, pool) if anchor is None else np.array([anchor])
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
