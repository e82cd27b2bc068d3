"""The pages of dashboards."""

from fastapi import APIRouter

from agentgauge.features.dashboards.pages import arranging, boards, pinning, sharing

router = APIRouter()
# "pin" and "share" come before the routes that take a dashboard's id in their place.
for module in (pinning, sharing, boards, arranging):
    router.include_router(module.router)
