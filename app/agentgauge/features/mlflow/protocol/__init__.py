"""MLflow's tracking protocol, served under /mlflow."""

from fastapi import Request
from fastapi.responses import JSONResponse

from agentgauge.features.mlflow.protocol import artifacts, experiments, links, logged, models, runs
from agentgauge.web.routing import joined
from agentgauge.wording import quoted

router = joined(logged.router, artifacts.router, experiments.router, links.router, models.router, runs.router)


@router.api_route("/{call:path}", methods=["GET", "POST", "PUT", "PATCH", "DELETE"])
async def unsupported(call: str, request: Request) -> JSONResponse:
    """Refuse every call that has no route above."""
    message = (
        f"AgentGauge does not support {request.method} {quoted(call, 200)}. Of MLflow's protocol it takes "
        "experiments and runs, with their metrics, parameters, tags, artifacts and models."
    )
    # A 404, because the client would retry a 5xx for minutes.
    return JSONResponse({"error_code": "ENDPOINT_NOT_FOUND", "message": message}, 404)
