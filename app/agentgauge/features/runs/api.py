"""The API for runs, their measurements and their variants.

Posting and reading points are hot, so neither makes a pydantic object for each point.
"""

import json
from dataclasses import dataclass
from datetime import datetime
from typing import Annotated, Any

import msgspec
import numpy as np
from fastapi import APIRouter, Request, Response
from pydantic import Field, JsonValue

from agentgauge.access.roles import Caller
from agentgauge.features.runs import arranging, runs, variants
from agentgauge.features.runs.arranging import Grouping, RunCounts, RunsChanged
from agentgauge.features.runs.receipts import Receipt
from agentgauge.features.runs.runs import StoredRun
from agentgauge.features.runs.variants import Variant, VariantUpdate
from agentgauge.features.samples import older
from agentgauge.formats.measurements.posted import Point, json_numbers, json_steps, series_of
from agentgauge.records.runs import RunState
from agentgauge.records.series import Metric, Series
from agentgauge.store.database import Database
from agentgauge.store.paging import Page, slice_of
from agentgauge.web.batches import take_batch
from agentgauge.web.bodies import Body, declares, decode, encoded
from agentgauge.web.dependencies import Db, Paging, SignedIn

router = APIRouter()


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
class StartedRun:
    id: int


@router.post("/projects/{project_id}/runs", tags=["runs"], status_code=201)
def start_run(project_id: int, body: NewRun, caller: SignedIn, db: Db) -> StartedRun:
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
    return StartedRun(
        runs.start(db, caller, project_id=project_id, parameters=parameters, task=task, **details)
    )


@router.get("/projects/{project_id}/runs", tags=["runs"])
def list_runs(
    project_id: int,
    window: Paging,
    caller: SignedIn,
    db: Db,
    variant: str | None = None,
    state: RunState | None = None,
) -> Page[StoredRun]:
    return runs.list_runs(db, caller, project_id=project_id, window=window, variant=variant, state=state)


@router.get("/runs/{run_id}", tags=["runs"])
def get_run(run_id: int, caller: SignedIn, db: Db) -> StoredRun:
    return runs.get(db, caller, run_id=run_id)


@router.patch("/runs/{run_id}", tags=["runs"])
def change_run(run_id: int, body: RunChange, caller: SignedIn, db: Db) -> StoredRun:
    """End a run as `finished` or `crashed`. The state `running` only tells that its collector is alive."""
    return runs.change(db, caller, run_id=run_id, **dict(body))


class MeasurementBatch(msgspec.Struct, forbid_unknown_fields=True):
    points: list[Point]
    key: str | None = None


@dataclass(frozen=True)
class SeriesPoints:
    """A series as lists, with one element of each for each point.

    `times` and `agents` are null where no point has one.
    """

    steps: list[float | None]
    values: list[float | bool | str]
    times: list[float | None] | None
    agents: list[str | None] | None
    unit: str | None


@router.post("/runs/{run_id}/measurements", tags=["measurements"], openapi_extra=declares(MeasurementBatch))
async def add_measurements(run_id: int, request: Request) -> Receipt:
    """Add points to a run, and answer once they are all on disk. Sending a `key` again changes nothing."""

    def store(db: Database, caller: Caller, body: bytes) -> Receipt:
        batch = decode(body, MeasurementBatch)
        return runs.record_measurements(
            db, caller, run_id=run_id, series=series_of(batch.points), key=batch.key
        )

    return await take_batch(request, store)


@router.get("/runs/{run_id}/series", tags=["measurements"], response_model=SeriesPoints)
def get_series(run_id: int, metric: str, caller: SignedIn, db: Db, agent: str | None = None) -> Response:
    """Return every point of a metric, by step."""
    return encoded(_points(runs.read_measurements(db, caller, run_id=run_id, metric=metric, agent=agent)))


@router.get("/projects/{project_id}/metrics", tags=["measurements"])
def list_metrics(project_id: int, window: Paging, caller: SignedIn, db: Db) -> Page[Metric]:
    """List everything that a tree can name: measurements, journal figures, ratings and anytime scores."""
    return slice_of(older.metrics_of(db, caller, project_id=project_id).all, window)


def _points(series: Series) -> SeriesPoints:
    names = (*series.agents, None)
    return SeriesPoints(
        steps=[None] * len(series) if series.steps is None else json_steps(series.steps),
        values=_values(series),
        times=None if series.times is None else series.times.tolist(),
        agents=None if series.agent_codes is None else [names[code] for code in series.agent_codes.tolist()],
        unit=series.metric.unit,
    )


def _values(series: Series) -> list[Any]:
    if series.metric.type == "category":
        return [series.categories[code] for code in series.values.astype(np.intp).tolist()]
    is_boolean = series.metric.type == "boolean"
    return series.values.astype(bool).tolist() if is_boolean else json_numbers(series.values)


class Regrouping(Body):
    by: list[str]


class RunsChange(Body):
    runs: list[int]
    variant: str | None = None
    left_out: bool | None = None


@router.get("/projects/{project_id}/census", tags=["runs"])
def count_runs(project_id: int, caller: SignedIn, db: Db) -> RunCounts:
    """Count the runs in each state, and say which have gone silent."""
    return arranging.census(db, caller, project_id=project_id)


@router.get("/projects/{project_id}/grouping", tags=["runs"])
def get_grouping(project_id: int, caller: SignedIn, db: Db) -> Grouping:
    return arranging.grouping(db, caller, project_id=project_id)


@router.put("/projects/{project_id}/grouping", tags=["runs"])
def regroup_runs(project_id: int, body: Regrouping, caller: SignedIn, db: Db) -> RunsChanged:
    """Put each run in the variant that these of its parameters name, such as `q=0.5, n=20`."""
    return arranging.regroup(db, caller, project_id=project_id, by=body.by)


@router.delete("/projects/{project_id}/grouping", tags=["runs"])
def restore_runs(project_id: int, caller: SignedIn, db: Db) -> RunsChanged:
    """Put every run back in the variant that it came in."""
    return arranging.restore(db, caller, project_id=project_id)


@router.patch("/projects/{project_id}/runs", tags=["runs"])
def change_runs(project_id: int, body: RunsChange, caller: SignedIn, db: Db) -> RunsChanged:
    """Move these runs to a variant, or leave them out of verdicts."""
    return arranging.change_runs(
        db, caller, project_id=project_id, run_ids=body.runs, variant=body.variant, left_out=body.left_out
    )


class VariantDetails(Body):
    date: datetime | None = None
    commit: str | None = None
    note: str | None = None
    is_baseline: bool | None = None
    accepted: bool | None = None
    left_out: bool | None = None


class NewVariant(VariantDetails):
    name: str


class VariantChange(VariantDetails):
    name: str | None = None
    revision: int | None = None


@router.post("/projects/{project_id}/variants", tags=["variants"])
def put_variant(project_id: int, body: NewVariant, caller: SignedIn, db: Db) -> Variant:
    """Make the variant of this name if there is none, and set the details that are given."""
    return variants.put(db, caller, project_id=project_id, name=body.name, change=VariantUpdate(**dict(body)))


@router.get("/projects/{project_id}/variants", tags=["variants"])
def list_variants(project_id: int, window: Paging, caller: SignedIn, db: Db) -> Page[Variant]:
    return variants.list_variants(db, caller, project_id=project_id, window=window)


@router.get("/variants/{variant_id}", tags=["variants"])
def get_variant(variant_id: int, caller: SignedIn, db: Db) -> Variant:
    return variants.get(db, caller, variant_id=variant_id)


@router.patch("/variants/{variant_id}", tags=["variants"])
def change_variant(variant_id: int, body: VariantChange, caller: SignedIn, db: Db) -> Variant:
    """Change a variant's details.

    Give the `revision` that you read, to be refused if somebody has changed the variant since.
    """
    return variants.change(db, caller, variant_id=variant_id, change=VariantUpdate(**dict(body)))
