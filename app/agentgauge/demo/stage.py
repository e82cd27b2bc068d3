"""Running the demo's programs. Each is a module with `NAME`, `DESCRIPTION` and `build(stage)`."""

import logging
import threading
from contextlib import suppress
from dataclasses import dataclass
from importlib import import_module

from agentgauge.access.roles import Caller
from agentgauge.errors import Unavailable
from agentgauge.features.projects import demo
from agentgauge.settings import Settings
from agentgauge.store.database import Database

QUICK_PROGRAMS = ("supermarket", "league", "anytime")
# These simulate for some seconds, so they run while the server already answers.
SLOW_PROGRAMS = ("guards", "symbiosis")

log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Stage:
    """An empty project to fill. `url` reaches the server, but only from a slow program."""

    db: Database
    caller: Caller
    settings: Settings
    project_id: int
    url: str


def start_demo(db: Database, caller: Caller, settings: Settings, *, url: str) -> threading.Thread:
    """Make the demo's projects that are missing. The slow ones are ready when the returned thread ends."""
    stages = {}
    # Home lists the newest project first.
    for program in reversed((*QUICK_PROGRAMS, *SLOW_PROGRAMS)):
        module = import_module(f"agentgauge.demo.{program}")
        project_id = demo.begin(db, caller, program=program, name=module.NAME, description=module.DESCRIPTION)
        if project_id is not None:
            stages[program] = Stage(db, caller, settings, project_id, url)

    def play(programs: tuple[str, ...]) -> None:
        for program in programs:
            if stage := stages.get(program):
                _play(program, stage)

    play(QUICK_PROGRAMS)
    thread = threading.Thread(target=play, args=(SLOW_PROGRAMS,), name="demo", daemon=True)
    thread.start()
    return thread


def _play(program: str, stage: Stage) -> None:
    """One program's failure stops neither the others nor the server."""
    try:
        import_module(f"agentgauge.demo.{program}").build(stage)
        demo.finish(stage.db, stage.caller, project_id=stage.project_id)
    except Exception:
        log.exception("The demo %s failed. Start the server with --demo to try it again.", program)
        with suppress(Unavailable):
            demo.give_up(stage.db, project_id=stage.project_id)
