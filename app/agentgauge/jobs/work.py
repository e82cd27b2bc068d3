"""What a job's module is handed."""

import threading
from dataclasses import dataclass, field

from agentgauge.services.access import Caller
from agentgauge.settings import Settings
from agentgauge.store.database import Database


@dataclass(slots=True)
class Work:
    """The argument of each job module's `run(work) -> bool`, which returns whether it finished.

    It should set `progress` (0 to 1) as it goes, and return False soon after `stop` is set: the job
    was cancelled, or the server is stopping. After a stop or a crash it may be run again, so it must
    resume from what it stored. A `Refusal` fails the job with that message.
    """

    db: Database
    settings: Settings
    caller: Caller
    subject_id: int
    progress: float | None = None
    stop: threading.Event = field(default_factory=threading.Event)
