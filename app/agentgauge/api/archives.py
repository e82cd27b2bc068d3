"""A project as one file."""

from typing import Annotated

from fastapi import APIRouter, Form, Response, UploadFile

from agentgauge.services.archives.importing import ImportedProject, import_archive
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
    """The project, less what was deleted or undone, as one file that this release and later ones import."""
    return archive_download(db, caller, settings, project_id)


@router.post("/archives", status_code=201)
def import_project(
    file: UploadFile, caller: SignedIn, db: Db, settings: Config, name: Annotated[str | None, Form()] = None
) -> ImportedProject:
    """Make a new project, owned by you, from an archive. It grants nothing: `left_out` lists roles and links."""
    return import_archive(
        db, caller, settings, content=file.file, file_name=file.filename or "The file", name=name
    )
