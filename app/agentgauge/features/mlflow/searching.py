"""Finds the runs that MLflow's clients logged, as a script does to resume one."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from sqlalchemy import select

from agentgauge.access.roles import Caller
from agentgauge.features.mlflow import experiments, queries, runs
from agentgauge.features.mlflow.queries import Field, Searchable
from agentgauge.features.mlflow.runs import MlflowRun
from agentgauge.formats.measurements.mlflow import split_key, values_of
from agentgauge.store.database import Database
from agentgauge.store.paging import Page, Window, slice_of
from agentgauge.store.tables.mlflow import MlflowRunRow
from agentgauge.store.tables.projects import ProjectRow, RunRow

RUNS = Searchable(
    ("metrics", "params", "tags"),
    dict.fromkeys(("run_id", "run_name", "status", "user_id", "artifact_uri"), str)
    | dict.fromkeys(("start_time", "end_time"), int),
)


def search_runs(
    db: Database,
    caller: Caller,
    *,
    within: Sequence[str],
    filter_text: str,
    order_by: Sequence[str],
    window: Window,
) -> Page[MlflowRun]:
    """Find the runs of the experiments `within`, the latest started first unless `order_by` says otherwise."""
    query = queries.parse(filter_text, order_by, RUNS)
    metrics = {split_key(field.key)[1] for field in query.fields if field.kind == "metrics"}
    with db.read() as session:
        rows = session.execute(
            # The projects are selected so that the session holds them for `view_of`.
            select(RunRow, MlflowRunRow, ProjectRow)
            .join_from(RunRow, MlflowRunRow)
            .join(ProjectRow)
            .where(RunRow.project_id.in_(experiments.project_ids(session, caller, within)), ~RunRow.hidden)
            .order_by(MlflowRunRow.start_time.desc(), RunRow.id.desc())
        ).all()
        views = {row.id: runs.view_of(session, row, details) for row, details, _ in rows}
        values = {
            (run_id, value.key): float(value.value)
            for run_id, latest in runs.latest_of(session, views, metrics).items()
            for series in latest
            for value in values_of(series)
        }

        def value_of(run_id: int, field: Field) -> Any:
            return values.get((run_id, field.key)) if field.kind == "metrics" else _said(views[run_id], field)

        page = slice_of(query.apply(views, value_of), window)
        latest = runs.latest_of(session, page.items)
        return page.holding(replace(views[run_id], latest=latest[run_id]) for run_id in page.items)


def _said(run: MlflowRun, field: Field) -> Any:
    if field.kind == "attributes":
        return getattr(run, {"run_id": "id", "run_name": "name"}.get(field.key, field.key))
    return (run.parameters if field.kind == "params" else run.tags).get(field.key)
