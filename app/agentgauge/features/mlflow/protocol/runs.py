"""Starting, reading and ending runs. Keys that we have no use for are ignored, as protobuf ignores them."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Any

import msgspec
from fastapi import APIRouter, Query, Response

from agentgauge.features.mlflow import runs, searching
from agentgauge.features.mlflow.protocol.searches import Search, next_page
from agentgauge.features.mlflow.runs import MlflowRun
from agentgauge.formats.measurements.mlflow import Int64, split_key, values_of
from agentgauge.web.bodies import RawBody, decode, encoded, streamed
from agentgauge.web.dependencies import Db, SignedIn

router = APIRouter(prefix="/api/2.0/mlflow")

_POINTS_AT_ONCE = 5000


class KeyValue(msgspec.Struct):
    key: Annotated[str, msgspec.Meta(min_length=1)]
    value: str = ""


class OfRun(msgspec.Struct):
    """A request about one run. Older clients say `run_uuid`."""

    run_id: str = ""
    run_uuid: str = ""

    @property
    def run(self) -> str:
        return self.run_id or self.run_uuid


class NewMlflowRun(msgspec.Struct):
    experiment_id: str | int = "0"
    run_name: str = ""
    start_time: Int64 = 0
    tags: Sequence[KeyValue] = ()


class RunUpdate(OfRun):
    status: str | None = None
    end_time: Int64 = 0
    run_name: str = ""


@router.post("/runs/create")
def create_run(body: RawBody, caller: SignedIn, db: Db) -> Response:
    new = decode(body, NewMlflowRun)
    run = runs.create(
        db,
        caller,
        experiment=str(new.experiment_id),
        name=new.run_name,
        start_time=int(new.start_time),
        tags={tag.key: tag.value for tag in new.tags},
    )
    return encoded({"run": _whole(run)})


@router.get("/runs/get")
def get_run(caller: SignedIn, db: Db, run_id: str = "", run_uuid: str = "") -> Response:
    return encoded({"run": _whole(runs.get(db, caller, run=run_id or run_uuid))})


@router.post("/runs/search")
def search_runs(body: RawBody, caller: SignedIn, db: Db) -> Response:
    asked = decode(body, Search)
    page = searching.search_runs(
        db,
        caller,
        within=asked.within,
        filter_text=asked.filter or "",
        order_by=asked.order_by,
        window=asked.window,
    )
    return encoded({"runs": [_whole(run) for run in page.items], **next_page(page)})


@router.post("/runs/log-inputs")
@router.post("/runs/outputs")
def log_links(body: RawBody, caller: SignedIn, db: Db) -> Response:
    """Accept a run's inputs and outputs without storing them.

    Datasets are not kept, and a model's id already says which run put it out.
    """
    runs.describe(db, caller, run=decode(body, OfRun).run, need="write")
    return encoded({})


@router.post("/runs/update")
def update_run(body: RawBody, caller: SignedIn, db: Db) -> Response:
    change = decode(body, RunUpdate)
    run = runs.update(
        db, caller, run=change.run, status=change.status, end_time=int(change.end_time), name=change.run_name
    )
    return encoded({"run_info": _info(run)})


@router.get("/metrics/get-history")
def get_history(
    metric_key: str,
    caller: SignedIn,
    db: Db,
    run_id: str = "",
    run_uuid: str = "",
    max_results: Annotated[int, Query(ge=0, le=2**31)] = 0,
    page_token: Annotated[str, Query(pattern=r"^[0-9]{0,18}$")] = "",
) -> Response:
    agent, metric = split_key(metric_key)
    series = runs.history(db, caller, run=run_id or run_uuid, metric=metric, agent=agent)
    start = int(page_token or 0)
    end = min(start + (max_results or len(series)), len(series))
    more = {"next_page_token": str(end)} if end < len(series) else {}
    parts = (slice(at, min(at + _POINTS_AT_ONCE, end)) for at in range(start, end, _POINTS_AT_ONCE))
    return streamed("metrics", (values_of(series.take(part)) for part in parts), **more)


def _whole(run: MlflowRun) -> dict[str, Any]:
    data = {
        "metrics": [value for series in run.latest for value in values_of(series)],
        "params": _pairs(run.parameters),
        "tags": _pairs(run.tags),
    }
    return {"info": _info(run), "data": data, "inputs": {}}


def _info(run: MlflowRun) -> dict[str, Any]:
    return {
        "run_id": run.id,
        "run_uuid": run.id,
        "run_name": run.name,
        "experiment_id": run.experiment,
        "user_id": run.user_id,
        "status": run.status,
        "start_time": run.start_time,
        "artifact_uri": run.artifact_uri,
        "lifecycle_stage": "active",
        **({"end_time": run.end_time} if run.end_time else {}),
    }


def _pairs(values: Mapping[str, str]) -> list[KeyValue]:
    return [KeyValue(key, value) for key, value in values.items()]
