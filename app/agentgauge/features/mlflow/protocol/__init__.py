"""MLflow's tracking protocol, served under /mlflow."""

from fastapi import APIRouter, Request
from fastapi.responses import JSONResponse

from agentgauge.features.mlflow.protocol import artifacts, experiments, links, logged, models, runs
from agentgauge.wording import quoted

router = APIRouter(routes=list(logged.ROUTES))
for module in (artifacts, experiments, links, models, runs):
    router.include_router(module.router)


@router.api_route("/{call:path}", methods=["GET", "POST", "PUT", "PATCH", "DELETE"])
async def unsupported(call: str, request: Request) -> JSONResponse:
    """Refuse every call that has no route above."""
    message = (
        f"AgentGauge does not support {request.method} {quoted(call, 200)}. Of MLflow's protocol it takes "
        "experiments and runs, with their metrics, parameters, tags, artifacts and models."
    )
    # A 404, because the client would retry a 5xx for minutes.
    return JSONResponse({"error_code": "ENDPOINT_NOT_FOUND", "message": message}, 404)
