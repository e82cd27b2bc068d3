"""One metric: its standing in each variant, its curves, a heatmap, and every point."""

from dataclasses import dataclass
from typing import Annotated

from fastapi import APIRouter, Depends, Query, Response

from agentgauge.features.metrics import export, heatmaps, metrics
from agentgauge.features.metrics.heatmaps import Heatmap, HeatmapSubject
from agentgauge.features.metrics.metrics import By, MetricOverview, Order
from agentgauge.features.metrics.selection import MetricSelection
from agentgauge.formats.measurements.posted import json_steps
from agentgauge.scoring.series.curves import Curve
from agentgauge.store.paging import Page
from agentgauge.web.bodies import encoded
from agentgauge.web.dependencies import Db, Paging, SignedIn
from agentgauge.web.downloads import answers_with, csv_download

router = APIRouter(prefix="/projects/{project_id}/metrics", tags=["measurements"])


def _selection(
    metric: str,
    variant: Annotated[tuple[str, ...], Query()] = (),
    run: int | None = None,
    scenario: str | None = None,
    over_agents: str = "mean",
) -> MetricSelection:
    return MetricSelection(metric, variant, run, scenario, over_agents)


Selected = Annotated[MetricSelection, Depends(_selection)]


@dataclass(frozen=True)
class CurvePoints:
    """One curve, as its steps and values. A null value is a gap, where the values were NaN or infinite.

    A variant of several runs also has, at each step, the 95% interval of their mean (`low`, `high`), their
    extremes (`least`, `most`) and their number (`runs`).
    """

    name: str
    variant: str
    run_id: int | None
    thinned: bool
    steps: list[float | None]
    values: list[float | None]
    low: list[float | None] | None = None
    high: list[float | None] | None = None
    least: list[float | None] | None = None
    most: list[float | None] | None = None
    runs: list[int] | None = None


@router.get("/summary")
def get_summary(project_id: int, selection: Selected, caller: SignedIn, db: Db) -> MetricOverview:
    """Say where the metric ends in each variant, with running runs counted."""
    return metrics.load(db, caller, project_id=project_id, selection=selection).summary


@router.get("/curves", response_model=Page[CurvePoints])
def get_curves(
    project_id: int,
    selection: Selected,
    window: Paging,
    caller: SignedIn,
    db: Db,
    by: By = "variant",
    agent: str | None = None,
    order: Order = "newest",
) -> Response:
    """List the metric's curves by variant, by run or by agent.

    Long curves are thinned, keeping their spikes. Curves by agent need a `run`.
    """
    measured = metrics.load(db, caller, project_id=project_id, selection=selection)
    page = metrics.curves(db, measured, by=by, window=window, agent=agent, order=order)
    return encoded(page.holding(_line(curve) for curve in page.items))


@router.get("/heatmap")
def get_heatmap(
    project_id: int,
    x: str,
    y: str,
    caller: SignedIn,
    db: Db,
    metric: str | None = None,
    over_steps: str = "last",
    over_agents: str = "mean",
    node: str | None = None,
    tree: int | None = None,
    before: str | None = None,
) -> Heatmap:
    """Tabulate a metric over the parameters `x` and `y`. Without a `metric`, a node's score: by default the root's.

    It reads the newest builds, or those just `before` one, up to 150,000 values. Its `finding` says if that is not all.
    """
    subject = HeatmapSubject(metric, over_steps, node, tree, over_agents)
    return heatmaps.heatmap(db, caller, project_id=project_id, subject=subject, x=x, y=y, before=before)


@router.get("/export", response_class=Response, responses=answers_with("text/csv"))
def export_points(project_id: int, selection: Selected, caller: SignedIn, db: Db) -> Response:
    """Download every point, as CSV that can be imported again."""
    rows = export.rows(db, caller, project_id=project_id, selection=selection)
    return csv_download(export.COLUMNS, rows, selection.metric)


def _line(curve: Curve) -> CurvePoints:
    band = curve.band
    spread = () if band is None else (band.low, band.high, band.least, band.most, band.runs)
    steps, values = json_steps(curve.steps), curve.values.tolist()
    return CurvePoints(
        curve.name, curve.variant, curve.run_id, curve.thinned, steps, values, *(a.tolist() for a in spread)
    )
