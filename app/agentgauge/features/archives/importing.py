"""Makes a new project from an archive. Every row gets a new id, and every reference follows it.

An import grants nothing: no name in an archive is taken for an account here, and no link in it works.
"""

import itertools
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass
from typing import BinaryIO

from sqlalchemy import ColumnElement, Connection, Table, func, insert, or_, select, update
from sqlalchemy.exc import StatementError
from sqlalchemy.orm import Session
from sqlalchemy.schema import sort_tables

from agentgauge.access import activity
from agentgauge.access.credentials import digest, new_secret
from agentgauge.access.roles import Caller, account_for, project_for
from agentgauge.errors import BadInput, Conflict, Refusal
from agentgauge.features.archives.references import FIXES, NEEDS, ArchiveImport, carried
from agentgauge.features.projects import projects
from agentgauge.features.projects.projects import Project
from agentgauge.features.purging import removal
from agentgauge.settings import Settings
from agentgauge.store import copies
from agentgauge.store.database import Database
from agentgauge.store.lengths import checked_name
from agentgauge.store.rows import Values, read_rows
from agentgauge.store.tables.base import now
from agentgauge.store.tables.dashboards import CommentRow, DashboardLinkRow
from agentgauge.store.tables.imports import ImportRow
from agentgauge.store.tables.mlflow import ArtifactRow
from agentgauge.store.tables.projects import ProjectRow
from agentgauge.store.tables.ratings import InvitationRow, RaterRow, RatingRow, RatingSheetRow
from agentgauge.store.tables.users import MemberRow, UserRow
from agentgauge.wording import count, listing, quoted


@dataclass(frozen=True, slots=True)
class ImportedProject(Project):
    """A project that was made from an archive.

    `left_out` says what the archive had that this project has not, and what to do about it.
    """

    left_out: list[str]


def import_archive(
    db: Database,
    caller: Caller,
    settings: Settings,
    *,
    content: BinaryIO,
    file_name: str,
    name: str | None = None,
) -> ImportedProject:
    """Import an archive, all of it or nothing. The caller owns the new project, which is renamed if its name is taken.

    It is written out of view, in transactions short enough for other writers to go between.
    """
    with db.read() as session:
        account_for(session, caller)
    with copies.opened_copy(content, "archive", file_name) as copy, _as_damage(file_name):
        move = _begin(db, caller, copy, name)
        try:
            tables = _tables(move)
            # No worker may find a job before its project is in view.
            jobs = tables.pop("jobs")
            for table in tables.values():
                for rows in _followed_rows(copy, table, move):
                    with _step(db, move) as session:
                        _insert(session, table, rows, move)
            for old, new in move.files.items():
                copies.unpack_file(copy, old, settings.artifact_folder / new)
                with _step(db, move):
                    pass
            with _step(db, move, "projects") as session:
                for rows in _followed_rows(copy, jobs, move):
                    _insert(session, jobs, rows, move)
                _show(session, move, file_name)
        except BaseException:
            # What cannot be erased now is erased by the server's upkeep.
            with suppress(Refusal):
                with db.write() as session:
                    removal.condemn(session, (ProjectRow.id == move.project_id) & ProjectRow.hidden)
                removal.erase_condemned(db, settings)
            raise
    project = projects.get(db, caller, project_id=move.project_id)
    return ImportedProject(**asdict(project), left_out=left_out(db, caller, project_id=project.id))


def left_out(db: Database, caller: Caller, *, project_id: int) -> list[str]:
    """Return what the project's import left out, if it came from an archive."""
    with db.read() as session:
        return project_for(session, caller, project_id, "read").left_out or []


@contextmanager
def _as_damage(file_name: str) -> Iterator[None]:
    try:
        yield
    except (StatementError, LookupError, TypeError, ValueError, AttributeError) as error:
        raise BadInput(f"{file_name} is damaged: its rows do not fit together.", field="file") from error


def _begin(db: Database, caller: Caller, copy: Connection, name: str | None) -> ArchiveImport:
    (old,) = copy.execute(
        select(ProjectRow.id, ProjectRow.name, ProjectRow.description, ProjectRow.tags, ProjectRow.created_at)
    )
    row = ProjectRow(
        name=checked_name(name or old.name, "A project's name"),
        created_at=old.created_at,
        arrived_at=now(),
        hidden=True,
        deleted_at=now(),
    )
    # A statement stores texts that are past today's limits, as an earlier release may have.
    texts = {"description": old.description, "tags": old.tags, "left_out": list(_omissions(copy))}
    with db.write(turn="projects") as session:
        projects.add(session, caller, row)
        session.connection().execute(update(ProjectRow).filter_by(id=row.id).values(texts))
    move = ArchiveImport(caller, old.id, row.id, dict(copy.execute(select(UserRow.id, UserRow.name)).all()))
    move.ids["projects"][old.id] = row.id
    return move


@contextmanager
def _step(db: Database, move: ArchiveImport, turn: str | None = None) -> Iterator[Session]:
    """Open a transaction that also shows the import to be alive, so that the server's upkeep leaves it be."""
    alive = (ProjectRow.id == move.project_id, ProjectRow.deleted_at > now() - removal.ABANDONED_AFTER)
    with db.giving_way(), db.write(turn) as session:
        beat = update(ProjectRow).where(*alive).values(deleted_at=now())
        if not session.connection().execute(beat).rowcount:
            raise Conflict("The import stood still for too long, and nothing of it is kept. Try it again.")
        yield session


def _show(session: Session, move: ArchiveImport, file_name: str) -> None:
    row = session.get_one(ProjectRow, move.project_id)
    names = (row.name if number == 1 else f"{row.name[:480]} ({number})" for number in itertools.count(1))
    row.name = next(name for name in names if projects.named(session, move.caller, name) is None)
    row.hidden, row.deleted_at = False, None
    activity.note(session, move.caller, row.id, f"imported the project from {quoted(file_name)}")


def _tables(move: ArchiveImport) -> dict[str, Table]:
    """Return the archive's tables by name, each after those that it refers to."""
    tables = {table.name: table for table in carried(move.old_project_id)}
    order = [(tables[earlier], tables[later]) for later, needed in NEEDS.items() for earlier in needed]
    ordered = sort_tables(tables.values(), extra_dependencies=order)
    return {table.name: table for table in ordered if table.name != "projects"}


def _followed_rows(copy: Connection, table: Table, move: ArchiveImport) -> Iterator[list[Values]]:
    """Yield batches to insert. Each must be inserted before the next is asked for."""
    refers_to_itself = any(key.column.table is table for key in table.foreign_keys)
    for batch in read_rows(copy, table):
        for rows in [[row] for row in batch] if refers_to_itself else [batch]:
            if wanted := [row for row in rows if _followed(table, row, move)]:
                yield wanted


def _followed(table: Table, row: Values, move: ArchiveImport) -> bool:
    """Point a row at the new ids. False where it is not wanted, or what it belongs to was not.

    No user has a new id, so roles and dashboards' links are dropped, and authors keep only their names.
    """
    fix = FIXES.get(table.name)
    if fix is not None and not fix(row, move):
        return False
    if "digest" in table.c and table.c.digest.unique:
        row["digest"] = digest(new_secret())
    for key in table.foreign_keys:
        column, owner = key.parent, key.column.table.name
        if row[column.name] is not None:
            row[column.name] = move.ids[owner].get(row[column.name])
            if row[column.name] is None and not (owner == "users" and column.nullable):
                return False
    if table.name == "jobs":
        row["user_id"] = move.caller.user_id
    return True


def _insert(session: Session, table: Table, rows: list[Values], move: ArchiveImport) -> None:
    key, target = table.autoincrement_column, session.connection()
    if key is None:
        target.execute(insert(table), rows)
        return
    old = [row.pop(key.name) for row in rows]
    new = target.scalars(insert(table).returning(key, sort_by_parameter_order=True), rows)
    move.ids[table.name].update(zip(old, new, strict=True))


def _omissions(copy: Connection) -> Iterator[str]:
    """Say of each kind of thing that the import leaves out what it is, and what to do about it."""

    def rows(*where: ColumnElement[bool]) -> int:
        return copy.scalar(select(func.count()).where(*where)) or 0

    members = copy.execute(select(UserRow.name, MemberRow.role).join(MemberRow).order_by(UserRow.login)).all()
    if members:
        named = listing((f"{quoted(name)} ({role})" for name, role in members), len(members))
        yield f"The roles of {count(len(members), 'member')}: {named}. Add those who need one under Team."
    link = InvitationRow
    is_open = (link.parent_id.is_(None), link.revoked_at.is_(None))
    if links := rows(*is_open, or_(link.expires_at.is_(None), link.expires_at > now())):
        yield f"{count(links, 'rating link')}, now revoked. The ratings are kept; send new links under Ratings."
    if links := rows(DashboardLinkRow.id > 0):
        yield f"{count(links, 'dashboard link')}. Share the dashboards again."
    if drafts := rows(RatingRow.draft.is_not(None)):
        yield f"{count(drafts, 'draft')} that raters had not submitted."
    authored = {
        "comment": rows(CommentRow.user_id.is_not(None)),
        "rater": rows(RaterRow.key.startswith("user:")),
    }
    if owned := [count(number, noun) for noun, number in authored.items() if number]:
        yield f"The accounts behind {listing(owned)}. What they said is kept under their names."
    if uploads := rows(ImportRow.stage == "draft") + rows(RatingSheetRow.imported_at.is_(None)):
        yield f"{count(uploads, 'upload')} that nobody had confirmed. Add the files again."
    files = copy.execute(select(ArtifactRow.file, ArtifactRow.path)).all()
    if missing := [quoted(path) for name, path in files if not copies.has_file(copy, name)]:
        yield f"The contents of {count(len(missing), 'artifact')}, which the archive lacks: {listing(missing)}."
