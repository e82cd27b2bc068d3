"""Shows and hides runs, and puts away the variants that have lost all their evidence."""

from collections.abc import Iterable

from sqlalchemy import ColumnElement, Table, delete, exists, select, update
from sqlalchemy.orm import Session

from agentgauge.store.database import batches
from agentgauge.store.tables import metadata
from agentgauge.store.tables.matches import MatchChunkRow, MatchPlayerRow
from agentgauge.store.tables.projects import RunRow, VariantRow

# For a query of runs: whether verdicts leave one out, by its own mark or by its variant's.
IS_LEFT_OUT = RunRow.left_out | exists().where(VariantRow.id == RunRow.variant_id, VariantRow.left_out)
# For a query of variants: whether one is a player of a match in view.
HAS_PLAYED = exists().where(
    MatchPlayerRow.variant_id == VariantRow.id,
    MatchPlayerRow.chunk_id == MatchChunkRow.id,
    ~MatchChunkRow.hidden,
)

# These say only where runs came from, which is no reason to show a variant.
_RECORDS = ("run_homes", "run_versions", "former_names", "mlflow_runs")
# These can be made again, so they are no reason to keep one.
_CACHES = ("summaries",)


def show_runs(session: Session, run_ids: Iterable[int]) -> None:
    connection = session.connection()
    for ids in batches(run_ids):
        connection.execute(update(RunRow).where(RunRow.id.in_(ids), RunRow.hidden).values(hidden=False))
        owners = VariantRow.id.in_(select(RunRow.variant_id).where(RunRow.id.in_(ids)))
        connection.execute(update(VariantRow).where(owners, VariantRow.hidden).values(hidden=False))


def hide_runs(session: Session, run_ids: Iterable[int]) -> None:
    """Hide runs, and those of their variants that then have nothing."""
    for ids in batches(run_ids):
        hiding = update(RunRow).where(RunRow.id.in_(ids)).values(hidden=True)
        hide_empty(session, set(session.connection().scalars(hiding.returning(RunRow.variant_id))))


def hide_empty(session: Session, variant_ids: Iterable[int]) -> None:
    """Hide the variants that have no run or match in view and nothing else, such as a rating or a sweep's cell."""
    in_view = exists().where(RunRow.variant_id == VariantRow.id, ~RunRow.hidden)
    apart = ("runs", "match_players", *_RECORDS)
    unused = [
        ~HAS_PLAYED,
        *_unused_by(table for table in metadata().sorted_tables if table.name not in apart),
    ]
    for ids in batches(variant_ids):
        session.connection().execute(
            update(VariantRow).where(VariantRow.id.in_(ids), ~in_view, *unused).values(hidden=True)
        )


def delete_hidden(session: Session, variant_ids: Iterable[int]) -> None:
    """Delete the variants that are hidden and that nothing refers to."""
    unused = _unused_by(table for table in metadata().sorted_tables if table.name != "former_names")
    for ids in batches(variant_ids):
        session.connection().execute(
            delete(VariantRow).where(VariantRow.id.in_(ids), VariantRow.hidden, *unused)
        )


def _unused_by(tables: Iterable[Table]) -> list[ColumnElement[bool]]:
    tables = (table for table in tables if table.name not in _CACHES)
    keys = (key for table in tables for key in table.foreign_keys if key.column.table.name == "variants")
    return [~exists().where(key.parent == VariantRow.id) for key in keys]
