"""The score that a group must reach, and what its sensor and its radio cost."""

from dataclasses import dataclass
from typing import Literal

from agentgauge.errors import BadInput

CostUnit = Literal["radius", "bit"]

_DEAREST = 1e12


@dataclass(frozen=True, slots=True)
class Budget:
    """Each cost is for one cell of range or, with `cost_per` "bit", for one bit of entropy."""

    target_score: float
    observation_cost: float = 1.0
    communication_cost: float = 1.0
    cost_per: CostUnit = "radius"

    def __post_init__(self) -> None:
        if not -1 <= self.target_score <= 1:
            raise BadInput(
                f"The target score must be from -1 to 1, not {self.target_score:g}.", field="target_score"
            )
        for field, part in (("observation_cost", "sensor"), ("communication_cost", "radio")):
            if not 0 <= (cost := getattr(self, field)) <= _DEAREST:
                raise BadInput(f"The {part} cost must be from 0 to {_DEAREST:g}, not {cost:g}.", field=field)


def budget_of(
    target_score: float | None = None,
    observation_cost: float = 1.0,
    communication_cost: float = 1.0,
    cost_per: CostUnit = "radius",
) -> Budget | None:
    """None without a target, for the costs alone ask nothing."""
    if target_score is None:
        return None
    return Budget(target_score, observation_cost, communication_cost, cost_per)
