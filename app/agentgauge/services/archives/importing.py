"""Making a new project from an archive. Every row gets a new id, and every reference follows it."""

from itertools import count
from pathlib import Path
from typing import BinaryIO

from sqlalchemy import Connection, Table, insert, select
from sqlalchemy.exc import StatementError
from sqlalchemy.orm import Session
from sqlalchemy.schema import sort_tables

from agentgauge.errors import BadInput
from agentgauge.services import activity, projects
from agentgauge.services.access import Caller, account_for
from agentgauge.services.archives.contents import carried
from agentgauge.services.archives.references import FIXES, NEEDS, Move
from agentgauge.services.checks import checked_name
from agentgauge.services.projects import Project
from agentgauge.settings import Settings
from agentgauge.store import copies
from agentgauge.store.database import Database
from agentgauge.store.rows import Values, read_rows
from agentgauge.store.tables.projects import ProjectRow
from agentgauge.store.tables.users import UserRow
from agentgauge.wording import quoted


def import_archive(
    db: Database,
    caller: Caller,
    settings: Settings,
    *,
    content: BinaryIO,
    file_name: str,
    name: str | None = None,
) -> Project:
    """All of it or nothing. The caller owns the new project, which is renamed if its name is taken."""
    with db.read() as session:
        account_for(session, caller)
    written: list[Path] = []
    with copies.opened_copy(content, "archive", file_name) as copy:
        try:
            with db.write(turn="projects") as session:
                move = _begin(session, caller, copy, name)
                _move_rows(copy, move)
                for old, new in move.files.items():
                    written.append(settings.artifact_folder / new)
                    copies.unpack_file(copy, old, written[-1])
                activity.note(
                    session, caller, move.project_id, f"imported the project from {quoted(file_name)}"
                )
        except BaseException as error:
            for file in written:
                file.unlink(missing_ok=True)
            if isinstance(error, StatementError | LookupError | TypeError | ValueError | AttributeError):
                raise BadInput(
                    f"{file_name} is damaged: its rows do not fit together.", field="file"
                ) from error
            raise
    return projects.get(db, caller, project_id=move.project_id)


def _begin(session: Session, caller: Caller, copy: Connection, name: str | None) -> Move:
    (old,) = copy.execute(
        select(ProjectRow.id, ProjectRow.name, ProjectRow.description, ProjectRow.tags, ProjectRow.created_at)
    )
    wanted = checked_name(name or old.name, "A project's name")
    names = (wanted if number == 1 else f"{wanted[:480]} ({number})" for number in count(1))
    free = next(candidate for candidate in names if projects.named(session, caller, candidate) is None)
    project = projects.add(
        session,
        caller,
        ProjectRow(name=free, description=old.description, tags=old.tags, created_at=old.created_at),
    )
    session.flush()
    move = Move(session.connection(), caller, old.id, project.id)
    move.ids["projects"][old.id] = project.id
    # Only an administrator may say that a name in an archive is that person here.
    importer = account_for(session, caller)
    here = select(UserRow.login, UserRow.id)
    known = dict(session.execute(here if importer.is_admin else here.where(UserRow.id == importer.id)).all())
    for id_, login in copy.execute(select(UserRow.id, UserRow.login)):
        if login in known:
            move.ids["users"][id_] = known[login]
    return move


def _move_rows(copy: Connection, move: Move) -> None:
    tables = {table.name: table for table in carried(move.old_project_id)}
    order = [(tables[earlier], tables[later]) for later, needed in NEEDS.items() for earlier in needed]
    for table in sort_tables(tables.values(), extra_dependencies=order):
        if table.name == "projects":
            continue
        refers_to_itself = any(key.column.table is table for key in table.foreign_keys)
        for batch in read_rows(copy, table):
            for rows in [[row] for row in batch] if refers_to_itself else [batch]:
                _insert(table, [row for row in rows if _followed(table, row, move)], move)


def _followed(table: Table, row: Values, move: Move) -> bool:
    """Point a row at the new ids. False where it is not wanted, or what it belongs to was not."""
    fix = FIXES.get(table.name)
    if fix is not None and not fix(row, move):
        return False
    for key in table.foreign_keys:
        column, owner = key.parent, key.column.table.name
        if row[column.name] is not None:
            row[column.name] = move.ids[owner].get(row[column.name])
            if row[column.name] is None and not (owner == "users" and column.nullable):
                return False
    return True


def _insert(table: Table, rows: list[Values], move: Move) -> None:
    key = table.autoincrement_column
    if not rows:
        return
    if key is None:
        move.target.execute(insert(table), rows)
        return
    old = [row.pop(key.name) for row in rows]
    new = move.target.scalars(insert(table).returning(key, sort_by_parameter_order=True), rows)
    move.ids[table.name].update(zip(old, new, strict=True))
