"""Steadies variances that each rest on a few values, by pooling them in part."""

import numpy as np
import scipy

from agentgauge.records.arrays import Floats

_FEWEST = 5
_MOST_BORROWED = 30.0


def moderated(variances: Floats, freedoms: Floats) -> tuple[Floats, Floats]:
    """Draw each variance towards the others', as far as they look alike, and add to its degrees of freedom.

    This is Smyth's (2004) moderated t. Variances that differ by more than chance borrow next to nothing.
    """
    known = (variances > 0) & np.isfinite(variances) & (freedoms > 0)
    if known.sum() < _FEWEST:
        return variances, freedoms
    half = freedoms[known] / 2
    logs = np.log(variances[known]) - scipy.special.digamma(half) + np.log(half)
    excess = max(logs.var(ddof=1) - scipy.special.zeta(2, half).mean(), 1e-6)
    # This inverts the trigamma function, which is close to 1/x + 1/(2x²).
    borrowed = min((1 + np.sqrt(1 + 2 * excess)) / excess, _MOST_BORROWED, freedoms[known].sum() / 2)
    typical = np.exp(logs.mean() + scipy.special.digamma(borrowed / 2) - np.log(borrowed / 2))
    steadier = (borrowed * typical + freedoms * variances) / (borrowed + freedoms)
    return np.where(known, steadier, variances), np.where(known, freedoms + borrowed, freedoms)
