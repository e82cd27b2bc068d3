"""The mean score of each line-up in cooperative games, and the noise of any weighted sum of those means."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import scipy

from agentgauge.records.matches import Matches
from agentgauge.scoring.intervals.student import t_95, t_below
from agentgauge.scoring.results import Interval
from agentgauge.scoring.verdicts.comparison import FEWEST_UNITS, log_e_value

# The players of a team, in the order of their seats.
Lineup = tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Estimate:
    """A mean or a gap. `p` tests it against zero. It has neither that nor an interval where its noise is unknown."""

    value: float
    interval: Interval | None
    p: float | None


class TeamScores:
    """Holds games of one side that have a score.

    A line-up's mean gives each scenario the same weight. Only the scenarios that every line-up played count, so that
    an easy one flatters nobody. If there are none, all count, and the line-ups are not `comparable`. With `early`,
    games are still coming in, and the tests are always valid.
    """

    def __init__(self, games: Matches, *, early: bool = False) -> None:
        self._early = early
        names, ends = games.players.names, [0, *np.cumsum(games.sizes).tolist()]
        members, self.places = [names[code] for code in games.players.codes.tolist()], dict[Lineup, int]()
        own = [self.places.setdefault(tuple(members[a:b]), len(self.places)) for a, b in pairwise(ends)]
        lineup, scenario, scenarios = np.array(own), games.scenarios.codes + 1, len(games.scenarios.names) + 1
        played = np.bincount(np.unique(lineup * scenarios + scenario) % scenarios, minlength=scenarios)
        is_shared = played == len(self.places)
        self.comparable = bool(is_shared.any())
        kept = is_shared[scenario] | (not self.comparable)
        self.uncounted = int((~kept).sum())
        self.games = np.bincount(lineup[kept])

        # A cell is one line-up in one scenario, and a seed's games in a cell are one value.
        keys, cell = np.unique((lineup * scenarios + scenario)[kept], return_inverse=True)
        unit = np.where(
            games.seeds.codes < 0, len(games.seeds.names) + np.arange(len(games)), games.seeds.codes
        )
        pairs, pair = np.unique(unit[kept] * len(keys) + cell, return_inverse=True)
        values = np.bincount(pair, games.scores[kept]) / np.bincount(pair)
        unit, cell = np.divmod(pairs, len(keys))
        self._units = np.bincount(cell)
        self._means = np.bincount(cell, values) / self._units
        residuals, freedoms = values - self._means[cell], self._units - 1
        deviations = residuals / np.sqrt(self._units * np.maximum(freedoms, 1))[cell]
        self._deviations = scipy.sparse.csr_array((deviations, (cell, unit)))
        # A cell with one game is taken to vary as the others do.
        pooled = residuals @ residuals / freedoms.sum() if freedoms.any() else math.nan
        self._variances = np.where(freedoms > 0, np.bincount(cell, deviations**2), pooled)
        self._freedoms = np.where(freedoms > 0, freedoms, max(freedoms.sum(), 1))
        owner = keys // scenarios
        self._cells = scipy.sparse.csr_array((1 / np.bincount(owner)[owner], (owner, np.arange(len(keys)))))
        self.means = self._cells @ self._means

    def estimate(self, weights: Mapping[Lineup, float]) -> Estimate:
        """Sum the line-ups' means with these weights. Games that share a seed count together."""
        parts = self._cells[[self.places[lineup] for lineup in weights]]
        cells, shares = parts.indices, parts.data * np.repeat(list(weights.values()), np.diff(parts.indptr))
        value, own, deviations = (
            float(shares @ self._means[cells]),
            shares**2 * self._variances[cells],
            self._deviations[cells],
        )
        seeds, seed = np.unique(deviations.indices, return_inverse=True)
        by_unit = np.bincount(seed, deviations.data * np.repeat(shares, np.diff(deviations.indptr)))
        variance = by_unit @ by_unit + own[self._units[cells] == 1].sum()
        if math.isnan(variance) or len(seeds) < 2:
            return Estimate(value, None, None)
        if variance <= 1e-24 * (np.abs(shares) @ np.abs(self._means[cells])) ** 2:
            # Units that all agree do so by chance with this p.
            return Estimate(value, None, 2.0 ** (1 - int(self._units[cells].min())) if value else 1.0)
        freedom = min(len(seeds) - 1, own.sum() ** 2 / (own**2 / self._freedoms[cells]).sum())
        error = math.sqrt(variance)
        reach = float(t_95(freedom)) * error
        p = float(2 * t_below(-abs(value) / error, freedom))
        if self._early:
            evidence = log_e_value(value / error, freedom + 1, freedom) if len(seeds) >= FEWEST_UNITS else 0
            p = max(p, math.exp(-max(evidence, 0)))
        return Estimate(value, (value - reach, value + reach), p)


def mean_of(groups: Iterable[list[Lineup]], sign: float = 1.0) -> dict[Lineup, float]:
    """Return the weights that average each group of line-ups, and then the groups."""
    listed, weights = list(groups), dict[Lineup, float]()
    for group in listed:
        for lineup in group:
            weights[lineup] = weights.get(lineup, 0.0) + sign / len(group) / len(listed)
    return weights
