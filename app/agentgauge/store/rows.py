"""Copies and erases a table's rows in batches, so that memory stays bounded and other writers can go between."""

from collections.abc import Iterator
from itertools import accumulate
from typing import Any

from sqlalchemy import (
    ColumnElement,
    Connection,
    ForeignKey,
    LargeBinary,
    Table,
    bindparam,
    delete,
    func,
    insert,
    literal,
    select,
    true,
)

from agentgauge.store.database import Database
from agentgauge.store.tables import metadata

Values = dict[str, Any]

_ROWS_AT_ONCE = 1000
_PACKED_ROWS_AT_ONCE = 16
_BYTES_AT_ONCE = 8 * 2**20


_ROWS_ERASED_AT_ONCE = 500


def read_rows(
    source: Connection, table: Table, where: ColumnElement[bool] | None = None
) -> Iterator[list[Values]]:
    """Yield rows in the order of their keys, in batches that stay small however large the rows are."""
    packed = [column.name for column in table.c if isinstance(column.type, LargeBinary)]
    query = select(table).where(true() if where is None else where).order_by(*table.primary_key)
    batch: list[Values] = []
    size = 0
    with source.execute(
        query.execution_options(yield_per=_PACKED_ROWS_AT_ONCE if packed else _ROWS_AT_ONCE)
    ) as rows:
        for row in rows.mappings():
            batch.append(dict(row))
            size += sum(len(row[name] or b"") for name in packed)
            if len(batch) == _ROWS_AT_ONCE or size > _BYTES_AT_ONCE:
                yield batch
                batch, size = [], 0
    if batch:
        yield batch


def copy_rows(
    source: Connection, target: Connection, table: Table, where: ColumnElement[bool] | None = None
) -> None:
    """Copy rows as they are, ids and all."""
    for batch in read_rows(source, table, where):
        target.execute(insert(table), batch)
    key = table.autoincrement_column
    if key is not None and target.dialect.name == "postgresql":
        counter = func.pg_get_serial_sequence(table.name, key.name)
        target.execute(select(func.setval(counter, func.coalesce(func.max(key), 0) + 1, False)))


def erase(db: Database, table: Table, where: ColumnElement[bool]) -> None:
    """Delete rows with all their parts.

    The rows must already be out of everybody's reach for good, since they are half gone meanwhile. Each row goes
    after its parts, so whatever a crash leaves can be found and erased later.
    """
    keys = list(table.primary_key)
    packed = (
        func.coalesce(func.length(column), 0) for column in table.c if isinstance(column.type, LargeBinary)
    )
    query = select(sum(packed, literal(0)).label("bytes"), *keys).where(where).limit(_ROWS_ERASED_AT_ONCE)
    removal = delete(table).where(*(key == bindparam(key.name) for key in keys))
    while True:
        with db.read() as session:
            rows = session.connection().execute(query).mappings().all()
        if not rows:
            return
        fitting = sum(size <= _BYTES_AT_ONCE for size in accumulate(row["bytes"] for row in rows))
        rows = rows[: max(1, fitting)]
        for link in _links_to(table):
            erase(db, link.parent.table, link.parent.in_([row[link.column.name] for row in rows]))
        with db.giving_way(), db.write() as session:
            session.connection().execute(removal, [{key.name: row[key.name] for key in keys} for row in rows])


def _links_to(table: Table) -> list[ForeignKey]:
    """Return the keys by which rows of other tables are parts of this one's."""
    others = (other for other in reversed(metadata().sorted_tables) if other is not table)
    keys = (key for other in others for key in other.foreign_keys)
    return [key for key in keys if key.column.table is table and key.ondelete == "CASCADE"]
