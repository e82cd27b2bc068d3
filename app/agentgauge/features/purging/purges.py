"""Purges a project or the whole server, by hand or as time runs out."""

from collections import Counter
from dataclasses import dataclass
from datetime import datetime, timedelta

from sqlalchemy import ColumnElement, delete, func, or_, select, true
from sqlalchemy.orm import Session

from agentgauge.access import activity
from agentgauge.access.roles import Caller, account_for, project_for
from agentgauge.errors import Conflict, Forbidden
from agentgauge.features.purging import removal
from agentgauge.features.purging.due import KINDS, PurgeScope
from agentgauge.settings import Settings
from agentgauge.store import space
from agentgauge.store.database import Database
from agentgauge.store.tables.base import now
from agentgauge.store.tables.projects import ProjectRow
from agentgauge.store.tables.trees import LibraryTreeRow
from agentgauge.wording import count, listing, quoted

_IS_DELETED = ProjectRow.deleted_at.is_not(None) & ~ProjectRow.hidden


@dataclass(frozen=True, slots=True)
class Purge:
    """Counts what a purge removes, by kinds such as `import` and `tree`. `summary` says so in words."""

    counts: dict[str, int]
    summary: str


def due_in_project(db: Database, caller: Caller, *, project_id: int) -> Purge:
    """Count what `purge_project` would remove."""
    with db.read() as session:
        project_for(session, caller, project_id, "own")
        return _purge(_due(session, project_id))


def purge_project(db: Database, caller: Caller, settings: Settings, *, project_id: int) -> Purge:
    """Remove all that was deleted or undone in a project."""
    with db.write() as session:
        project_for(session, caller, project_id, "own")
    purged = _purge(removal.clear_out(db, PurgeScope(project_id), settings))
    if purged.counts:
        with db.write() as session:
            activity.note(session, caller, project_id, f"purged {purged.summary}")
    space.give_back(db)
    return purged


def erase_project(db: Database, caller: Caller, settings: Settings, *, project_id: int) -> None:
    """Remove a deleted project, with all that it holds."""
    with db.write() as session:
        row = project_for(session, caller, project_id, "own", deleted_too=True)
        if row.deleted_at is None:
            raise Conflict(f"The project {quoted(row.name)} is in use. Only a deleted one can be erased.")
        removal.condemn(session, ProjectRow.id == project_id)
    removal.erase_condemned(db, settings)
    space.give_back(db)


def due_on_server(db: Database, caller: Caller) -> Purge:
    """Count what `purge_server` would remove."""
    whole = {"project": _IS_DELETED, "library tree": LibraryTreeRow.deleted_at.is_not(None)}
    with db.read() as session:
        _require_administrator(session, caller)
        found = Counter(
            {noun: session.scalar(select(func.count()).where(it)) or 0 for noun, it in whole.items()}
        )
        return _purge(sum((_due(session, id_) for id_ in _projects_in_use(session, None)), found))


def purge_server(db: Database, caller: Caller, settings: Settings) -> Purge:
    """Remove deleted projects, and all that was deleted or undone in the others."""
    with db.read() as session:
        _require_administrator(session, caller)
    purged = _purge(_clear_out_all(db, settings, None))
    space.give_back(db)
    return purged


def purge_expired(db: Database, settings: Settings) -> Purge:
    """Remove what was deleted too long ago, and what a killed purge or import left."""
    days = settings.purge_after_days
    purged = _purge(_clear_out_all(db, settings, now() - timedelta(days=days) if days else removal.LONG_AGO))
    if purged.counts:
        space.give_back(db)
    else:
        space.empty_log(db)
    return purged


def _require_administrator(session: Session, caller: Caller) -> None:
    if not account_for(session, caller).is_admin:
        raise Forbidden("Only an administrator may purge the whole server.")


def _clear_out_all(db: Database, settings: Settings, before: datetime | None) -> Counter[str]:
    reaches, removed = PurgeScope(0, before).reaches, Counter[str]()
    with db.write() as session:
        expired = _IS_DELETED & reaches(ProjectRow.deleted_at) & _arrived(before)
        removed["project"] = removal.condemn(session, expired)
        trees = delete(LibraryTreeRow).where(reaches(LibraryTreeRow.deleted_at))
        removed["library tree"] = session.connection().execute(trees).rowcount
        project_ids = _projects_in_use(session, before)
    removal.erase_condemned(db, settings)
    return sum((removal.clear_out(db, PurgeScope(id_, before), settings) for id_ in project_ids), removed)


def _projects_in_use(session: Session, before: datetime | None) -> list[int]:
    """List the projects to clear out. A deleted project is left as it is, to be restored or erased whole."""
    return list(
        session.scalars(select(ProjectRow.id).where(ProjectRow.deleted_at.is_(None), _arrived(before)))
    )


def _arrived(before: datetime | None) -> ColumnElement[bool]:
    return true() if before is None else or_(ProjectRow.arrived_at.is_(None), ProjectRow.arrived_at <= before)


def _due(session: Session, project_id: int) -> Counter[str]:
    return Counter({kind.noun: len(kind.due(session, PurgeScope(project_id))) for kind in KINDS})


def _purge(counts: Counter[str]) -> Purge:
    words = [count(number, noun) for noun, number in (+counts).items()]
    return Purge(dict(+counts), listing(words, len(words)) if words else "nothing")
