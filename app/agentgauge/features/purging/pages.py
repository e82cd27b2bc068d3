"""What a project has deleted, and the buttons that remove it for good."""

from fastapi import APIRouter, Request, Response

from agentgauge.features.projects.current import CurrentProject
from agentgauge.features.purging import purges
from agentgauge.web.dependencies import Config, Db, SignedIn
from agentgauge.web.forms import redirect
from agentgauge.web.templating import render

router = APIRouter(prefix="/projects/{project_id}")


@router.get("/purge")
def purge_page(request: Request, project: CurrentProject, caller: SignedIn, db: Db) -> Response:
    due = purges.due_in_project(db, caller, project_id=project.id)
    return render(request, "purging/purge.html", project=project, due=due)


@router.post("/purge")
def purge_project(project_id: int, caller: SignedIn, db: Db, settings: Config) -> Response:
    purged = purges.purge_project(db, caller, settings, project_id=project_id)
    return redirect(f"/projects/{project_id}/purge", f"Purged {purged.summary}.")


@router.post("/erase")
def erase_project(project_id: int, caller: SignedIn, db: Db, settings: Config) -> Response:
    purges.erase_project(db, caller, settings, project_id=project_id)
    return redirect("/", "The project is erased.")
