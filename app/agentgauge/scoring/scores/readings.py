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


@dataclass(frozen=True, slots=True)
class Reading:
    """A variant's mean raw value for a leaf, or its commonest text."""

    raw: float | None = None
    text: str | None = None


@dataclass(frozen=True, slots=True)
class UnitValue:
    """One unit at one leaf. `left_out` is `diverged`, `crashed`, or `scenario` where not all share it."""

    unit: Unit
    raw: float | None
    score: float | None
    left_out: str | None = None


def finite(value: float) -> float | None:
    return float(value) if math.isfinite(value) else None


def readings(scored: Scored, column: Column, variants: Sequence[int]) -> list[Reading]:
    if not isinstance(column.leaf.scale, Categories) or not len(column.units):
        return [Reading(finite(mean)) for mean in column.raw_means()[list(variants)].tolist()]
    measured, rows = column.binding.measured, column.binding.rows
    texts = categories_of(measured)
    seen: dict[int, Counter[str]] = defaultdict(Counter)
    for row in rows[np.isin(measured.row_units[rows], column.units)].tolist():
        seen[int(scored.roster.variant[measured.row_units[row]])][texts[row]] += 1
    return [Reading(text=max(sorted(seen[v]), key=seen[v].__getitem__, default=None)) for v in variants]


def in_words(column: Column, first: Reading, second: Reading) -> tuple[str, str]:
    """Two readings with enough digits to tell them apart, the first with its unit: `3.1 per min`, `0.4`."""
    if first.text is not None:
        return f"mostly {quoted(first.text)}", f"mostly {quoted(second.text)}"
    if column.is_boolean:
        return percent(first.raw), percent(second.raw)
    shown, other = told_apart(first.raw, second.raw)
    return f"{shown} {column.unit}" if column.unit else shown, other


def told_apart(first: float | None, second: float | None) -> tuple[str, str]:
    digits = next((digits for digits in range(3, 10) if number(first, digits) != number(second, digits)), 3)
    return number(first, digits), number(second, digits)


def leaf_column(scored: Scored, leaf: str) -> Column:
    if leaf not in scored.columns:
        scored.tree.find(leaf)
        raise BadInput(f"{quoted(leaf)} is not among the leaves that were scored.", field="node")
    return scored.columns[leaf]


def unit_values(scored: Scored, leaf: str) -> list[UnitValue]:
    """Every unit behind a leaf, by variant and scenario, with those that were left out."""
    column = leaf_column(scored, leaf)
    binding, used = column.binding, set(column.units.tolist())
    values = {
        unit: UnitValue(scored.roster.units[unit], None, None, "crashed") for unit in binding.crashed.tolist()
    }
    for unit, raw, score in zip(binding.units.tolist(), binding.raw, column.all_scores, strict=True):
        reason = None if unit in used else "scenario" if math.isfinite(score) else "diverged"
        values[unit] = UnitValue(scored.roster.units[unit], finite(raw), finite(score), reason)
    return [values[unit] for unit in sorted(values)]
