"""A check to make before a tree is read or built, so that a caller's role is refused before their input."""

from agentgauge.services.access import Caller, project_for
from agentgauge.store.database import Database


def check_editor(db: Database, caller: Caller, *, project_id: int) -> None:
    with db.write() as session:
        project_for(session, caller, project_id, "write")
