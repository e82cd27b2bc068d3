"""Runs."""

import json
from dataclasses import dataclass
from typing import Annotated

from fastapi import APIRouter
from pydantic import Field, JsonValue

from agentgauge.features.runs import runs
from agentgauge.features.runs.runs import StoredRun
from agentgauge.records.runs import RunState
from agentgauge.store.paging import Page
from agentgauge.web.bodies import Body
from agentgauge.web.dependencies import Db, Paging, SignedIn

router = APIRouter(tags=["runs"])

Seconds = Annotated[float, Field(ge=0, allow_inf_nan=False, strict=True)]


class NewRun(Body):
    variant: str
    name: str | None = None
    parameters: dict[str, JsonValue] | None = None
    scenario: str | None = None
    task: str | int | None = None
    duration: Seconds | None = None
    collector: str = ""
    video_url: str | None = None
    key: str | None = None


class RunChange(Body):
    state: RunState | None = None
    name: str | None = None
    video_url: str | None = None
    left_out: bool | None = None
    duration: Seconds | None = None


@dataclass(frozen=True)
class Started:
    id: int


@router.post("/projects/{project_id}/runs", status_code=201)
def start_run(project_id: int, body: NewRun, caller: SignedIn, db: Db) -> Started:
    """Start a run, making its variant if need be. A parameter named `seed` pairs this run with other variants' runs.

    So does its `task`. `duration` is its length in seconds, on the clock of its events.
    """
    parameters = {
        name: value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
        for name, value in (body.parameters or {}).items()
        if value is not None
    }
    details = body.model_dump(exclude={"parameters", "task"})
    task = None if body.task is None else str(body.task)
    return Started(runs.start(db, caller, project_id=project_id, parameters=parameters, task=task, **details))


@router.get("/projects/{project_id}/runs")
def list_runs(
    project_id: int,
    window: Paging,
    caller: SignedIn,
    db: Db,
    variant: str | None = None,
    state: RunState | None = None,
) -> Page[StoredRun]:
    return runs.list_runs(db, caller, project_id=project_id, window=window, variant=variant, state=state)


@router.get("/runs/{run_id}")
def get_run(run_id: int, caller: SignedIn, db: Db) -> StoredRun:
    return runs.get(db, caller, run_id=run_id)


@router.patch("/runs/{run_id}")
def change_run(run_id: int, body: RunChange, caller: SignedIn, db: Db) -> StoredRun:
    """End a run as `finished` or `crashed`. The state `running` only tells that its collector is alive."""
    return runs.change(db, caller, run_id=run_id, **dict(body))
