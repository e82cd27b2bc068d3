"""Tests one node's scores over the builds for falls that are larger than noise."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import scipy

from agentgauge.records.arrays import Floats
from agentgauge.scoring.builds.coverage import failed_and_total
from agentgauge.scoring.builds.deviations import Deviations
from agentgauge.scoring.builds.steps import MOST_BUILDS, ScoreSequence, Step
from agentgauge.scoring.intervals.coarse import worth_in_units
from agentgauge.scoring.intervals.noise import Noise
from agentgauge.scoring.intervals.student import t_below
from agentgauge.scoring.scores.columns import Column
from agentgauge.scoring.scores.scored import Scored
from agentgauge.scoring.trees.tree import Node

FEWEST_FOR_SCATTER = 8
# A cut can be tried with stretches of many lengths. Simulation says that they come to this many tests.
_TESTS_A_BUILD = 3
# One wild build adds no more than this many times the median to the runs' mean variance.
_MOST_OVER_THE_MEDIAN = 6
_UNUSUAL = 0.01
# Had the worst runs failed, the survivors would gain up to this many deviations × the share that failed.
_SURVIVORS_GAIN = 2.5


@dataclass(frozen=True, slots=True, eq=False)
class Fall:
    """Describes a step down in a line. `size` is in standard deviations of one build's score.

    `misfit` has, for every build, the log of how much less likely it is than the likeliest to be the first bad
    one. A build that the line lacks is as likely as the next that it has.
    """

    line: "ScoreLine"
    misfit: Floats
    size: float


class ScoreLine:
    """Holds one node's scores over the builds, and finds where they fall.

    `scores` follow all the builds, and `builds` are those that are tested. `sign` is -1 where higher is worse.
    `measured` has the scores as they came. `noise` and `steady` are of the two scorings in an `Adjusted`.
    """

    def __init__(self, measured: Scored, noise: Noise, steady: Noise, node: Node, sign: int) -> None:
        self.measured, self.noise, self.node, self.sign = measured, noise, node, sign
        self.scores, self._steady = noise.scored.scores[node.name], steady
        self.failed, self.total = failed_and_total(measured, node)
        scored = np.isfinite(self.scores)
        sound = scored & (2 * self.failed <= self.total)
        # The few survivors of a build say little of it, unless most builds have no more.
        self.builds = np.flatnonzero(sound if 2 * sound.sum() > scored.sum() else scored)
        self._measurable = steady.estimates[node.name].measurable[self.builds]
        self.by_scatter = 2 * self._measurable.sum() <= len(self.builds)
        self.can_be_tested = len(self.builds) >= (FEWEST_FOR_SCATTER if self.by_scatter else 2)

    def falls(self, alpha: float) -> Iterator[Fall]:
        """Yield the falls, earliest first. A line in which nothing changes has any with a chance of about `alpha`."""
        level = alpha / (_TESTS_A_BUILD * (len(self.builds) - 1))
        row = ScoreSequence(
            self.sign * self.scores[self.builds], self._weights, *self._run_noise(), self._grain()
        )
        for step in row.steps(level):
            if step.fall > (self.node.ignore_below or 0.0) and self._p_by_runs(step) <= level:
                misfit, builds = np.full(len(self.scores), np.inf), self.builds[step.start : step.end]
                misfit[builds[0] + 1 : builds[-1] + 1] = np.repeat(row.misfits(step), np.diff(builds))
                yield Fall(self, misfit, step.fall / np.sqrt(step.scatter))

    @cached_property
    def _columns(self) -> list[Column]:
        return [self.measured.columns[leaf.name] for leaf in self.node.leaves()]

    @cached_property
    def _units(self) -> Floats:
        """How many independent units each score is worth, as (leaves, builds)."""
        return np.array([worth_in_units(column)[self.builds] for column in self._columns])

    @cached_property
    def _weights(self) -> Floats:
        """Each build's share of the usual number of units, in the leaf where that is least, and at most 1."""
        shares = self._units / np.median(self._units, axis=1, keepdims=True)
        return np.asarray(np.fmin.reduce(shares, initial=1))

    @cached_property
    def _deviations(self) -> Deviations:
        return Deviations(self._steady, self.node, self.builds)

    def _run_noise(self) -> tuple[float, float]:
        """Return the variance that runs give a usual build, with shared seeds paired, and its degrees of freedom."""
        both = self._measurable[1:] & self._measurable[:-1]
        if self.by_scatter or not both.any():
            return np.nan, 0.0
        variances = (self._deviations.of_moves() / (1 / self._weights[1:] + 1 / self._weights[:-1]))[both]
        variance = np.minimum(variances, _MOST_OVER_THE_MEDIAN * np.median(variances)).mean()
        freedoms = self._steady.estimates[self.node.name].freedom[self.builds] * self._measurable
        # Pairing spends the degrees of freedom of one build.
        return float(variance), float(freedoms.sum() - freedoms.min() * self._deviations.are_paired(0, 1))

    def _grain(self) -> float:
        """Return how far the least change in one run moves the line, for the leaf that moves most in step with it."""
        leaves = np.diff([self.noise.scored.scores[c.leaf.name][self.builds] for c in self._columns])
        together, own = np.abs(leaves @ np.diff(self.scores[self.builds])), (leaves**2).sum(axis=1)
        if not np.nan_to_num(together).any():
            return 0.0
        leading = int(np.argmax(np.nan_to_num(together / np.sqrt(own))))
        column, slope = self._columns[leading], together[leading] / own[leading]
        gaps = np.diff(np.unique(column.scores))
        gaps = gaps[gaps > 1e-9 * gaps.sum()]
        is_mean = column.leaf.over_runs == "mean"
        averaged = len(column.attempts) / len(column.present) if is_mean else len(column.scenarios)
        return float(slope * gaps.min() / averaged) if len(gaps) else 0.0

    def _p_by_runs(self, step: Step) -> float:
        """Return the step's p-value, given how the very runs on its two sides differ.

        This catches a fall that one wild run made. It also catches a change that only dealt fixed seeds new
        luck, which ten more nights on those seeds would merely repeat.
        """
        if any(column.estimates for column in self._columns):
            # Builds that played one another are compared best with their neighbours, since errors add up.
            return 2 * min(self._p_within(reach, step, self._deviations) for reach in (1, MOST_BUILDS))
        if self._steady is self.noise:
            return self._p_within(MOST_BUILDS, step, self._deviations)
        # The effects of seeds can be taken out only as far as the builds on both sides share those seeds.
        reach = 0
        while reach < MOST_BUILDS and self._deviations.are_paired(
            max(step.cut - reach - 1, step.start), min(step.cut + reach, step.end - 1)
        ):
            reach += 1
        unpaired = self._p_within(MOST_BUILDS, step, Deviations(self.noise, self.node, self.builds))
        return min(unpaired, self._p_within(reach, step, self._deviations)) if reach else unpaired

    def _p_within(self, reach: int, step: Step, deviations: Deviations) -> float:
        """Return the p-value of a one-sided t-test of up to `reach` builds before the step against as many after."""
        weights = np.zeros(len(self.builds))
        before = slice(max(step.start, step.cut - reach), step.cut)
        after = slice(step.cut, min(step.end, step.cut + reach))
        for side, sign in ((before, 1), (after, -1)):
            weights[side] = sign * self._weights[side] / self._weights[side].sum()
        by_builds = step.scatter * (weights**2 / self._weights).sum()
        variance, freedom = deviations.of_sum(weights)
        if not scipy.special.fdtrc(freedom, step.freedom, variance / by_builds) < _UNUSUAL:
            variance, freedom = max(variance, by_builds), step.freedom
        # Builds that looked better because their worst runs failed must not make the next look like a drop.
        failed_more = max(float(weights @ (self.failed / np.maximum(self.total, 1))[self.builds]), 0.0)
        of_one_run = np.sqrt(np.median(deviations.of_builds()) * np.median(self._units))
        fall = self.sign * weights @ self.scores[self.builds] - _SURVIVORS_GAIN * failed_more * of_one_run
        p = float(t_below(-fall / np.sqrt(variance), freedom))
        return min(p, self._p_of_uneven(step, fall, variance)) if freedom != step.freedom else p

    def _p_of_uneven(self, step: Step, fall: float, variance: float) -> float:
        """Return the p-value of a fall that only some units took, which their own spread would excuse.

        New luck moves seeds no more than they differed before, and several wild runs seldom come at once.
        """
        before = self.builds[max(step.start, step.cut - MOST_BUILDS) : step.cut]
        usual = self.noise.estimates[self.node.name].variance[before].mean()
        units, squared = float(np.median(self._units)), fall**2 / variance
        fallen = units * squared / (units - 1 + squared)
        luck = (len(before) + 1.0) ** -fallen
        return max(float(t_below(-fall / np.sqrt(2 * usual), step.freedom)), luck)
