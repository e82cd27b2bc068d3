"""What is logged to a run: metrics, parameters and tags. A script may send thousands of these calls."""

import hashlib
from collections.abc import Callable, Sequence

import numpy as np
from fastapi import APIRouter
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from agentgauge.access.roles import Caller
from agentgauge.features.mlflow import runs
from agentgauge.features.mlflow.protocol.runs import KeyValue, OfRun
from agentgauge.formats.measurements.mlflow import Value, series_of
from agentgauge.store.database import Database
from agentgauge.web.batches import take_batch
from agentgauge.web.bodies import decode, encoded


class LogBatch(OfRun):
    metrics: Sequence[Value] = ()
    params: Sequence[KeyValue] = ()
    tags: Sequence[KeyValue] = ()


def log_batch(db: Database, caller: Caller, body: bytes) -> None:
    batch = decode(body, LogBatch)
    # `log_model` logs a run's values over again, to tie them to the model.
    if b'"model_id"' in body:
        batch.metrics = runs.unlogged(db, caller, run=batch.run, values=batch.metrics)
    _log(db, caller, batch, body)


def log_metric(db: Database, caller: Caller, body: bytes) -> None:
    _log(db, caller, LogBatch(decode(body, OfRun).run, metrics=[decode(body, Value)]), body)


def log_parameter(db: Database, caller: Caller, body: bytes) -> None:
    _log(db, caller, LogBatch(decode(body, OfRun).run, params=[decode(body, KeyValue)]), body)


def set_tag(db: Database, caller: Caller, body: bytes) -> None:
    _log(db, caller, LogBatch(decode(body, OfRun).run, tags=[decode(body, KeyValue)]), body)


def delete_tag(db: Database, caller: Caller, body: bytes) -> None:
    runs.log(db, caller, run=decode(body, OfRun).run, tags={decode(body, KeyValue).key: None})


def _log(db: Database, caller: Caller, batch: LogBatch, body: bytes) -> None:
    series = series_of(batch.metrics)
    # The client resends what it got no answer to. The same point at a step counts once anyway, but at
    # step 0 every value counts, so there the request itself, with its timestamps, is the key.
    at_step_0 = any(part.steps is not None and np.count_nonzero(part.steps) < len(part) for part in series)
    runs.log(
        db,
        caller,
        run=batch.run,
        series=series,
        parameters=[(pair.key, pair.value) for pair in batch.params],
        tags={pair.key: pair.value for pair in batch.tags},
        key=hashlib.sha256(body).hexdigest()[:32] if at_step_0 else None,
    )


def _route(call: str, store: Callable[[Database, Caller, bytes], None]) -> Route:
    async def answer(request: Request) -> Response:
        await take_batch(request, store)
        return encoded({})

    return Route(f"/api/2.0/mlflow/runs/{call}", answer, methods=["POST"], name=store.__name__)


# These are Starlette's own routes, since FastAPI's would add a fifth to the cost of a point.
router = APIRouter(
    routes=[
        _route("log-metric", log_metric),
        _route("log-batch", log_batch),
        _route("log-parameter", log_parameter),
        _route("set-tag", set_tag),
        _route("delete-tag", delete_tag),
    ]
)
