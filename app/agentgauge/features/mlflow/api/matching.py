"""Matching the runs that a script logged through MLflow's protocol with a project's others."""

from dataclasses import dataclass

from fastapi import APIRouter

from agentgauge.features.mlflow.matching import applying, survey
from agentgauge.features.mlflow.matching.rules import Matching
from agentgauge.features.mlflow.matching.survey import Survey
from agentgauge.web.bodies import Body
from agentgauge.web.dependencies import Db, SignedIn

router = APIRouter(prefix="/projects/{project_id}/matching", tags=["runs"])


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
class Fetched:
    runs: int


@router.get("")
def get_matching(project_id: int, caller: SignedIn, db: Db) -> Survey:
    """Say whether the MLflow runs can be compared, and give the project's `matching` or else a guess at one."""
    return survey.survey(db, caller, project_id=project_id)


@router.put("")
def save_matching(project_id: int, body: NewMatching, caller: SignedIn, db: Db) -> Survey:
    """Read the project's MLflow runs by this matching, and those that follow."""
    applying.save(db, caller, project_id=project_id, matching=Matching(**body.model_dump()))
    return survey.survey(db, caller, project_id=project_id)


@router.delete("", status_code=204)
def clear_matching(project_id: int, caller: SignedIn, db: Db) -> None:
    applying.clear(db, caller, project_id=project_id)


@router.post("/runs")
def fetch_runs(project_id: int, body: RunSource, caller: SignedIn, db: Db) -> Fetched:
    """Move the MLflow runs of the project `source` here."""
    return Fetched(applying.move_runs(db, caller, project_id=project_id, source_id=body.source))
