"""What the server tells anybody about itself: that it is up, and its API's schema."""

from typing import Any

import anyio
from fastapi import APIRouter, Depends, FastAPI, Response
from fastapi.security import HTTPBearer
from sqlalchemy import literal, select

from agentgauge import __version__
from agentgauge.errors import Unavailable
from agentgauge.store.database import Database
from agentgauge.store.prepared import Prepared
from agentgauge.web.dependencies import Db
from agentgauge.web.errors import PROBLEM_TYPE, Problem

_PATIENCE_SECONDS = 2
# Threads of its own, since all the others may be waiting for the database.
_PROBES = anyio.CapacityLimiter(2)


async def health(db: Db, response: Response) -> dict[str, str]:
    """Answer 200 if the database answers within two seconds, and else 503. Needs no token."""
    with anyio.move_on_after(_PATIENCE_SECONDS):
        if await anyio.to_thread.run_sync(database_answers, db, abandon_on_cancel=True, limiter=_PROBES):
            return {"status": "ok"}
    response.status_code = 503
    return {"status": "unavailable"}


def schema_of(api: APIRouter, *, prefix: str) -> dict[str, Any]:
    """Describe the API, with the tokens and refusals that the guard and the error handlers add to each route."""
    refusal = {"description": "A refusal", "content": {PROBLEM_TYPE: {"schema": Problem.model_json_schema()}}}
    described = FastAPI(title="AgentGauge", version=__version__)
    described.get("/healthz", tags=["server"])(health)
    described.include_router(
        api, prefix=prefix, dependencies=[Depends(HTTPBearer(auto_error=False))], responses={"4XX": refusal}
    )
    return described.openapi()


def database_answers(db: Database) -> bool:
    try:
        return db.first(Prepared(select(literal(1))), {}) is not None
    except Unavailable:
        return False
