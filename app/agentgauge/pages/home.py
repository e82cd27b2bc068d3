"""The list of projects."""

from fastapi import APIRouter, Request, Response

from agentgauge.services import projects
from agentgauge.services.paging import Window
from agentgauge.web.dependencies import Db, Paging, SignedIn
from agentgauge.web.forms import Submitted, redirect
from agentgauge.web.templating import render

router = APIRouter()


@router.get("/")
def home(request: Request, window: Paging, caller: SignedIn, db: Db) -> Response:
    return render(
        request,
        "home.html",
        projects=projects.list_projects(db, caller, window=window),
        deleted=projects.list_projects(db, caller, window=Window(), deleted=True).items,
    )


@router.post("/projects")
def create_project(form: Submitted, caller: SignedIn, db: Db) -> Response:
    form.shown_by(lambda: home(form.request, Window(), caller, db))
    return redirect(f"/projects/{projects.create(db, caller, name=form.text('name')).id}")
