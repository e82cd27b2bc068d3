"""The list of projects, each with its latest finding."""

from fastapi import APIRouter, Request, Response

from agentgauge.errors import BadInput
from agentgauge.features.archives.importing import import_archive, left_out
from agentgauge.features.dashboards.views.panels import resolve_old_pins
from agentgauge.features.home import findings
from agentgauge.features.projects import projects
from agentgauge.features.projects.current import CurrentProject
from agentgauge.store.paging import Window
from agentgauge.web.dependencies import Config, Db, Paging, SignedIn, Views
from agentgauge.web.forms import Submitted, redirect
from agentgauge.web.templating import render

router = APIRouter()

# Each project that has changed needs a new verdict.
_PROJECTS_A_PAGE = 12


@router.get("/")
def home(request: Request, window: Paging, caller: SignedIn, db: Db) -> Response:
    page = projects.list_projects(db, caller, window=Window(_PROJECTS_A_PAGE, window.offset))
    return render(
        request,
        "home/home.html",
        projects=page,
        findings={
            item.id: findings.headline(db, caller, project_id=item.id) for item in page.items if item.ready
        },
        deleted=projects.list_projects(db, caller, window=Window(), deleted=True).items,
    )


@router.post("/archives")
def import_project(form: Submitted, caller: SignedIn, db: Db, settings: Config, views: Views) -> Response:
    form.shown_by(lambda: home(form.request, Window(), caller, db))
    for upload in form.files("file"):
        project = import_archive(db, caller, settings, content=upload.file, file_name=upload.filename or "")
        resolve_old_pins(db, views)
        return redirect(f"/projects/{project.id}/imported")
    raise BadInput("Choose an archive to import.", field="file")


@router.get("/projects/{project_id}/imported")
def import_report(request: Request, project: CurrentProject, caller: SignedIn, db: Db) -> Response:
    return render(
        request,
        "projects/imported.html",
        project=project,
        left_out=left_out(db, caller, project_id=project.id),
    )


@router.post("/projects")
def create_project(form: Submitted, caller: SignedIn, db: Db) -> Response:
    form.shown_by(lambda: home(form.request, Window(), caller, db))
    return redirect(f"/projects/{projects.create(db, caller, name=form.text('name')).id}")
