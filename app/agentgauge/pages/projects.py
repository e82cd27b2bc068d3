"""A project's first page."""

from fastapi import APIRouter, Request, Response

from agentgauge.pages.current import CurrentProject
from agentgauge.web.templating import render

router = APIRouter()


@router.get("/projects/{project_id}")
def overview(request: Request, project: CurrentProject) -> Response:
    return render(request, "projects/overview.html", project=project)
