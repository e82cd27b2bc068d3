"""Runs a gate's checks on the candidate alone: its score, its hard limits and its failed runs."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from agentgauge.records.arrays import Bools
from agentgauge.scoring.scores.columns import Column
from agentgauge.scoring.scores.directions import directions
from agentgauge.scoring.scores.readings import finite, told_apart
from agentgauge.scoring.scores.scenarios import lacking_scenarios
from agentgauge.scoring.scores.scored import Scored
from agentgauge.scoring.scores.worst_runs import WorstRun, worst_drop, worst_offender
from agentgauge.scoring.trees.tree import Require
from agentgauge.scoring.verdicts.caveats import by_variant, names
from agentgauge.wording import listing, number


@dataclass(frozen=True, slots=True)
class Check:
    """Holds the result of one of a gate's checks. `skipped` means that it could not be judged.

    `p` allows for the number of tests. `reading` tells of the leaf in its raw unit; for a composite, of the
    leaf that costs it most. `worst` is where that leaf is at its worst. `scenario` is set for a check of one
    scenario, and is `*` for one of them all. A check that `needs` something keeps the gate from passing.
    """

    kind: Literal["score", "fail_under", "regression", "require", "failed_runs"]
    node: str
    outcome: Literal["passed", "failed", "skipped"]
    message: str
    score: float | None = None
    baseline_score: float | None = None
    raw: float | None = None
    baseline_raw: float | None = None
    unit: str | None = None
    p: float | None = None
    reading: str | None = None
    worst: WorstRun | None = None
    scenario: str | None = None
    needs: str | None = None


def _under(value: float, limit: float) -> bool:
    """Say whether a value is under its limit by more than rounding."""
    return value < limit - 1e-12 * abs(limit)


def score_checks(scored: Scored, candidate: int, fail_under: float | None) -> list[Check]:
    root = scored.root.name
    score = finite(scored.scores[root][candidate])
    if score is None:
        missing = [column.leaf.name for column in scored.leaf_columns if candidate not in column.present]
        cause = f"it lacks {names(missing)}" if missing else "the tree's arithmetic gives none"
        if scenarios := lacking_scenarios(scored).get(candidate):
            cause = f"it has no result in {names(scenarios)}"
        return [Check("score", root, "failed", f"{root} has no score: {cause}.")]
    checks = [Check("score", root, "passed", f"{root} scores {number(score)}.", score)]
    if fail_under is not None:
        low = _under(score, fail_under)
        shown, limit = told_apart(score, fail_under)
        message = f"{root} scores {shown}, {'under' if low else 'not under'} the {limit} required."
        worst = _weakest(scored, candidate) if low else None
        checks.append(Check("fail_under", root, "failed" if low else "passed", message, score, worst=worst))
    return checks


def _weakest(scored: Scored, candidate: int) -> WorstRun | None:
    signs = directions(scored)
    column = min(
        scored.leaf_columns, key=lambda c: signs[c.leaf.name] * scored.scores[c.leaf.name][candidate]
    )
    return worst_drop(scored, column, candidate, None, signs[column.leaf.name] or 1)


def limit_checks(scored: Scored, candidate: int) -> list[Check]:
    """Check each leaf against its hard limits, even an optional leaf that the baseline lacks."""
    return [
        _limit_check(scored, column, column.leaf.require, candidate)
        for column in scored.columns.values()
        if column.leaf.require
    ]


def breaks_limits(scored: Scored) -> Bools:
    """Say for each variant whether some leaf is outside its limits or lacks a value to hold to them."""
    broken = np.zeros(len(scored.variants), np.bool_)
    for column in scored.columns.values():
        if limits := column.leaf.require:
            raw = column.raw_means()
            low = -np.inf if limits.min is None else limits.min
            high = np.inf if limits.max is None else limits.max
            broken |= ~((raw >= low) & (raw <= high))
    return broken


def _limit_check(scored: Scored, column: Column, limits: Require, candidate: int) -> Check:
    leaf, raw = column.leaf.name, finite(column.raw_means()[candidate])
    if raw is None:
        return Check("require", leaf, "skipped", f"{leaf} has no value to hold to its limits.")
    unit = f" {column.unit}" if column.unit else ""
    high = limits.max is not None and _under(-raw, -limits.max)
    if high or (limits.min is not None and _under(raw, limits.min)):
        shown, limit = told_apart(raw, limits.max if high else limits.min)
        message = (
            f"{leaf} is {shown}{unit}, {'above its maximum' if high else 'below its minimum'} of {limit}."
        )
        worst = worst_offender(scored, column, candidate, too_high=high)
        return Check("require", leaf, "failed", message, raw=raw, unit=column.unit, worst=worst)
    message = f"{leaf} is {number(raw)}{unit}, within its limits."
    return Check("require", leaf, "passed", message, raw=raw, unit=column.unit)


def failed_runs_check(scored: Scored, candidate: int, allowed: bool) -> Check:
    design, root = scored.design, scored.root.name
    diverged = np.unique(np.concatenate([column.diverged for column in scored.columns.values()]))
    crashed = np.flatnonzero([attempt.state == "crashed" for attempt in design.attempts])
    # A journal's figure may have no evidence in a sound run, and a leaf that is optional or only watched no value.
    signs = directions(scored)
    needed = [c for c in scored.leaf_columns if signs[c.leaf.name] and not c.leaf.optional]
    blanks = [
        c.binding.blank for c in needed if c.binding.metric and c.binding.metric.source == "measurement"
    ]
    blank = np.setdiff1d(np.concatenate([np.empty(0, np.int64), *blanks]), diverged)
    failures = [
        f"{words} {fate}"
        for fate, units in (("diverged", diverged), ("crashed", crashed), ("gave no value", blank))
        for _, words in by_variant(scored, units[design.variant[units] == candidate])
    ]
    if not failures:
        return Check("failed_runs", root, "passed", "No run diverged, crashed or gave no value.")
    if allowed:
        return Check("failed_runs", root, "passed", f"{listing(failures)}, which is allowed.")
    return Check("failed_runs", root, "failed", f"{listing(failures)}.")
