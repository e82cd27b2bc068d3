"""Pins hold a view and its parameters."""

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    pass
