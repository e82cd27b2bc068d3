"""Says which rows an archive holds. It follows from the tables' foreign keys, so a new table is carried by itself."""

from sqlalchemy import ColumnElement, Table, select
from sqlalchemy.schema import sort_tables

from agentgauge.store.tables import metadata

# Access to a server stays with that server, and caches are made again.
LEFT_BEHIND = frozenset({"credentials", "join_links", "sketches", "journal_caches"})


def carried(project_id: int) -> dict[Table, ColumnElement[bool]]:
    """Return each table with a project's rows, owners first, and the condition that picks those rows."""
    tables = metadata().tables
    owned: dict[Table, ColumnElement[bool]] = {tables["projects"]: tables["projects"].c.id == project_id}
    for table in sort_tables(tables.values()):
        if table.name in LEFT_BEHIND or table in owned:
            continue
        links = [key for key in table.foreign_keys if key.column.table in owned and not key.parent.nullable]
        if "project_id" in table.c:
            owned[table] = table.c.project_id == project_id
        elif links:
            owner = min(links, key=lambda key: key.parent.name)
            owned[table] = owner.parent.in_(select(owner.column).where(owned[owner.column.table]))
    return owned
