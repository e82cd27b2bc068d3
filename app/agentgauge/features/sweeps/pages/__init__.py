"""The pages of sweeps."""

from fastapi import APIRouter

from agentgauge.features.sweeps.pages import listing, results

router = APIRouter()
for module in (listing, results):
    router.include_router(module.router)
