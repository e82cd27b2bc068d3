"""A leaf in its own raw terms: each variant's mean, and each unit's and agent's value behind it."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from agentgauge.errors import BadInput
from agentgauge.records.samples import Unit
from agentgauge.scoring.scores.binding import categories_of
from agentgauge.scoring.scores.columns import Column
from agentgauge.scoring.scores.scored import Scored
from agentgauge.scoring.trees.scales import Categories
from agentgauge.wording import number, percent, quoted

_SHARE_ENDINGS = ("share", "coverage")


@dataclass(frozen=True, slots=True)
class RawValue:
    """A variant's mean raw value for a leaf, or its commonest text."""

    raw: float | None = None
    text: str | None = None


@dataclass(frozen=True, slots=True)
class UnitValue:
    """One attempt at one leaf.

    `left_out` is `diverged`, `crashed`, `silent` or `blank`, or `scenario` where its scenario does not count.
    """

    unit: Unit
    raw: float | None
    score: float | None
    left_out: str | None = None


def finite(value: float) -> float | None:
    return float(value) if math.isfinite(value) else None


def readings(scored: Scored, column: Column, variants: Sequence[int]) -> list[RawValue]:
    if not isinstance(column.leaf.scale, Categories) or not len(column.attempts):
        return [RawValue(finite(mean)) for mean in column.raw_means()[list(variants)].tolist()]
    measured, rows = column.binding.measured, column.binding.rows
    texts = categories_of(measured)
    seen: dict[int, Counter[str]] = defaultdict(Counter)
    for row in rows[np.isin(measured.row_attempts[rows], column.attempts)].tolist():
        seen[int(scored.design.variant[measured.row_attempts[row]])].update(texts[row])
    return [RawValue(text=max(sorted(seen[v]), key=seen[v].__getitem__, default=None)) for v in variants]


def in_words(scored: Scored, leaf: str, variant: int, other: int | None, *, since: bool = False) -> str:
    """Compare two variants at a leaf, as `Stalls is 3.1 a minute, against 0.4`.

    With `since`, the other came before: `…, up from 0.4`.
    """
    column = scored.columns[leaf]
    now, then = readings(scored, column, (variant, variant if other is None else other))
    shown, before = _written(column, now, then)
    if other is None or then == RawValue():
        return f"{leaf} is {shown}"
    if not since or now.raw is None or then.raw is None:
        return f"{leaf} is {shown}, against {before}"
    if math.isclose(now.raw, then.raw):
        return f"{leaf} is {shown}, as before"
    return f"{leaf} is {shown}, {'up' if now.raw > then.raw else 'down'} from {before}"


def _written(column: Column, first: RawValue, second: RawValue) -> tuple[str, str]:
    """Write two raw values, only the first with its unit."""
    if first.text is not None:
        return f"mostly {quoted(first.text)}", f"mostly {quoted(second.text)}"
    if first.raw is not None and second.raw is not None and _is_share(column):
        return _as_percentages(first.raw, second.raw)
    shown, other = _to_one_place(first.raw, second.raw)
    is_named = column.estimates is not None and column.leaf.name.lower().endswith("elo")
    return f"{shown} {column.unit}" if column.unit and not is_named else shown, other


def _is_share(column: Column) -> bool:
    named = not column.unit and (column.leaf.metric or "").endswith(_SHARE_ENDINGS)
    # Numbers that are all 0, or all 1, say nothing of being a share.
    mixed = column.is_boolean and (column.raw.min() < column.raw.max() or column.leaf.type == "boolean")
    metric = column.binding.metric
    declared = column.is_boolean and metric is not None and metric.type == "boolean"
    return (
        mixed
        or declared
        or column.is_win_rate
        or (named and bool(((column.raw >= 0) & (column.raw <= 1)).all()))
    )


def _as_percentages(first: float, second: float) -> tuple[str, str]:
    if percent(first) != percent(second) or math.isclose(first, second):
        return percent(first), percent(second)
    shown, other = told_apart(100 * first, 100 * second)
    return f"{shown}%", f"{other}%"


def _to_one_place(first: float | None, second: float | None) -> tuple[str, str]:
    """Write two numbers so that they differ, the smaller no finer than the larger: `6.75` and `0.06`."""
    if not first or not second:
        return told_apart(first, second)
    sizes = [math.floor(math.log10(abs(value))) for value in (first, second)]
    for digits in range(3, 10):
        own = (max(digits - max(sizes) + size, 1) for size in sizes)
        shown, other = map(number, (first, second), own)
        if shown != other or math.isclose(first, second):
            break
    return shown, other


def told_apart(first: float | None, second: float | None) -> tuple[str, str]:
    """Write two numbers with as many digits as it takes to differ."""
    digits = next((n for n in range(3, 10) if number(first, n) != number(second, n)), 3)
    return number(first, digits), number(second, digits)


def _leaf_column(scored: Scored, leaf: str) -> Column:
    if leaf not in scored.columns:
        scored.tree.find(leaf)
        raise BadInput(f"{quoted(leaf)} is not among the leaves that were scored.", field="node")
    return scored.columns[leaf]


def unit_values(scored: Scored, leaf: str) -> list[UnitValue]:
    """List every unit behind a leaf, by variant and scenario, with those that were left out."""
    column = _leaf_column(scored, leaf)
    if column.estimates:
        return []
    binding, used = column.binding, set(column.attempts.tolist())
    attempts = scored.design.attempts
    values = {
        lost: UnitValue(attempts[lost], None, None, attempts[lost].state) for lost in binding.lost.tolist()
    }
    values |= {blank: UnitValue(attempts[blank], None, None, "blank") for blank in binding.blank.tolist()}
    for unit, raw, score in zip(binding.attempts.tolist(), binding.raw, column.all_scores, strict=True):
        reason = None if unit in used else "scenario" if math.isfinite(score) else "diverged"
        values[unit] = UnitValue(attempts[unit], finite(raw), finite(score), reason)
    return [values[unit] for unit in sorted(values)]
