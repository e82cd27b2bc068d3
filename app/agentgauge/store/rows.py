"""Streams the rows of a table from one database to another."""

from collections.abc import Iterator
from typing import Any

from sqlalchemy import ColumnElement, Connection, LargeBinary, Table, func, insert, select, true

Values = dict[str, Any]

_ROWS_AT_ONCE = 1000
_PACKED_ROWS_AT_ONCE = 16
_BYTES_AT_ONCE = 8 * 2**20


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
