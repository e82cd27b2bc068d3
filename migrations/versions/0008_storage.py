"""Purging what was deleted, counting a job's takeovers, and marking a demo that failed."""

from datetime import UTC, datetime

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    for table, name in (("projects", "hidden"), ("projects", "failed"), ("imports", "hidden")):
        op.add_column(table, sa.Column(name, sa.Boolean(), nullable=False, server_default=sa.false()))
    op.add_column("projects", sa.Column("arrived_at", sa.DateTime(), nullable=True))
    op.add_column("projects", sa.Column("left_out", sa.JSON(), nullable=True))
    op.add_column("imports", sa.Column("undone_at", sa.DateTime(), nullable=True))
    op.add_column("jobs", sa.Column("takeovers", sa.Integer(), nullable=False, server_default="0"))
    _start_the_purge_clock()
    _never_reuse_ids()


def _start_the_purge_clock() -> None:
    """Earlier releases kept deleted things for ever, so their time starts now."""
    now = sa.bindparam("now", datetime.now(UTC).replace(tzinfo=None), type_=sa.DateTime())
    for statement in (
        "UPDATE projects SET arrived_at = :now",
        "UPDATE imports SET undone_at = :now WHERE stage = 'undone'",
        "UPDATE library_trees SET deleted_at = :now WHERE deleted_at IS NOT NULL",
    ):
        op.execute(sa.text(statement).bindparams(now))


def _never_reuse_ids() -> None:
    """SQLite would give a purged row's id to the next one, and scripts, pins and citations would follow it."""
    if op.get_bind().dialect.name == "sqlite":
        for table in ("projects", "runs", "trees", "sweeps", "dashboards"):
            with op.batch_alter_table(table, recreate="always", table_kwargs={"sqlite_autoincrement": True}):
                pass
