"""Dashboards: their pins, what those show, and their files."""

from typing import Annotated

from fastapi import APIRouter, Request, Response
from pydantic import Field

from agentgauge.access.activity import Entry
from agentgauge.access.roles import check_role
from agentgauge.errors import BadInput
from agentgauge.features.dashboards import boards, pins
from agentgauge.features.dashboards.boards import Dashboard
from agentgauge.features.dashboards.pins import Kind, NewPin, Pin, Width
from agentgauge.features.dashboards.views.files import FILE_RESPONSES, FileName, as_json, dashboard_file
from agentgauge.features.dashboards.views.panels import Contents, contents_of
from agentgauge.features.dashboards.views.sources import source_at
from agentgauge.store.paging import Page
from agentgauge.web.bodies import Body
from agentgauge.web.dependencies import Db, Paging, SignedIn

router = APIRouter(tags=["dashboards"])


class NewDashboard(Body):
    name: str


class DashboardRenaming(NewDashboard):
    revision: int | None = None


class Pinning(Body):
    kind: Kind
    address: Annotated[
        str | None, Field(description="The path and query of its page. By default, the Verdict page.")
    ] = None
    chart: Annotated[str | None, Field(description="The chart's id on that page.")] = None
    frozen: bool = False
    title: str = ""
    note: str = ""
    width: Width = "full"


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
    """With a `revision`, it is refused if somebody else has changed the dashboard since."""
    return boards.rename(db, caller, dashboard_id=dashboard_id, **dict(body))


@router.delete("/dashboards/{dashboard_id}", status_code=204)
def delete_dashboard(dashboard_id: int, caller: SignedIn, db: Db) -> None:
    boards.delete(db, caller, dashboard_id=dashboard_id)


@router.post("/dashboards/{dashboard_id}/restore")
def restore_dashboard(dashboard_id: int, caller: SignedIn, db: Db) -> Dashboard:
    return boards.restore(db, caller, dashboard_id=dashboard_id)


@router.get("/dashboards/{dashboard_id}/changes")
def list_dashboard_changes(dashboard_id: int, window: Paging, caller: SignedIn, db: Db) -> Page[Entry]:
    """Who changed what, newest first."""
    return boards.list_changes(db, caller, dashboard_id=dashboard_id, window=window)


@router.get("/dashboards/{dashboard_id}/contents", response_model=Contents)
def get_dashboard_contents(request: Request, dashboard_id: int, caller: SignedIn, db: Db) -> Response:
    """What each pin shows now. A chart's `traces` and `layout` are in Plotly's schema."""
    return as_json(contents_of(request, db, caller, dashboard_id))


@router.get("/dashboards/{dashboard_id}/files/{file}", response_class=Response, responses=FILE_RESPONSES)
def download_dashboard(
    request: Request, dashboard_id: int, file: FileName, caller: SignedIn, db: Db, pin: int | None = None
) -> Response:
    """The self-contained report, or the tables, of the whole dashboard or of one `pin`."""
    return dashboard_file(contents_of(request, db, caller, dashboard_id, pin), file)


@router.get("/dashboards/{dashboard_id}/pins")
def list_pins(
    dashboard_id: int, window: Paging, caller: SignedIn, db: Db, removed: bool = False
) -> Page[Pin]:
    return pins.list_pins(db, caller, dashboard_id=dashboard_id, window=window, removed=removed)


@router.post("/dashboards/{dashboard_id}/pins", status_code=201)
def add_pin(request: Request, dashboard_id: int, body: Pinning, caller: SignedIn, db: Db) -> Pin:
    """Pin a chart or the verdict of one of the project's pages, or a note. A wrong `chart` lists the ids."""
    project_id = boards.get(db, caller, dashboard_id=dashboard_id).project_id
    check_role(db, caller, project_id=project_id)
    if (body.kind == "chart") != (body.chart is not None):
        raise BadInput('A pin of the kind "chart", and no other, needs a chart\'s id.', field="chart")
    if body.kind != "note":
        address = body.address or f"/projects/{project_id}/verdict"
        source = source_at(request, caller, project_id, address, body.chart)
        new = source.pin(frozen=body.frozen, title=body.title, note=body.note, width=body.width)
    elif body.address is not None or body.frozen:
        raise BadInput("A note has no address, and is neither live nor frozen.", field="kind")
    else:
        new = NewPin("note", body.title, body.note, body.width)
    return pins.add(db, caller, dashboard_id=dashboard_id, new=new)


@router.patch("/pins/{pin_id}")
def change_pin(pin_id: int, body: PinChange, caller: SignedIn, db: Db) -> Pin:
    return pins.change(db, caller, pin_id=pin_id, **dict(body))


@router.post("/pins/{pin_id}/move", status_code=204)
def move_pin(pin_id: int, body: PinMove, caller: SignedIn, db: Db) -> None:
    """The first place is 0."""
    pins.move(db, caller, pin_id=pin_id, **dict(body))


@router.delete("/pins/{pin_id}", status_code=204)
def remove_pin(pin_id: int, caller: SignedIn, db: Db) -> None:
    pins.remove(db, caller, pin_id=pin_id)


@router.post("/pins/{pin_id}/restore")
def restore_pin(pin_id: int, caller: SignedIn, db: Db) -> Pin:
    return pins.restore(db, caller, pin_id=pin_id)
