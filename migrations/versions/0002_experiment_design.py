"""A run's task and length; and whether a build's drop was accepted."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.add_column("runs", sa.Column("task", sa.Text(), nullable=True))
    op.add_column("runs", sa.Column("duration", sa.Double(), nullable=True))
    op.add_column("variants", sa.Column("accepted", sa.Boolean(), nullable=False, server_default=sa.false()))
    # Reductions and sketches are caches, and a series is now reduced by other rules.
    op.execute(sa.text("UPDATE series SET reduction = NULL"))
    op.execute(sa.text("DELETE FROM sketches"))
