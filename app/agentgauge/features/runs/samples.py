"""Measurements as samples, and the shape of every source of samples. A series is reduced again only once it grows."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from typing import Any, Protocol

from sqlalchemy import ColumnElement, Integer, Row, Select, bindparam, func, select, update
from sqlalchemy.orm import InstrumentedAttribute, Session

from agentgauge.access.roles import Caller
from agentgauge.errors import Unavailable
from agentgauge.records.samples import JOURNAL, Samples, Unit
from agentgauge.records.series import Metric, Series
from agentgauge.scoring.series.reducers import reduce_series
from agentgauge.store import series as stored_series
from agentgauge.store.database import Database, batches
from agentgauge.store.nesting import IS_SUPERSEDED
from agentgauge.store.packing import pack_reduction, unpack_reduction
from agentgauge.store.tables.journals import JournalRow
from agentgauge.store.tables.projects import RunRow
from agentgauge.store.tables.series import SeriesRow


@dataclass(frozen=True, slots=True)
class SampleScope:
    """The variants' names and the runs that count, by id. Access has been checked already.

    Where a run's journal and its measurements came apart, both ids have the unit of the measurements. A scope
    `is_part` of a comparison if its samples are to be set beside those of other variants.
    """

    caller: Caller
    project_id: int
    variants: Mapping[int, str]
    runs: Mapping[int, Unit]
    is_part: bool = False

    def holds(self, variant_id: InstrumentedAttribute[int]) -> ColumnElement[bool]:
        """Build the condition that a column names one of the variants, which may be too many for parameters."""
        ids = bindparam(None, list(self.variants), Integer, expanding=True, literal_execute=True)
        return variant_id.in_(ids)


class SampleSource(Protocol):
    def metrics(self, db: Database, scope: SampleScope) -> Iterable[Metric]:
        """List what a tree could name."""

    def samples(self, db: Database, scope: SampleScope, wanted: Collection[str]) -> Iterable[Samples]:
        """Return the samples of the metrics with these names."""


_ROWS_AT_ONCE = 250
_REDUCED_AT_ONCE = 10_000


def metrics(db: Database, scope: SampleScope) -> Iterable[Metric]:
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


def samples(db: Database, scope: SampleScope, wanted: Collection[str]) -> Iterable[Samples]:
    query = (
        select(SeriesRow.id, SeriesRow.run_id, *stored_series.METRIC_COLUMNS, SeriesRow.reduction)
        .join(RunRow)
        .where(*_within(scope))
    )
    metric, runs = cache(Metric), scope.runs
    found: list[Samples] = []
    stale: dict[int, Unit] = {}
    alike: dict[Metric, Metric] = {}
    with db.read() as session:
        for id_, run_id, name, type_, unit, misfit, packed in _rows(session, query, wanted):
            if run_id not in runs:
                continue
            if packed is None:
                stale[id_] = runs[run_id]
            else:
                described = metric(name, type_, unit, "measurement", misfit)
                found.append(Samples(runs[run_id], described, unpack_reduction(packed)))
    for ids in batches(stale, _REDUCED_AT_ONCE):
        with db.read() as session:
            fresh = {
                id_: (
                    len(series),
                    Samples(
                        stale[id_], alike.setdefault(series.metric, series.metric), reduce_series(series)
                    ),
                )
                for id_, series in stored_series.load(session, ids)
            }
        if fresh:
            _remember(db, fresh)
        found += (sample for _, sample in fresh.values())
    return found


@dataclass(frozen=True, slots=True)
class StoredLookup:
    db: Database

    def measured(self, runs: Sequence[Unit]) -> list[set[str]]:
        found: dict[int, set[str]] = {int(run.key): set() for run in runs}
        query = select(SeriesRow.run_id, SeriesRow.metric).where(SeriesRow.type != "category", ~IS_SUPERSEDED)
        with self.db.read() as session:
            for ids in batches(found):
                for run_id, metric in session.execute(query.where(SeriesRow.run_id.in_(ids))):
                    found[run_id].add(metric)
                for run_id in session.scalars(select(JournalRow.run_id).where(JournalRow.run_id.in_(ids))):
                    found[run_id].add(JOURNAL)
        return [found[int(run.key)] for run in runs]

    def series(self, samples: Sequence[Samples]) -> Iterator[tuple[Samples, Series]]:
        wanted = {(int(sample.unit.key), sample.metric.name): sample for sample in samples}
        query = select(SeriesRow.id, SeriesRow.run_id, SeriesRow.metric)
        with self.db.read() as session:
            by_id = {
                id_: wanted[run_id, metric]
                for ids in batches({run_id for run_id, _ in wanted})
                for id_, run_id, metric in session.execute(query.where(SeriesRow.run_id.in_(ids)))
                if (run_id, metric) in wanted
            }
            for id_, series in stored_series.load(session, list(by_id)):
                yield by_id[id_], series


def _rows(
    session: Session, query: Select[*tuple[Any, ...]], names: Collection[str]
) -> Iterator[Row[*tuple[Any, ...]]]:
    """Yield rows a few at a time, because all at once they would keep the garbage collector busy."""
    for batch in batches(names):
        for rows in (
            session.connection().execute(query.where(SeriesRow.metric.in_(batch))).partitions(_ROWS_AT_ONCE)
        ):
            yield from rows


def _within(scope: SampleScope) -> list[ColumnElement[bool]]:
    return [scope.holds(RunRow.variant_id), ~RunRow.hidden, ~RunRow.left_out, ~IS_SUPERSEDED]


def _remember(db: Database, fresh: dict[int, tuple[int, Samples]]) -> None:
    """Cache each reduction, unless its series has grown since it was read. A full disk only makes reading slower."""
    statement = update(SeriesRow).where(
        SeriesRow.id == bindparam("series"), SeriesRow.points == bindparam("read")
    )
    values = [
        {"series": id_, "read": points, "reduction": pack_reduction(sample.reduction)}
        for id_, (points, sample) in sorted(fresh.items())
    ]
    with suppress(Unavailable), db.write() as session:
        session.connection().execute(statement, values)
