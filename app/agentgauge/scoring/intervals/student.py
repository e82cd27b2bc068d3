"""Gives Student's t distribution.

SciPy loads a sub-package on first use, so a server that scores nothing never pays for it.
"""

import numpy as np
import scipy

from agentgauge.records.arrays import Floats

ALPHA = 0.05


def t_below(t: Floats | float, freedom: Floats | float) -> Floats:
    """Return the chance of a value under `t`."""
    return np.asarray(scipy.special.stdtr(freedom, t))


def t_beyond(p: float, freedom: float) -> float:
    """Return the t that is passed, either way, with chance `p`."""
    return -float(scipy.special.stdtrit(freedom, max(p, 1e-200) / 2))


def t_95(freedom: Floats | float) -> Floats:
    """Return how many standard errors reach to either end of a 95% interval."""
    return np.asarray(scipy.special.stdtrit(freedom, 1 - ALPHA / 2))
