"""Finds the runs that MLflow's clients logged, as a script does to resume one."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from typing import Any

from sqlalchemy import ColumnElement, Text, cast, select
from sqlalchemy.orm import Session

from agentgauge.access.roles import Caller
from agentgauge.features.mlflow import experiments, queries, runs
from agentgauge.features.mlflow.matching.rules import RUN_NAME
from agentgauge.features.mlflow.queries import Field, Query, Searchable
from agentgauge.features.mlflow.runs import MlflowRun
from agentgauge.formats.measurements.mlflow import split_key, values_of
from agentgauge.store.database import Database, batches
from agentgauge.store.paging import Page, Window, slice_of
from agentgauge.store.tables.mlflow import MlflowRunRow
from agentgauge.store.tables.projects import MAY_BE_MLFLOWS, ProjectRow, RunRow

RUNS = Searchable(
    ("metrics", "params", "tags"),
    dict.fromkeys(("run_id", "run_name", "status", "user_id", "artifact_uri"), str)
    | dict.fromkeys(("start_time", "end_time"), int),
)
RUNS_AT_ONCE = 500

# Printable ASCII, without quotes or backslashes.
_PLAIN = re.compile(r"[ !#-\[\]-~]{0,500}")

# A run's id, and its value of each field that a search names.
_Values = tuple[int, dict[Field, Any]]


def search_runs(
    db: Database,
    caller: Caller,
    *,
    within: Sequence[str],
    filter_text: str,
    order_by: Sequence[str],
    window: Window,
) -> Page[MlflowRun]:
    """Find the runs of the experiments `within`, the latest started first unless `order_by` says otherwise.

    The page's `total` only tells whether more follow, since a search without an order stops once its page is full.
    """
    query = queries.parse(filter_text, order_by, RUNS)
    with db.read() as session:
        candidates = (
            select(RunRow.id)
            .join(MlflowRunRow)
            .where(RunRow.project_id.in_(experiments.project_ids(session, caller, within)))
            .where(MAY_BE_MLFLOWS, ~RunRow.hidden, *_narrowings(query))
            .order_by(MlflowRunRow.start_time.desc(), RunRow.id.desc())
        )
        found: list[_Values] = []
        for ids in batches(session.connection().scalars(candidates).all(), RUNS_AT_ONCE):
            found += query.apply(_values(session, ids, query.fields), _value_of)
            if not query.orderings and len(found) > window.offset + window.limit:
                break
        page = slice_of([run_id for run_id, _ in query.apply(found, _value_of)], window)
        views, latest = _views(session, page.items), runs.latest_of(session, page.items)
        return page.holding(replace(views[run_id], latest=latest[run_id]) for run_id in page.items)


def _narrowings(query: Query) -> Iterator[ColumnElement[bool]]:
    """Yield conditions that every run which matches meets, and few others do."""
    for field, text in query.texts:
        # JSON writes any other text in its own way.
        if not _PLAIN.fullmatch(text):
            continue
        if field in (Field("attributes", "run_name"), Field("tags", RUN_NAME)):
            yield RunRow.name == text
        elif field.kind in ("params", "tags"):
            stored = RunRow.parameters if field.kind == "params" else MlflowRunRow.tags
            yield cast(stored, Text).contains(f'"{text}"', autoescape=True)


def _values(session: Session, run_ids: Sequence[int], fields: Collection[Field]) -> list[_Values]:
    """Read these fields of each run."""
    metrics = {split_key(field.key)[1] for field in fields if field.kind == "metrics"}
    views = _views(session, run_ids) if any(field.kind != "metrics" for field in fields) else {}
    latest = {
        (run_id, value.key): float(value.value)
        for run_id, own in runs.latest_of(session, run_ids if metrics else (), metrics).items()
        for series in own
        for value in values_of(series)
    }

    def value(run_id: int, field: Field) -> Any:
        return latest.get((run_id, field.key)) if field.kind == "metrics" else _said(views[run_id], field)

    return [(run_id, {field: value(run_id, field) for field in fields}) for run_id in run_ids]


def _value_of(run: _Values, field: Field) -> Any:
    return run[1][field]


def _views(session: Session, run_ids: Sequence[int]) -> dict[int, MlflowRun]:
    # The projects are selected so that the session holds them for `view_of`.
    query = select(RunRow, MlflowRunRow, ProjectRow).join_from(RunRow, MlflowRunRow).join(ProjectRow)
    return {
        row.id: runs.view_of(session, row, details)
        for ids in batches(run_ids)
        for row, details, _ in session.execute(query.where(RunRow.id.in_(ids))).all()
    }


def _said(run: MlflowRun, field: Field) -> Any:
    if field.kind == "attributes":
        return getattr(run, {"run_id": "id", "run_name": "name"}.get(field.key, field.key))
    return (run.parameters if field.kind == "params" else run.tags).get(field.key)
