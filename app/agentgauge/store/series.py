"""Appends to and reads packed series, within the caller's transaction."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cache
from itertools import groupby, zip_longest

from sqlalchemy import Connection, Integer, bindparam, delete, insert, literal, select, update
from sqlalchemy.orm import Session, aliased

from agentgauge.errors import BadInput
from agentgauge.records.series import Metric, Series, ValueType, concatenate
from agentgauge.store.database import batches, connection_of
from agentgauge.store.packing import pack_series, unpack_series
from agentgauge.store.prepared import Prepared
from agentgauge.store.tables.series import ChunkRow, SeriesRow
from agentgauge.wording import quoted

# A live run sends a few points at a time. Once this many small chunks trail a series they become one,
# which keeps both the cost of an append and the number of rows to read low. A full batch of MLflow's
# is not small: merging those would only write every point twice.
SMALL_CHUNK_POINTS = 1000
MOST_LOOSE_CHUNKS = 32

METRIC_COLUMNS = (SeriesRow.metric, SeriesRow.type, SeriesRow.unit, SeriesRow.misfit)

_ADD_SERIES = Prepared(
    insert(SeriesRow)
    .inline()
    .values(
        run_id=bindparam("run"),
        metric=bindparam("name"),
        **{name: bindparam(name) for name in ("type", "unit", "misfit", "points", "loose")},
    )
)
_IS_ITS_ALIAS = (SeriesRow.run_id == bindparam("run")) & (SeriesRow.alias_of == bindparam("name"))
_MOVE_TAIL = Prepared(
    update(SeriesRow)
    .where((SeriesRow.id == bindparam("tail")) | _IS_ITS_ALIAS)
    .values(reduction=None, unit=bindparam("unit"), points=bindparam("points"), loose=bindparam("loose"))
)
_ADD_CHUNK = Prepared(insert(ChunkRow))
_OF_TAIL = ChunkRow.series_id == bindparam("tail")
_LAST_CHUNKS = Prepared(
    select(ChunkRow.first, ChunkRow.data)
    .where(_OF_TAIL)
    .order_by(ChunkRow.first.desc())
    .limit(bindparam("count", type_=Integer))
)
_DROP_CHUNKS = Prepared(delete(ChunkRow).where(_OF_TAIL, ChunkRow.first >= bindparam("first")))

_ORIGINAL = aliased(SeriesRow)
_WITH_ORIGINALS = select(SeriesRow.id, _ORIGINAL.id, *METRIC_COLUMNS).outerjoin(
    _ORIGINAL, (_ORIGINAL.run_id == SeriesRow.run_id) & (_ORIGINAL.metric == SeriesRow.alias_of)
)

# A run's id and a metric's name.
_Key = tuple[int, str]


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
    grouped: defaultdict[_Key, list[Series]] = defaultdict(list)
    for run_id, part in parts:
        if len(part):
            grouped[run_id, part.metric.name].append(part)
    has_new = False
    for keys in batches(grouped):
        has_new |= _append(connection_of(session), {key: grouped[key] for key in keys})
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


def _append(connection: Connection, grouped: dict[_Key, list[Series]]) -> bool:
    tails = _tails(connection, grouped)
    chunks, moves, new = {}, [], {}
    for key, parts in grouped.items():
        tail = tails.get(key) or _Tail(0, parts[0].metric, points=0, loose=0)
        chunks[key] = _extend(connection, tail, parts)
        metric = tail.metric
        row = {"run": key[0], "name": key[1], "unit": metric.unit, "points": tail.points, "loose": tail.loose}
        if key in tails:
            moves.append(row | {"tail": tail.id})
        else:
            new[key] = row | {"type": metric.type, "misfit": metric.misfit}
    if moves:
        _MOVE_TAIL.change(connection, moves)
    if new:
        _ADD_SERIES.change(connection, new.values())
        tails |= _tails(connection, new)
    _ADD_CHUNK.change(
        connection,
        ({"series_id": tails[key].id, "first": first, "data": data} for key, (first, data) in chunks.items()),
    )
    return bool(new)


def _extend(connection: Connection, tail: _Tail, parts: list[Series]) -> tuple[int, bytes]:
    """Move the tail past the parts, and return their chunk with the position of its first point."""
    for part in parts:
        tail.metric = _agreed(tail.metric, part.metric)
    series = concatenate(parts)
    tail.points += len(series)
    if len(series) < SMALL_CHUNK_POINTS and tail.loose + 1 >= MOST_LOOSE_CHUNKS:
        series, tail.loose = concatenate([*_take_loose(connection, tail), series]), 0
    tail.loose = tail.loose + 1 if len(series) < SMALL_CHUNK_POINTS else 0
    return tail.points - len(series), pack_series(series)


def _tails(connection: Connection, keys: Collection[_Key]) -> dict[_Key, _Tail]:
    """Find the end of each series that is stored. An alias of one of these names is removed."""
    runs, names = _padded("r", {id_ for id_, _ in keys}), _padded("n", {name for _, name in keys})
    rows = _find_tails(len(runs), len(names)).rows(connection, runs | names)
    tails, aliases = {}, []
    for id_, run_id, points, loose, alias_of, name, type_, unit in rows:
        if (run_id, name) not in keys:
            continue
        if alias_of is None:
            tails[run_id, name] = _Tail(id_, Metric(name, type_, unit), points, loose)
        else:
            aliases.append(id_)
    if aliases:
        connection.execute(delete(SeriesRow).where(SeriesRow.id.in_(aliases)))
    return tails


@cache
def _find_tails(
    runs: int, names: int
) -> Prepared[int, int, int, int, str | None, str, ValueType, str | None]:
    row = SeriesRow
    return Prepared(
        select(row.id, row.run_id, row.points, row.loose, row.alias_of, row.metric, row.type, row.unit).where(
            row.run_id.in_([bindparam(f"r{at}", type_=row.run_id.type) for at in range(runs)]),
            row.metric.in_([bindparam(f"n{at}", type_=row.metric.type) for at in range(names)]),
        )
    )


def _padded(prefix: str, values: Collection[object]) -> dict[str, object]:
    """Number the values, and add nulls up to a power of two, so that a few statements serve every batch."""
    size = 1 << (len(values) - 1).bit_length()
    return {f"{prefix}{at}": value for at, value in zip_longest(range(size), values)}


def _agreed(stored: Metric, given: Metric) -> Metric:
    if given.type != stored.type:
        raise BadInput(
            given.misfit
            or f"The metric {quoted(stored.name)} is a {stored.type} in this run, but these values are of type "
            f"{given.type}. Give them another metric name."
        )
    if stored.unit and given.unit and given.unit != stored.unit:
        raise BadInput(
            f"The metric {quoted(stored.name)} is in {quoted(stored.unit)} in this run, but these values are in "
            f"{quoted(given.unit)}. Convert them, or give them another metric name."
        )
    return replace(stored, unit=given.unit) if given.unit and not stored.unit else stored


def _take_loose(connection: Connection, tail: _Tail) -> list[Series]:
    """Remove the small chunks at the end of a series, and return them in order."""
    rows = _LAST_CHUNKS.rows(connection, {"tail": tail.id, "count": tail.loose})
    _DROP_CHUNKS.change(connection, [{"tail": tail.id, "first": rows[-1][0]}])
    return [unpack_series(data, tail.metric) for _, data in reversed(rows)]
