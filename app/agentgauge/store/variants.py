"""Putting away the variants that have lost all their evidence."""

from collections.abc import Iterable

from sqlalchemy import ColumnElement, Table, delete, exists, update
from sqlalchemy.orm import Session

from agentgauge.store.batches import batches
from agentgauge.store.tables import metadata
from agentgauge.store.tables.projects import RunRow, VariantRow


def hide_empty(session: Session, variant_ids: Iterable[int]) -> None:
    """Hide those with no run in view, and nothing else (a rating, a sweep's cell) that belongs to them."""
    in_view = exists().where(RunRow.variant_id == VariantRow.id, ~RunRow.hidden)
    unused = _unused_by(
        table for table in metadata().sorted_tables if table.name not in ("runs", "run_homes")
    )
    for ids in batches(variant_ids):
        session.connection().execute(
            update(VariantRow).where(VariantRow.id.in_(ids), ~in_view, *unused).values(hidden=True)
        )


def delete_hidden(session: Session, variant_ids: Iterable[int]) -> None:
    """Delete those that are hidden and that nothing refers to."""
    unused = _unused_by(metadata().sorted_tables)
    for ids in batches(variant_ids):
        session.connection().execute(
            delete(VariantRow).where(VariantRow.id.in_(ids), VariantRow.hidden, *unused)
        )


def _unused_by(tables: Iterable[Table]) -> list[ColumnElement[bool]]:
    keys = (key for table in tables for key in table.foreign_keys if key.column.table.name == "variants")
    return [~exists().where(key.parent == VariantRow.id) for key in keys]
