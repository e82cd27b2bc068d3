"""What the design of an experiment needs: tasks, lengths, rated items, the order of builds and fitted scales."""

from datetime import timedelta

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.add_column("runs", sa.Column("task", sa.Text(), nullable=True))
    op.add_column("runs", sa.Column("duration", sa.Double(), nullable=True))
    for flag in ("accepted", "date_stated"):
        op.add_column("variants", sa.Column(flag, sa.Boolean(), nullable=False, server_default=sa.false()))
    op.add_column("variants", sa.Column("place", sa.Integer(), nullable=True))
    op.add_column("trees", sa.Column("fits", sa.JSON(), nullable=True))
    op.add_column("ratings", sa.Column("item", sa.Text(), nullable=False, server_default=""))
    op.add_column("projects", sa.Column("tags", sa.JSON(), nullable=True))
    op.add_column("mlflow_runs", sa.Column("models", sa.JSON(), nullable=True))
    _mark_stated_dates()
    # Reductions and sketches are caches, and a series is now reduced by other rules.
    op.execute(sa.text("UPDATE series SET reduction = NULL"))
    op.execute(sa.text("DELETE FROM sketches"))


def _mark_stated_dates() -> None:
    """One column held stated dates and times of arrival alike. A date that may have been stated counts as such.

    It was not stated if the variant was never edited, or if it is the instant at which its first run came.
    """
    variants = sa.table(
        "variants",
        sa.column("id"),
        sa.column("revision"),
        sa.column("date", sa.DateTime()),
        sa.column("date_stated", sa.Boolean()),
    )
    runs = sa.table("runs", sa.column("variant_id"), sa.column("created_at", sa.DateTime()))
    first_run = sa.select(sa.func.min(runs.c.created_at)).where(runs.c.variant_id == variants.c.id)
    edited = sa.select(variants.c.id, variants.c.date, first_run.scalar_subquery()).where(
        variants.c.revision > 1
    )
    for id_, date, first in op.get_bind().execute(edited).all():
        if not (date.microsecond and first and timedelta(0) <= first - date < timedelta(seconds=5)):
            op.execute(variants.update().where(variants.c.id == id_).values(date_stated=True))
