"""The pages of runs."""

from fastapi import APIRouter

from agentgauge.features.runs.pages import runs, variants

router = APIRouter()
for module in (runs, variants):
    router.include_router(module.router)
