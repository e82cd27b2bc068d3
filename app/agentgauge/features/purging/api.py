"""The API that removes for good what was deleted or undone."""

from fastapi import APIRouter

from agentgauge.features.purging import purges
from agentgauge.features.purging.purges import Purge
from agentgauge.web.dependencies import Config, Db, SignedIn

router = APIRouter(tags=["purging"])


@router.get("/projects/{project_id}/purge")
def preview_project_purge(project_id: int, caller: SignedIn, db: Db) -> Purge:
    """Say what a purge of the project would remove."""
    return purges.due_in_project(db, caller, project_id=project_id)


@router.post("/projects/{project_id}/purge")
def purge_project(project_id: int, caller: SignedIn, db: Db, settings: Config) -> Purge:
    """Remove all that was deleted or undone in the project. This cannot be undone."""
    return purges.purge_project(db, caller, settings, project_id=project_id)


@router.post("/projects/{project_id}/erase", status_code=204)
def erase_project(project_id: int, caller: SignedIn, db: Db, settings: Config) -> None:
    """Remove a deleted project, with all that it holds. This cannot be undone."""
    purges.erase_project(db, caller, settings, project_id=project_id)


@router.get("/purge")
def preview_server_purge(caller: SignedIn, db: Db) -> Purge:
    """Say what a purge of the whole server would remove."""
    return purges.due_on_server(db, caller)


@router.post("/purge")
def purge_server(caller: SignedIn, db: Db, settings: Config) -> Purge:
    """Remove deleted projects, and all that was deleted or undone in the others. This cannot be undone."""
    return purges.purge_server(db, caller, settings)
