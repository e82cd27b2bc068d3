"""Adds the stamps that tell when a project or a variant has changed, and indexes of runs and of imports."""

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    op.create_table(
        "stamps",
        sa.Column("project_id", sa.Integer, nullable=False),
        sa.Column("subject", sa.Integer, nullable=False),
        sa.Column("slot", sa.BigInteger, nullable=False),
        sa.Column("token", sa.BigInteger, nullable=False),
        sa.PrimaryKeyConstraint("project_id", "subject", "slot", name="pk_stamps"),
        sa.ForeignKeyConstraint(
            ["project_id"], ["projects.id"], name="fk_stamps_project_id", ondelete="CASCADE"
        ),
        sqlite_with_rowid=False,
    )
    running = sa.text("state = 'running'")
    op.create_index(
        "ix_runs_running",
        "runs",
        ["project_id", "variant_id"],
        sqlite_where=running,
        postgresql_where=running,
    )
    op.create_index("ix_imports_stage", "imports", ["project_id", "stage", "id", "revision", "hidden"])
    remembered = sa.text("headers IS NOT NULL")
    op.create_index(
        "ix_imports_remembered",
        "imports",
        ["project_id", "stage", "id"],
        sqlite_where=remembered,
        postgresql_where=remembered,
    )
    logged = sa.text("length(key) = 24")
    op.create_index("ix_runs_mlflow", "runs", ["project_id"], sqlite_where=logged, postgresql_where=logged)
