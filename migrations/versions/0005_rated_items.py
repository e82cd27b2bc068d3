"""The item that a sheet's rating is of."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.add_column("ratings", sa.Column("item", sa.Text(), nullable=False, server_default=""))
