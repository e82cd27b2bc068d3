"""The order of a series' points, whatever order they arrived in."""

from dataclasses import replace

import numpy as np

from agentgauge.records.arrays import Bools, Floats
from agentgauge.records.series import Series


def in_order(series: Series) -> Series:
    """The points by step, then arrival. Points without a step follow, by time and then arrival.

    An agent's same value at the same step counts once; different values at a step are all kept. Timed
    points that are all at step 0, as MLflow sends them when given no step, come back without steps.
    """
    steps, times = series.steps, series.times
    if steps is None or _is_placeholder(steps, times):
        series = replace(series, steps=None)
        return series if times is None else series.take(np.argsort(times, kind="stable"))
    if (steps[1:] > steps[:-1]).all():
        return series
    stepless = np.isnan(steps)
    if times is not None and stepless.any():
        series = series.take(np.lexsort((np.where(stepless, times, 0), steps)))
    elif not (steps[1:] >= steps[:-1]).all():
        series = series.take(np.argsort(steps, kind="stable"))
    repeated = _repeated(series)
    return series.take(~repeated) if repeated.any() else series


def _is_placeholder(steps: Floats, times: Floats | None) -> bool:
    if times is not None and len(steps) > 1 and not steps.any():
        return not np.isnan(times).any()
    return bool(np.isnan(steps).all())


def _repeated(series: Series) -> Bools:
    """The points that come again later. `series` is sorted by step."""
    assert series.steps is not None
    steps = series.steps
    agents = np.zeros(len(series), np.int32) if series.agent_codes is None else series.agent_codes
    repeated = np.zeros(len(series), np.bool_)
    if not ((steps[1:] == steps[:-1]) & (agents[1:] <= agents[:-1])).any():
        return repeated
    order = np.lexsort((series.values, agents, steps))
    steps, agents, values = steps[order], agents[order], series.values[order]
    same_value = (values[1:] == values[:-1]) | (np.isnan(values[1:]) & np.isnan(values[:-1]))
    repeated[order[:-1]] = (steps[1:] == steps[:-1]) & (agents[1:] == agents[:-1]) & same_value
    return repeated
