"""Keeping track of the demo's projects, so that each is made once and never left half made."""

from sqlalchemy import delete, select, update

from agentgauge.access.roles import Caller, project_for, visible
from agentgauge.features.projects import projects
from agentgauge.store.database import Database
from agentgauge.store.tables.projects import ProjectRow


def begin(db: Database, caller: Caller, *, program: str, name: str, description: str) -> int | None:
    """Make an empty project for the program to fill. None where it has filled one, or a user has taken the name."""
    its_own = (visible(caller), ProjectRow.demo == program)
    with db.write(turn="projects") as session:
        session.execute(delete(ProjectRow).where(*its_own, ~ProjectRow.ready))
        is_filled = session.scalar(select(ProjectRow.id).where(*its_own).limit(1))
        if is_filled or projects.named(session, caller, name):
            return None
        row = ProjectRow(name=name, description=description, demo=program, ready=False)
        return projects.add(session, caller, row).id


def finish(db: Database, caller: Caller, *, project_id: int) -> None:
    with db.write() as session:
        row = project_for(session, caller, project_id, "write", deleted_too=True)
        row.ready, row.failed = True, False


def give_up(db: Database, *, project_id: int | None = None) -> None:
    """Mark a project, or every one that is not ready, as failed. A program that is alive after all still finishes."""
    unready = update(ProjectRow).where(~ProjectRow.ready, ~ProjectRow.failed).values(failed=True)
    with db.write() as session:
        session.execute(unready if project_id is None else unready.where(ProjectRow.id == project_id))
