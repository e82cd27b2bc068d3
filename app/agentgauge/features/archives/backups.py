"""Backs up a whole server, and restores it. These are for whoever can open the database itself."""

from pathlib import Path
from typing import BinaryIO

from sqlalchemy import select, update

from agentgauge.errors import BadInput
from agentgauge.settings import Settings
from agentgauge.store import copies
from agentgauge.store.database import Database
from agentgauge.store.migrate import is_current
from agentgauge.store.rows import copy_rows
from agentgauge.store.tables import metadata
from agentgauge.store.tables.base import now
from agentgauge.store.tables.mlflow import ArtifactRow
from agentgauge.store.tables.projects import ProjectRow
from agentgauge.store.tables.stamps import StampRow
from agentgauge.store.tables.trees import LibraryTreeRow
from agentgauge.store.tables.users import UserRow


def back_up(db: Database, settings: Settings, *, path: Path) -> list[str]:
    """Write everything as it is at one moment, while the server goes on. Returns the artifacts not found."""
    if db.file:
        with copies.new_copy(path, "backup", snapshot_of=db) as copy:
            return pack_artifacts(copy, settings)
    if not is_current(db):
        raise BadInput(
            "This database is empty, or from an older release. Back it up with that release, or pg_dump."
        )
    with db.read() as session, copies.new_copy(path, "backup") as copy:
        with copy.write() as target:
            for table in metadata().sorted_tables:
                copy_rows(session.connection(), target.connection(), table)
        return pack_artifacts(copy, settings)


def restore(db: Database, settings: Settings, *, content: BinaryIO, file_name: str) -> None:
    """Fill an empty database, of either kind, from a backup."""
    with copies.opened_copy(content, "backup", file_name) as copy, db.write(turn="accounts") as session:
        if session.scalar(select(UserRow.id).limit(1)):
            raise BadInput(
                "This database is in use, and a backup is restored only into a new one. "
                "Restore in an empty folder, or set AGENTGAUGE_DATABASE_URL to an empty database."
            )
        for table in metadata().sorted_tables:
            # The rows get new stamps as they are written.
            if table is not StampRow.__table__:
                copy_rows(copy, session.connection(), table)
        # A backup may be restored for the very thing that was deleted, so its time to be purged starts again.
        session.execute(update(ProjectRow).values(arrived_at=now()))
        session.execute(
            update(LibraryTreeRow).where(LibraryTreeRow.deleted_at.is_not(None)).values(deleted_at=now())
        )
        for name in copy.scalars(select(ArtifactRow.file)).all():
            copies.unpack_file(copy, name, settings.artifact_folder / Path(name).name)


def pack_artifacts(copy: Database, settings: Settings) -> list[str]:
    """Add the files that the copy's rows name. Returns the paths of those not found."""
    missing = []
    with copy.write() as session:
        for name, path in session.execute(select(ArtifactRow.file, ArtifactRow.path)).all():
            try:
                copies.pack_file(session.connection(), settings.artifact_folder / name)
            except FileNotFoundError:
                missing.append(path)
    return missing
