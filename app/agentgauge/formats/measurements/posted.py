"""Measurements posted as a list of points."""

import json
from collections.abc import Sequence
from datetime import datetime
from typing import Annotated, Any, Literal, get_args

import msgspec
import numpy as np

from agentgauge.errors import BadInput
from agentgauge.formats.dates import seconds_since_1970
from agentgauge.records.arrays import Codes, Floats
from agentgauge.records.grouping import grouped
from agentgauge.records.limits import LARGEST_STEP, LONGEST_TEXT, LONGEST_VALUE
from agentgauge.records.series import NO_AGENT, Metric, Series, ValueType
from agentgauge.wording import quoted

NotFinite = Literal["NaN", "Infinity", "-Infinity"]


def json_numbers(values: Floats) -> list[float | NotFinite]:
    """The values, with those that JSON lacks as text."""
    numbers: list[Any] = values.tolist()
    for index in np.flatnonzero(~np.isfinite(values)):
        numbers[index] = json.dumps(numbers[index])
    return numbers


def json_steps(steps: Floats) -> list[float | None]:
    """Whole steps as integers. A point without a step has null."""
    with np.errstate(invalid="ignore"):
        whole = steps.astype(np.int64)
    listed: list[float | None] = (whole if np.array_equal(whole, steps) else steps).tolist()
    for index in np.flatnonzero(np.isnan(steps)):
        listed[index] = None
    return listed


_NOT_FINITE = frozenset(get_args(NotFinite))
# A fraction as large as the largest step may have been rounded to it.
_Step = (
    Annotated[int, msgspec.Meta(ge=-LARGEST_STEP, le=LARGEST_STEP)]
    | Annotated[float, msgspec.Meta(gt=-LARGEST_STEP, lt=LARGEST_STEP)]
)
_Text = Annotated[str, msgspec.Meta(max_length=LONGEST_TEXT)]


class Point(msgspec.Struct, forbid_unknown_fields=True, gc=False):
    """One measurement. A value is a number, a boolean, a category's text, or "NaN", "Infinity" or "-Infinity".

    A time is epoch seconds or ISO 8601 text, which is taken as UTC where it has no zone.
    """

    metric: Annotated[str, msgspec.Meta(min_length=1, max_length=500)]
    value: float | bool | Annotated[str, msgspec.Meta(max_length=LONGEST_VALUE)]
    step: _Step | None = None
    agent: _Text | int | None = None
    time: float | str | None = None
    unit: _Text | None = None


def series_of(points: Sequence[Point]) -> list[Series]:
    """One series for each metric, keeping the points' order."""
    by_metric = grouped(points, lambda point: point.metric)
    try:
        return [_series(name, own) for name, own in by_metric.items()]
    except _Misfit as misfit:
        place = f"points[{next(i for i, point in enumerate(points) if point is misfit.point)}].{misfit.key}"
        raise BadInput(f"{place}: {misfit}", field=place) from None


class _Misfit(Exception):
    def __init__(self, point: Point, key: str, message: str) -> None:
        super().__init__(message)
        self.point = point
        self.key = key


def _series(name: str, points: list[Point]) -> Series:
    type_ = _type(points)
    categories: dict[str, int] = {}
    if type_ == "category":
        values = np.array([categories.setdefault(str(p.value), len(categories)) for p in points], np.float64)
    else:
        values = np.array([float(point.value) for point in points], np.float64)
    agent_codes, agents = _agents(points)
    return Series(
        metric=Metric(name, type_, _unit(points)),
        values=values,
        steps=_column([point.step for point in points]),
        times=_column([_seconds(p, p.time) if isinstance(p.time, str) else p.time for p in points]),
        agent_codes=agent_codes,
        agents=agents,
        categories=tuple(categories),
    )


def _type_of(value: float | bool | str) -> ValueType:
    if isinstance(value, str):
        return "number" if value in _NOT_FINITE else "category"
    return "boolean" if isinstance(value, bool) else "number"


def _type(points: list[Point]) -> ValueType:
    first = _type_of(points[0].value)
    if {type(point.value) for point in points} != {float}:
        for point in points:
            if _type_of(point.value) != first:
                message = f"{quoted(point.value)} is not a {first}, as the first value of {quoted(point.metric)} is."
                raise _Misfit(point, "value", message)
    return first


def _unit(points: list[Point]) -> str | None:
    with_unit = [point for point in points if point.unit]
    first = with_unit[0].unit if with_unit else None
    if point := next((point for point in with_unit if point.unit != first), None):
        message = (
            f"{quoted(point.unit)} differs from {quoted(first)}, the first unit of {quoted(point.metric)}."
        )
        raise _Misfit(point, "unit", message)
    return first


def _seconds(point: Point, text: str) -> float:
    try:
        return seconds_since_1970(datetime.fromisoformat(text))
    except ValueError:
        raise _Misfit(
            point, "time", f"{quoted(text)} is neither epoch seconds nor an ISO 8601 time."
        ) from None


def _column(cells: list[float | None]) -> Floats | None:
    return None if cells.count(None) == len(cells) else np.array(cells, np.float64)


def _agents(points: list[Point]) -> tuple[Codes | None, tuple[str, ...]]:
    names: dict[str, int] = {}
    codes = [NO_AGENT if p.agent is None else names.setdefault(str(p.agent), len(names)) for p in points]
    return (np.array(codes, np.int32) if names else None), tuple(names)
