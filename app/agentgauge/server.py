"""Building the web application."""

import mimetypes
import warnings
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

from fastapi import Depends, FastAPI
from fastapi.security import HTTPBearer
from pydantic.warnings import UnsupportedFieldAttributeWarning

from agentgauge import __version__, api, mlflow, pages
from agentgauge.jobs.workers import running_workers
from agentgauge.settings import Settings
from agentgauge.store.migrate import open_database
from agentgauge.web.assets import mount_assets
from agentgauge.web.errors import PROBLEM_TYPE, Problem, handle_errors
from agentgauge.web.guard import Guard
from agentgauge.web.routers import routers_in


def create_app(settings: Settings) -> FastAPI:
    """Open and migrate the database, and build the app on it. Job workers run while the app does."""
    db = open_database(settings.database_url)

    @asynccontextmanager
    async def lifespan(_app: FastAPI) -> AsyncIterator[None]:
        with running_workers(db, settings):
            yield
        db.close()

    # FastAPI builds a route on first use, and hides this needless warning by swapping the process's filters.
    # A dashboard draws its pages in threads, and one thread then swaps them back under another.
    warnings.filterwarnings("ignore", category=UnsupportedFieldAttributeWarning)
    app = FastAPI(title="AgentGauge", version=__version__, docs_url=None, redoc_url=None, lifespan=lifespan)
    app.state.db, app.state.settings = db, settings
    app.add_middleware(Guard, settings=settings)
    handle_errors(app)
    # The registry of some Windows machines calls scripts plain text, and browsers then refuse them.
    mimetypes.add_type("text/javascript", ".js")
    mount_assets(app)
    app.get("/healthz", tags=["server"])(health)

    # Routes are tried in order. MLflow's are few and hot, so they come first.
    for router in routers_in(mlflow):
        app.include_router(router, prefix="/mlflow", include_in_schema=False)
    # The guard does the checking. This only tells the API's schema about tokens.
    bearer = Depends(HTTPBearer(auto_error=False))
    problem = {"description": "A refusal", "content": {PROBLEM_TYPE: {"schema": Problem.model_json_schema()}}}
    responses: dict[int | str, dict[str, Any]] = {"4XX": problem}
    for router in routers_in(api):
        app.include_router(router, prefix="/api/v1", dependencies=[bearer], responses=responses)
    for router in routers_in(pages):
        app.include_router(router, include_in_schema=False)
    return app


async def health() -> dict[str, str]:
    """Answers while the server is up. Needs no token."""
    return {"status": "ok"}
