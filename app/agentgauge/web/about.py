"""What the server tells anybody about itself: that it is up, and its API's schema."""

from functools import cache
from typing import Any

import anyio
from fastapi import APIRouter, Depends, FastAPI, Response
from fastapi.security import HTTPBearer

from agentgauge import __version__
from agentgauge.services.health import database_answers
from agentgauge.web.dependencies import Db
from agentgauge.web.doors import Door
from agentgauge.web.errors import PROBLEM_TYPE, Problem

_PATIENCE_SECONDS = 2
# Threads of its own, since all the others may be waiting for the database.
_PROBES = anyio.CapacityLimiter(2)


async def health(db: Db, response: Response) -> dict[str, str]:
    """200 if the database answers within two seconds, and else 503. Needs no token."""
    with anyio.move_on_after(_PATIENCE_SECONDS):
        if await anyio.to_thread.run_sync(database_answers, db, abandon_on_cancel=True, limiter=_PROBES):
            return {"status": "ok"}
    response.status_code = 503
    return {"status": "unavailable"}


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
