"""The pages of verdicts."""

from fastapi import APIRouter

from agentgauge.features.verdicts.pages import live, saved

router = APIRouter()
for module in (live, saved):
    router.include_router(module.router)
