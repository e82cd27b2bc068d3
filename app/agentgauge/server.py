"""Building the web application."""

import warnings
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from fastapi import FastAPI
from pydantic.warnings import UnsupportedFieldAttributeWarning
from starlette.responses import JSONResponse

from agentgauge.jobs.workers import running_workers
from agentgauge.settings import Settings
from agentgauge.store.migrate import open_database
from agentgauge.web.about import health, schema_of
from agentgauge.web.assets import mount_assets
from agentgauge.web.doors import Door
from agentgauge.web.errors import handle_errors
from agentgauge.web.guard import Guard
from agentgauge.web.once import Once

MLFLOW = Door("agentgauge.mlflow", "/mlflow")
API = Door("agentgauge.api", "/api/v1")
PAGES = Door("agentgauge.pages")


def create_app(settings: Settings) -> FastAPI:
    """Open and migrate the database, and build the app on it. Job workers run while the app does."""
    db = open_database(settings.database_url, silent_after_seconds=settings.silent_after_seconds)

    @asynccontextmanager
    async def lifespan(_app: FastAPI) -> AsyncIterator[None]:
        with running_workers(db, settings):
            yield
        db.close()

    # FastAPI hides this needless warning by swapping the process's filters while it builds a route. Where two
    # threads build routes at once, one swaps them back under the other.
    warnings.filterwarnings("ignore", category=UnsupportedFieldAttributeWarning)
    app = FastAPI(openapi_url=None, lifespan=lifespan)
    app.state.db, app.state.settings = db, settings
    app.add_middleware(Guard, settings=settings)
    handle_errors(app)
    app.mount(MLFLOW.prefix, MLFLOW)
    app.mount(API.prefix, API)
    mount_assets(app)
    app.get("/healthz")(health)
    app.add_route("/openapi.json", lambda _request: JSONResponse(schema_of(API)))
    app.router.default = Once(PAGES)
    return app
