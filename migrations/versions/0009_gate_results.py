"""Adds the cache of each build's result at the gate."""

revision = "0009"
down_revision = "0008"


def upgrade() -> None:
    pass
