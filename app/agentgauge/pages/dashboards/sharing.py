"""Making and revoking a dashboard's read-only links, and what their holders see."""

from fastapi import APIRouter, Request, Response

from agentgauge.pages.dashboards.visit import DASHBOARD, Visit, Visiting
from agentgauge.services.dashboards import links
from agentgauge.services.paging import Window
from agentgauge.web.dashboards.files import FileName, dashboard_file
from agentgauge.web.dashboards.panels import shared_contents
from agentgauge.web.dependencies import Db, Guest, Paging, base_url
from agentgauge.web.forms import Submitted, redirect
from agentgauge.web.templating import render

router = APIRouter()


@router.get(f"{DASHBOARD}/links")
def links_page(visit: Visiting, window: Paging) -> Response:
    return _page(visit, window)


@router.post(f"{DASHBOARD}/links")
def share_dashboard(visit: Visiting, form: Submitted) -> Response:
    form.shown_by(lambda: _page(visit, Window()))
    days = form.integer("days", "The number of days") if form.text("days") else None
    _, secret = links.create(
        visit.db, visit.caller, dashboard_id=visit.board.id, label=form.text("label"), days=days
    )
    return _page(visit, Window(), f"{base_url(visit.request)}/links/{secret}/dashboard")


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


def _page(visit: Visit, window: Window, new_link: str | None = None) -> Response:
    made = links.list_links(visit.db, visit.caller, dashboard_id=visit.board.id, window=window)
    return visit.page("links", links=made, new_link=new_link)
