"""Krippendorff's α, from its definition: one less the observed disagreement over that expected by chance."""

from collections.abc import Iterable, Sequence

import numpy as np


def ordinal_alpha(units: Iterable[Sequence[float]]) -> float | None:
    """`units` holds, for each thing rated, the values that its raters gave.

    None where α has no value: nothing was rated twice, or all values are the same.
    """
    pairable = [unit for unit in units if len(unit) > 1]
    values, codes = np.unique([value for unit in pairable for value in unit], return_inverse=True)
    if len(values) < 2:
        return None
    sizes = np.array([len(unit) for unit in pairable])
    counts = np.zeros((len(pairable), len(values)))
    np.add.at(counts, (np.repeat(np.arange(len(pairable)), sizes), codes), 1)
    totals = counts.sum(axis=0)
    # Two levels lie as far apart as the number of answers between their mid-ranks.
    ranks = np.cumsum(totals) - totals / 2
    distances = np.square(np.subtract.outer(ranks, ranks))
    # Both sums may pair a value with itself, since that distance is 0.
    observed = ((counts / (sizes - 1)[:, None]).T @ counts * distances).sum()
    expected = totals @ distances @ totals / (totals.sum() - 1)
    return float(1 - observed / expected)
