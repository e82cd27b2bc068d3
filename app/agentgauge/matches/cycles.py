"""Finds rock-paper-scissors cycles, and the Nash mix, which no number of wins over weak players can sway."""

from dataclasses import dataclass

import numpy as np
import scipy

from agentgauge.matches.cross_table import CrossTable
from agentgauge.matches.league import League
from agentgauge.records.arrays import Bools, Floats, Ints
from agentgauge.scoring.intervals.student import ALPHA
from agentgauge.wording import count, percent

MOST_CYCLES = 200


@dataclass(frozen=True, slots=True)
class Cycle:
    """Three players who each took over half the points from the next, with those `shares`.

    It is `clear` if all three results are beyond noise, at a false discovery rate of 5% over the cross-table.
    """

    players: tuple[str, str, str]
    shares: tuple[float, float, float]
    clear: bool


@dataclass(frozen=True, slots=True)
class Cycles:
    """The firmest cycles, up to `MOST_CYCLES` of the `total`."""

    sentence: str
    firmest: tuple[Cycle, ...]
    total: int


@dataclass(frozen=True, slots=True)
class NashShare:
    """A player's `weight` in its pool's Nash mix, and the share of the points that it takes `against` that mix."""

    name: str
    weight: float
    against: float


def clear_results(table: CrossTable) -> Bools:
    """Mark the cells that are beyond noise, by the procedure of Benjamini and Hochberg."""
    met = np.triu(table.games > 0)
    p = np.sort(table.p[met])
    passing = p[p <= ALPHA * np.arange(1, len(p) + 1) / max(len(p), 1)]
    return np.asarray((table.games > 0) & (table.p <= passing.max(initial=-1.0)))


def cycles_of(table: CrossTable) -> Cycles:
    beats, is_clear = table.shares > 0.5, clear_results(table)
    total, found = _triangles(beats), []
    for corners in _firmest(beats, table.p):
        cells = corners, np.roll(corners, -1)
        first, second, third = (table.players[corner] for corner in corners)
        found.append(
            Cycle((first, second, third), tuple(table.shares[cells].tolist()), bool(is_clear[cells].all()))
        )
    return Cycles(_sentence(found, total, _triangles(beats & is_clear)), tuple(found), total)


def _triangles(beats: Bools) -> int:
    edges = beats.astype(np.float64)
    return round(float(((edges @ edges) * edges.T).sum()) / 3)


def _firmest(beats: Bools, p: Floats) -> list[Ints]:
    """List cycles by their least certain result, each from its best player.

    Results are added from the most certain on, and each closes the cycles of which it is the weakest.
    """
    winners, losers = np.nonzero(beats)
    added, found = np.zeros_like(beats), list[Ints]()
    for edge in np.argsort(p[winners, losers], kind="stable"):
        winner, loser = winners[edge], losers[edge]
        for third in np.flatnonzero(added[loser] & added[:, winner]):
            corners = np.array([winner, loser, third])
            found.append(np.roll(corners, -corners.argmin()))
        if len(found) >= MOST_CYCLES:
            break
        added[winner, loser] = True
    return found[:MOST_CYCLES]


def _sentence(firmest: list[Cycle], total: int, clear: int) -> str:
    if not firmest:
        return ""
    (first, second, third), shares = firmest[0].players, [percent(share) for share in firmest[0].shares]
    told = (
        f"{first} beats {second} ({shares[0]}), {second} beats {third} ({shares[1]}) "
        f"and {third} beats {first} ({shares[2]})"
    )
    if not clear:
        others = "cycle" if total == 2 else count(total - 1, "cycle")
        more = f" So could the other {others}." if total > 1 else ""
        return f"{told}, but that could be noise.{more}"
    more = f" Of {total:,} such cycles, {clear:,} {'is' if clear == 1 else 'are'} beyond noise." * (total > 1)
    return (
        f"{told}, and that is unlikely to be noise: among these, who is best depends on the opponent.{more}"
    )


def nash_mix(league: League, table: CrossTable) -> tuple[NashShare, ...]:
    """Find, in each pool, the mix of players that no player beats. The ratings stand in for pairs that never met."""
    shares, start = list[NashShare](), 0
    for pool in league.pools:
        places, strengths = slice(start, start := start + len(pool)), league.fit.strengths[pool]
        measured = table.shares[places, places]
        margins = (
            np.where(np.isnan(measured), scipy.special.expit(strengths[:, None] - strengths), measured) - 0.5
        )
        mix = widest_equilibrium(margins)
        shares += map(NashShare, table.players[places], mix.tolist(), (0.5 + margins @ mix).tolist())
    return tuple(shares)


def widest_equilibrium(margins: Floats) -> Floats:
    """Return the equilibrium of most entropy (Balduzzi et al., 2018), in which copies of a player share its weight.

    `margins` are antisymmetric. A linear program finds the players who are in any equilibrium: by Tucker's theorem,
    there is one in which each player either has weight or loses to the mix. The weight is then spread among those.
    """
    size = len(margins)
    limits = np.block([[margins, np.zeros((size, 1))], [margins - np.eye(size), np.ones((size, 1))]])
    strict = scipy.optimize.linprog(
        -np.eye(1, size + 1, size)[0], limits, np.zeros(2 * size), [[*np.ones(size), 0]], [1]
    ).x[:size]
    is_in = strict > -(margins @ strict)
    # The mix is a fixed one, plus any change that keeps its total and each member's result against it.
    changes = scipy.linalg.null_space(np.vstack([margins[is_in][:, is_in], np.ones(is_in.sum())]))
    mix = np.where(is_in, strict, 0.0)
    if changes.shape[1]:
        start, outside = strict[is_in], margins[~is_in][:, is_in]
        slack = {
            "type": "ineq",
            "fun": lambda at: -outside @ (start + changes @ at),
            "jac": lambda _: -outside @ changes,
        }

        def disorder(at: Floats) -> tuple[float, Floats]:
            weights = np.maximum(start + changes @ at, 1e-12)
            return float(weights @ np.log(weights)), changes.T @ (np.log(weights) + 1)

        best = scipy.optimize.minimize(
            disorder,
            np.zeros(changes.shape[1]),
            jac=True,
            method="SLSQP",
            constraints=[slack] * len(outside[:1]),
            tol=1e-12,
        )
        mix[is_in] = np.maximum(start + changes @ best.x, 0)
    return np.asarray(mix / mix.sum())
