"""Estimates how much a score moves from one build to the next when nothing has changed."""

import numpy as np

from agentgauge.records.arrays import Bools, Floats

# A step this many times the size that two in three stay under is a real change, and no noise.
_REAL_STEP = 5
# So is every step from a gap on: one that is this many times the root mean square of all the smaller ones.
_GAP = 7
_FEWEST_CALM, _LEAST_CALM_SHARE = 5, 0.4


@np.errstate(all="ignore")
def scatter(lines: Floats) -> tuple[Floats, Floats]:
    """Return each line's variance and degrees of freedom. `lines` is (lines, builds), with NaN for no point.

    It is half the variance of successive differences (von Neumann, 1941), which a steady trend does not
    raise. Real changes are left out. A line with fewer than two points has NaN and 0.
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
