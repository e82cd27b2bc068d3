"""Writing a project's archive."""

from pathlib import Path

from sqlalchemy import ColumnElement, Connection, Table, insert, or_, select

from agentgauge.services.access import Caller, project_for
from agentgauge.services.archives.contents import carried
from agentgauge.services.backups import pack_artifacts
from agentgauge.settings import Settings
from agentgauge.store import copies
from agentgauge.store.database import Database
from agentgauge.store.rows import copy_rows
from agentgauge.store.tables.users import UserRow

SUFFIX = ".agentgauge"


def export(db: Database, caller: Caller, settings: Settings, *, project_id: int, path: Path) -> list[str]:
    """The project as it is at one moment. Returns the paths of any artifacts that were not found."""
    with db.read() as session:
        project_for(session, caller, project_id, "own")
        source, contents = session.connection(), carried(project_id)
        with copies.new_copy(path, "archive") as copy:
            _copy_names(source, copy, contents)
            for table, where in contents.items():
                copy_rows(source, copy, table, where)
            return pack_artifacts(copy, settings)


def _copy_names(source: Connection, copy: Connection, contents: dict[Table, ColumnElement[bool]]) -> None:
    """The people whom the project's rows name: their names, and nothing to sign in with."""
    mentions = (
        UserRow.id.in_(select(key.parent).where(where))
        for table, where in contents.items()
        for key in table.foreign_keys
        if key.column.table is UserRow.__table__
    )
    for row in source.execute(
        select(UserRow.id, UserRow.name, UserRow.login).where(or_(*mentions))
    ).mappings():
        copy.execute(insert(UserRow).values(**row))
