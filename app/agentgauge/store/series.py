"""Appends to and reads packed series, within the caller's transaction."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import groupby

from sqlalchemy import bindparam, delete, insert, literal, select, update
from sqlalchemy.orm import Session, aliased

from agentgauge.errors import BadInput
from agentgauge.records.series import Metric, Series, concatenate
from agentgauge.store.database import batches
from agentgauge.store.packing import pack_series, unpack_series
from agentgauge.store.tables.series import ChunkRow, SeriesRow
from agentgauge.wording import quoted

# A live run sends a few points at a time. Once this many small chunks trail a series they become one,
# which keeps both the cost of an append and the number of rows to read low. A full batch of MLflow's
# is not small: merging those would only write every point twice.
SMALL_CHUNK_POINTS = 1000
MOST_LOOSE_CHUNKS = 32

METRIC_COLUMNS = (SeriesRow.metric, SeriesRow.type, SeriesRow.unit, SeriesRow.misfit)

# Every batch runs these, and building a statement takes longer than running it.
_TAIL_COLUMNS = (
    SeriesRow.id,
    SeriesRow.run_id,
    SeriesRow.points,
    SeriesRow.loose,
    SeriesRow.alias_of,
    *METRIC_COLUMNS,
)
_FIND_TAILS = select(*_TAIL_COLUMNS).where(
    SeriesRow.run_id.in_(bindparam("runs")), SeriesRow.metric.in_(bindparam("names"))
)
_IS_ITS_ALIAS = (SeriesRow.run_id == bindparam("run")) & (SeriesRow.alias_of == bindparam("name"))
_MOVE_TAIL = (
    update(SeriesRow).where((SeriesRow.id == bindparam("tail")) | _IS_ITS_ALIAS).values(reduction=None)
)
_ADD_CHUNK = insert(ChunkRow)

_ORIGINAL = aliased(SeriesRow)
_WITH_ORIGINALS = select(SeriesRow.id, _ORIGINAL.id, *METRIC_COLUMNS).outerjoin(
    _ORIGINAL, (_ORIGINAL.run_id == SeriesRow.run_id) & (_ORIGINAL.metric == SeriesRow.alias_of)
)


@dataclass(slots=True)
class _Tail:
    """Where a stored series ends."""

    id: int
    metric: Metric
    points: int
    loose: int


def append(session: Session, parts: Iterable[tuple[int, Series]]) -> bool:
    """Add each series to the run with that id, and return whether any is new to its run.

    A change of a stored series' type or unit is refused. Points that come under an alias's name replace the alias.
    """
    grouped: defaultdict[tuple[int, str], list[Series]] = defaultdict(list)
    for run_id, part in parts:
        if len(part):
            grouped[run_id, part.metric.name].append(part)
    has_new = False
    for keys in batches(grouped):
        has_new |= _append(session, {key: grouped[key] for key in keys})
    return has_new


def set_aliases(session: Session, run_id: int, wanted: Mapping[str, str]) -> None:
    """Make these the run's aliases, each by its name, where the run has the original and no series of that name."""
    connection, own = session.connection(), SeriesRow.run_id == run_id
    stored = dict(connection.execute(select(SeriesRow.metric, SeriesRow.alias_of).where(own)).all())
    stale = [name for name, original in stored.items() if original not in (None, wanted.get(name))]
    if stale:
        connection.execute(delete(SeriesRow).where(own, SeriesRow.metric.in_(stale)))
    copied = ("run_id", "type", "unit", "misfit", "points", "loose")
    for name, original in wanted.items():
        if name in stale or name not in stored:
            row = select(literal(name), SeriesRow.metric, *(getattr(SeriesRow, column) for column in copied))
            row = row.where(own, SeriesRow.metric == original, SeriesRow.alias_of.is_(None))
            connection.execute(insert(SeriesRow).from_select(("metric", "alias_of", *copied), row))


def load(session: Session, series_ids: Collection[int]) -> Iterator[tuple[int, Series]]:
    """Yield each series with its id, whole and in arrival order. Only one is held in memory at a time."""
    for ids in batches(series_ids):
        readers = defaultdict(list)
        for id_, original, name, type_, unit, misfit in session.execute(
            _WITH_ORIGINALS.where(SeriesRow.id.in_(ids))
        ):
            readers[original or id_].append((id_, Metric(name, type_, unit, misfit=misfit)))
        chunks = session.connection().execute(
            select(ChunkRow.series_id, ChunkRow.data)
            .where(ChunkRow.series_id.in_(readers))
            .order_by(ChunkRow.series_id, ChunkRow.first)
            .execution_options(yield_per=100)
        )
        for holder, rows in groupby(chunks, key=lambda row: row.series_id):
            packed = [row.data for row in rows]
            for id_, metric in readers[holder]:
                yield id_, concatenate([unpack_series(data, metric) for data in packed])


def _append(session: Session, grouped: dict[tuple[int, str], list[Series]]) -> bool:
    tails = _tails(session, grouped)
    has_new = any(tail.points == 0 for tail in tails.values())
    chunks = []
    for key, parts in grouped.items():
        tail = tails[key]
        for part in parts:
            tail.metric = _agreed(tail.metric, part.metric)
        series = concatenate(parts)
        first, tail.points = tail.points, tail.points + len(series)
        if len(series) < SMALL_CHUNK_POINTS and tail.loose + 1 >= MOST_LOOSE_CHUNKS:
            series = concatenate([*_take_loose(session, tail), series])
            first, tail.loose = tail.points - len(series), 0
        tail.loose = tail.loose + 1 if len(series) < SMALL_CHUNK_POINTS else 0
        chunks.append({"series_id": tail.id, "first": first, "data": pack_series(series)})
    connection = session.connection()
    connection.execute(_ADD_CHUNK, chunks)
    moves = [
        {
            "tail": t.id,
            "run": run_id,
            "name": name,
            "unit": t.metric.unit,
            "points": t.points,
            "loose": t.loose,
        }
        for (run_id, name), t in tails.items()
    ]
    connection.execute(_MOVE_TAIL, moves)
    return has_new


def _tails(session: Session, grouped: dict[tuple[int, str], list[Series]]) -> dict[tuple[int, str], _Tail]:
    """Find the stored end of each series, making an empty one where there is none."""
    connection = session.connection()
    wanted = {"runs": list({run_id for run_id, _ in grouped}), "names": list({name for _, name in grouped})}
    rows = [row for row in connection.execute(_FIND_TAILS, wanted) if (row.run_id, row.metric) in grouped]
    if aliases := [row.id for row in rows if row.alias_of is not None]:
        connection.execute(delete(SeriesRow).where(SeriesRow.id.in_(aliases)))
        rows = [row for row in rows if row.alias_of is None]
    stored = {(row.run_id, row.metric) for row in rows}
    new = [(key[0], parts[0].metric) for key, parts in grouped.items() if key not in stored]
    if new:
        values = [
            {"run_id": id_, "metric": m.name, "type": m.type, "unit": m.unit, "misfit": m.misfit}
            for id_, m in new
        ]
        rows += connection.execute(
            insert(SeriesRow).values(points=0, loose=0).returning(*_TAIL_COLUMNS), values
        )
    return {
        (row.run_id, row.metric): _Tail(row.id, Metric(row.metric, row.type, row.unit), row.points, row.loose)
        for row in rows
    }


def _agreed(stored: Metric, given: Metric) -> Metric:
    name = quoted(stored.name)
    if given.type != stored.type:
        raise BadInput(
            given.misfit
            or f"The metric {name} is a {stored.type} in this run, but these values are of type {given.type}. "
            "Give them another metric name."
        )
    if stored.unit and given.unit and given.unit != stored.unit:
        raise BadInput(
            f"The metric {name} is in {quoted(stored.unit)} in this run, but these values are in "
            f"{quoted(given.unit)}. Convert them, or give them another metric name."
        )
    return replace(stored, unit=given.unit) if given.unit and not stored.unit else stored


def _take_loose(session: Session, tail: _Tail) -> list[Series]:
    """Remove the small chunks at the end of a series, and return them in order."""
    own = ChunkRow.series_id == tail.id
    rows = session.execute(
        select(ChunkRow.first, ChunkRow.data).where(own).order_by(ChunkRow.first.desc()).limit(tail.loose)
    ).all()
    session.connection().execute(delete(ChunkRow).where(own, ChunkRow.first >= rows[-1].first))
    return [unpack_series(row.data, tail.metric) for row in reversed(rows)]
