"""The pages of history."""

from fastapi import APIRouter

from agentgauge.features.history.pages import builds, history

router = APIRouter()
for module in (builds, history):
    router.include_router(module.router)
