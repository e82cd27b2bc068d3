"""Posting measurements and reading a series. Both are hot, so neither makes a pydantic object per point."""

from dataclasses import dataclass
from typing import Any

import msgspec
import numpy as np
from fastapi import APIRouter, Response

from agentgauge.features.runs import measurements
from agentgauge.features.runs.receipts import Receipt
from agentgauge.features.samples import samples
from agentgauge.formats.json_columns import json_numbers, json_steps
from agentgauge.formats.measurements.posted import Point, series_of
from agentgauge.records.series import Metric, Series
from agentgauge.store.paging import Page, slice_of
from agentgauge.web.bodies import RawBody, declares, decode, encoded
from agentgauge.web.dependencies import Db, Paging, SignedIn

router = APIRouter(tags=["measurements"])


class Batch(msgspec.Struct, forbid_unknown_fields=True):
    points: list[Point]
    key: str | None = None


@dataclass(frozen=True)
class Points:
    """A series as lists, with one element of each for each point.

    `times` and `agents` are null where no point has one.
    """

    steps: list[float | None]
    values: list[float | bool | str]
    times: list[float | None] | None
    agents: list[str | None] | None
    unit: str | None


@router.post("/runs/{run_id}/measurements", openapi_extra=declares(Batch))
def add_measurements(run_id: int, body: RawBody, caller: SignedIn, db: Db) -> Receipt:
    """Add points to a run, and answer once they are all on disk. Sending a `key` again changes nothing."""
    batch = decode(body, Batch)
    return measurements.record(db, caller, run_id=run_id, series=series_of(batch.points), key=batch.key)


@router.get("/runs/{run_id}/series", response_model=Points)
def get_series(run_id: int, metric: str, caller: SignedIn, db: Db, agent: str | None = None) -> Response:
    """Return every point of a metric, by step."""
    return encoded(_points(measurements.read(db, caller, run_id=run_id, metric=metric, agent=agent)))


@router.get("/projects/{project_id}/metrics")
def list_metrics(project_id: int, window: Paging, caller: SignedIn, db: Db) -> Page[Metric]:
    """List everything that a tree can name: measurements, journal figures, ratings and anytime scores."""
    return slice_of(samples.list_metrics(db, caller, project_id=project_id), window)


def _points(series: Series) -> Points:
    names = (*series.agents, None)
    return Points(
        steps=[None] * len(series) if series.steps is None else json_steps(series.steps),
        values=_values(series),
        times=None if series.times is None else series.times.tolist(),
        agents=None if series.agent_codes is None else [names[code] for code in series.agent_codes.tolist()],
        unit=series.metric.unit,
    )


def _values(series: Series) -> list[Any]:
    if series.metric.type == "category":
        return [series.categories[code] for code in series.values.astype(np.intp).tolist()]
    return (
        series.values.astype(bool).tolist()
        if series.metric.type == "boolean"
        else json_numbers(series.values)
    )
