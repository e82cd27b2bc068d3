"""Chooses the pairings whose games would settle the ranking soonest."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

import numpy as np
import scipy

from agentgauge.matches.fit import spread_of
from agentgauge.matches.league import League
from agentgauge.records.arrays import Floats, Ints

# A pairing is taken to get this share more of a usual player's games before the next is chosen.
_BATCH = 0.25


@dataclass(frozen=True, slots=True)
class Pairing:
    """Two players who should meet: to `connect` their pools, to `split` a fixed team, or to `settle` their order."""

    first: str
    second: str
    reason: Literal["connect", "split", "settle"]


def next_pairings(league: League, most: int = 5) -> tuple[Pairing, ...]:
    """List pairings, the most useful first. What no number of the same games could tell comes before any noise."""
    names, fit = league.names, league.fit
    heads = [*(int(pool[0]) for pool in league.pools), *np.flatnonzero(~league.is_rated).tolist()]
    found = [Pairing(names[heads[0]], names[other], "connect") for other in heads[1:]]
    for pool in league.pools:
        teammates = ((a, b) for a, b in pairwise(pool.tolist()) if fit.block[a] == fit.block[b])
        found += [Pairing(names[a], names[b], "split") for a, b in teammates]
    for pool in league.pools:
        found += [
            Pairing(names[a], names[b], "settle") for a, b in _settling(league, pool, most - len(found))
        ]
    return tuple(found[:most])


def _settling(league: League, pool: Ints, most: int) -> list[tuple[int, int]]:
    """Greedily pick the pairs that most shrink the gaps in doubt: the leader's, and those between neighbours."""
    fit, chosen = league.fit, list[tuple[int, int]]()
    strengths, covariance = fit.strengths[pool], league.noise.independent[np.ix_(pool, pool)]
    behind = np.arange(1, len(pool))
    uppers, lowers = np.concatenate([0 * behind, behind - 1]), np.concatenate([behind, behind])
    # The first place matters most, and each lower one less.
    stakes = 1 / (1 + uppers)
    games = _BATCH * 2 * len(fit.duels.pairing) / league.is_rated.sum()
    information = games * spread_of(scipy.special.expit(strengths[:, None] - strengths))
    is_open = np.triu(fit.block[pool][:, None] != fit.block[pool])
    while len(chosen) < most and is_open.any():
        variances = _of_differences(covariance)
        gap_variances = np.maximum(variances[uppers, lowers], 1e-12)
        surety = (strengths[uppers] - strengths[lowers]) ** 2 / gap_variances / 2
        doubts = stakes * np.exp(surety.min() - surety) / gap_variances
        leverage = covariance[uppers] - covariance[lowers]
        gains = (
            _of_differences(leverage.T @ (doubts[:, None] * leverage))
            * information
            / (1 + information * variances)
        )
        first, second = np.unravel_index(np.where(is_open, gains, -1).argmax(), gains.shape)
        chosen.append((int(pool[first]), int(pool[second])))
        is_open[first, second] = False
        learnt = covariance[first] - covariance[second]
        covariance = covariance - np.outer(learnt, learnt) / (
            1 / information[first, second] + variances[first, second]
        )
    return chosen


def _of_differences(square: Floats) -> Floats:
    """Return xᵀMx for each x that is one player less another."""
    return np.asarray(np.add.outer(np.diag(square), np.diag(square)) - 2 * square)
