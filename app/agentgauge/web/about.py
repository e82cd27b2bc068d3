"""What the server tells anybody about itself: that it is up, and its API's schema."""

from functools import cache
from typing import Any

from fastapi import APIRouter, Depends, FastAPI
from fastapi.security import HTTPBearer

from agentgauge import __version__
from agentgauge.web.doors import Door
from agentgauge.web.errors import PROBLEM_TYPE, Problem


async def health() -> dict[str, str]:
    """Answers while the server is up. Needs no token."""
    return {"status": "ok"}


@cache
def schema_of(door: Door) -> dict[str, Any]:
    """The door's routes, with what the guard and the error handlers add to each: tokens, and refusals."""
    refusal = {"description": "A refusal", "content": {PROBLEM_TYPE: {"schema": Problem.model_json_schema()}}}
    described = FastAPI(title="AgentGauge", version=__version__)
    described.get("/healthz", tags=["server"])(health)
    described.include_router(
        APIRouter(routes=[*door.routes()]),
        prefix=door.prefix,
        dependencies=[Depends(HTTPBearer(auto_error=False))],
        responses={"4XX": refusal},
    )
    return described.openapi()
