"""Ratings from a survey keep what their rows are known by in a later export."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.add_column("ratings", sa.Column("response", sa.JSON(), nullable=True))
