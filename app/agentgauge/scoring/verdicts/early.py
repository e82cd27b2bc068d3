"""Tests a gap in a way that stays valid however often it is looked at while runs are still coming in."""

import math

from agentgauge.scoring.intervals.contrasts import Contrast

# The variance of the prior on the gap, in units of one pair's own variance.
_PRIOR = 0.5
FEWEST_UNITS = 8


def log_e_value(t: float, units: float, freedom: float) -> float:
    """Return the log of Lai's (1976) scale-invariant t e-process, E. Its mean is 1 if there is no gap.

    For n pairs with sum S and sum of squares V this is (1+ng)^(−1/2) · [1 − gS²/((1+ng)V)]^(−n/2).
    """
    widening = 1 + units * _PRIOR
    explained = 1 - freedom / (freedom + t * t)
    return -math.log(widening) / 2 - (freedom + 1) / 2 * math.log(1 - explained * (1 - 1 / widening))


def always_valid_p(contrast: Contrast, rivals: int) -> float:
    """Return a p-value that allows for each rival. By Ville's inequality, E reaches 1/p with a chance of at most p."""
    if not contrast.measurable or contrast.units < FEWEST_UNITS or not contrast.gap:
        return 1.0
    t = (
        math.inf
        if contrast.unanimous or not contrast.error
        else min(abs(contrast.gap) / contrast.error, 1e150)
    )
    return min(1.0, rivals * math.exp(-max(log_e_value(t, contrast.units, contrast.freedom), 0.0)))
