"""Measurements as samples. Each series is reduced once, and again only after it has grown."""

from collections.abc import Collection, Iterable
from contextlib import suppress
from functools import cache
from typing import Any

from sqlalchemy import ColumnElement, Row, bindparam, func, select, update

from agentgauge.errors import Unavailable
from agentgauge.records.samples import Reduction, Samples
from agentgauge.records.series import Metric
from agentgauge.scoring.series.reducers import reduce_series
from agentgauge.services.sources import Scope
from agentgauge.store import series as stored_series
from agentgauge.store.batches import batches
from agentgauge.store.database import Database
from agentgauge.store.packing import pack_reduction, unpack_reduction
from agentgauge.store.tables.projects import RunRow
from agentgauge.store.tables.series import SeriesRow

# With more variants than this, it is quicker to read the project's series and skip the few others.
_FEW_VARIANTS = 500


def metrics(db: Database, scope: Scope) -> Iterable[Metric]:
    described = (SeriesRow.metric, SeriesRow.type, SeriesRow.unit)
    query = (
        select(*described, func.min(SeriesRow.misfit))
        .join(RunRow)
        .where(*_within(scope))
        .group_by(*described)
        .order_by(func.min(SeriesRow.id))
    )
    with db.read() as session:
        return [
            Metric(name, type_, unit, misfit=misfit) for name, type_, unit, misfit in session.execute(query)
        ]


def samples(db: Database, scope: Scope, wanted: Collection[str]) -> Iterable[Samples]:
    query = (
        select(SeriesRow.id, SeriesRow.run_id, *stored_series.METRIC_COLUMNS, SeriesRow.reduction)
        .join(RunRow)
        .where(*_within(scope))
    )
    rows: list[Row[*tuple[Any, ...]]] = []
    with db.read() as session:
        for names in batches(wanted):
            rows += session.connection().execute(query.where(SeriesRow.metric.in_(names))).all()
        stale = [row[0] for row in rows if row[-1] is None and row[1] in scope.runs]
        fresh = {
            id_: (len(series), reduce_series(series)) for id_, series in stored_series.load(session, stale)
        }
    if fresh:
        _remember(db, fresh)
    metric = cache(Metric)
    return [
        Samples(
            scope.runs[run_id],
            metric(name, type_, unit, "measurement", misfit),
            fresh[id_][1] if packed is None else unpack_reduction(packed),
        )
        for id_, run_id, name, type_, unit, misfit, packed in rows
        if run_id in scope.runs
    ]


def _within(scope: Scope) -> list[ColumnElement[bool]]:
    few = len(scope.variants) <= _FEW_VARIANTS
    owner = RunRow.variant_id.in_(scope.variants) if few else RunRow.project_id == scope.project_id
    return [owner, ~RunRow.hidden, ~RunRow.left_out]


def _remember(db: Database, fresh: dict[int, tuple[int, Reduction]]) -> None:
    """Cache each reduction, unless its series has grown since it was read. A full disk only makes reading slower."""
    statement = update(SeriesRow).where(
        SeriesRow.id == bindparam("series"), SeriesRow.points == bindparam("read")
    )
    values = [
        {"series": id_, "read": points, "reduction": pack_reduction(reduction)}
        for id_, (points, reduction) in sorted(fresh.items())
    ]
    with suppress(Unavailable), db.write() as session:
        session.connection().execute(statement, values)
