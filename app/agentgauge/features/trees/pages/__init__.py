"""The pages of trees."""

from fastapi import APIRouter

from agentgauge.features.trees.pages import editor, library, listing, starter, weights

router = APIRouter()
for module in (editor, library, listing, starter, weights):
    router.include_router(module.router)
