"""The pages of mlflow."""

from fastapi import APIRouter

from agentgauge.features.mlflow.pages import artifacts, matching

router = APIRouter()
for module in (artifacts, matching):
    router.include_router(module.router)
