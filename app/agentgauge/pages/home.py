"""The list of projects, each with its latest finding."""

from fastapi import APIRouter, Request, Response

from agentgauge.services import findings, projects
from agentgauge.services.paging import Window
from agentgauge.web.dependencies import Db, Paging, SignedIn
from agentgauge.web.forms import Submitted, redirect
from agentgauge.web.templating import render

router = APIRouter()

# Each project's finding is worked out afresh.
_PROJECTS_A_PAGE = 12


@router.get("/")
def home(request: Request, window: Paging, caller: SignedIn, db: Db) -> Response:
    page = projects.list_projects(db, caller, window=Window(_PROJECTS_A_PAGE, window.offset))
    return render(
        request,
        "home.html",
        projects=page,
        findings={
            item.id: findings.latest(db, caller, project_id=item.id) for item in page.items if item.ready
        },
        deleted=projects.list_projects(db, caller, window=Window(), deleted=True).items,
    )


@router.post("/projects")
def create_project(form: Submitted, caller: SignedIn, db: Db) -> Response:
    form.shown_by(lambda: home(form.request, Window(), caller, db))
    return redirect(f"/projects/{projects.create(db, caller, name=form.text('name')).id}")
