"""Adds the cache of the gate's search for the last good build."""

import sqlalchemy as sa
from alembic import op

revision = "0009"
down_revision = "0008"


def upgrade() -> None:
    op.create_table(
        "gate_results",
        sa.Column("id", sa.Integer, nullable=False),
        sa.Column("project_id", sa.Integer, nullable=False),
        sa.Column("question", sa.Text, nullable=False),
        sa.Column("first", sa.Integer, nullable=False),
        sa.Column("key", sa.Text, nullable=False),
        sa.Column("good", sa.Integer, nullable=True),
        sa.Column("passed", sa.JSON, nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_gate_results"),
        sa.UniqueConstraint(
            "project_id", "question", "first", name="uq_gate_results_project_id_question_first"
        ),
        sa.ForeignKeyConstraint(
            ["project_id"], ["projects.id"], name="fk_gate_results_project_id", ondelete="CASCADE"
        ),
    )
