"""The query parameters that a sweep's pages and API routes share."""

from typing import Annotated

from fastapi import Depends

from agentgauge.anytime.budget import Budget, budget_of
from agentgauge.services.sweeps.cells import Square

AskedBudget = Annotated[Budget | None, Depends(budget_of)]
AskedSquare = Annotated[Square, Depends()]
