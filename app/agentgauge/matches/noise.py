"""Says how far a difference between fitted strengths could be off, with games that share a unit counted together."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
import scipy

from agentgauge.matches.duels import Grouping, Sparse, UnitKind
from agentgauge.matches.fit import Fit, spread_of, weighted_square
from agentgauge.records.arrays import Bools, Floats, Ints
from agentgauge.scoring.intervals.student import t_95, t_below

# Where few units agree more than independent games would, that counts as much as this many units that do not.
_DOUBTING_UNITS = 2


@dataclass(frozen=True, slots=True, eq=False)
class Errors:
    """The standard errors of some contrasts, with their degrees of freedom and the units that each rests on.

    `steps` are how far half a point more would move each. `links` are about how many pairings in a row each passes
    through. An error is NaN where one seed or rater is all there is.
    """

    errors: Floats
    freedoms: Floats
    units: Ints
    kinds: tuple[UnitKind, ...]
    steps: Floats
    links: Floats

    @property
    def reaches(self) -> Floats:
        """Half of each 95% interval. For one pair of players, this is Wilson's interval in log odds.

        Over many links it tends to Wald's.
        """
        return np.asarray(2 * self.links * np.arcsinh(t_95(self.freedoms) * self.errors / (2 * self.links)))

    @np.errstate(all="ignore")
    def statistics(self, gaps: Floats) -> Floats:
        """Return how many standard errors each gap is above zero. For one pair, this is the sign test's z."""
        half = np.clip(gaps / self.links, 0, 100) / 2
        return np.nan_to_num(
            np.maximum(2 * self.links * np.sinh(half) - self.steps / np.cosh(half), 0) / self.errors
        )

    def p_values(self, gaps: Floats) -> Floats:
        return 2 * t_below(-self.statistics(gaps), self.freedoms)


@dataclass(frozen=True, slots=True, eq=False)
class _Estimate:
    """The parameters' covariance by one kind of unit, and each parameter's units: as counted, and in effect."""

    kind: UnitKind
    covariance: Floats
    units: Ints
    effective_units: Floats | None


class StrengthNoise:
    """The noise of a fit: the model's own where games are independent, and the sandwich estimate where not."""

    def __init__(self, fit: Fit) -> None:
        self.fit, duels = fit, fit.duels
        self._chances = fit.chances
        self._spread = spread_of(self._chances)
        self._information = duels.by_pairing(1.0) * self._spread
        self._involved = (abs(fit.design) > 0).astype(np.float64)

    @cached_property
    def _binomial(self) -> Floats:
        """The covariance if every duel were independent and none could be drawn."""
        return self._covariance(*(self._square(self._information, part) for part in self._parts))

    @cached_property
    def _parts(self) -> tuple[Bools, Bools]:
        return ~self.fit.one_sided, self.fit.one_sided

    @cached_property
    def _fitted_away(self) -> Floats:
        """The variance of each pairing that its residual cannot show, because the fit follows it."""
        fit, leverage = self.fit, np.zeros(len(self._spread))
        for start in range(0, len(leverage), rows := 4_000_000 // len(fit.parameters)):
            part = fit.design[start : start + rows]
            leverage[start : start + rows] = part.multiply(part @ fit.response).sum(axis=1)
        return np.asarray(np.abs(leverage) * self._information * self._spread)

    @cached_property
    def independent(self) -> Floats:
        """The covariance if every duel were independent. A draw has less variance than a win or a loss."""
        duels = self.fit.duels
        drawn = duels.by_pairing(spread_of(duels.points))
        if not drawn.any():
            return self._binomial
        variances = np.minimum(
            self._information, np.maximum(self._information - drawn, 0) + self._fitted_away
        )
        return self._covariance(*(self._square(variances, part) for part in self._parts))

    @cached_property
    def _estimates(self) -> list[_Estimate]:
        duels = self.fit.duels
        games = self._involved.T @ np.bincount(duels.pairing, minlength=len(self._spread))
        return [self._grouped(grouping) for grouping in duels.groupings] or [
            _Estimate("game", self.independent, games.astype(np.int64), None)
        ]

    def of(self, contrasts: Floats, ends: Ints) -> Errors:
        """Return the errors of `contrasts`, which are (n, parameters), each by the kind of unit that makes it widest.

        `ends` are (n, 2): the two parameters whose units each rests on.
        """
        return self._errors(ends, partial(_variances, contrasts), contrasts**2, contrasts.max(axis=1))

    def _errors(
        self, ends: Ints, variances_in: Callable[[Floats], Floats], squares: Floats | Sparse, sizes: Floats
    ) -> Errors:
        """`variances_in` gives the contrasts' variances under a covariance. `sizes` are their largest terms."""
        circle = np.append(self.fit.circle, -1)
        is_bound = circle[ends[:, 0]] != circle[ends[:, 1]]
        independent, found = variances_in(self.independent), []
        for estimate in self._estimates:
            variances, units = variances_in(estimate.covariance), estimate.units[ends].min(axis=1)
            freedoms = np.full(len(ends), np.inf)
            if estimate.effective_units is not None:
                own = np.maximum(estimate.effective_units[ends].min(axis=1) - 1, 1)
                widened = variances * (1 + 1 / own)
                doubted = (own * widened + _DOUBTING_UNITS * independent) / (own + _DOUBTING_UNITS)
                # A one-sided pairing's variance is its worst case and not an estimate, so it needs no allowance.
                variances = np.where(is_bound, variances, np.maximum(widened, doubted))
                variances = np.where((units < 2) & (estimate.kind != "game"), np.inf, variances)
                freedoms = np.where(is_bound, np.inf, own)
            found.append((np.sqrt(variances), freedoms, units))
        errors, freedoms, counts = np.array(found).transpose(1, 0, 2)
        widest, fewest = np.argmax(errors * t_95(freedoms), axis=0), np.argmin(counts, axis=0)
        each, binomial = np.arange(len(ends)), variances_in(self._binomial)
        # No contrast is known better than its least known parameter would be, were all the others certain.
        alone = 1 / np.maximum(self.fit.design.power(2).T @ self._information, 1e-300)
        direct = scipy.sparse.csr_array(squares).multiply(alone).max(axis=1).toarray().ravel()
        return Errors(
            errors=np.where(np.isinf(errors), np.nan, errors)[widest, each],
            freedoms=freedoms[widest, each],
            units=counts[fewest, each].astype(np.int64),
            kinds=tuple(self._estimates[place].kind for place in fewest),
            # The half point that a perfect score gave up has made this allowance already.
            steps=np.where(is_bound, 0.0, binomial / 2),
            links=np.maximum(binomial / np.maximum(direct, 1e-300), 1) * np.maximum(sizes, 0.5),
        )

    def between(self, firsts: Ints, seconds: Ints) -> Errors:
        """Return the errors of each first player's strength less the second's."""

        def variances_in(covariance: Floats) -> Floats:
            own = covariance[firsts, firsts] + covariance[seconds, seconds]
            return np.asarray(np.maximum(own - covariance[firsts, seconds] - covariance[seconds, firsts], 0))

        each = scipy.sparse.eye_array(len(self.fit.parameters), format="csr")
        ends, squares = np.column_stack([firsts, seconds]), abs(each[firsts] - each[seconds])
        return self._errors(ends, variances_in, squares, np.ones(len(firsts)))

    def _grouped(self, grouping: Grouping) -> _Estimate:
        fit, duels = self.fit, self.fit.duels
        pairing, is_bound = duels.pairing, fit.one_sided[duels.pairing]
        residuals, spread = duels.points - self._chances[pairing], self._spread[pairing]

        def square(values: Floats) -> Floats:
            scores = grouping.summing(duels.weights * values, pairing, len(self._spread)) @ fit.design
            return np.asarray((scores.T @ scores).toarray())

        ordinary = square(residuals * ~is_bound) + self._square(self._fitted_away, ~fit.one_sided)
        # Games that all went one way show no variance, so those of a unit are taken to be copies of one another.
        bound = square(np.sign(residuals) * np.sqrt(spread) * is_bound) if is_bound.any() else 0 * ordinary
        shares = grouping.summing(duels.weights * spread, pairing, len(self._spread)) @ self._involved
        effective = shares.sum(axis=0) ** 2 / np.maximum((shares * shares).sum(axis=0), 1e-300)
        units = np.bincount(shares.indices, minlength=len(effective))
        return _Estimate(grouping.kind, self._covariance(ordinary, bound), units, effective)

    def _square(self, variances: Floats, part: Bools) -> Floats:
        return weighted_square(self.fit.design[part], variances[part])

    def _covariance(self, ordinary: Floats, bound: Floats) -> Floats:
        response, bound_response = self.fit.response, self.fit.bound_response
        covariance = response @ ordinary @ response.T
        return covariance + bound_response @ bound @ bound_response if bound.any() else covariance


def _variances(contrasts: Floats, covariance: Floats) -> Floats:
    return np.asarray(np.maximum(((contrasts @ covariance) * contrasts).sum(axis=1), 0))
