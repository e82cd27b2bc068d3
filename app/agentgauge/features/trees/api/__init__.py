"""The REST API of trees."""

from fastapi import APIRouter

from agentgauge.features.trees.api import library, trees, weights

router = APIRouter()
for module in (library, trees, weights):
    router.include_router(module.router)
