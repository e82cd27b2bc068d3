"""A project's dashboards: showing, pinning, arranging and sharing."""

from fastapi import APIRouter

from agentgauge.pages.dashboards import arranging, boards, pinning, sharing

router = APIRouter()
# Pinning comes first, or its address would be taken for a dashboard's.
for _part in (pinning, boards, arranging, sharing):
    router.include_router(_part.router)
