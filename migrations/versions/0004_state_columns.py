"""Columns for the state that tags and JSON held."""

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    pass
