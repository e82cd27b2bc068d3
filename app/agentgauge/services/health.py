"""Whether the server can do its work."""

from sqlalchemy import literal, select

from agentgauge.errors import Unavailable
from agentgauge.store.database import Database


def database_answers(db: Database) -> bool:
    try:
        return db.first(select(literal(1)), {}) is not None
    except Unavailable:
        return False
