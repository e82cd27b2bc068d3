"""Deletes rows and all that belongs to them, in transactions short enough for other writers to go between."""

from itertools import accumulate

from sqlalchemy import ColumnElement, ForeignKey, LargeBinary, Table, bindparam, delete, func, literal, select

from agentgauge.store.database import Database
from agentgauge.store.tables import metadata

_ROWS_AT_ONCE = 500
_BYTES_AT_ONCE = 8 * 2**20


def erase(db: Database, table: Table, where: ColumnElement[bool]) -> None:
    """Delete rows with all their parts.

    The rows must already be out of everybody's reach for good, since they are half gone meanwhile. Each row goes
    after its parts, so whatever a crash leaves can be found and erased later.
    """
    keys = list(table.primary_key)
    packed = (
        func.coalesce(func.length(column), 0) for column in table.c if isinstance(column.type, LargeBinary)
    )
    query = select(sum(packed, literal(0)).label("bytes"), *keys).where(where).limit(_ROWS_AT_ONCE)
    removal = delete(table).where(*(key == bindparam(key.name) for key in keys))
    while True:
        with db.read() as session:
            rows = session.connection().execute(query).mappings().all()
        if not rows:
            return
        rows = rows[
            : max(1, sum(size <= _BYTES_AT_ONCE for size in accumulate(row["bytes"] for row in rows)))
        ]
        for link in _links_to(table):
            erase(db, link.parent.table, link.parent.in_([row[link.column.name] for row in rows]))
        with db.giving_way(), db.write() as session:
            session.connection().execute(removal, [{key.name: row[key.name] for key in keys} for row in rows])


def _links_to(table: Table) -> list[ForeignKey]:
    """Return the keys by which rows of other tables are parts of this one's."""
    others = (other for other in reversed(metadata().sorted_tables) if other is not table)
    keys = (key for other in others for key in other.foreign_keys)
    return [key for key in keys if key.column.table is table and key.ondelete == "CASCADE"]
