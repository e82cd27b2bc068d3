"""Building the web application."""

import warnings
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import cache, partial
from typing import Any

from fastapi import FastAPI
from fastapi.telemetry import TelemetryConfig
from pydantic.warnings import UnsupportedFieldAttributeWarning
from starlette.responses import JSONResponse

from agentgauge.features.archives import api as archives_api
from agentgauge.features.choices import api as choices_api
from agentgauge.features.choices import pages as choices_pages
from agentgauge.features.comments import api as comments_api
from agentgauge.features.comments import pages as comments_pages
from agentgauge.features.dashboards import api as dashboards_api
from agentgauge.features.dashboards import pages as dashboards_pages
from agentgauge.features.dashboards.views.panels import resolve_old_pins
from agentgauge.features.history import api as history_api
from agentgauge.features.history import pages as history_pages
from agentgauge.features.history import views as history_views
from agentgauge.features.home import pages as home_pages
from agentgauge.features.home import views as home_views
from agentgauge.features.home.menu import menu
from agentgauge.features.imports import api as imports_api
from agentgauge.features.imports import pages as imports_pages
from agentgauge.features.jobs import api as jobs_api
from agentgauge.features.journals import api as journals_api
from agentgauge.features.journals import pages as journals_pages
from agentgauge.features.journals import views as journals_views
from agentgauge.features.matches import api as matches_api
from agentgauge.features.matches import pages as matches_pages
from agentgauge.features.matches import views as matches_views
from agentgauge.features.metrics import api as metrics_api
from agentgauge.features.metrics import pages as metrics_pages
from agentgauge.features.metrics import views as metrics_views
from agentgauge.features.mlflow import api as mlflow_api
from agentgauge.features.mlflow import pages as mlflow_pages
from agentgauge.features.mlflow import protocol as mlflow_protocol
from agentgauge.features.people import api as people_api
from agentgauge.features.people import pages as people_pages
from agentgauge.features.projects import api as projects_api
from agentgauge.features.projects import pages as projects_pages
from agentgauge.features.purging import api as purging_api
from agentgauge.features.purging import pages as purging_pages
from agentgauge.features.ratings import api as ratings_api
from agentgauge.features.ratings import pages as ratings_pages
from agentgauge.features.ratings import views as ratings_views
from agentgauge.features.ratings.links import require_known
from agentgauge.features.runs import api as runs_api
from agentgauge.features.runs import pages as runs_pages
from agentgauge.features.sweeps import api as sweeps_api
from agentgauge.features.sweeps import pages as sweeps_pages
from agentgauge.features.sweeps import views as sweeps_views
from agentgauge.features.trees import api as trees_api
from agentgauge.features.trees import pages as trees_pages
from agentgauge.features.trees import views as trees_views
from agentgauge.features.verdicts import api as verdicts_api
from agentgauge.features.verdicts import pages as verdicts_pages
from agentgauge.features.verdicts import views as verdicts_views
from agentgauge.settings import Settings
from agentgauge.store.migrate import open_database
from agentgauge.web.about import health, schema_of
from agentgauge.web.askers import Askers
from agentgauge.web.assets import mount_assets
from agentgauge.web.errors import handle_errors
from agentgauge.web.guard import Guard
from agentgauge.web.once import FormsOnce
from agentgauge.web.routing import joined
from agentgauge.workers import running_workers

API = joined(
    jobs_api.router,
    projects_api.router,
    runs_api.router,
    journals_api.router,
    ratings_api.router,
    matches_api.router,
    choices_api.router,
    people_api.router,
    sweeps_api.router,
    trees_api.router,
    history_api.router,
    verdicts_api.router,
    metrics_api.router,
    imports_api.router,
    mlflow_api.router,
    dashboards_api.router,
    comments_api.router,
    purging_api.router,
    archives_api.router,
)
PAGES = joined(
    projects_pages.router,
    runs_pages.router,
    journals_pages.router,
    ratings_pages.router,
    matches_pages.router,
    choices_pages.router,
    people_pages.router,
    sweeps_pages.router,
    trees_pages.router,
    history_pages.router,
    verdicts_pages.router,
    metrics_pages.router,
    imports_pages.router,
    mlflow_pages.router,
    dashboards_pages.router,
    comments_pages.router,
    purging_pages.router,
    home_pages.router,
)
MLFLOW = mlflow_protocol.router
VIEWS = (
    journals_views.JOURNAL,
    ratings_views.RATINGS,
    matches_views.MATCHES,
    sweeps_views.SWEEP,
    history_views.HISTORY,
    metrics_views.METRIC,
    metrics_views.HEATMAP,
    home_views.OVERVIEW,
    verdicts_views.VERDICT,
    verdicts_views.SAVED_VERDICT,
    trees_views.SCALE,
)


def create_app(settings: Settings) -> FastAPI:
    """Open and migrate the database, and build the app on it. Job workers run while the app does."""
    db = open_database(settings.database_url, silent_after_seconds=settings.silent_after_seconds)

    @asynccontextmanager
    async def lifespan(_app: FastAPI) -> AsyncIterator[None]:
        resolve_old_pins(db, VIEWS)
        with running_workers(db, settings):
            yield
        db.close()

    # FastAPI hides this needless warning by swapping the process's filters while it builds a route. Where two
    # threads build routes at once, one swaps them back under the other.
    warnings.filterwarnings("ignore", category=UnsupportedFieldAttributeWarning)
    # Traces would hold the addresses of links, which are secrets.
    untraced: TelemetryConfig = {"tracing": False, "metrics": False, "logs": False, "auto_configure": False}
    app = FastAPI(openapi_url=None, lifespan=lifespan, telemetry=untraced)
    app.state.db, app.state.settings, app.state.views = db, settings, VIEWS
    app.state.menu = partial(menu, db)
    app.add_middleware(Guard, settings=settings, check_link=require_known)
    app.add_middleware(Askers)
    handle_errors(app)
    app.mount("/mlflow", MLFLOW)
    app.mount("/api/v1", API)
    mount_assets(app)
    app.get("/healthz")(health)
    app.add_route("/openapi.json", lambda _request: JSONResponse(_schema()))
    app.router.default = FormsOnce(PAGES)
    return app


@cache
def _schema() -> dict[str, Any]:
    return schema_of(API, prefix="/api/v1")
