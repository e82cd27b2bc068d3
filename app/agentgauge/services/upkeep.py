"""The chores that keep a server's disk from filling with what nobody can use."""

import logging
import tempfile
from pathlib import Path

from agentgauge.services.imports import drafts
from agentgauge.services.purging import purges
from agentgauge.settings import Settings
from agentgauge.store.database import Database
from agentgauge.store.scratch import remove_abandoned

log = logging.getLogger(__name__)


def tidy(db: Database, settings: Settings) -> None:
    """Safe to run in several processes at once, and to kill at any point."""
    for folder in {Path(tempfile.gettempdir()), Path(), *([db.file.parent] if db.file else [])}:
        remove_abandoned(folder)
    drafts.drop_all_old(db, settings)
    if (purged := purges.purge_expired(db, settings)).counts:
        log.info("Purged %s.", purged.summary)
