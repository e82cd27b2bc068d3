"""Logs who changed what in a project. Measurements are not listed, since each run shows its own collector."""

from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import select
from sqlalchemy.orm import Session

from agentgauge.access.roles import Caller, project_for
from agentgauge.store.database import Database
from agentgauge.store.paging import Page, Window, page_of
from agentgauge.store.tables.projects import ActivityRow


@dataclass(frozen=True, slots=True)
class ActivityEntry:
    author: str
    deed: str
    created_at: datetime


def note(session: Session, caller: Caller, project_id: int, deed: str) -> None:
    """Log a change in its own transaction. `deed` follows the author's name: `deleted the tree "Fun"`."""
    session.add(ActivityRow(project_id=project_id, author=caller.name, deed=deed))


def list_activity(db: Database, caller: Caller, *, project_id: int, window: Window) -> Page[ActivityEntry]:
    """List a project's changes, the newest first."""
    query = select(ActivityRow.author, ActivityRow.deed, ActivityRow.created_at)
    query = query.where(ActivityRow.project_id == project_id).order_by(ActivityRow.id.desc())
    with db.read() as session:
        project_for(session, caller, project_id, "read")
        return page_of(session, query, window, ActivityEntry)
