"""How much a score moves from one build to the next when nothing has changed."""

import numpy as np

from agentgauge.records.arrays import Floats

# A step this many times the size that two in three stay under is a real change, and no noise.
_REAL_STEP = 5


@np.errstate(all="ignore")
def scatter(lines: Floats) -> tuple[Floats, Floats]:
    """For (lines, builds), NaN where a build has no point: each line's variance, and its degrees of freedom.

    It is half the mean square of successive differences (von Neumann, 1941), which a slow trend hardly
    raises. A line with fewer than two points has NaN and 0.
    """
    closed_up = np.take_along_axis(lines, np.argsort(np.isnan(lines), axis=1, kind="stable"), axis=1)
    steps = np.sort(np.abs(np.diff(closed_up, axis=1, append=np.nan)), axis=1)
    known = np.count_nonzero(~np.isnan(steps), axis=1)
    usual = np.take_along_axis(steps, (2 * known // 3)[:, None], axis=1)
    kept = steps <= _REAL_STEP * usual
    n = kept.sum(axis=1)
    # Neighbouring differences share a build, so n of them are worth about two thirds as many.
    return np.where(kept, steps**2, 0.0).sum(axis=1) / (2 * n), np.where(n > 0, 2 * n**2 / (3 * n - 1), 0.0)
