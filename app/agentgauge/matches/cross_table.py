"""The cross-table: what each player took from each other one, and which of those results are beyond noise."""

from dataclasses import dataclass

import numpy as np
import scipy

from agentgauge.matches.duels import Duels, Grouping, Sparse
from agentgauge.matches.league import League
from agentgauge.records.arrays import Floats, Ints


@dataclass(frozen=True, slots=True, eq=False)
class CrossTable:
    """Results of the row's player against the column's, in the ranking's order. In teams, the two were opposed.

    `shares` are of the points, and NaN where the two never met. `p` is two-sided, and not adjusted.
    """

    players: tuple[str, ...]
    games: Ints
    shares: Floats
    p: Floats


def cross_table(league: League) -> CrossTable:
    order = np.concatenate([np.empty(0, np.int64), *league.pools])
    games, margins, p = (np.zeros((len(order), len(order))) for _ in range(3))
    for row, player in enumerate(order):
        games[row], margins[row], p[row] = (each[order] for each in results_against(league, player))
    with np.errstate(invalid="ignore"):
        shares = 0.5 + margins / games
    return CrossTable(tuple(league.names[player] for player in order), games.astype(np.int64), shares, p)


def results_against(league: League, player: int) -> tuple[Floats, Floats, Floats]:
    """Return, by rival, one player's games, its points over half of them, and the p-value of that margin.

    The test is the sign test, with a unit's games summed. It leaves out what the first side's advantage explains.
    """
    duels = league.fit.duels
    chosen, signs, rivals = league.duels_of(player)
    games = rivals.T @ np.ones(len(chosen))
    margins = signs * (duels.points[chosen] - 0.5)
    expected = scipy.special.expit(league.fit.parameters[-1] * duels.sided[duels.pairing[chosen]]) - 0.5
    total, fair = rivals.T @ margins, rivals.T @ (margins - signs * expected)
    # A margin that the advantage explains, or that only allowing for it brings about, is no clear result.
    size = np.where(total * fair > 0, np.minimum(np.abs(total), np.abs(fair)), 0.0)
    p = [_p_values(size, _by_unit(grouping, chosen, margins, rivals)) for grouping in _groupings(duels)]
    return games, total, np.max(p, axis=0)


def _groupings(duels: Duels) -> tuple[Grouping, ...]:
    return duels.groupings or (Grouping("game", duels.match),)


def _by_unit(grouping: Grouping, chosen: Ints, margins: Floats, rivals: Sparse) -> Sparse:
    """Sum the margins into a table of (units, rivals)."""
    units = np.unique(grouping.units[chosen], return_inverse=True)[1]
    shape = int(units.max(initial=0)) + 1, len(chosen)
    return scipy.sparse.csr_array((margins, (units, np.arange(len(chosen)))), shape=shape) @ rivals


@np.errstate(all="ignore")
def _p_values(size: Floats, margins: Sparse) -> Floats:
    """Test as if each unit's margin could as well have had the other sign. With equal margins, that is exact."""
    squares, total = (margins * margins).sum(axis=0), abs(margins).sum(axis=0)
    # These are the size and the number of equal margins that would have the same sum and the same sum of squares.
    step, units = squares / total, total**2 / squares
    ahead = np.minimum((units + size / step) / 2, units)
    return np.asarray(
        np.where(size > 0, np.minimum(2 * scipy.special.betainc(ahead, units - ahead + 1, 0.5), 1), 1)
    )
