"""The pages of metrics."""

from fastapi import APIRouter

from agentgauge.features.metrics.pages import heatmap, metrics

router = APIRouter()
for module in (heatmap, metrics):
    router.include_router(module.router)
