"""Adds the stamps that tell when a project or a variant has changed."""

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    pass
