"""Projects: making, renaming, deleting and restoring them."""

from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import select, text
from sqlalchemy.orm import Session

from agentgauge.errors import Conflict
from agentgauge.services.access import Caller, project_for, user_id
from agentgauge.services.checks import check_revision, checked_name
from agentgauge.services.paging import Page, Window, page_of
from agentgauge.store.database import Database
from agentgauge.store.tables.base import now
from agentgauge.store.tables.projects import ProjectRow
from agentgauge.wording import quoted

_NAMING_LOCK = 0x4147_504E


@dataclass(frozen=True, slots=True)
class Project:
    """`ready` is false while a demo program is still filling it."""

    id: int
    name: str
    description: str
    revision: int
    ready: bool
    created_at: datetime


def create(
    db: Database, caller: Caller, *, name: str, description: str = "", exist_ok: bool = False
) -> Project:
    """A new project. With `exist_ok`, one that already has the name is returned as it is."""
    user_id(caller)
    name = checked_name(name, "A project's name")
    with db.write() as session:
        _take_turn_at_naming(db, session)
        row = _named(session, name)
        if row is not None and not exist_ok:
            raise _taken(name)
        if row is None:
            row = ProjectRow(name=name, description=description)
            session.add(row)
            session.flush()
        return view(row)


def get(db: Database, caller: Caller, *, project_id: int) -> Project:
    with db.read() as session:
        return view(project_for(session, caller, project_id, "read"))


def list_projects(
    db: Database, caller: Caller, *, window: Window, name: str | None = None, deleted: bool = False
) -> Page[Project]:
    """Newest first: the projects in use or, with `deleted`, those that can be restored."""
    user_id(caller)
    gone = ProjectRow.deleted_at.is_not(None)
    query = select(ProjectRow).where(gone if deleted else ~gone).order_by(ProjectRow.id.desc())
    with db.read() as session:
        return page_of(session, query if name is None else query.where(ProjectRow.name == name), window, view)


def change(
    db: Database,
    caller: Caller,
    *,
    project_id: int,
    name: str | None = None,
    description: str | None = None,
    revision: int | None = None,
) -> Project:
    with db.write() as session:
        _take_turn_at_naming(db, session)
        row = project_for(session, caller, project_id, "write")
        check_revision(revision, row.revision, "this project")
        if name is not None:
            name = checked_name(name, "A project's name")
            if _named(session, name) not in (None, row):
                raise _taken(name)
            row.name = name
        if description is not None:
            row.description = description
        row.revision += 1
        return view(row)


def delete(db: Database, caller: Caller, *, project_id: int) -> None:
    """Put a project away. All of it stays stored, so that `restore` can undo this."""
    with db.write() as session:
        project_for(session, caller, project_id, "write").deleted_at = now()


def restore(db: Database, caller: Caller, *, project_id: int) -> Project:
    with db.write() as session:
        _take_turn_at_naming(db, session)
        row = project_for(session, caller, project_id, "write", deleted_too=True)
        if _named(session, row.name) not in (None, row):
            raise Conflict(
                f"Another project is now named {quoted(row.name)}. Rename it, then restore this one."
            )
        row.deleted_at = None
        return view(row)


def view(row: ProjectRow) -> Project:
    return Project(row.id, row.name, row.description, row.revision, row.ready, row.created_at)


def _named(session: Session, name: str) -> ProjectRow | None:
    return session.scalar(select(ProjectRow).where(ProjectRow.name == name, ProjectRow.deleted_at.is_(None)))


def _taken(name: str) -> Conflict:
    return Conflict(f"There already is a project named {quoted(name)}. Choose another name.", field="name")


def _take_turn_at_naming(db: Database, session: Session) -> None:
    """Many runs may start at once and ask for one new project. On SQLite every writer takes turns anyway."""
    if not db.is_sqlite:
        session.execute(text("SELECT pg_advisory_xact_lock(:id)"), {"id": _NAMING_LOCK})
