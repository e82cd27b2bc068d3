"""The REST API of mlflow."""

from fastapi import APIRouter

from agentgauge.features.mlflow.api import artifacts, matching

router = APIRouter()
for module in (artifacts, matching):
    router.include_router(module.router)
