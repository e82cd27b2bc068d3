"""Writes a project's archive."""

from pathlib import Path

from sqlalchemy import ColumnElement, Connection, Table, delete, insert, or_, select, true

from agentgauge.access.roles import Caller, project_for
from agentgauge.features.archives.backups import pack_artifacts
from agentgauge.features.archives.references import carried
from agentgauge.features.imports.history import JOB_KIND
from agentgauge.features.purging import removal
from agentgauge.features.purging.due import PurgeScope
from agentgauge.settings import Settings
from agentgauge.store import copies, space
from agentgauge.store.database import Database
from agentgauge.store.rows import copy_rows
from agentgauge.store.tables.imports import ImportRow
from agentgauge.store.tables.jobs import JobRow
from agentgauge.store.tables.ratings import RatingSheetRow
from agentgauge.store.tables.users import UserRow

SUFFIX = ".agentgauge"


def export(db: Database, caller: Caller, settings: Settings, *, project_id: int, path: Path) -> list[str]:
    """Write the project as it is at one moment, and as a purge would leave it.

    Returns the paths of artifacts not found.
    """
    contents = carried(project_id)
    # On PostgreSQL this check locks the project, so it is not part of the long read.
    with db.read() as session:
        project_for(session, caller, project_id, "own")
    with db.read() as source:
        project_for(source, caller, project_id, "read")
        with copies.new_copy(path, "archive") as copy:
            with copy.write() as session:
                _copy_names(source.connection(), session.connection(), contents)
                for table, where in contents.items():
                    copy_rows(source.connection(), session.connection(), table, where)
                session.execute(delete(ImportRow).where(ImportRow.stage == "draft"))
                session.execute(delete(JobRow).where(JobRow.kind == JOB_KIND))
                session.execute(delete(RatingSheetRow).where(RatingSheetRow.imported_at.is_(None)))
            removal.clear_out(copy, PurgeScope(project_id), None)
            with copy.write() as session:
                session.execute(delete(UserRow).where(~_is_mentioned(dict.fromkeys(contents, true()))))
            space.rewrite(copy)
            return pack_artifacts(copy, settings)


def _copy_names(source: Connection, copy: Connection, contents: dict[Table, ColumnElement[bool]]) -> None:
    """Copy the names of the people whom the project's rows mention, with nothing to sign in with."""
    people = select(UserRow.id, UserRow.name, UserRow.login).where(_is_mentioned(contents))
    for row in source.execute(people).mappings():
        copy.execute(insert(UserRow).values(**row))


def _is_mentioned(contents: dict[Table, ColumnElement[bool]]) -> ColumnElement[bool]:
    return or_(
        *(
            UserRow.id.in_(select(key.parent).where(where, key.parent.is_not(None)))
            for table, where in contents.items()
            for key in table.foreign_keys
            if key.column.table is UserRow.__table__
        )
    )
