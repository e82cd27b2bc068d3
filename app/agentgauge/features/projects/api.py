"""Projects."""

from fastapi import APIRouter

from agentgauge.features.home import findings
from agentgauge.features.home.findings import ProjectFinding
from agentgauge.features.projects import projects
from agentgauge.features.projects.projects import Project
from agentgauge.store.paging import Page
from agentgauge.web.bodies import Body
from agentgauge.web.dependencies import Db, Paging, SignedIn

router = APIRouter(tags=["projects"])


class NewProject(Body):
    name: str
    description: str = ""
    exist_ok: bool = False


class ProjectChange(Body):
    name: str | None = None
    description: str | None = None
    revision: int | None = None


@router.post("/projects", status_code=201)
def create_project(body: NewProject, caller: SignedIn, db: Db) -> Project:
    """Create a project. With `exist_ok`, a project that already has this name is returned instead of refused."""
    return projects.create(db, caller, **dict(body))


@router.get("/projects")
def list_projects(
    window: Paging, caller: SignedIn, db: Db, name: str | None = None, deleted: bool = False
) -> Page[Project]:
    return projects.list_projects(db, caller, window=window, name=name, deleted=deleted)


@router.get("/projects/{project_id}")
def get_project(project_id: int, caller: SignedIn, db: Db) -> Project:
    return projects.get(db, caller, project_id=project_id)


@router.get("/projects/{project_id}/finding")
def get_finding(project_id: int, caller: SignedIn, db: Db) -> ProjectFinding | None:
    """Get the sentence that the project opens on, with any verdict behind it. It is null while there is none."""
    return findings.latest(db, caller, project_id=project_id)


@router.patch("/projects/{project_id}")
def change_project(project_id: int, body: ProjectChange, caller: SignedIn, db: Db) -> Project:
    """Change a project's name or description.

    Give the `revision` that you read, to be refused if somebody has changed the project since.
    """
    return projects.change(db, caller, project_id=project_id, **dict(body))


@router.delete("/projects/{project_id}", status_code=204)
def delete_project(project_id: int, caller: SignedIn, db: Db) -> None:
    """Delete a project. It can be restored."""
    projects.delete(db, caller, project_id=project_id)


@router.post("/projects/{project_id}/restore")
def restore_project(project_id: int, caller: SignedIn, db: Db) -> Project:
    return projects.restore(db, caller, project_id=project_id)
