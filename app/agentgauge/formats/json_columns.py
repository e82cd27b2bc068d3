"""A series' columns as lists that JSON can hold."""

import json
from typing import Any, Literal

import numpy as np

from agentgauge.records.arrays import Floats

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
