"""The API that exports a project as one file, and imports one."""

from contextlib import ExitStack
from typing import Annotated

from fastapi import APIRouter, Form, Response, UploadFile
from starlette.background import BackgroundTask
from starlette.responses import FileResponse

from agentgauge.features.archives.exporting import SUFFIX, export
from agentgauge.features.archives.importing import ImportedProject, import_archive
from agentgauge.features.dashboards.views.panels import resolve_old_pins
from agentgauge.features.projects import projects
from agentgauge.scratch import scratch_file
from agentgauge.web.dependencies import Config, Db, SignedIn, Views
from agentgauge.web.downloads import answers_with, file_name

router = APIRouter(tags=["archives"])


@router.get(
    "/projects/{project_id}/archive",
    response_class=Response,
    responses=answers_with("application/octet-stream"),
)
def export_project(project_id: int, caller: SignedIn, db: Db, settings: Config) -> Response:
    """Download the project, less what was deleted or undone, as one file that this release and later ones import."""
    name = file_name(projects.get(db, caller, project_id=project_id).name + SUFFIX)
    # The file also removes itself once it is forgotten: after a refusal, or a download broken off.
    kept = ExitStack()
    path = kept.enter_context(scratch_file())
    export(db, caller, settings, project_id=project_id, path=path)
    return FileResponse(
        path, filename=name, media_type="application/octet-stream", background=BackgroundTask(kept.close)
    )


@router.post("/archives", status_code=201)
def import_project(
    file: UploadFile,
    caller: SignedIn,
    db: Db,
    settings: Config,
    views: Views,
    name: Annotated[str | None, Form()] = None,
) -> ImportedProject:
    """Make a new project, owned by you, from an archive. It grants nothing: `left_out` lists roles and links."""
    project = import_archive(
        db, caller, settings, content=file.file, file_name=file.filename or "The file", name=name
    )
    resolve_old_pins(db, views)
    return project
