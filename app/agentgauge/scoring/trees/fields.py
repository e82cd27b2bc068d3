"""Reads and checks the value of each key of a node. A message says what is wrong; the caller adds where."""

import math
import re
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from typing import Any, get_args

from agentgauge.errors import BadInput
from agentgauge.records.series import Source, ValueType
from agentgauge.scoring.series.reducers import OVER_AGENTS, OVER_RUNS, OVER_STEPS
from agentgauge.scoring.trees import scales
from agentgauge.scoring.trees.aggregators import AGGREGATORS
from agentgauge.scoring.trees.tree import Require
from agentgauge.wording import listing, nearest, quoted

Reader = Callable[[object, str], Any]

_COMMA = (
    " Within { }, a comma ends a value: write decimals with a point, and put text with a comma in quotes."
)
_NOT_TEXT = re.compile("[\0\ud800-\udfff]")
_FLAGS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}


def _wrong(value: object, key: str, wanted: str, hint: str = "") -> BadInput:
    shapes = {dict: "a mapping", list: "a list", type(None): "empty"}
    return BadInput(
        f'"{key}" must be {wanted}, but is {shapes.get(type(value)) or quoted(value)}.', hint=hint
    )


def text(value: object, key: str) -> str:
    if not isinstance(value, str | int | float) or not str(value).strip():
        raise _wrong(value, key, "some text")
    if _NOT_TEXT.search(str(value)):
        raise BadInput(f'"{key}" holds a character that is not text.')
    return str(value)


def _number(value: object, key: str) -> float:
    if isinstance(value, str | int | float) and not isinstance(value, bool):
        with suppress(ValueError, OverflowError):
            if math.isfinite(float(value)):
                return float(value)
    raise _wrong(value, key, "a finite number, such as 0.5")


def _not_negative(value: object, key: str) -> float:
    if _number(value, key) < 0:
        raise _wrong(value, key, "0 or more")
    return _number(value, key)


def _flag(value: object, key: str) -> bool:
    if not isinstance(value, bool | str) or str(value).lower() not in _FLAGS:
        raise _wrong(value, key, "true or false")
    return _FLAGS[str(value).lower()]


def items(value: object, key: str) -> list[object]:
    if not isinstance(value, list | tuple):
        raise _wrong(value, key, "a list")
    if not value:
        raise BadInput(f'"{key}" is an empty list.')
    return list(value)


def keyed(value: object, key: str, allowed: Collection[str], needed: Collection[str] = ()) -> dict[str, Any]:
    """Check that a value is a mapping with known keys, and drop those that are left empty."""
    if not isinstance(value, Mapping):
        raise _wrong(value, key, f"a mapping with keys such as {listing(map(quoted, list(allowed)[:2]))}")
    for found in value:
        if found not in allowed:
            hint = nearest(str(found).lower(), allowed) or f" The keys are {listing(allowed, most=30)}."
            raise BadInput(
                f"{quoted(found)} is not a known key.", hint=hint + (_COMMA if value[found] is None else "")
            )
    for name in needed:
        if value.get(name) is None:
            raise BadInput(f'"{key}" needs "{name}".')
    return {name: given for name, given in value.items() if given is not None}


def _one_of(choices: Collection[str]) -> Reader:
    def read(value: object, key: str) -> str:
        word = text(value, key)
        if word not in choices:
            raise _wrong(value, key, listing(choices, most=20, last="or"), nearest(word.lower(), choices))
        return word

    return read


def _texts(value: object, key: str) -> tuple[str, ...]:
    return tuple(text(item, key) for item in (value if isinstance(value, list | tuple) else [value]))


def _linear(value: object) -> scales.Linear:
    given = keyed(value, "scale", ("worst", "best", "clamp"), needed=("worst", "best"))
    worst, best = _number(given["worst"], "worst"), _number(given["best"], "best")
    if worst == best:
        raise BadInput(f'the scale\'s "worst" and "best" are both {best:g}. They must differ.')
    return scales.Linear(worst, best, _flag(given.get("clamp", True), "clamp"))


def _target(value: object) -> scales.Target:
    given = keyed(value, "scale", ("target", "tolerance"), needed=("target", "tolerance"))
    if _number(given["tolerance"], "tolerance") <= 0:
        raise _wrong(given["tolerance"], "tolerance", "above 0")
    return scales.Target(_number(given["target"], "target"), _number(given["tolerance"], "tolerance"))


def _points(value: object) -> scales.Piecewise:
    points = []
    for point in items(keyed(value, "scale", ("points",))["points"], "points"):
        if not isinstance(point, list | tuple) or len(point) != 2:
            raise BadInput('each of the scale\'s "points" must be a pair: [raw value, score].')
        points.append((_number(point[0], "points"), _number(point[1], "points")))
    if len(points) < 2 or len(dict(points)) < len(points):
        raise BadInput('the scale needs two or more "points", each at a raw value of its own.')
    return scales.Piecewise(tuple(sorted(points)))


def _categories(value: object) -> scales.Categories:
    given = keyed(value, "scale", ("categories",))["categories"]
    if not isinstance(given, Mapping) or not given:
        raise BadInput('"categories" must give a score to each text, such as {won: 1, lost: 0}.')
    names = [text(name, "categories") for name in given]
    return scales.Categories(tuple(zip(names, map(_number, given.values(), names), strict=True)))


def _relative(value: object) -> scales.Relative:
    given = keyed(value, "scale", ("relative",))
    return scales.Relative(_one_of(("higher", "lower"))(given["relative"], "relative"))


_SCALES: dict[str, Callable[[object], scales.Scale]] = {
    "worst": _linear,
    "best": _linear,
    "clamp": _linear,
    "target": _target,
    "tolerance": _target,
    "points": _points,
    "categories": _categories,
    "relative": _relative,
}


def _scale(value: object, key: str) -> scales.Scale | None:
    if isinstance(value, str) and value in ("none", "reciprocal"):
        return None if value == "none" else scales.Reciprocal()
    if not isinstance(value, Mapping) or not keyed(value, key, _SCALES):
        forms = "{worst, best}, {target, tolerance}, {points}, {categories}, {relative} or reciprocal"
        raise _wrong(value, key, forms)
    given = keyed(value, key, _SCALES)
    if len({_SCALES[name] for name in given}) > 1:
        raise BadInput(f"the scale mixes keys of different kinds of scale: {listing(map(quoted, given))}.")
    return _SCALES[next(iter(given))](given)


def _require(value: object, key: str) -> Require | None:
    limits = {name: _number(limit, name) for name, limit in keyed(value, key, ("min", "max")).items()}
    if limits.get("min", -math.inf) > limits.get("max", math.inf):
        raise BadInput('"require" has a "min" above its "max", which nothing can meet.')
    return Require(**limits) if limits else None


def _positions(value: object, key: str) -> tuple[float, ...]:
    positions = tuple(_not_negative(item, key) for item in items(value, key))
    if not any(positions):
        raise BadInput('"positions" are all 0. At least one must be above it.')
    return positions


def _capacity(value: object, key: str) -> tuple[tuple[tuple[str, ...], float], ...]:
    entries = [keyed(entry, key, ("of", "value"), needed=("of", "value")) for entry in items(value, key)]
    return tuple((_texts(entry["of"], "of"), _not_negative(entry["value"], "value")) for entry in entries)


COMMON_KEYS: dict[str, Reader] = {
    "name": lambda value, key: text(value, key).strip(),
    "description": lambda value, key: None if value == "" else text(value, key),
    "weight": _number,
    "optional": _flag,
    "ignore_below": _not_negative,
}
LEAF_KEYS: dict[str, Reader] = {
    "metric": text,
    "agents": _texts,
    "scenario": _texts,
    "source": _one_of(get_args(Source)),
    "type": _one_of(get_args(ValueType)),
    "unit": text,
    "over_steps": _one_of(OVER_STEPS),
    "over_agents": _one_of(OVER_AGENTS),
    "scale": _scale,
    "over_runs": _one_of(OVER_RUNS),
    "require": _require,
    "undecided": _flag,
}
COMPOSITE_KEYS: dict[str, Reader] = {
    "aggregate": _one_of(AGGREGATORS),
    "positions": _positions,
    "capacity": _capacity,
    "formula": text,
    "children": items,
}
