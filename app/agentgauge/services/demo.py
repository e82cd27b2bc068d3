"""Keeping track of the demo's projects, so that each is made once and never left half made."""

from sqlalchemy import delete, select

from agentgauge.services.access import Caller, project_for, user_id
from agentgauge.store.database import Database
from agentgauge.store.tables.projects import ProjectRow


def begin(db: Database, caller: Caller, *, program: str, name: str, description: str) -> int | None:
    """An empty project for the program to fill. None where it has filled one, or a user has taken the name."""
    user_id(caller)
    with db.write() as session:
        session.execute(delete(ProjectRow).where(ProjectRow.demo == program, ~ProjectRow.ready))
        taken = (ProjectRow.name == name) & ProjectRow.deleted_at.is_(None)
        if session.scalar(select(ProjectRow.id).where((ProjectRow.demo == program) | taken).limit(1)):
            return None
        row = ProjectRow(name=name, description=description, demo=program, ready=False)
        session.add(row)
        session.flush()
        return row.id


def finish(db: Database, caller: Caller, *, project_id: int) -> None:
    with db.write() as session:
        project_for(session, caller, project_id, "write", deleted_too=True).ready = True
