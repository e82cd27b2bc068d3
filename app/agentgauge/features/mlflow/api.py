"""The API for the files that MLflow's clients logged, and for matching their runs with a project's others."""

from dataclasses import dataclass

from fastapi import APIRouter, Response
from fastapi.responses import FileResponse

from agentgauge.features.mlflow import artifacts
from agentgauge.features.mlflow.artifacts import Artifact, JournalRead
from agentgauge.features.mlflow.matching import applying, survey
from agentgauge.features.mlflow.matching.rules import Matching
from agentgauge.features.mlflow.matching.survey import MatchingReport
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


class NewMatching(Body):
    name_by: str | None = None
    task_by: str | None = None
    seed_by: str | None = None
    ignored: list[str] = []  # noqa: RUF012
    tasks: dict[str, str] = {}  # noqa: RUF012
    metrics: dict[str, str] = {}  # noqa: RUF012


class RunSource(Body):
    source: int


@dataclass(frozen=True)
class MovedRuns:
    runs: int


@router.get("/projects/{project_id}/matching")
def get_matching(project_id: int, caller: SignedIn, db: Db) -> MatchingReport:
    """Say whether the MLflow runs can be compared, and give the project's `matching` or else a guess at one."""
    return survey.survey(db, caller, project_id=project_id)


@router.put("/projects/{project_id}/matching")
def save_matching(project_id: int, body: NewMatching, caller: SignedIn, db: Db) -> MatchingReport:
    """Read the project's MLflow runs by this matching, and those that follow."""
    applying.save(db, caller, project_id=project_id, matching=Matching(**body.model_dump()))
    return survey.survey(db, caller, project_id=project_id)


@router.delete("/projects/{project_id}/matching", status_code=204)
def clear_matching(project_id: int, caller: SignedIn, db: Db) -> None:
    applying.clear(db, caller, project_id=project_id)


@router.post("/projects/{project_id}/matching/runs")
def fetch_runs(project_id: int, body: RunSource, caller: SignedIn, db: Db) -> MovedRuns:
    """Move the MLflow runs of the project `source` here."""
    return MovedRuns(applying.move_runs(db, caller, project_id=project_id, source_id=body.source))
