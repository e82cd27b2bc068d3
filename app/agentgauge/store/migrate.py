"""Bringing a database up to this release's schema."""

from pathlib import Path

from alembic import command
from alembic.config import Config
from alembic.runtime.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import Connection
from sqlalchemy.exc import DBAPIError

from agentgauge import bundled
from agentgauge.errors import BadInput, Unavailable
from agentgauge.store.database import Database
from agentgauge.store.snapshots import whole_file, write_snapshot


def open_database(where: str | Path, *, back_up: bool = True) -> Database:
    """Connect, and create or upgrade the schema in one transaction.

    Before an upgrade, an SQLite file is copied to `NAME.before-SCHEMA` unless `back_up` is false.
    """
    db = Database(where)
    try:
        if not is_current(db):
            with db.migrating() as connection:
                _upgrade(db, connection, back_up)
    except (DBAPIError, Unavailable) as error:
        db.close()
        raise BadInput(
            f"The database {db.file or db.engine.url} cannot be opened: {_first_cause(error)}"
        ) from None
    except BaseException:
        db.close()
        raise
    return db


def is_current(db: Database) -> bool:
    """Whether it has this release's schema. One from a newer release is refused."""
    with db.read() as session:
        return _schema_of(session.connection()) == _scripts().get_current_head()


def _upgrade(db: Database, connection: Connection, back_up: bool) -> None:
    # Another process may have done it while this one waited.
    found, newest = _schema_of(connection), _scripts().get_current_head()
    if back_up and db.file and found not in (None, newest):
        with whole_file(db.file.with_name(f"{db.file.name}.before-{newest}")) as copy:
            write_snapshot(db, copy)
    command.upgrade(_config(connection), "head")


def _schema_of(connection: Connection) -> str | None:
    found = MigrationContext.configure(connection).get_current_revision()
    if found is not None and found not in {script.revision for script in _scripts().walk_revisions()}:
        raise BadInput(
            f"This data has schema {found}, from a newer release of AgentGauge. Upgrade AgentGauge to open it."
        )
    return found


def _config(connection: Connection | None = None) -> Config:
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(bundled.folder("migrations")).replace("%", "%%"))
    return config


def _scripts() -> ScriptDirectory:
    return ScriptDirectory.from_config(_config())


def _first_cause(error: BaseException) -> BaseException:
    return error if error.__cause__ is None else _first_cause(error.__cause__)
