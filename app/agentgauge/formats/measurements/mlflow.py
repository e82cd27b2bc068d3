"""MLflow's metric values to series and back. The key `agent/<name>/<metric>` belongs to that agent."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import chain, repeat
from typing import Annotated

import msgspec
import numpy as np

from agentgauge.errors import BadInput
from agentgauge.formats.measurements.posted import NotFinite, json_numbers
from agentgauge.records.arrays import Floats
from agentgauge.records.limits import LARGEST_STEP
from agentgauge.records.series import NO_AGENT, Metric, Series
from agentgauge.wording import quoted

# Protobuf's JSON may write a 64-bit integer as text, and always does so for a value that is not finite.
Int64 = (
    Annotated[int, msgspec.Meta(ge=-(2**63), le=2**63 - 1)]
    | Annotated[str, msgspec.Meta(pattern=r"^-?[0-9]{1,18}\Z")]
)

_AGENT = "agent/"


class Value(msgspec.Struct, gc=False):
    """One value of a metric. `timestamp` is in milliseconds."""

    key: Annotated[str, msgspec.Meta(min_length=1, max_length=500)]
    value: float | NotFinite
    timestamp: Int64
    step: Int64 = 0


def split_key(key: str) -> tuple[str | None, str]:
    """The agent, if any, and the metric."""
    if key.startswith(_AGENT):
        agent, _, metric = key[len(_AGENT) :].partition("/")
        if agent and metric:
            return agent, metric
    return None, key


def series_of(values: Sequence[Value]) -> list[Series]:
    """One series for each metric, keeping the values' order."""
    keys = {key: split_key(key) for key in dict.fromkeys([value.key for value in values])}
    with_agents = {metric for agent, metric in keys.values() if agent}
    by_metric = _by_metric(values, {key: metric for key, (_, metric) in keys.items()})
    # Making arrays costs more than filling them, so all metrics share three.
    numbers, steps, times = _columns(list(chain.from_iterable(by_metric.values())))
    found, end = [], 0
    for metric, own in by_metric.items():
        part = slice(end, end := end + len(own))
        series = Series(Metric(metric), numbers[part], steps[part], times[part])
        if metric in with_agents:
            series = _with_agents(series, [keys[value.key][0] for value in own])
        found.append(series)
    return found


def _by_metric(values: Sequence[Value], metric_of: Mapping[str, str]) -> Mapping[str, Sequence[Value]]:
    lists: dict[str, list[Value]] = {metric: [] for metric in metric_of.values()}
    if len(lists) == 1:
        return dict.fromkeys(lists, values)
    for value in values:
        lists[metric_of[value.key]].append(value)
    return lists


def _columns(values: Sequence[Value]) -> tuple[Floats, Floats, Floats]:
    """Return the numbers, their steps, and their times in seconds."""
    steps = np.fromiter([value.step for value in values], np.int64, len(values))
    if len(beyond := ((steps > LARGEST_STEP) | (steps < -LARGEST_STEP)).nonzero()[0]):
        metric = split_key(values[beyond[0]].key)[1]
        raise BadInput(f"A step of {quoted(metric)} is beyond ±2⁵³, and would lose its last digits.")
    return (
        np.fromiter([value.value for value in values], np.float64, len(values)),
        steps.astype(np.float64),
        np.fromiter([value.timestamp for value in values], np.int64, len(values)) / 1000,
    )


def _with_agents(series: Series, agents: list[str | None]) -> Series:
    names: dict[str, int] = {}
    codes = [NO_AGENT if agent is None else names.setdefault(agent, len(names)) for agent in agents]
    return replace(series, agent_codes=np.array(codes, np.int32), agents=tuple(names))


def values_of(series: Series) -> list[Value]:
    """A series' points as MLflow's values. What a point lacks is 0."""
    return list(
        map(
            Value,
            _keys(series),
            json_numbers(series.values),
            repeat(0) if series.times is None else _whole(series.times * 1000),
            repeat(0) if series.steps is None else _whole(series.steps),
        )
    )


def _keys(series: Series) -> Iterable[str]:
    metric = series.metric.name
    if series.agent_codes is None:
        return repeat(metric)
    codes = series.agent_codes.tolist()
    keys = {
        code: metric if code == NO_AGENT else f"{_AGENT}{series.agents[code]}/{metric}" for code in set(codes)
    }
    return map(keys.__getitem__, codes)


def _whole(numbers: Floats) -> list[int]:
    whole: list[int] = np.where(np.isnan(numbers), 0, numbers).round().astype(np.int64).tolist()
    return whole
