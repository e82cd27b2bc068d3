"""The pages of dashboards: pinning, sharing, showing and arranging."""

from dataclasses import dataclass
from typing import Annotated

from fastapi import APIRouter, Depends, Request, Response

from agentgauge.access.roles import Caller, check_role
from agentgauge.errors import BadInput, NotFound
from agentgauge.features.comments import comments
from agentgauge.features.comments.comments import CommentTopic
from agentgauge.features.comments.pages import LATEST
from agentgauge.features.dashboards import boards, composing, links, pins
from agentgauge.features.dashboards.boards import Dashboard
from agentgauge.features.dashboards.composing import compose
from agentgauge.features.dashboards.pins import NewPin, Width
from agentgauge.features.dashboards.views import sharing
from agentgauge.features.dashboards.views.files import FileName, board_html, dashboard_file
from agentgauge.features.dashboards.views.panels import DashboardPanels, guests_reading, preview, reading_of
from agentgauge.features.dashboards.views.sources import ProjectViews
from agentgauge.features.projects.current import CurrentProject
from agentgauge.features.projects.projects import Project
from agentgauge.store.database import Database
from agentgauge.store.paging import Window
from agentgauge.web.dependencies import Db, Guest, Paging, SignedIn, Views
from agentgauge.web.forms import Form, Submitted, redirect
from agentgauge.web.templating import render
from agentgauge.wording import quoted

router = APIRouter()

DASHBOARD = "/projects/{project_id}/dashboards/{dashboard_id}"

_RECENT = Window(limit=8)


@dataclass(frozen=True, slots=True)
class DashboardRequest:
    """A request for one of a dashboard's pages, with its caller and that dashboard."""

    request: Request
    db: Database
    caller: Caller
    project: Project
    board: Dashboard

    @property
    def home(self) -> str:
        return _home_of(self.board)

    def page(self, template: str, **values: object) -> Response:
        shared = {"project": self.project, "board": self.board, "home": self.home}
        return render(self.request, f"dashboards/{template}.html", status=200, **shared, **values)


def _home_of(board: Dashboard) -> str:
    return f"/projects/{board.project_id}/dashboards/{board.id}"


def _width_in(form: Form) -> Width:
    match form.text("width"):
        case "half":
            return "half"
        case "full" | "":
            return "full"
    raise BadInput('The width must be "half" or "full".', field="width")


def _visit(
    request: Request, dashboard_id: int, project: CurrentProject, caller: SignedIn, db: Db
) -> DashboardRequest:
    board = boards.get(db, caller, dashboard_id=dashboard_id, project_id=project.id)
    if request.method == "POST":
        check_role(db, caller, project_id=project.id)
    return DashboardRequest(request, db, caller, project, board)


OnDashboard = Annotated[DashboardRequest, Depends(_visit)]


# "pin" and "share" come before the routes that take a dashboard's id in their place.
@router.get("/projects/{project_id}/dashboards/pin")
def pin_page(
    request: Request,
    project: CurrentProject,
    caller: SignedIn,
    db: Db,
    views: Views,
    address: str = "",
    chart: str | None = None,
) -> Response:
    """Preview a chart, or with no `chart` the page's verdict, and ask which dashboard to pin it to."""
    address = address or f"/projects/{project.id}/verdict"
    source = ProjectViews(db, caller, project.id, views).at(address, chart)
    return render(
        request,
        "dashboards/pin.html",
        project=project,
        panel=preview([source])[0],
        address=address,
        source=source,
        boards=boards.list_dashboards(db, caller, project_id=project.id, window=Window()).items,
    )


@router.post("/projects/{project_id}/dashboards/pin")
def pin(project: CurrentProject, form: Submitted, caller: SignedIn, db: Db, views: Views) -> Response:
    check_role(db, caller, project_id=project.id)
    address, chart = form.text("address"), form.text("chart") or None
    form.shown_by(lambda: pin_page(form.request, project, caller, db, views, address, chart))
    new = (
        ProjectViews(db, caller, project.id, views)
        .at(address, chart)
        .pin(frozen="frozen" in form, title=form.text("title"), note=form.text("note"), width=_width_in(form))
    )
    notice = f"{quoted(new.title)} is pinned."
    if not form.text("dashboard"):
        board = compose(db, caller, project_id=project.id, name=form.text("name"), new=[new])
        return redirect(_home_of(board), notice)
    chosen = form.integer("dashboard", "The dashboard")
    board = boards.get(db, caller, dashboard_id=chosen, project_id=project.id)
    added = pins.add(db, caller, dashboard_id=board.id, new=new)
    return redirect(f"{_home_of(board)}#pin-{added.id}", notice)


@router.get("/projects/{project_id}/dashboards/share")
def share_page(
    request: Request, project: CurrentProject, caller: SignedIn, db: Db, views: Views, address: str = ""
) -> Response:
    address = address or f"/projects/{project.id}/verdict"
    parts = sharing.parts_at(ProjectViews(db, caller, project.id, views), address)
    return render(
        request,
        "dashboards/share.html",
        project=project,
        address=address,
        contents=DashboardPanels(sharing.name_for(project, parts), preview(parts, for_outsiders=True)),
        is_saved=parts[0].is_saved,
    )


@router.post("/projects/{project_id}/dashboards/share")
def share_finding(
    project: CurrentProject, form: Submitted, caller: SignedIn, db: Db, views: Views
) -> Response:
    check_role(db, caller, project_id=project.id)
    request, address = form.request, form.text("address")
    form.shown_by(lambda: share_page(request, project, caller, db, views, address))
    parts = sharing.parts_at(ProjectViews(db, caller, project.id, views), address)
    new = sharing.pins_of(parts, note=form.text("note"), frozen="live" not in form)
    shared = composing.share(
        db, caller, project_id=project.id, name=form.text("name"), new=new, days=_days(form)
    )
    return _links_page(
        DashboardRequest(request, db, caller, project, shared.dashboard), Window(), shared.secret
    )


@router.get(f"{DASHBOARD}/links")
def links_page(visit: OnDashboard, window: Paging) -> Response:
    return _links_page(visit, window)


@router.post(f"{DASHBOARD}/links")
def share_dashboard(visit: OnDashboard, form: Submitted) -> Response:
    form.shown_by(lambda: _links_page(visit, Window()))
    _, secret = links.create(
        visit.db, visit.caller, dashboard_id=visit.board.id, label=form.text("label"), days=_days(form)
    )
    return _links_page(visit, Window(), secret)


@router.post(f"{DASHBOARD}/links/{{dashboard_link_id}}/revoke")
def revoke_link(visit: OnDashboard, dashboard_link_id: int) -> Response:
    links.revoke(visit.db, visit.caller, link_id=dashboard_link_id, dashboard_id=visit.board.id)
    return redirect(f"{visit.home}/links", "The link is revoked.")


@router.get("/links/{secret}/dashboard")
def shared_page(request: Request, guest: Guest, db: Db, views: Views) -> Response:
    reading, files = guests_reading(db, guest, views), f"{request.url.path}/files"
    panels = board_html(reading, files) if reading.pins else None
    return render(request, "dashboards/shared.html", name=reading.board.name, panels=panels, files=files)


@router.get("/links/{secret}/dashboard/files/{file}")
def download_shared_dashboard(
    file: FileName, guest: Guest, db: Db, views: Views, pin: int | None = None
) -> Response:
    return dashboard_file(guests_reading(db, guest, views, pin), file)


def _days(form: Form) -> int | None:
    return form.integer("days", "The number of days") if form.text("days") else None


def _links_page(visit: DashboardRequest, window: Window, new_secret: str | None = None) -> Response:
    made = links.list_links(visit.db, visit.caller, dashboard_id=visit.board.id, window=window)
    return visit.page(
        "links", links=made, new_link=new_secret and sharing.dashboard_url(visit.request, new_secret)
    )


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
    return redirect(_home_of(boards.create(db, caller, project_id=project.id, name=form.text("name"))))


@router.get(DASHBOARD)
def dashboard_page(visit: OnDashboard, views: Views) -> Response:
    db, caller, board = visit.db, visit.caller, visit.board
    reading = reading_of(db, caller, views, board.id)
    return visit.page(
        "dashboard",
        panels=board_html(reading, f"{visit.home}/files") if reading.pins else None,
        thread=comments.thread(
            db, caller, project_id=board.project_id, topic=CommentTopic(board.id), window=LATEST
        ),
        changes=boards.list_changes(db, caller, dashboard_id=board.id, window=_RECENT),
    )


@router.get(f"{DASHBOARD}/changes")
def changes_page(visit: OnDashboard, window: Paging) -> Response:
    changes = boards.list_changes(visit.db, visit.caller, dashboard_id=visit.board.id, window=window)
    return visit.page("changes", changes=changes)


@router.get(f"{DASHBOARD}/files/{{file}}")
def download_dashboard(visit: OnDashboard, views: Views, file: FileName, pin: int | None = None) -> Response:
    return dashboard_file(reading_of(visit.db, visit.caller, views, visit.board.id, pin), file)


@router.post(f"{DASHBOARD}/delete")
def delete_dashboard(visit: OnDashboard) -> Response:
    boards.delete(visit.db, visit.caller, dashboard_id=visit.board.id)
    notice = f"{quoted(visit.board.name)} is deleted. You can restore it at the foot of this page."
    return redirect(f"/projects/{visit.project.id}/dashboards", notice)


@router.post(f"{DASHBOARD}/restore")
def restore_dashboard(project_id: int, dashboard_id: int, caller: SignedIn, db: Db) -> Response:
    board = boards.restore(db, caller, dashboard_id=dashboard_id, project_id=project_id)
    return redirect(_home_of(board), "The dashboard is restored, and its links work again.")


@router.get(f"{DASHBOARD}/arrange")
def arrange_page(visit: OnDashboard) -> Response:
    db, caller, dashboard_id = visit.db, visit.caller, visit.board.id
    return visit.page(
        "arrange",
        pins=pins.list_pins(db, caller, dashboard_id=dashboard_id).items,
        removed=pins.list_pins(db, caller, dashboard_id=dashboard_id, removed=True).items,
    )


@router.post(f"{DASHBOARD}/name")
def rename_dashboard(visit: OnDashboard, form: Submitted) -> Response:
    form.shown_by(lambda: arrange_page(visit))
    boards.rename(
        visit.db, visit.caller, dashboard_id=visit.board.id, name=form.text("name"), revision=_revision(form)
    )
    return redirect(f"{visit.home}/arrange", "The name is saved.")


@router.post(f"{DASHBOARD}/notes")
def add_note(visit: OnDashboard, form: Submitted) -> Response:
    form.shown_by(lambda: arrange_page(visit))
    new = NewPin("note", form.text("title"), form.text("note"), _width_in(form))
    added = pins.add(visit.db, visit.caller, dashboard_id=visit.board.id, new=new)
    return redirect(f"{visit.home}/arrange#pin-{added.id}")


@router.post(f"{DASHBOARD}/pins/{{pin_id}}")
def change_pin(visit: OnDashboard, pin_id: int, form: Submitted) -> Response:
    _begin(visit, pin_id, form)
    title, note = form.text("title"), form.text("note")
    pins.change(visit.db, visit.caller, pin_id=pin_id, title=title, note=note, revision=_revision(form))
    return redirect(f"{visit.home}/arrange#pin-{pin_id}")


@router.post(f"{DASHBOARD}/pins/{{pin_id}}/width")
def resize_pin(visit: OnDashboard, pin_id: int, form: Submitted) -> Response:
    _begin(visit, pin_id, form)
    pins.change(visit.db, visit.caller, pin_id=pin_id, width=_width_in(form), revision=_revision(form))
    return redirect(f"{visit.home}/arrange#width-{pin_id}")


@router.post(f"{DASHBOARD}/pins/{{pin_id}}/move")
def move_pin(visit: OnDashboard, pin_id: int, form: Submitted) -> Response:
    """Move a pin. The button that was pressed keeps the focus, so that it can be pressed again."""
    _begin(visit, pin_id, form)
    button = "earlier" if "earlier" in form else "later"
    position = form.integer(button, "The place")
    pins.move(visit.db, visit.caller, pin_id=pin_id, position=position, revision=_revision(form))
    at_end = position in (0, visit.board.pins - 1)
    return redirect(f"{visit.home}/arrange#{'pin' if at_end else button}-{pin_id}")


@router.post(f"{DASHBOARD}/pins/{{pin_id}}/remove")
def remove_pin(visit: OnDashboard, pin_id: int, form: Submitted) -> Response:
    _begin(visit, pin_id, form)
    pins.remove(visit.db, visit.caller, pin_id=pin_id)
    return redirect(
        f"{visit.home}/arrange", "The pin is removed. You can put it back at the foot of this page."
    )


@router.post(f"{DASHBOARD}/pins/{{pin_id}}/restore")
def restore_pin(visit: OnDashboard, pin_id: int, form: Submitted) -> Response:
    _begin(visit, pin_id, form)
    pins.restore(visit.db, visit.caller, pin_id=pin_id)
    return redirect(f"{visit.home}/arrange#pin-{pin_id}")


def _begin(visit: DashboardRequest, pin_id: int, form: Form) -> None:
    if pins.get(visit.db, visit.caller, pin_id=pin_id).dashboard_id != visit.board.id:
        raise NotFound(f"There is no pin {pin_id}.")
    form.shown_by(lambda: arrange_page(visit))


def _revision(form: Form) -> int:
    return form.integer("revision", "The revision")
