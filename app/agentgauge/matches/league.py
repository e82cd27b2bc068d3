"""A set of matches with its fit, from which the ranking and its reasons are all read."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import scipy

from agentgauge.matches.duels import Sparse, duels_of
from agentgauge.matches.fit import ELO, Fit, fit
from agentgauge.matches.noise import StrengthNoise
from agentgauge.matches.results import Advantage
from agentgauge.records.arrays import Bools, Floats, Ints
from agentgauge.records.matches import Matches
from agentgauge.scoring.intervals.student import ALPHA
from agentgauge.scoring.results import Interval


@dataclass(frozen=True, eq=False)
class League:
    """Matches with their fit. Arrays that are by player follow `names`."""

    matches: Matches
    noise: StrengthNoise

    @classmethod
    def of(cls, matches: Matches) -> "League":
        """Fit the matches. An order that is only listed counts as an advantage only where it is clearly one.

        If the first listed never loses, the winner was simply put first.
        """
        duels = duels_of(matches)
        may_matter = (
            duels.sided.any()
            and duels.sides_change
            and (duels.has_real_sides or duels.by_pairing(duels.points == 0) @ duels.sided)
        )
        league = cls(matches, StrengthNoise(fit(duels, with_advantage=bool(may_matter))))
        if duels.has_real_sides or league.advantage is None or league.advantage.clear:
            return league
        return cls(matches, StrengthNoise(fit(duels, with_advantage=False)))

    @property
    def fit(self) -> Fit:
        return self.noise.fit

    @property
    def names(self) -> tuple[str, ...]:
        return self.matches.players.names

    @cached_property
    def is_rated(self) -> Bools:
        """By player, whether it has finished a game against another."""
        return np.asarray(abs(self.fit.design[:, :-1]).sum(axis=0) > 0)

    @cached_property
    def pools(self) -> list[Ints]:
        """Each pool's players, best first. The largest pool comes first, and names settle any tie."""
        by_name = np.argsort(self.names) if self.names else np.empty(0, np.int64)
        order = by_name[np.argsort(-self.fit.strengths[by_name].round(9), kind="stable")]
        order = order[self.is_rated[order]]
        pools = [order[self.fit.pool[order] == pool] for pool in np.unique(self.fit.pool[order])]
        return sorted(pools, key=lambda pool: (-len(pool), min(self.names[player] for player in pool)))

    @cached_property
    def advantage(self) -> Advantage | None:
        if not (self.fit.has_advantage and self.fit.duels.sided[~self.fit.one_sided].any()):
            return None
        last, size = len(self.names), self.fit.parameters[-1]
        errors = self.noise.of(np.eye(1, last + 1, last), np.array([[last, last]]))
        is_clear = errors.p_values(np.abs([size]))[0] <= ALPHA
        share = float(scipy.special.expit(size))
        return Advantage(float(size * ELO), in_elo(size, errors.reaches[0]), share, bool(is_clear))

    def duels_of(self, player: int) -> tuple[Ints, Floats, Sparse]:
        """Return a player's duels, with 1 where it was on the first side and -1 where not, and its rivals in each.

        The rivals are a table of (those duels, players). A player who is on both sides takes no part.
        """
        duels, (by_player, by_pairing) = self.fit.duels, self._indexes
        pairings = by_player[[player]].indices
        chosen = by_pairing[pairings].indices
        met = self.presence[duels.pairing[chosen]]
        signs = met[:, [player]].toarray().ravel()
        return chosen, signs, (met.multiply(signs[:, None]) < 0).astype(np.float64).tocsr()

    @cached_property
    def presence(self) -> Sparse:
        """Has 1 for the first side's players and -1 for the second's, as (pairings, players)."""
        duels = self.fit.duels
        return (duels.firsts > 0).astype(np.float64) - (duels.seconds > 0).astype(np.float64)

    @cached_property
    def _indexes(self) -> tuple[Sparse, Sparse]:
        """The pairings of each player, and the duels of each pairing."""
        pairing, shape = self.fit.duels.pairing, (self.presence.shape[0], len(self.fit.duels.pairing))
        duels = scipy.sparse.csr_array(
            (np.ones(len(pairing), np.bool_), (pairing, np.arange(len(pairing)))), shape
        )
        return self.presence.T.tocsr(), duels


def in_elo(middle: float, reach: float) -> Interval | None:
    """Turn an interval in log odds into Elo. There is none where its reach is unknown."""
    return None if np.isnan(reach) else (float((middle - reach) * ELO), float((middle + reach) * ELO))
