"""The REST API of dashboards."""

from fastapi import APIRouter

from agentgauge.features.dashboards.api import dashboards, links

router = APIRouter()
for module in (dashboards, links):
    router.include_router(module.router)
