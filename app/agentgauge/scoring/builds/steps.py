"""Cuts a row of scores into level stretches, with a step between each two that is beyond noise.

A *cut* is the place of a stretch's first score. A *move* is the change from one score to the next.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import scipy

from agentgauge.records.arrays import Bools, Floats, Ints
from agentgauge.scoring.intervals.student import t_below

# However long a stretch is, it counts for no more builds than this, since nights are not quite independent.
MOST_BUILDS = 12
# Neighbouring stretches that are fewer standard errors apart than this are joined without a test.
_WORTH_TESTING = 2.8
_SHARE_JOINED_AT_ONCE = 0.25
# The median of the square of a standard normal value.
_MEDIAN_SQUARE = 0.455
# With fewer other moves than this, a second real step cannot be told from scatter.
_FEWEST_OTHER_MOVES = 6
# While the builds scatter as their runs predict, the runs add up to this many degrees of freedom.
_FREEDOM_FROM_RUNS = 4
_SURPRISING = 0.1
# One run can land far out by luck, as times and costs do. So where the runs show no noise, a step has at most
# this many degrees of freedom for each build of its shorter side.
_FREEDOM_OF_A_LONE_RUN = 6
# A rise only ends a stretch and blames nobody, so it needs less proof than a fall.
_EASIER_FOR_A_RISE = 5


# A step this many times the size that two in three stay under is a real change, and no noise.
_REAL_STEP = 5
# So is every step from a gap on: one that is this many times the root mean square of all the smaller ones.
_GAP = 7
_FEWEST_CALM, _LEAST_CALM_SHARE = 5, 0.4


@dataclass(frozen=True, slots=True)
class Step:
    """Says that the stretch from `cut` to `end` is `fall` below that from `start` to `cut`.

    `scatter` is the variance of a usual build's score, and `freedom` its degrees of freedom.
    """

    start: int
    cut: int
    end: int
    fall: float
    scatter: float
    freedom: float


@dataclass(frozen=True, eq=False)
class ScoreSequence:
    """Holds scores in order, higher being better, and finds the steps in them.

    `weights` are 1, or less for a build with fewer runs than usual. `run_variance` is the variance that its runs
    alone would give a usual build's score, or NaN if they show none. `grain` is how far one event, such as one more
    win, moves a score.
    """

    scores: Floats
    weights: Floats
    run_variance: float
    run_freedom: float
    grain: float

    @np.errstate(all="ignore")
    def steps(self, level: float) -> list[Step]:
        """Find the steps up and down. The least sure cut is taken out until all have a p-value within `level`."""
        cuts = self._rough_cuts()
        self._settle(cuts, range(len(cuts)))
        while cuts:
            bounds = np.array([0, *cuts, len(self.scores)])
            means, sizes = self._stretches(bounds[:-1], bounds[1:])
            falls, counted = -np.diff(means), np.minimum(sizes, MOST_BUILDS)
            variance, freedom = self._noise_within(bounds)
            errors = np.sqrt(variance * (1 / counted[:-1] + 1 / counted[1:]))
            p = np.fmax(t_below(-np.abs(falls) / errors, freedom), self._p_of_counts(falls, sizes, variance))
            p = np.where(falls < 0, p / _EASIER_FOR_A_RISE, p)
            if p.max() <= level:
                places = zip(bounds[:-2].tolist(), cuts, bounds[2:].tolist(), strict=True)
                return [
                    Step(start, cut, end, falls[i], max(variance, self._scatter_beside(cut, end)), freedom[i])
                    for i, (start, cut, end) in enumerate(places)
                ]
            weakest = int(p.argmax())
            del cuts[weakest]
            self._settle(cuts, range(max(weakest - 1, 0), min(weakest + 1, len(cuts))))
        return []

    def misfits(self, step: Step) -> Floats:
        """For each place inside the step's two stretches, the log of how much less likely a cut there is."""
        fits = np.maximum(self._fits(step.start, step.end), 0) ** 2
        return np.asarray((fits.max() - fits) / max(2 * step.scatter, 1e-12 * fits.max()))

    @cached_property
    def _sums(self) -> Floats:
        parts = np.stack([(self.scores - self.scores[0]) * self.weights, self.weights])
        return np.cumulative_sum(parts, axis=1, include_initial=True)

    @cached_property
    def _moves(self) -> Floats:
        """The moves, scaled so that where nothing changes each has the variance of a usual build's score."""
        return np.asarray(np.diff(self.scores) / np.sqrt(1 / self.weights[:-1] + 1 / self.weights[1:]))

    def _stretches(self, starts: Ints | int, ends: Ints | int) -> tuple[Floats, Floats]:
        """Return each stretch's mean, less the row's first score, and how many usual builds it is worth."""
        totals, sizes = self._sums
        return (totals[ends] - totals[starts]) / (sizes[ends] - sizes[starts]), sizes[ends] - sizes[starts]

    def _fits(self, start: int, end: int) -> Floats:
        """Return the fall at each possible cut, in the standard errors that a variance of 1 would give."""
        cuts = np.arange(start + 1, end)
        (old, before), (new, after) = self._stretches(start, cuts), self._stretches(cuts, end)
        return np.asarray((old - new) / np.sqrt(1 / before + 1 / after))

    def _settle(self, cuts: list[int], moving: range) -> None:
        """Move these cuts to where each fits best between its neighbours. A fall stays a fall."""
        for i in moving:
            start, end = cuts[i - 1] if i else 0, cuts[i + 1] if i + 1 < len(cuts) else len(self.scores)
            fits = self._fits(start, end)
            cuts[i] = start + 1 + int(np.argmax(fits * np.sign(fits[cuts[i] - start - 1])))

    def _rough_cuts(self) -> list[int]:
        """Start with a stretch for each score, and join neighbours, the most alike first, until all differ."""
        # The two largest moves may be one bad night's.
        calm = np.sort(self._moves**2)[:-2]
        usual = calm[len(calm) // 2] / _MEDIAN_SQUARE if len(calm) else 0.0
        rounding = 1e-9 * np.abs(self.scores).max()
        reach = _WORTH_TESTING * max(np.sqrt(np.fmax(usual, self.run_variance)), self.grain / 4, rounding)
        bounds = np.concatenate([[0], np.flatnonzero(self._moves) + 1, [len(self.scores)]])
        while len(bounds) > 2:
            means, sizes = self._stretches(bounds[:-1], bounds[1:])
            apart = np.abs(np.diff(means)) / np.sqrt(1 / sizes[:-1] + 1 / sizes[1:])
            joined = apart <= min(reach, np.sort(apart)[int(_SHARE_JOINED_AT_ONCE * len(apart))])
            # In one round a stretch joins only the nearer of its two neighbours.
            joined[1:] &= apart[1:] < apart[:-1]
            joined[:-1] &= apart[:-1] <= apart[1:]
            if not joined.any():
                break
            bounds = bounds[np.concatenate([[True], ~joined, [True]])]
        return list(bounds[1:-1].tolist())

    def _noise_within(self, bounds: Ints) -> tuple[float, Floats]:
        """Return a usual build's variance, and its degrees of freedom at each cut.

        It is the mean square of the moves within stretches, or what the runs give if that is more.
        """
        moves, lengths = np.delete(self._moves, bounds[1:-1] - 1), np.diff(bounds)
        # Neighbouring moves share a build, so they are worth about two thirds as many.
        seen, freedom = (float(np.mean(moves**2)), (2 * len(moves) + 1) / 3) if len(moves) else (0.0, 0.0)
        if np.isnan(self.run_variance):
            shorter = np.minimum(lengths[:-1], lengths[1:])
            return seen, np.minimum(max(freedom, 1.0), _FREEDOM_OF_A_LONE_RUN * shorter)
        trust = 1.0
        if seen > self.run_variance:
            chance = scipy.special.fdtrc(freedom, self.run_freedom, np.divide(seen, self.run_variance))
            trust = min(chance / _SURPRISING, 1.0)
        freedom += trust * min(self.run_freedom, _FREEDOM_FROM_RUNS)
        return max(seen, self.run_variance), np.full(len(lengths) - 1, freedom)

    def _scatter_beside(self, cut: int, end: int) -> float:
        """Return the whole row's scatter, without the moves into and out of one stretch.

        Cuts go where the moves are large, so many small stretches would else vouch for each other.
        """
        others = np.concatenate([self._moves[: cut - 1], self._moves[cut : end - 1], self._moves[end:]])
        if len(others) < _FEWEST_OTHER_MOVES:
            return 0.0
        variances, _ = scatter(np.cumulative_sum(np.sqrt(2) * others, include_initial=True)[None])
        return float(variances[0])

    def _p_of_counts(self, falls: Floats, sizes: Floats, variance: float) -> Floats:
        """Return each step's p-value by the binomial test of two Poisson counts, in events that are worth `grain`.

        A few small counts, or wins and losses, can agree by luck, and then Student's t is far too sure.
        """
        grain = np.maximum(self.grain, np.sqrt(variance) / 100)
        short, long = np.minimum(sizes[:-1], sizes[1:]), np.maximum(sizes[:-1], sizes[1:])
        usual, extra = variance / grain**2, np.abs(falls) / grain
        p = scipy.special.betainc((usual + extra) * short, usual * long + 1, short / (short + long))
        return np.where(falls == 0, 1.0, np.nan_to_num(p))


@np.errstate(all="ignore")
def scatter(lines: Floats) -> tuple[Floats, Floats]:
    """Return the variance with which each line moves when nothing has changed, and its degrees of freedom.

    `lines` is (lines, builds), with NaN for no point. It is half the variance of successive differences (von
    Neumann, 1941), which a steady trend does not raise. Real changes are left out. A line with fewer than two
    points has NaN and 0.
    """
    closed_up = np.take_along_axis(lines, np.argsort(np.isnan(lines), axis=1, kind="stable"), axis=1)
    steps = np.diff(closed_up, axis=1, append=np.nan)
    steps = np.take_along_axis(steps, np.argsort(np.abs(steps), axis=1), axis=1)
    kept = _are_noise(np.abs(steps))
    n, steps = kept.sum(axis=1), np.where(kept, steps, 0.0)
    trend = np.where(n >= _FEWEST_CALM, steps.sum(axis=1) / n, 0.0)
    variance = np.where(kept, (steps - trend[:, None]) ** 2, 0.0).sum(axis=1) / (2 * n)
    # Neighbouring differences share a build, so n of them are worth about two thirds as many.
    return variance, np.where(n > 0, 2 * n**2 / (3 * n - 1), 0.0)


def _are_noise(sizes: Floats) -> Bools:
    """Say which steps are noise. `sizes` are each line's steps, the smallest first and NaN last."""
    known, smaller = np.count_nonzero(~np.isnan(sizes), axis=1)[:, None], np.arange(sizes.shape[1])
    calm = np.sqrt((np.cumsum(sizes**2, axis=1) - sizes**2) / smaller)
    has_enough = smaller >= np.maximum(_FEWEST_CALM, _LEAST_CALM_SHARE * known)
    is_past_gap = np.logical_or.accumulate(has_enough & (calm > 1e-9 * sizes) & (sizes > _GAP * calm), axis=1)
    return np.asarray(
        ~is_past_gap & (sizes <= _REAL_STEP * np.take_along_axis(sizes, 2 * known // 3, axis=1))
    )
