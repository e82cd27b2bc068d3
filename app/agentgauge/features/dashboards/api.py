"""The API of dashboards: their pins, what those show, their files and their read-only links."""

from dataclasses import asdict, dataclass
from datetime import datetime
from typing import Annotated

from fastapi import APIRouter, Request, Response
from pydantic import Field

from agentgauge.access.activity import ActivityEntry
from agentgauge.access.roles import check_role
from agentgauge.errors import BadInput
from agentgauge.features.dashboards import boards, composing, links, pins
from agentgauge.features.dashboards.boards import Dashboard
from agentgauge.features.dashboards.links import DashboardLink
from agentgauge.features.dashboards.pins import Kind, NewPin, StoredPin, Width
from agentgauge.features.dashboards.views import sharing
from agentgauge.features.dashboards.views.files import (
    FILE_RESPONSES,
    FileName,
    as_json,
    dashboard_file,
)
from agentgauge.features.dashboards.views.panels import DashboardPanels, guests_reading, reading_of
from agentgauge.features.dashboards.views.sources import ProjectViews
from agentgauge.features.projects import projects
from agentgauge.store.paging import Page
from agentgauge.web.bodies import Body
from agentgauge.web.dependencies import Db, Guest, Paging, SignedIn, Views

router = APIRouter(tags=["dashboards"])


class NewDashboard(Body):
    name: str


class DashboardRenaming(NewDashboard):
    revision: int | None = None


class PinRequest(Body):
    kind: Kind
    address: Annotated[
        str | None, Field(description="The path and query of its page. By default, the Verdict page.")
    ] = None
    chart: Annotated[str | None, Field(description="The chart's id on that page.")] = None
    frozen: bool = False
    title: str = ""
    note: str = ""
    width: Width = "full"


@dataclass(frozen=True, slots=True)
class Pin:
    """A pin. `address` is the page that shows its subject today, and `chart` its id there.

    A note has no address, nor has a pin whose subject has gone. A live pin has no `frozen_at`.
    """

    id: int
    dashboard_id: int
    kind: Kind
    title: str
    note: str
    width: Width
    address: str | None
    chart: str | None
    frozen_at: datetime | None
    revision: int


def _addressed(db: Db, caller: SignedIn, views: Views, pin: StoredPin) -> Pin:
    address = ProjectViews(db, caller, pin.project_id, views).address(pin.subject)
    chart = pin.subject.chart if pin.subject else None
    return Pin(
        pin.id,
        pin.dashboard_id,
        pin.kind,
        pin.title,
        pin.note,
        pin.width,
        address,
        chart,
        pin.frozen_at,
        pin.revision,
    )


class PinChange(Body):
    title: str | None = None
    note: str | None = None
    width: Width | None = None
    revision: Annotated[int | None, Field(description="The pin's, as you last saw it.")] = None


class PinMove(Body):
    position: Annotated[int, Field(ge=0)]
    revision: Annotated[int | None, Field(description="The dashboard's, as you last saw it.")] = None


@router.get("/projects/{project_id}/dashboards")
def list_dashboards(
    project_id: int, window: Paging, caller: SignedIn, db: Db, deleted: bool = False
) -> Page[Dashboard]:
    return boards.list_dashboards(db, caller, project_id=project_id, window=window, deleted=deleted)


@router.post("/projects/{project_id}/dashboards", status_code=201)
def create_dashboard(project_id: int, body: NewDashboard, caller: SignedIn, db: Db) -> Dashboard:
    return boards.create(db, caller, project_id=project_id, name=body.name)


@router.get("/dashboards/{dashboard_id}")
def get_dashboard(dashboard_id: int, caller: SignedIn, db: Db) -> Dashboard:
    return boards.get(db, caller, dashboard_id=dashboard_id)


@router.patch("/dashboards/{dashboard_id}")
def rename_dashboard(dashboard_id: int, body: DashboardRenaming, caller: SignedIn, db: Db) -> Dashboard:
    """Rename a dashboard. With a `revision`, it is refused if somebody else has changed it since."""
    return boards.rename(db, caller, dashboard_id=dashboard_id, **dict(body))


@router.delete("/dashboards/{dashboard_id}", status_code=204)
def delete_dashboard(dashboard_id: int, caller: SignedIn, db: Db) -> None:
    boards.delete(db, caller, dashboard_id=dashboard_id)


@router.post("/dashboards/{dashboard_id}/restore")
def restore_dashboard(dashboard_id: int, caller: SignedIn, db: Db) -> Dashboard:
    return boards.restore(db, caller, dashboard_id=dashboard_id)


@router.get("/dashboards/{dashboard_id}/changes")
def list_dashboard_changes(
    dashboard_id: int, window: Paging, caller: SignedIn, db: Db
) -> Page[ActivityEntry]:
    """List who changed what, newest first."""
    return boards.list_changes(db, caller, dashboard_id=dashboard_id, window=window)


@router.get("/dashboards/{dashboard_id}/contents", response_model=DashboardPanels)
def get_dashboard_contents(dashboard_id: int, caller: SignedIn, db: Db, views: Views) -> Response:
    """Get what each pin shows now. A chart's `traces` and `layout` are in Plotly's schema."""
    return as_json(reading_of(db, caller, views, dashboard_id))


@router.get("/dashboards/{dashboard_id}/files/{file}", response_class=Response, responses=FILE_RESPONSES)
def download_dashboard(
    dashboard_id: int, file: FileName, caller: SignedIn, db: Db, views: Views, pin: int | None = None
) -> Response:
    """Download the self-contained report, or the tables, of the whole dashboard or of one `pin`."""
    return dashboard_file(reading_of(db, caller, views, dashboard_id, pin), file)


@router.get("/dashboards/{dashboard_id}/pins")
def list_pins(
    dashboard_id: int, window: Paging, caller: SignedIn, db: Db, views: Views, removed: bool = False
) -> Page[Pin]:
    page = pins.list_pins(db, caller, dashboard_id=dashboard_id, window=window, removed=removed)
    return page.holding([_addressed(db, caller, views, pin) for pin in page.items])


@router.post("/dashboards/{dashboard_id}/pins", status_code=201)
def add_pin(dashboard_id: int, body: PinRequest, caller: SignedIn, db: Db, views: Views) -> Pin:
    """Pin a chart or the verdict of one of the project's pages, or a note.

    Whatever the address leaves to a default is fixed now. A wrong `chart` is refused with the right ids.
    """
    project_id = boards.get(db, caller, dashboard_id=dashboard_id).project_id
    check_role(db, caller, project_id=project_id)
    if (body.kind == "chart") != (body.chart is not None):
        raise BadInput('A pin of the kind "chart", and no other, needs a chart\'s id.', field="chart")
    if body.kind != "note":
        source = ProjectViews(db, caller, project_id, views).at(body.address, body.chart)
        new = source.pin(frozen=body.frozen, title=body.title, note=body.note, width=body.width)
    elif body.address is not None or body.frozen:
        raise BadInput("A note has no address, and is neither live nor frozen.", field="kind")
    else:
        new = NewPin("note", body.title, body.note, body.width)
    return _addressed(db, caller, views, pins.add(db, caller, dashboard_id=dashboard_id, new=new))


@router.patch("/pins/{pin_id}")
def change_pin(pin_id: int, body: PinChange, caller: SignedIn, db: Db, views: Views) -> Pin:
    return _addressed(db, caller, views, pins.change(db, caller, pin_id=pin_id, **dict(body)))


@router.post("/pins/{pin_id}/move", status_code=204)
def move_pin(pin_id: int, body: PinMove, caller: SignedIn, db: Db) -> None:
    """Move a pin. The first place is 0."""
    pins.move(db, caller, pin_id=pin_id, **dict(body))


@router.delete("/pins/{pin_id}", status_code=204)
def remove_pin(pin_id: int, caller: SignedIn, db: Db) -> None:
    pins.remove(db, caller, pin_id=pin_id)


@router.post("/pins/{pin_id}/restore")
def restore_pin(pin_id: int, caller: SignedIn, db: Db, views: Views) -> Pin:
    return _addressed(db, caller, views, pins.restore(db, caller, pin_id=pin_id))


class DashboardSharing(Body):
    label: str = ""
    days: Annotated[int | None, Field(ge=1, le=links.MOST_DAYS)] = None


@dataclass(frozen=True, slots=True)
class NewDashboardLink(DashboardLink):
    """A link that has just been made. Its `url` cannot be read again."""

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
    request: Request, project_id: int, body: FindingSharing, caller: SignedIn, db: Db, views: Views
) -> SharedFinding:
    """Make a dashboard that explains what a page found, and a read-only link to it."""
    check_role(db, caller, project_id=project_id)
    parts = sharing.parts_at(ProjectViews(db, caller, project_id, views), body.address)
    shared = composing.share(
        db,
        caller,
        project_id=project_id,
        name=body.name or sharing.name_for(projects.get(db, caller, project_id=project_id), parts),
        new=sharing.pins_of(parts, note=body.note, frozen=body.frozen),
        label=body.label,
        days=body.days,
    )
    url = sharing.dashboard_url(request, shared.secret)
    return SharedFinding(**asdict(shared.link), url=url, dashboard_id=shared.dashboard.id)


@router.get("/dashboards/{dashboard_id}/links")
def list_dashboard_links(dashboard_id: int, window: Paging, caller: SignedIn, db: Db) -> Page[DashboardLink]:
    return links.list_links(db, caller, dashboard_id=dashboard_id, window=window)


@router.post("/dashboards/{dashboard_id}/links", status_code=201)
def share_dashboard(
    request: Request, dashboard_id: int, body: DashboardSharing, caller: SignedIn, db: Db
) -> NewDashboardLink:
    """Make a read-only link, which needs no account. Without `days` it does not expire."""
    link, secret = links.create(db, caller, dashboard_id=dashboard_id, **dict(body))
    return NewDashboardLink(**asdict(link), url=sharing.dashboard_url(request, secret))


@router.delete("/dashboard-links/{dashboard_link_id}", status_code=204)
def revoke_dashboard_link(dashboard_link_id: int, caller: SignedIn, db: Db) -> None:
    links.revoke(db, caller, link_id=dashboard_link_id)


@router.get("/links/{secret}/dashboard", response_model=DashboardPanels)
def get_shared_dashboard(guest: Guest, db: Db, views: Views) -> Response:
    """Get what a read-only link shows. This needs no token."""
    return as_json(guests_reading(db, guest, views))


@router.get("/links/{secret}/dashboard/files/{file}", response_class=Response, responses=FILE_RESPONSES)
def download_shared_dashboard(
    file: FileName, guest: Guest, db: Db, views: Views, pin: int | None = None
) -> Response:
    """Download a file of a read-only link's dashboard. This needs no token."""
    return dashboard_file(guests_reading(db, guest, views, pin), file)
