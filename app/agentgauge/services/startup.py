"""What a server does to its store as it starts. None of it may keep a server on a full disk from being read."""

import logging
from contextlib import suppress

from agentgauge.errors import DiskFull
from agentgauge.services import credentials, demo
from agentgauge.settings import Settings
from agentgauge.store import space
from agentgauge.store.database import Database
from agentgauge.store.privacy import protect_data

log = logging.getLogger(__name__)


def prepare(db: Database, settings: Settings) -> str | None:
    """Returns the secret of the administrator's sign-in link, unless there is no room even for that."""
    protect_data(settings)
    try:
        secret = _first_writes(db)
    except DiskFull:
        log.warning("The disk is full. The server can be read, but will refuse writes until there is room.")
        if db.file:
            space.release_reserve(db.file)
        with suppress(DiskFull):
            return _first_writes(db)
        return None
    if db.file:
        space.keep_reserve(db.file)
    return secret


def _first_writes(db: Database) -> str:
    demo.give_up(db)
    return credentials.create_link(db, credentials.administrator(db))
