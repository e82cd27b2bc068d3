"""The REST API of ratings."""

from fastapi import APIRouter

from agentgauge.features.ratings.api import invitations, ratings, rubrics, sheets

router = APIRouter()
for module in (invitations, ratings, rubrics, sheets):
    router.include_router(module.router)
