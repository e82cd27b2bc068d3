"""An identity for each node of a tree, which outlasts its name."""

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    pass
