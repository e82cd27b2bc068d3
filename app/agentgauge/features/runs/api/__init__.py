"""The REST API of runs."""

from fastapi import APIRouter

from agentgauge.features.runs.api import arranging, measurements, runs, variants

router = APIRouter()
for module in (arranging, measurements, runs, variants):
    router.include_router(module.router)
