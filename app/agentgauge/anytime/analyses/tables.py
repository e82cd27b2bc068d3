"""Gives every analysis as a table, which the command line, the API and CSV files all share."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from agentgauge.anytime.analyses import (
    advice,
    answers,
    balance,
    cells,
    cheapest,
    comparison,
    difficulty,
    gains,
)
from agentgauge.anytime.analyses.gains import Better
from agentgauge.anytime.analyses.surface import Surface, by_size
from agentgauge.anytime.plan import Plan
from agentgauge.errors import NotFound
from agentgauge.wording import listing, quoted

Analysis = Callable[[Surface], Sequence[tuple[object, ...]]]


@dataclass(frozen=True, slots=True)
class AnalysisTable:
    columns: tuple[str, ...]
    rows: Sequence[tuple[object, ...]]

    def records(self) -> list[dict[str, object]]:
        return [dict(zip(self.columns, row, strict=True)) for row in self.rows]


class HeatmapSummary(NamedTuple):
    """Sums up one heatmap in a line, to set modes, sides and group sizes beside each other."""

    mean_score: float
    best_score: float
    seeing: float | None
    talking: float | None
    better: Better
    phi: float | None
    finding: str


def summary(surface: Surface) -> list[HeatmapSummary]:
    whole, phi = gains.overall(surface), next((row.phi for row in balance.phi(surface)), None)
    scores = float(surface.score.mean()), float(surface.score.max())
    return [HeatmapSummary(*scores, whole.seeing, whole.talking, whole.better, phi, answers.finding(surface))]


# Each analysis, and the type of its rows.
ANALYSES: dict[str, tuple[Analysis, Any]] = {
    "cells": (cells.scores, cells.CellScore),
    "summary": (summary, HeatmapSummary),
    "gains": (gains.by_region, gains.Gain),
    "phi": (balance.phi, balance.Phi),
    "pairs": (balance.pairs, balance.RadiusPair),
    "alpha": (balance.alphas, balance.Alpha),
    "gradient": (cells.gradients, cells.Gradient),
    "whiskers": (cells.whiskers, cells.Whisker),
    "complexity": (difficulty.levels, difficulty.ComplexityLevel),
    "cheapest": (cheapest.choices, cheapest.RangeChoice),
}
# These set a policy's heatmap beside the others, so a sweep without one has no rows in them.
OF_POLICY: dict[str, tuple[Callable[[Surface, Sequence[Surface]], Sequence[tuple[object, ...]]], Any]] = {
    "comparison": (comparison.standings, comparison.ModeComparison),
    "communication": (comparison.shares, comparison.CommunicationShare),
}
NAMES = (*ANALYSES, "advice", *OF_POLICY)
_NEED_A_TARGET = ("cheapest", "advice")


def check_name(name: str, plan: Plan) -> None:
    if name not in NAMES:
        raise NotFound(f"There is no analysis {quoted(name)}. Choose {listing(NAMES, len(NAMES), 'or')}.")
    if name in _NEED_A_TARGET:
        cheapest.target_in(plan)


def table(name: str, surfaces: Sequence[Surface]) -> AnalysisTable:
    """Return one analysis of all the heatmaps. Only "cells" has rows for a heatmap that is not complete."""
    check_name(name, surfaces[0].panel.plan)
    if name == "advice":
        said = [
            (alike[0].panel.side, alike[0].panel.agents, advice.sentence(alike))
            for alike in by_size(surfaces)
        ]
        return AnalysisTable(("side", "agents", "advice"), said)
    analyse, row_type = _analysis(name, surfaces)
    rows = [
        (surface.panel.mode, surface.panel.side, surface.panel.agents, *row)
        for surface in surfaces
        if surface.complete or name == "cells"
        for row in analyse(surface)
    ]
    return AnalysisTable(("mode", "side", "agents", *row_type._fields), rows)


def document(surfaces: Sequence[Surface]) -> dict[str, object]:
    """Return the answer and every analysis that the plan allows, for JSON."""
    plan = surfaces[0].panel.plan
    lacking = (*(_NEED_A_TARGET if plan.target_score is None else ()), *(() if plan.policy else OF_POLICY))
    found = {name: table(name, surfaces).records() for name in NAMES if name not in lacking}
    return {"answer": answers.headline(surfaces), **found}


def _analysis(name: str, surfaces: Sequence[Surface]) -> tuple[Analysis, Any]:
    if name in ANALYSES:
        return ANALYSES[name]
    compare, row_type = OF_POLICY[name]
    return lambda surface: compare(surface, surfaces) if surface.panel.mode == "policy" else [], row_type
