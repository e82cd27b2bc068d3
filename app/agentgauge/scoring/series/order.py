"""Puts a series' points in order, whatever order they arrived in."""

from dataclasses import replace

import numpy as np

from agentgauge.records.arrays import Bools, Codes, Floats
from agentgauge.records.series import NO_AGENT, Series
from agentgauge.scoring.segments import Segments


def in_order(series: Series) -> Series:
    """Sort the points by step, then by arrival. Points without a step follow, by time and then arrival.

    An agent's same value at the same step counts once; different values at a step are all kept. Timed
    points that are all at step 0, as MLflow sends them when given no step, come back without steps.
    Points that are averaged all count, equal or not.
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
    if series.averaging != "none":
        return series
    repeated = _repeated(series)
    return series.take(~repeated) if repeated.any() else series


def as_counted(series: Series) -> Series:
    """Return the points in order, with repeated measurements at a step averaged, and from each agent's first value on.

    Trainers log NaN until their first episode ends, which is no divergence. A series of only NaN stays.
    """
    series = in_order(series)
    if series.averaging != "none" and series.steps is not None and not series.categories:
        series = _averaged_at_steps(series, series.steps)
    unordered = series.averaging == "ties" and series.steps is None and series.times is None
    return series if unordered or not np.isnan(series.values).any() else _from_first_value(series)


def agent_codes(series: Series) -> Codes:
    return np.full(len(series), NO_AGENT, np.int32) if series.agent_codes is None else series.agent_codes


@np.errstate(all="ignore")
def _averaged_at_steps(series: Series, steps: Floats) -> Series:
    codes = agent_codes(series)
    order = np.lexsort((codes, steps))
    steps, codes = steps[order], codes[order]
    places = Segments.of(np.cumsum(np.append(True, (steps[1:] != steps[:-1]) | (codes[1:] != codes[:-1]))))
    return replace(series.take(order[places.lasts]), values=places.mean(series.values[order]))


def _from_first_value(series: Series) -> Series:
    agents, valued = agent_codes(series) - NO_AGENT, np.flatnonzero(~np.isnan(series.values))
    firsts = np.zeros(agents.max() + 1, np.intp)
    known, at = np.unique(agents[valued], return_index=True)
    firsts[known] = valued[at]
    rest = series.take(np.arange(len(series)) >= firsts[agents])
    return rest if rest.steps is None or not np.isnan(rest.steps[0]) else replace(rest, steps=None)


def _is_placeholder(steps: Floats, times: Floats | None) -> bool:
    if times is not None and len(steps) > 1 and not steps.any():
        return not np.isnan(times).any()
    return bool(np.isnan(steps).all())


def _repeated(series: Series) -> Bools:
    """Return the points that come again later. `series` is sorted by step."""
    assert series.steps is not None
    steps = series.steps
    agents = agent_codes(series)
    repeated = np.zeros(len(series), np.bool_)
    if not ((steps[1:] == steps[:-1]) & (agents[1:] <= agents[:-1])).any():
        return repeated
    # Sorting whole numbers is many times faster than sorting by three keys, and mostly shows that nothing repeats.
    places = np.sort(np.cumsum(np.append(False, steps[1:] != steps[:-1])) * (len(series.agents) + 1) + agents)
    if not (places[1:] == places[:-1]).any():
        return repeated
    order = np.lexsort((series.values, agents, steps))
    steps, agents, values = steps[order], agents[order], series.values[order]
    same_value = (values[1:] == values[:-1]) | (np.isnan(values[1:]) & np.isnan(values[:-1]))
    repeated[order[:-1]] = (steps[1:] == steps[:-1]) & (agents[1:] == agents[:-1]) & same_value
    return repeated
