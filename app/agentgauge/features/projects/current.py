"""The project that a page's address names."""

from typing import Annotated

from fastapi import Depends

from agentgauge.features.projects import projects
from agentgauge.features.projects.projects import Project
from agentgauge.web.dependencies import Db, SignedIn


def _project(project_id: int, caller: SignedIn, db: Db) -> Project:
    return projects.get(db, caller, project_id=project_id)


CurrentProject = Annotated[Project, Depends(_project)]
