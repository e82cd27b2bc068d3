"""Read-only links, each of which shows one dashboard to whoever holds it."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Literal

from sqlalchemy import select
from sqlalchemy.orm import Session

from agentgauge.access.credentials import digest, new_secret
from agentgauge.access.roles import Caller, row_for, still_may, user_id
from agentgauge.errors import BadInput, NotFound
from agentgauge.features.dashboards.boards import board_for, record
from agentgauge.store.database import Database
from agentgauge.store.lengths import checked_name
from agentgauge.store.paging import Page, Window, page_of
from agentgauge.store.tables.base import now
from agentgauge.store.tables.dashboards import DashboardLinkRow, DashboardRow
from agentgauge.store.tables.projects import ProjectRow
from agentgauge.store.tables.users import UserRow
from agentgauge.wording import quoted

MOST_DAYS = 3650

State = Literal["works", "expired", "author_left"]


@dataclass(frozen=True, slots=True)
class DashboardLink:
    """A read-only link. It works until it expires, or its author is no longer an editor of the project."""

    id: int
    label: str
    author: str
    created_at: datetime
    expires_at: datetime | None
    state: State


@dataclass(frozen=True, slots=True)
class DashboardAccess:
    """What a link opens. `reader` may read the whole project, so it serves only to draw this dashboard."""

    dashboard_id: int
    reader: Caller


def create(
    db: Database, caller: Caller, *, dashboard_id: int, label: str = "", days: int | None = None
) -> tuple[DashboardLink, str]:
    """Make a link and its secret, which cannot be read again. With no `days` it does not expire."""
    with db.write() as session:
        return insert(session, caller, board_for(session, caller, dashboard_id, "write"), label, days)


def insert(
    session: Session, caller: Caller, board: DashboardRow, label: str, days: int | None
) -> tuple[DashboardLink, str]:
    check_terms(label, days)
    secret = new_secret()
    row = DashboardLinkRow(
        project_id=board.project_id,
        dashboard_id=board.id,
        user_id=user_id(caller),
        label=label.strip(),
        digest=digest(secret),
        expires_at=None if days is None else now() + timedelta(days=days),
    )
    session.add(row)
    session.flush()
    record(session, caller, board, f"made {_named(row)} to")
    return _view(session, row), secret


def check_terms(label: str, days: int | None) -> None:
    if days is not None and not 1 <= days <= MOST_DAYS:
        raise BadInput(f"A link lasts from 1 to {MOST_DAYS:,} days, not {days}.", field="days")
    if label.strip():
        checked_name(label, "The label", "label")


def list_links(db: Database, caller: Caller, *, dashboard_id: int, window: Window) -> Page[DashboardLink]:
    """List the links, newest first. Every member may see who has been given the dashboard."""
    query = select(DashboardLinkRow).where(DashboardLinkRow.dashboard_id == dashboard_id)
    with db.read() as session:
        board_for(session, caller, dashboard_id, "read")
        return page_of(
            session, query.order_by(DashboardLinkRow.id.desc()), window, lambda row: _view(session, row)
        )


def revoke(db: Database, caller: Caller, *, link_id: int, dashboard_id: int | None = None) -> None:
    with db.write() as session:
        row = row_for(session, caller, DashboardLinkRow, link_id, "write", "link")
        if dashboard_id not in (None, row.dashboard_id):
            raise NotFound(f"There is no link {link_id}.")
        record(session, caller, session.get_one(DashboardRow, row.dashboard_id), f"revoked {_named(row)} to")
        session.delete(row)


def admit(db: Database, guest: Caller) -> DashboardAccess:
    """Open a guest's link. All that do not work are refused in the same words, which tell nothing."""
    query = (
        select(DashboardLinkRow)
        .join(DashboardRow, DashboardRow.id == DashboardLinkRow.dashboard_id)
        .join(ProjectRow, ProjectRow.id == DashboardLinkRow.project_id)
        .where(DashboardLinkRow.digest == digest(guest.link or ""))
        .where(DashboardRow.deleted_at.is_(None), ProjectRow.deleted_at.is_(None))
    )
    with db.read() as session:
        row = session.scalar(query)
        if row is None or _state(session, row) != "works":
            raise NotFound(
                "This link has expired, was revoked, or is mistyped. Ask its sender for a new one."
            )
        return DashboardAccess(row.dashboard_id, _reader(row))


def _reader(row: DashboardLinkRow) -> Caller:
    return Caller(row.user_id, "guest", only_project=row.project_id, read_only=True)


def _named(row: DashboardLinkRow) -> str:
    return f"the link {quoted(row.label)}" if row.label else "a link"


def _state(session: Session, row: DashboardLinkRow) -> State:
    if row.expires_at is not None and row.expires_at <= now():
        return "expired"
    return "works" if still_may(session, row.user_id, row.project_id, "write") else "author_left"


def _view(session: Session, row: DashboardLinkRow) -> DashboardLink:
    author = session.get_one(UserRow, row.user_id).name
    return DashboardLink(row.id, row.label, author, row.created_at, row.expires_at, _state(session, row))
