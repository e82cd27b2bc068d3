"""Which of a tree's scales came from the data."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.add_column("trees", sa.Column("fits", sa.JSON(), nullable=True))
