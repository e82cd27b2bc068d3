"""The query parameters that a sweep's pages and API routes share."""

from typing import Annotated

from fastapi import Depends

from agentgauge.anytime.budget import Amendment
from agentgauge.services.sweeps.cells import Square

AskedBudget = Annotated[Amendment, Depends()]
AskedSquare = Annotated[Square, Depends()]
