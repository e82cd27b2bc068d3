"""Writes users' values as lines of JSON.

They are written out at once, in the caller's thread: that costs about as much as copying them would,
and an array that the simulation goes on to change is recorded as it was.
"""

from __future__ import annotations

import hashlib
import json
import math
from collections.abc import Callable, Iterable, Mapping
from datetime import date
from decimal import Decimal
from enum import Enum
from json.encoder import encode_basestring_ascii as text_json
from numbers import Real
from typing import Any

from agentgauge.records.limits import LARGEST_STEP, LONGEST_VALUE
from agentgauge.wording import quoted

_PLAIN = (str, int, type(None))


def plain(value: Any) -> Any:
    """Convert a value to the types of strict JSON. Arrays and tensors are known by their `tolist`."""
    if isinstance(value, Enum):
        return value.name
    if hasattr(value, "tolist") and not isinstance(value := value.tolist(), (list, *_PLAIN)):
        # NumPy's longdouble stays what it is, so this cannot simply start again.
        return _number(value) if isinstance(value, Real) else str(value)
    if isinstance(value, _PLAIN):
        return value
    if isinstance(value, (Real, Decimal)):
        return _number(value)
    if isinstance(value, Mapping):
        return {str(key): plain(item) for key, item in value.items()}
    if isinstance(value, (list, tuple, set, frozenset, range)):
        return [plain(item) for item in value]
    return value.isoformat() if isinstance(value, date) else _Described(value)


def shortened(text: str, most: int) -> str:
    """Cut a text to at most so many characters. Texts that differed still do, and equal ones still pair their runs."""
    if len(text) <= most:
        return text
    return f"{text[: most - 17]}…{hashlib.sha256(text.encode(errors='replace')).hexdigest()[:16]}"


class _Described(str):
    """The text of an object that has no JSON form: fit for a parameter, but no measurement."""


def _number(value: Any) -> float | str:
    number = float(value)
    if math.isfinite(number):
        return number
    return "NaN" if math.isnan(number) else ("Infinity" if number > 0 else "-Infinity")


class PointEncoder:
    """Writes the points of one run. A value that is no measurement is reported to `skipped`."""

    def __init__(self, units: Mapping[str, str], skipped: Callable[[str], None]) -> None:
        self._units = dict(units)
        self._skipped = skipped
        self._openings: dict[object, str] = {}

    def lines(self, values: Mapping[str, Any], step: Any, agent: Any, time: float) -> list[str]:
        """Write a line for each value. With a list of agents, each value is a list of the same length."""
        when = f',"time":{time:.6f}' if step is None else f',"step":{_step(step)},"time":{time:.6f}'
        if agent is None:
            return self._of_one(values, when + "}")
        if type(agent) is not str and isinstance(agent := plain(agent), list):
            return self._of_many(values, [f'{when},"agent":{text_json(str(name))}}}' for name in agent])
        return self._of_one(values, f'{when},"agent":{text_json(str(agent))}}}')

    def _of_one(self, values: Mapping[str, Any], ending: str) -> list[str]:
        lines = []
        for metric, value in values.items():
            # Only a finite number less itself is 0.
            if type(value) in (float, int) and value - value == 0:
                lines.append(f"{self._openings.get(metric) or self._opening(metric)}{value!r}{ending}")
            elif isinstance(value, Mapping):
                lines += self._of_one({f"{metric}/{key}": item for key, item in value.items()}, ending)
            else:
                lines += self._column(metric, [value], [ending])
        return lines

    def _of_many(self, values: Mapping[str, Any], endings: list[str]) -> list[str]:
        lines = []
        for metric, value in values.items():
            column = value.tolist() if hasattr(value, "tolist") else value
            if isinstance(column, (list, tuple, range)) and len(column) == len(endings):
                lines += self._column(metric, column, endings)
            else:
                self._skipped(f"{quoted(metric)} was left out: it needs one value for each agent.")
        return lines

    def _column(self, metric: str, values: Iterable[Any], endings: list[str]) -> list[str]:
        opening = self._openings.get(metric) or self._opening(metric)
        try:
            return [
                f"{opening}{_value(value)}{ending}"
                for value, ending in zip(values, endings)
                if value is not None
            ]
        except (TypeError, ValueError) as error:
            self._skipped(f"{quoted(metric)} was left out: {error}.")
            return []

    def _opening(self, metric: str) -> str:
        unit = f'"unit":{text_json(str(self._units[metric]))},' if metric in self._units else ""
        opening = self._openings[metric] = f'{{"metric":{text_json(str(metric))},{unit}"value":'
        return opening


def _value(given: Any) -> str:
    if isinstance(given, float) and math.isfinite(given):
        return float.__repr__(given)
    value = _unwrapped(plain(given))
    if isinstance(value, list):
        raise TypeError("it holds many values. Log one, or pass a list of agents with one name for each")
    if value is None or isinstance(value, (_Described, dict)):
        raise TypeError(f"a {type(given).__name__} is not a number, a boolean or text")
    if isinstance(value, str) and len(value) > LONGEST_VALUE:
        raise ValueError(f"a text takes up to {LONGEST_VALUE:,} characters")
    return json.dumps(value)


def _step(given: Any) -> str:
    if type(given) is int and -LARGEST_STEP <= given <= LARGEST_STEP:
        return str(given)
    step = _unwrapped(plain(given))
    if type(step) not in (int, float):
        raise TypeError(f"the step must be a finite number, not a {type(given).__name__}")
    # The server would refuse it, and all the metric's other points in its batch with it.
    if abs(step) >= LARGEST_STEP + (type(step) is int):
        raise ValueError("the step must lie within ±2⁵³, or it would lose its last digits")
    return repr(step)


def _unwrapped(value: Any) -> Any:
    """Return the only element of an array that has just one."""
    while isinstance(value, list) and len(value) == 1:
        value = value[0]
    return value
