"""A project's dashboards: showing, pinning, arranging and sharing."""

from fastapi import APIRouter

from agentgauge.pages.dashboards import arranging, boards, pinning, sharing

router = APIRouter()
# Pinning and sharing come first, or their addresses would be taken for dashboards'.
for _part in (pinning, sharing, boards, arranging):
    router.include_router(_part.router)
