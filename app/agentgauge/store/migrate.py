"""Bringing a database up to this release's schema."""

from alembic import command
from alembic.config import Config
from alembic.runtime.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import Connection
from sqlalchemy.exc import DBAPIError

from agentgauge import bundled
from agentgauge.errors import BadInput
from agentgauge.store.database import Database


def open_database(url: str) -> Database:
    """Connect, and create or upgrade the schema in one transaction."""
    db = Database(url)
    try:
        with db.write(turn="migrations") as session:
            _upgrade(session.connection())
    except DBAPIError as error:
        db.close()
        raise BadInput(f"The database {db.engine.url} cannot be opened: {error.orig}") from None
    return db


def alembic_config(connection: Connection) -> Config:
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(bundled.folder("migrations")).replace("%", "%%"))
    return config


def _upgrade(connection: Connection) -> None:
    config = alembic_config(connection)
    known = {script.revision for script in ScriptDirectory.from_config(config).walk_revisions()}
    current = MigrationContext.configure(connection).get_current_revision()
    if current is not None and current not in known:
        raise BadInput(
            f"The database {connection.engine.url} has schema {current}, from a newer release of AgentGauge. "
            "Upgrade AgentGauge to open it."
        )
    command.upgrade(config, "head")
