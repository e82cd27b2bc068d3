"""The list of dashboards, and one dashboard with its files and its changes."""

from fastapi import APIRouter, Request, Response

from agentgauge.features.comments import comments
from agentgauge.features.comments.comments import Topic
from agentgauge.features.comments.pages import LATEST
from agentgauge.features.dashboards import boards
from agentgauge.features.dashboards.pages.visit import DASHBOARD, Visiting, home_of
from agentgauge.features.dashboards.views.files import FileName, dashboard_file
from agentgauge.features.dashboards.views.panels import contents_of
from agentgauge.features.projects.current import CurrentProject
from agentgauge.store.paging import Window
from agentgauge.web.dependencies import Db, Paging, SignedIn
from agentgauge.web.forms import Submitted, redirect
from agentgauge.web.templating import render
from agentgauge.wording import quoted

router = APIRouter()

_RECENT = Window(limit=8)


@router.get("/projects/{project_id}/dashboards")
def dashboards_page(
    request: Request, project: CurrentProject, window: Paging, caller: SignedIn, db: Db
) -> Response:
    return render(
        request,
        "dashboards/list.html",
        project=project,
        boards=boards.list_dashboards(db, caller, project_id=project.id, window=window),
        deleted=boards.list_dashboards(db, caller, project_id=project.id, window=Window(), deleted=True),
    )


@router.post("/projects/{project_id}/dashboards")
def create_dashboard(project: CurrentProject, form: Submitted, caller: SignedIn, db: Db) -> Response:
    form.shown_by(lambda: dashboards_page(form.request, project, Window(), caller, db))
    return redirect(home_of(boards.create(db, caller, project_id=project.id, name=form.text("name"))))


@router.get(DASHBOARD)
def dashboard_page(visit: Visiting) -> Response:
    db, caller, board = visit.db, visit.caller, visit.board
    return visit.page(
        "dashboard",
        contents=contents_of(visit.request, db, caller, board.id),
        thread=comments.thread(db, caller, project_id=board.project_id, topic=Topic(board.id), window=LATEST),
        changes=boards.list_changes(db, caller, dashboard_id=board.id, window=_RECENT),
    )


@router.get(f"{DASHBOARD}/changes")
def changes_page(visit: Visiting, window: Paging) -> Response:
    changes = boards.list_changes(visit.db, visit.caller, dashboard_id=visit.board.id, window=window)
    return visit.page("changes", changes=changes)


@router.get(f"{DASHBOARD}/files/{{file}}")
def download_dashboard(visit: Visiting, file: FileName, pin: int | None = None) -> Response:
    return dashboard_file(contents_of(visit.request, visit.db, visit.caller, visit.board.id, pin), file)


@router.post(f"{DASHBOARD}/delete")
def delete_dashboard(visit: Visiting) -> Response:
    boards.delete(visit.db, visit.caller, dashboard_id=visit.board.id)
    notice = f"{quoted(visit.board.name)} is deleted. You can restore it at the foot of this page."
    return redirect(f"/projects/{visit.project.id}/dashboards", notice)


@router.post(f"{DASHBOARD}/restore")
def restore_dashboard(project_id: int, dashboard_id: int, caller: SignedIn, db: Db) -> Response:
    board = boards.restore(db, caller, dashboard_id=dashboard_id, project_id=project_id)
    return redirect(home_of(board), "The dashboard is restored, and its links work again.")
