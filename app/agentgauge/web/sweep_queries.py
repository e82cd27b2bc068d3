"""The query parameters that a sweep's pages and API routes share."""

from typing import Annotated

from fastapi import Depends

from agentgauge.anytime.analyses.budget import Budget, CostUnit
from agentgauge.services.sweeps.cells import Square


def _budget(
    target_score: float | None = None,
    observation_cost: float = 1.0,
    communication_cost: float = 1.0,
    cost_per: CostUnit = "radius",
) -> Budget | None:
    return (
        None if target_score is None else Budget(target_score, observation_cost, communication_cost, cost_per)
    )


AskedBudget = Annotated[Budget | None, Depends(_budget)]
AskedSquare = Annotated[Square, Depends()]
