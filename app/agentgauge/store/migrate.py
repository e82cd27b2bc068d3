"""Brings a database up to this release's schema."""

import sqlite3
from contextlib import suppress
from pathlib import Path

from sqlalchemy import Connection, inspect, text
from sqlalchemy.exc import DBAPIError

from agentgauge import bundled
from agentgauge.errors import BadInput, DiskFull, Unavailable
from agentgauge.records.runs import SILENT_AFTER_SECONDS
from agentgauge.store import space, triggers
from agentgauge.store.database import Database
from agentgauge.store.privacy import protect_database
from agentgauge.store.snapshots import whole_file, write_snapshot


def open_database(
    where: str | Path,
    *,
    back_up: bool = True,
    create: bool = True,
    is_copy: bool = False,
    silent_after_seconds: float = SILENT_AFTER_SECONDS,
) -> Database:
    """Connect, and create or upgrade the schema in one transaction.

    Before an upgrade, an SQLite file is copied to `NAME.before-SCHEMA` unless `back_up` is false.
    The file and its companions are closed to the machine's other users.
    Unless `create`, a missing file is refused. A backup or an archive `is_copy`, and gets no triggers.
    """
    db = Database(where, silent_after_seconds)
    try:
        if not create:
            db.check_exists()
        if db.file:
            protect_database(db.file)
        if not _starts_current(db):
            with db.migrating() as connection:
                _upgrade(db, connection, back_up)
            if db.file and back_up:
                # Without the room for this, purged pages are still wiped and used again.
                with suppress(DiskFull):
                    space.rewrite(db)
        if not (is_copy or _has_triggers(db)):
            with db.migrating() as connection:
                triggers.install(connection)
    except (DBAPIError, sqlite3.Error, Unavailable) as error:
        db.close()
        raise BadInput(f"The database {db} cannot be opened: {_first_cause(error)}") from None
    except BaseException:
        db.close()
        raise
    return db


def is_current(db: Database) -> bool:
    """Tell whether it has this release's schema. One from a newer release is refused."""
    with db.read() as session:
        return _schema_of(session.connection()) == _schemas()[-1]


def _starts_current(db: Database) -> bool:
    try:
        return is_current(db)
    except DiskFull:
        if db.file:
            space.release_reserve(db.file)
        return is_current(db)


def _has_triggers(db: Database) -> bool:
    with db.read() as session:
        return triggers.are_current(session.connection())


def _upgrade(db: Database, connection: Connection, back_up: bool) -> None:
    # Another process may have done it while this one waited.
    found, newest = _schema_of(connection), _schemas()[-1]
    if back_up and db.file and found not in (None, newest):
        with whole_file(db.file.with_name(f"{db.file.name}.before-{newest}")) as copy:
            write_snapshot(db, copy)
    triggers.remove(connection)
    _run_migrations(connection)


def _schema_of(connection: Connection) -> str | None:
    if not inspect(connection).has_table("alembic_version"):
        return None
    found: str | None = connection.scalar(text("SELECT version_num FROM alembic_version"))
    if found is not None and found not in _schemas():
        raise BadInput(
            f"This data has schema {found}, from a newer release of AgentGauge. Upgrade AgentGauge to open it."
        )
    return found


def _schemas() -> list[str]:
    """List the schemas, oldest first.

    A migration's file starts with its revision, so an ordinary start need not load Alembic.
    """
    return sorted(path.stem.partition("_")[0] for path in bundled.folder("migrations").glob("versions/*.py"))


def _run_migrations(connection: Connection) -> None:
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(bundled.folder("migrations")).replace("%", "%%"))
    command.upgrade(config, "head")


def _first_cause(error: BaseException) -> BaseException:
    return error if error.__cause__ is None else _first_cause(error.__cause__)
