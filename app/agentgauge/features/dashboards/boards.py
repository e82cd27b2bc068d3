"""Making, naming and deleting dashboards, and who changed what on them."""

from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from agentgauge.access.activity import ActivityEntry
from agentgauge.access.roles import Caller, Need, project_for, row_for
from agentgauge.errors import NotFound
from agentgauge.store.database import Database
from agentgauge.store.lengths import check_revision, checked_name
from agentgauge.store.paging import Page, Window, page_of
from agentgauge.store.tables.base import now
from agentgauge.store.tables.dashboards import DashboardLinkRow, DashboardRow, PinRow
from agentgauge.store.tables.projects import ActivityRow
from agentgauge.wording import quoted

_PIN_COUNT = (
    select(func.count())
    .where(PinRow.dashboard_id == DashboardRow.id, PinRow.deleted_at.is_(None))
    .scalar_subquery()
)
_LINK_COUNT = select(func.count()).where(DashboardLinkRow.dashboard_id == DashboardRow.id).scalar_subquery()
_VIEWS = select(
    DashboardRow.id,
    DashboardRow.project_id,
    DashboardRow.name,
    DashboardRow.revision,
    _PIN_COUNT,
    DashboardRow.changed_by,
    DashboardRow.changed_at,
    _LINK_COUNT,
)


@dataclass(frozen=True, slots=True)
class Dashboard:
    """A dashboard, with how many pins and unrevoked links it has.

    `revision` goes up when its name, or the order of its pins, changes.
    """

    id: int
    project_id: int
    name: str
    revision: int
    pins: int
    changed_by: str
    changed_at: datetime
    links: int


def create(db: Database, caller: Caller, *, project_id: int, name: str) -> Dashboard:
    with db.write() as session:
        return view(session, insert(session, caller, project_id, name))


def get(db: Database, caller: Caller, *, dashboard_id: int, project_id: int | None = None) -> Dashboard:
    """Get a dashboard. With `project_id`, a dashboard of another project is not found."""
    with db.read() as session:
        row = board_for(session, caller, dashboard_id, "read")
        if project_id not in (None, row.project_id):
            raise NotFound(f"There is no dashboard {dashboard_id}.")
        return view(session, row)


def list_dashboards(
    db: Database, caller: Caller, *, project_id: int, window: Window, deleted: bool = False
) -> Page[Dashboard]:
    """List the dashboards, with the one that was changed last first."""
    gone = DashboardRow.deleted_at.is_not(None)
    query = _VIEWS.where(DashboardRow.project_id == project_id, gone if deleted else ~gone)
    query = query.order_by(DashboardRow.changed_at.desc(), DashboardRow.id.desc())
    with db.read() as session:
        project_for(session, caller, project_id, "read")
        return page_of(session, query, window, Dashboard)


def rename(
    db: Database, caller: Caller, *, dashboard_id: int, name: str, revision: int | None = None
) -> Dashboard:
    with db.write() as session:
        row = board_for(session, caller, dashboard_id, "write")
        check_revision(revision, row.revision, "this dashboard")
        earlier, row.name = row.name, checked_board_name(name)
        if row.name != earlier:
            row.revision += 1
            record(
                session, caller, row, f"gave the name {quoted(row.name)}, in place of {quoted(earlier)}, to"
            )
        return view(session, row)


def delete(db: Database, caller: Caller, *, dashboard_id: int) -> None:
    """Delete a dashboard. Its links stop working until it is restored."""
    with db.write() as session:
        row = board_for(session, caller, dashboard_id, "write")
        row.deleted_at = now()
        record(session, caller, row, "deleted")


def restore(db: Database, caller: Caller, *, dashboard_id: int, project_id: int | None = None) -> Dashboard:
    with db.write() as session:
        row = row_for(session, caller, DashboardRow, dashboard_id, "write", "dashboard")
        if project_id not in (None, row.project_id):
            raise NotFound(f"There is no dashboard {dashboard_id}.")
        if row.deleted_at is not None:
            row.deleted_at = None
            record(session, caller, row, "restored")
        return view(session, row)


def list_changes(db: Database, caller: Caller, *, dashboard_id: int, window: Window) -> Page[ActivityEntry]:
    """List the dashboard's entries of the activity log, newest first."""
    row = ActivityRow
    query = select(row.author, row.dashboard_deed, row.created_at).where(row.dashboard_id == dashboard_id)
    with db.read() as session:
        board_for(session, caller, dashboard_id, "read")
        return page_of(session, query.order_by(row.id.desc()), window, ActivityEntry)


def insert(session: Session, caller: Caller, project_id: int, name: str) -> DashboardRow:
    project_for(session, caller, project_id, "write")
    row = DashboardRow(project_id=project_id, name=checked_board_name(name), changed_by=caller.name)
    session.add(row)
    session.flush()
    record(session, caller, row, "made")
    return row


def checked_board_name(name: str) -> str:
    return checked_name(name, "A dashboard's name")


def board_for(session: Session, caller: Caller, dashboard_id: int, need: Need) -> DashboardRow:
    row = row_for(session, caller, DashboardRow, dashboard_id, need, "dashboard")
    if row.deleted_at is not None:
        raise NotFound(f"The dashboard {quoted(row.name)} is deleted. The list of dashboards can restore it.")
    return row


def record(session: Session, caller: Caller, row: DashboardRow, deed: str) -> None:
    """Enter a change in the activity log. The dashboard follows `deed`, as in `moved "Speed" on`."""
    row.changed_by, row.changed_at = caller.name, now()
    session.add(
        ActivityRow(
            project_id=row.project_id,
            author=caller.name,
            deed=f"{deed} the dashboard {quoted(row.name)}",
            dashboard_id=row.id,
            dashboard_deed=f"{deed} this dashboard",
        )
    )


def view(session: Session, row: DashboardRow) -> Dashboard:
    return Dashboard(*session.execute(_VIEWS.where(DashboardRow.id == row.id)).one())
