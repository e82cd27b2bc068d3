"""What a server does to its store as it starts, and the chores that keep its disk from filling."""

import logging
import tempfile
from contextlib import suppress
from pathlib import Path

from agentgauge.access import credentials
from agentgauge.errors import DiskFull
from agentgauge.features.imports import drafts
from agentgauge.features.projects import demo
from agentgauge.features.purging import purges
from agentgauge.scratch import remove_abandoned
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


def tidy(db: Database, settings: Settings) -> None:
    """Safe to run in several processes at once, and to kill at any point."""
    for folder in {Path(tempfile.gettempdir()), Path(), *([db.file.parent] if db.file else [])}:
        remove_abandoned(folder)
    drafts.drop_all_old(db, settings)
    if (purged := purges.purge_expired(db, settings)).counts:
        log.info("Purged %s.", purged.summary)
