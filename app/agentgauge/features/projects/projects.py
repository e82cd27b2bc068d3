"""Projects: making, renaming, deleting and restoring them.

A name need only differ from those that the caller can see, so that a refusal never betrays another team's.
"""

from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import select
from sqlalchemy.orm import Session

from agentgauge.access import activity
from agentgauge.access.roles import Caller, Need, Role, account_for, allows, project_for, role_in, visible
from agentgauge.errors import Conflict, NotFound
from agentgauge.store.database import Database
from agentgauge.store.lengths import check_revision, checked_name
from agentgauge.store.paging import Page, Window, page_of
from agentgauge.store.tables.base import now
from agentgauge.store.tables.projects import ProjectRow
from agentgauge.store.tables.users import MemberRow
from agentgauge.wording import nearest, quoted


@dataclass(frozen=True, slots=True)
class Project:
    """A project, with the caller's `role` in it.

    `ready` is false while a demo program is filling it, or if that `failed`.
    """

    id: int
    name: str
    description: str
    role: Role
    revision: int
    ready: bool
    created_at: datetime
    failed: bool

    def allows(self, need: Need) -> bool:
        return allows(self.role, need)


def create(
    db: Database, caller: Caller, *, name: str, description: str = "", exist_ok: bool = False
) -> Project:
    """Create a project, owned by the caller. With `exist_ok`, one that has the name is returned as it is."""
    name = checked_name(name, "A project's name")
    with db.write(turn="projects") as session:
        row = named(session, caller, name)
        if row is not None and not exist_ok:
            raise _taken(name)
        return _view(
            session, caller, row or add(session, caller, ProjectRow(name=name, description=description))
        )


def get(db: Database, caller: Caller, *, project_id: int) -> Project:
    with db.read() as session:
        return _view(session, caller, project_for(session, caller, project_id, "read"))


def by_name(db: Database, caller: Caller, *, name: str) -> Project:
    with db.read() as session:
        row = named(session, caller, name)
        if row is None:
            known = session.scalars(
                select(ProjectRow.name).where(visible(caller), ProjectRow.deleted_at.is_(None))
            )
            raise NotFound(
                f"There is no project named {quoted(name)}.", hint=nearest(name, known), field="project"
            )
        return _view(session, caller, row)


def list_projects(
    db: Database, caller: Caller, *, window: Window, name: str | None = None, deleted: bool = False
) -> Page[Project]:
    """List the caller's projects in use or, with `deleted`, those put away, newest first."""
    gone = ProjectRow.deleted_at.is_not(None)
    query = (
        select(ProjectRow).where(visible(caller), gone if deleted else ~gone).order_by(ProjectRow.id.desc())
    )
    if name is not None:
        query = query.where(ProjectRow.name == name)
    with db.read() as session:
        return page_of(session, query, window, lambda row: _view(session, caller, row))


def change(
    db: Database,
    caller: Caller,
    *,
    project_id: int,
    name: str | None = None,
    description: str | None = None,
    revision: int | None = None,
) -> Project:
    with db.write(turn="projects") as session:
        row = project_for(session, caller, project_id, "own")
        check_revision(revision, row.revision, "this project")
        if name is not None and (name := checked_name(name, "A project's name")) != row.name:
            if named(session, caller, name):
                raise _taken(name)
            activity.note(
                session, caller, row.id, f"renamed the project from {quoted(row.name)} to {quoted(name)}"
            )
            row.name = name
        if description is not None and description != row.description:
            activity.note(session, caller, row.id, "changed the project's description")
            row.description = description
        row.revision += 1
        return _view(session, caller, row)


def delete(db: Database, caller: Caller, *, project_id: int) -> None:
    """Put a project away. All of it stays stored until it is purged, so that `restore` can undo this."""
    with db.write() as session:
        project_for(session, caller, project_id, "own").deleted_at = now()
        activity.note(session, caller, project_id, "deleted the project")


def restore(db: Database, caller: Caller, *, project_id: int) -> Project:
    with db.write(turn="projects") as session:
        row = project_for(session, caller, project_id, "own", deleted_too=True)
        if row.deleted_at is not None:
            if named(session, caller, row.name):
                raise Conflict(
                    f"Another project is now named {quoted(row.name)}. Rename it, then restore this one."
                )
            row.deleted_at = None
            activity.note(session, caller, project_id, "restored the project")
        return _view(session, caller, row)


def named(session: Session, caller: Caller, name: str) -> ProjectRow | None:
    """Find the caller's project of that name, for other services. Of several, the oldest in which they are a member."""
    is_member = ProjectRow.id.in_(select(MemberRow.project_id).where(MemberRow.user_id == caller.user_id))
    query = select(ProjectRow).where(
        visible(caller), ProjectRow.name == name, ProjectRow.deleted_at.is_(None)
    )
    return session.scalar(query.order_by(is_member.desc(), ProjectRow.id).limit(1))


def add(session: Session, caller: Caller, row: ProjectRow) -> ProjectRow:
    """Store a new project that the caller owns. It is for other services, which must hold the turn "projects"."""
    owner = account_for(session, caller)
    session.add(row)
    session.flush()
    session.add(MemberRow(project_id=row.id, user_id=owner.id, role="owner"))
    activity.note(session, caller, row.id, "created the project")
    return row


def _view(session: Session, caller: Caller, row: ProjectRow) -> Project:
    role = role_in(session, caller, row.id) or "viewer"
    return Project(
        row.id, row.name, row.description, role, row.revision, row.ready, row.created_at, row.failed
    )


def _taken(name: str) -> Conflict:
    return Conflict(f"There already is a project named {quoted(name)}. Choose another name.", field="name")
