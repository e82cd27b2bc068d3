"""Files that were logged through MLflow's protocol."""

from fastapi import APIRouter, Response
from fastapi.responses import FileResponse

from agentgauge.features.mlflow import artifacts
from agentgauge.features.mlflow.artifacts import Artifact, JournalRead
from agentgauge.store.paging import Page
from agentgauge.web.bodies import Body
from agentgauge.web.dependencies import Config, Db, Paging, SignedIn
from agentgauge.web.downloads import answers_with

router = APIRouter(tags=["runs"])


class HowToRead(Body):
    pattern: str | None = None


@router.get("/projects/{project_id}/artifacts")
def list_artifacts(
    project_id: int, window: Paging, caller: SignedIn, db: Db, run: int | None = None
) -> Page[Artifact]:
    return artifacts.list_artifacts(db, caller, project_id=project_id, window=window, run_id=run)


@router.get(
    "/artifacts/{artifact_id}", response_class=Response, responses=answers_with("application/octet-stream")
)
def download_artifact(artifact_id: int, caller: SignedIn, db: Db, config: Config) -> Response:
    file, name = artifacts.locate(db, caller, config, artifact_id=artifact_id)
    return FileResponse(file, filename=name, media_type="application/octet-stream")


@router.post("/artifacts/{artifact_id}/journal")
def read_as_journal(
    artifact_id: int, caller: SignedIn, db: Db, config: Config, body: HowToRead | None = None
) -> JournalRead:
    """Add the file's events to its run's journal. A text log needs a `pattern`."""
    return artifacts.read_as_journal(
        db, caller, config, artifact_id=artifact_id, pattern=body.pattern if body else None
    )
