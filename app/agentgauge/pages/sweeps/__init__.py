"""A project's sweeps: starting one, and its results."""

from fastapi import APIRouter

from agentgauge.pages.sweeps import listing, results

router = APIRouter()
for _part in (listing, results):
    router.include_router(_part.router)
