"""Krippendorff's α, from its definition: one less the observed disagreement over that expected by chance."""

from collections.abc import Iterable, Sequence

import numpy as np


def ordinal_alpha(units: Iterable[Sequence[float]]) -> float | None:
    """Compute Krippendorff's ordinal α. `units` holds, for each thing rated, the values that its raters gave.

    None where α has no value: nothing was rated twice, or all values are the same.
    """
    pairable = [unit for unit in units if len(unit) > 1]
    values = [value for unit in pairable for value in unit]
    _, codes, totals = np.unique(values, return_inverse=True, return_counts=True)
    if len(totals) < 2:
        return None
    sizes = np.array([len(unit) for unit in pairable])
    owners = np.repeat(np.arange(len(pairable)), sizes)
    # Two levels lie as far apart as the number of answers between their mid-ranks.
    ranks = (np.cumsum(totals) - totals / 2)[codes]
    # The mean squared distance between two of a set's values is twice its variance, so no pair need be formed.
    squares = np.bincount(owners, np.square(ranks - (np.bincount(owners, ranks) / sizes)[owners]))
    observed = (squares / (sizes - 1)) @ sizes / len(ranks)
    return float(1 - observed / ranks.var(ddof=1))
