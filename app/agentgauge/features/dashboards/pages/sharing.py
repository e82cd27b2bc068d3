"""Read-only links: to a page's finding or to a dashboard, and what their holders see."""

from fastapi import APIRouter, Request, Response

from agentgauge.access.roles import check_role
from agentgauge.features.dashboards import composing, links
from agentgauge.features.dashboards.pages.visit import DASHBOARD, Visit, Visiting
from agentgauge.features.dashboards.views import explaining
from agentgauge.features.dashboards.views.files import FileName, dashboard_file
from agentgauge.features.dashboards.views.panels import Contents, for_outsiders, preview, shared_contents
from agentgauge.features.projects.current import CurrentProject
from agentgauge.store.paging import Window
from agentgauge.web.dependencies import Db, Guest, Paging, SignedIn
from agentgauge.web.forms import Form, Submitted, redirect
from agentgauge.web.sharing import dashboard_url
from agentgauge.web.templating import render

router = APIRouter()


@router.get("/projects/{project_id}/dashboards/share")
def share_page(
    request: Request, project: CurrentProject, caller: SignedIn, db: Db, address: str = ""
) -> Response:
    address = address or f"/projects/{project.id}/verdict"
    parts = explaining.parts_at(request, caller, project.id, address)
    return render(
        request,
        "dashboards/share.html",
        project=project,
        address=address,
        contents=for_outsiders(Contents(explaining.name_for(project, parts), preview(parts))),
        is_saved=parts[0].is_saved,
    )


@router.post("/projects/{project_id}/dashboards/share")
def share_finding(project: CurrentProject, form: Submitted, caller: SignedIn, db: Db) -> Response:
    check_role(db, caller, project_id=project.id)
    request, address = form.request, form.text("address")
    form.shown_by(lambda: share_page(request, project, caller, db, address))
    parts = explaining.parts_at(request, caller, project.id, address)
    new = explaining.pins_of(parts, note=form.text("note"), frozen="live" not in form)
    shared = composing.share(
        db, caller, project_id=project.id, name=form.text("name"), new=new, days=_days(form)
    )
    return _page(Visit(request, db, caller, project, shared.dashboard), Window(), shared.secret)


@router.get(f"{DASHBOARD}/links")
def links_page(visit: Visiting, window: Paging) -> Response:
    return _page(visit, window)


@router.post(f"{DASHBOARD}/links")
def share_dashboard(visit: Visiting, form: Submitted) -> Response:
    form.shown_by(lambda: _page(visit, Window()))
    _, secret = links.create(
        visit.db, visit.caller, dashboard_id=visit.board.id, label=form.text("label"), days=_days(form)
    )
    return _page(visit, Window(), secret)


@router.post(f"{DASHBOARD}/links/{{dashboard_link_id}}/revoke")
def revoke_link(visit: Visiting, dashboard_link_id: int) -> Response:
    links.revoke(visit.db, visit.caller, link_id=dashboard_link_id, dashboard_id=visit.board.id)
    return redirect(f"{visit.home}/links", "The link is revoked.")


@router.get("/links/{secret}/dashboard")
def shared_page(request: Request, guest: Guest, db: Db) -> Response:
    return render(request, "dashboards/shared.html", contents=shared_contents(request, db, guest))


@router.get("/links/{secret}/dashboard/files/{file}")
def download_shared_dashboard(
    request: Request, file: FileName, guest: Guest, db: Db, pin: int | None = None
) -> Response:
    return dashboard_file(shared_contents(request, db, guest, pin), file)


def _days(form: Form) -> int | None:
    return form.integer("days", "The number of days") if form.text("days") else None


def _page(visit: Visit, window: Window, new_secret: str | None = None) -> Response:
    made = links.list_links(visit.db, visit.caller, dashboard_id=visit.board.id, window=window)
    return visit.page("links", links=made, new_link=new_secret and dashboard_url(visit.request, new_secret))
