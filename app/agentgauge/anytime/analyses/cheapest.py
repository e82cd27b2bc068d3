"""Finds the cheapest pair of ranges that is sure enough to reach the plan's target score."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from agentgauge.anytime.analyses.surface import Surface
from agentgauge.anytime.budget import Budget
from agentgauge.anytime.plan import Plan
from agentgauge.errors import BadInput
from agentgauge.records.arrays import Floats, Ints

FALLS_SHORT, MAY_REACH, REACHES = range(3)


class RangeChoice(NamedTuple):
    """Holds a pair of ranges, with its cost and the 95% interval of its score."""

    observation: int
    communication: int
    h_o: float
    h_c: float
    cost: float
    score: float
    lower_bound: float
    upper_bound: float


def target_in(plan: Plan) -> float:
    if plan.target_score is None:
        raise BadInput("The cheapest ranges need a target score to reach.", field="target_score")
    return plan.target_score


def suggested_target(surfaces: Sequence[Surface]) -> float | None:
    """Return a first target to try: four fifths of the best score, in the weakest mode that has both ranges."""
    ready = [each for each in surfaces if each.complete]
    bests = [each.score.max() for each in [each for each in ready if each.panel.talks] or ready]
    return round(0.8 * float(min(bests)), 2) if bests else None


def costs(surface: Surface) -> Floats:
    """Return what each pair costs. A mode pays nothing for a range that it does not use."""
    panel, budget = surface.panel, surface.panel.plan.budget or Budget()
    sensor, radio = (
        (surface.h_o, surface.h_c) if budget.cost_per == "bit" else (panel.observation, panel.communication)
    )
    summed = np.add.outer(
        np.multiply(sensor, budget.observation_cost * panel.sees),
        np.multiply(radio, budget.communication_cost * panel.talks),
    )
    # Rounded, so that 0.1 + 0.2 costs no more than 0.3.
    return np.reshape([float(f"{cost:.12g}") for cost in summed.flat], summed.shape)


def prospects(surface: Surface) -> Ints:
    """Say whether each pair's interval lies below the target, holds it, or lies at or above it."""
    (lower, upper), target = surface.bounds, target_in(surface.panel.plan)
    return np.select([lower >= target, upper < target], [REACHES, FALLS_SHORT], MAY_REACH)


def frontier(surface: Surface) -> list[RangeChoice]:
    """Return, from the cheapest up, each pair whose lower bound beats that of every pair that costs no more."""
    cost, (lower, upper) = costs(surface), surface.bounds
    found: list[RangeChoice] = []
    for place in np.lexsort((-lower.ravel(), cost.ravel())).tolist():
        row, column = at = divmod(place, cost.shape[1])
        if lower[at] > (found[-1].lower_bound if found else -np.inf):
            ranges = surface.panel.observation[row], surface.panel.communication[column]
            figures = surface.h_o[row], surface.h_c[column], cost[at], surface.score[at], lower[at], upper[at]
            found.append(RangeChoice(*ranges, *map(float, figures)))
    return found


def choices(surface: Surface) -> list[RangeChoice]:
    """Return the cheapest pair whose lower bound reaches the target, if any. Of equal costs, the surer one wins."""
    target = target_in(surface.panel.plan)
    return [choice for choice in frontier(surface) if choice.lower_bound >= target][:1]


def ranked(surfaces: Sequence[Surface]) -> list[tuple[Surface, RangeChoice]]:
    """Return the choice of each heatmap that has one, the cheapest first."""
    found = [(surface, choice) for surface in surfaces for choice in choices(surface)]
    return sorted(found, key=lambda each: (each[1].cost, -each[1].lower_bound))


def open_questions(surfaces: Sequence[Surface], below: float = np.inf) -> int:
    """Count the pairs that cost less than `below` and may yet turn out to reach the target."""
    return sum(
        len(np.unique(each.panel.grid[(prospects(each) == MAY_REACH) & (costs(each) < below)]))
        for each in surfaces
    )
