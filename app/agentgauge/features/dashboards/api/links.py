"""Read-only links: to a page's finding or to a dashboard, and what their holders see."""

from dataclasses import asdict, dataclass
from typing import Annotated

from fastapi import APIRouter, Request, Response
from pydantic import Field

from agentgauge.access.roles import check_role
from agentgauge.features.dashboards import composing, links
from agentgauge.features.dashboards.links import DashboardLink
from agentgauge.features.dashboards.views import explaining
from agentgauge.features.dashboards.views.files import FILE_RESPONSES, FileName, as_json, dashboard_file
from agentgauge.features.dashboards.views.panels import Contents, shared_contents
from agentgauge.features.projects import projects
from agentgauge.store.paging import Page
from agentgauge.web.bodies import Body
from agentgauge.web.dependencies import Db, Guest, Paging, SignedIn
from agentgauge.web.sharing import dashboard_url

router = APIRouter(tags=["dashboards"])


class DashboardSharing(Body):
    label: str = ""
    days: Annotated[int | None, Field(ge=1, le=links.MOST_DAYS)] = None


@dataclass(frozen=True, slots=True)
class NewDashboardLink(DashboardLink):
    """`url` cannot be read again."""

    url: str


class FindingSharing(DashboardSharing):
    address: Annotated[
        str | None, Field(description="The path and query of the page. By default, the Verdict page.")
    ] = None
    name: str = ""
    note: str = ""
    frozen: bool = True


@dataclass(frozen=True, slots=True)
class SharedFinding(NewDashboardLink):
    dashboard_id: int


@router.post("/projects/{project_id}/dashboards/share", status_code=201)
def share_finding(
    request: Request, project_id: int, body: FindingSharing, caller: SignedIn, db: Db
) -> SharedFinding:
    """Make a dashboard that explains what a page found, and a read-only link to it."""
    check_role(db, caller, project_id=project_id)
    parts = explaining.parts_at(
        request, caller, project_id, body.address or f"/projects/{project_id}/verdict"
    )
    shared = composing.share(
        db,
        caller,
        project_id=project_id,
        name=body.name or explaining.name_for(projects.get(db, caller, project_id=project_id), parts),
        new=explaining.pins_of(parts, note=body.note, frozen=body.frozen),
        label=body.label,
        days=body.days,
    )
    url = dashboard_url(request, shared.secret)
    return SharedFinding(**asdict(shared.link), url=url, dashboard_id=shared.dashboard.id)


@router.get("/dashboards/{dashboard_id}/links")
def list_dashboard_links(dashboard_id: int, window: Paging, caller: SignedIn, db: Db) -> Page[DashboardLink]:
    return links.list_links(db, caller, dashboard_id=dashboard_id, window=window)


@router.post("/dashboards/{dashboard_id}/links", status_code=201)
def share_dashboard(
    request: Request, dashboard_id: int, body: DashboardSharing, caller: SignedIn, db: Db
) -> NewDashboardLink:
    """A read-only link, which needs no account. Without `days` it does not expire."""
    link, secret = links.create(db, caller, dashboard_id=dashboard_id, **dict(body))
    return NewDashboardLink(**asdict(link), url=dashboard_url(request, secret))


@router.delete("/dashboard-links/{dashboard_link_id}", status_code=204)
def revoke_dashboard_link(dashboard_link_id: int, caller: SignedIn, db: Db) -> None:
    links.revoke(db, caller, link_id=dashboard_link_id)


@router.get("/links/{secret}/dashboard", response_model=Contents)
def get_shared_dashboard(request: Request, guest: Guest, db: Db) -> Response:
    """What a read-only link shows. Needs no token."""
    return as_json(shared_contents(request, db, guest))


@router.get("/links/{secret}/dashboard/files/{file}", response_class=Response, responses=FILE_RESPONSES)
def download_shared_dashboard(
    request: Request, file: FileName, guest: Guest, db: Db, pin: int | None = None
) -> Response:
    """Needs no token."""
    return dashboard_file(shared_contents(request, db, guest, pin), file)
