"""A check to make before a change is prepared, so that a caller's role is refused before their input."""

from agentgauge.services.access import Caller, Need, project_for
from agentgauge.store.database import Database


def check_role(db: Database, caller: Caller, *, project_id: int, need: Need = "write") -> None:
    with db.write() as session:
        project_for(session, caller, project_id, need)
