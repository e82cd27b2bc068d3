"""Whether a build's date was stated, and the place that it was given by hand."""

from datetime import timedelta

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.add_column(
        "variants", sa.Column("date_stated", sa.Boolean(), nullable=False, server_default=sa.false())
    )
    op.add_column("variants", sa.Column("place", sa.Integer(), nullable=True))
    _mark_stated_dates()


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
