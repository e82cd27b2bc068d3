"""Defines the score that a group must reach, and what its sensor and its radio cost."""

from dataclasses import asdict, dataclass, replace
from typing import Any, Literal

from agentgauge.errors import BadInput

CostUnit = Literal["radius", "bit"]

_DEAREST = 1e12


@dataclass(frozen=True, slots=True)
class Budget:
    """Holds a target score, and the costs of one cell of range or, with `cost_per` "bit", of one bit of entropy.

    Costs may be stated before a target is, and then count for whatever target is asked later.
    """

    target_score: float | None = None
    observation_cost: float = 1.0
    communication_cost: float = 1.0
    cost_per: CostUnit = "radius"

    def __post_init__(self) -> None:
        if self.target_score is not None and not -1 <= self.target_score <= 1:
            raise BadInput(
                f"The target score must be from -1 to 1, not {self.target_score:g}.", field="target_score"
            )
        for field, part in (("observation_cost", "sensor"), ("communication_cost", "radio")):
            if not 0 <= (cost := getattr(self, field)) <= _DEAREST:
                raise BadInput(f"The {part} cost must be from 0 to {_DEAREST:g}, not {cost:g}.", field=field)


@dataclass(frozen=True, slots=True)
class BudgetChange:
    """Holds a request's changes to a budget. What it leaves at None stays as it was."""

    target_score: float | None = None
    observation_cost: float | None = None
    communication_cost: float | None = None
    cost_per: CostUnit | None = None

    @property
    def stated(self) -> dict[str, Any]:
        return {field: value for field, value in asdict(self).items() if value is not None}

    def of(self, budget: Budget | None = None) -> Budget | None:
        """Return the amended budget, or None if it has neither a target nor costs of its own."""
        amended = replace(budget or Budget(), **self.stated)
        return None if amended == Budget() else amended
