"""The cheapest pair of radii that is sure enough to reach a score."""

import math
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from agentgauge.anytime.analyses.surface import Surface, t_quantile
from agentgauge.errors import BadInput

CostUnit = Literal["radius", "bit"]

_DEAREST = 1e12


@dataclass(frozen=True, slots=True)
class Budget:
    """The score to reach, and what each axis costs: for a cell of radius, or for a bit of entropy."""

    target_score: float
    observation_cost: float = 1.0
    communication_cost: float = 1.0
    cost_per: CostUnit = "radius"

    def __post_init__(self) -> None:
        if not -1 <= self.target_score <= 1:
            raise BadInput(
                f"The target score must be from -1 to 1, not {self.target_score:g}.", field="target_score"
            )
        for axis in ("observation", "communication"):
            if not 0 <= (cost := getattr(self, f"{axis}_cost")) <= _DEAREST:
                raise BadInput(
                    f"The cost of {axis} must be from 0 to {_DEAREST:g}, not {cost:g}.", field=f"{axis}_cost"
                )


class Choice(NamedTuple):
    observation: int
    communication: int
    h_o: float
    h_c: float
    cost: float
    score: float
    lower_bound: float


def cheapest(surface: Surface, budget: Budget) -> list[Choice]:
    """One row, or none where no lower bound reaches the target. Of equal costs, the surer one wins."""
    panel = surface.panel
    lower = surface.score - t_quantile(surface.repeats - 1) * surface.se
    seeing, talking = (
        (surface.h_o, surface.h_c) if budget.cost_per == "bit" else (panel.observation, panel.communication)
    )
    costs = np.add.outer(
        np.multiply(seeing, budget.observation_cost), np.multiply(talking, budget.communication_cost)
    )
    enough = lower >= budget.target_score
    if not enough.any():
        return []
    affordable = enough & np.isclose(costs, costs[enough].min(), rtol=1e-12, atol=0)
    row, column = at = divmod(int(np.where(affordable, lower, -math.inf).argmax()), lower.shape[1])
    figures = surface.h_o[row], surface.h_c[column], costs[at], surface.score[at], lower[at]
    return [Choice(panel.observation[row], panel.communication[column], *map(float, figures))]
