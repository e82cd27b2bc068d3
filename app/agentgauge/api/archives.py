"""A project as one file."""

from typing import Annotated

from fastapi import APIRouter, Form, Response, UploadFile

from agentgauge.services.archives.importing import import_archive
from agentgauge.services.projects import Project
from agentgauge.web.archives import archive_download
from agentgauge.web.dependencies import Config, Db, SignedIn
from agentgauge.web.downloads import answers_with

router = APIRouter(tags=["archives"])


@router.get(
    "/projects/{project_id}/archive",
    response_class=Response,
    responses=answers_with("application/octet-stream"),
)
def export_project(project_id: int, caller: SignedIn, db: Db, settings: Config) -> Response:
    """Everything in the project, as one file that any server of this release or a later one imports."""
    return archive_download(db, caller, settings, project_id)


@router.post("/archives", status_code=201)
def import_project(
    file: UploadFile, caller: SignedIn, db: Db, settings: Config, name: Annotated[str | None, Form()] = None
) -> Project:
    """Make a new project, owned by you, from an archive."""
    return import_archive(
        db, caller, settings, content=file.file, file_name=file.filename or "The file", name=name
    )
