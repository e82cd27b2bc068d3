"""Sending a project's archive, which both doors do by way of a temporary file."""

from contextlib import ExitStack

from starlette.background import BackgroundTask
from starlette.responses import FileResponse, Response

from agentgauge.services import projects
from agentgauge.services.access import Caller
from agentgauge.services.archives.exporting import SUFFIX, export
from agentgauge.settings import Settings
from agentgauge.store.database import Database
from agentgauge.store.scratch import scratch_file
from agentgauge.web.downloads import file_name


def archive_download(db: Database, caller: Caller, settings: Settings, project_id: int) -> Response:
    name = file_name(projects.get(db, caller, project_id=project_id).name + SUFFIX)
    # The file also removes itself once it is forgotten: after a refusal, or a download broken off.
    kept = ExitStack()
    path = kept.enter_context(scratch_file())
    export(db, caller, settings, project_id=project_id, path=path)
    return FileResponse(
        path, filename=name, media_type="application/octet-stream", background=BackgroundTask(kept.close)
    )
