"""Gives intervals for wins, levels and rare counts, where a few values that agree show less noise than there is."""

from dataclasses import dataclass

import numpy as np
import scipy

from agentgauge.records.arrays import Bools, Floats
from agentgauge.scoring.intervals.student import ALPHA
from agentgauge.scoring.scores.columns import Column
from agentgauge.scoring.trees.scales import Bounds, Linear, Relative

Z = 1.959963984540054
_RARE_EVENTS = 10


@dataclass(frozen=True, slots=True, eq=False)
class CoarseInterval:
    """Holds an interval for each variant that it `fits`. With `widens`, Student's counts where it reaches further."""

    fits: Bools
    low: Floats
    high: Floats
    widens: bool = False


def coarse_interval(column: Column) -> CoarseInterval | None:
    """Return Wilson's interval on a scale with two ends, Garwood's for rare counts, and None for other leaves."""
    if column.leaf.over_runs != "mean" or not len(column.attempts) or not column.is_stepped:
        return None
    ends = _ends(column)
    return _wilson(column, ends) if ends else _garwood(column)


def worth_in_units(column: Column) -> Floats:
    """By variant, return how many equally weighted independent units its mean is worth."""
    return np.fmin(len(column.scenarios) / column.by_variant(1 / column.cells.sizes), column.unit_counts)


def _ends(column: Column) -> Bounds | None:
    metric, scale = column.binding.metric, column.leaf.scale
    if column.is_boolean and not isinstance(scale, Relative):
        raws = np.array([0.0, 1.0])
        low, high = sorted((raws if scale is None else scale.score(raws)).tolist())
    elif column.is_boolean or (
        metric is not None and (metric.type == "category" or metric.source == "rating")
    ):
        low, high = column.bounds
    else:
        return None
    return (low, high) if 0 < high - low < np.inf else None


def _wilson(column: Column, ends: Bounds) -> CoarseInterval:
    """Return Wilson's interval, which fits a variant whose units each gave one value at either end, or all agree."""
    (low, high), design, scores = ends, column.design, column.group_scores
    means, n = column.by_variant(column.cell_scores), worth_in_units(column)
    share = np.clip((means - low) / (high - low), 0, 1)
    middle = (share + Z**2 / (2 * n)) / (1 + Z**2 / n)
    half = Z * np.sqrt(share * (1 - share) / n + Z**2 / (4 * n**2)) / (1 + Z**2 / n)
    at_ends = design.tally(column.firsts[~np.isin(scores, ends)]) == 0
    once_each = design.tally(column.attempts) == column.unit_counts
    agree = (
        design.tally(column.firsts[~np.isclose(scores, means[design.variant[column.firsts]], 1e-12, 0)]) == 0
    )
    lower, upper = (low + (high - low) * end for end in (middle - half, middle + half))
    return CoarseInterval((at_ends & once_each) | agree, np.minimum(lower, means), np.maximum(upper, means))


def _garwood(column: Column) -> CoarseInterval | None:
    """Return Garwood's interval, which fits a variant with a run that counted nothing and under ten events in all."""
    scale, raw = column.leaf.scale, column.raw
    if not (scale is None or isinstance(scale, Linear)) or (raw < 0).any() or (raw != np.round(raw)).any():
        return None
    metric = column.binding.metric
    if metric is not None and metric.source not in ("measurement", "journal"):
        return None
    n = worth_in_units(column)
    events = column.raw_means() * n
    fits = (column.design.tally(column.attempts[raw == 0]) > 0) & (events < _RARE_EVENTS)
    ends = np.nan_to_num(scipy.special.gammaincinv([events, events + 1], [[ALPHA / 2], [1 - ALPHA / 2]])) / n
    low, high = np.sort(ends if scale is None else scale.score(ends), axis=0)
    return CoarseInterval(fits, low, high, widens=True)
