"""MLflow's tracking protocol, served under /mlflow."""

from fastapi import APIRouter

from agentgauge.features.mlflow.protocol import artifacts, experiments, links, models, runs, unsupported

router = APIRouter()
for module in (artifacts, experiments, links, models, runs, unsupported):
    router.include_router(module.router)
