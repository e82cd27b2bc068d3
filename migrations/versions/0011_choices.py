"""Adds invitations that ask which of two variants is better."""

import sqlalchemy as sa
from alembic import op

revision = "0011"
down_revision = "0010"

_OWNERS = {
    "project_id": "projects",
    "invitation_id": "invitations",
    "rater_id": "raters",
    "variant_a_id": "variants",
    "variant_b_id": "variants",
}
_MENTIONED = {"run_a_id": "runs", "run_b_id": "runs", "merger_id": "rater_mergers"}


def upgrade() -> None:
    op.add_column("invitations", sa.Column("choices", sa.JSON))
    op.create_table(
        "offered_pairs",
        sa.Column("id", sa.Integer, nullable=False),
        *(sa.Column(column, sa.Integer, nullable=False) for column in _OWNERS),
        *(sa.Column(column, sa.Integer) for column in _MENTIONED),
        sa.Column("key", sa.Text, nullable=False),
        sa.Column("league", sa.Text, nullable=False),
        sa.Column("scenario", sa.Text),
        sa.Column("answer", sa.Text),
        sa.Column("answered_at", sa.DateTime),
        sa.Column("match_number", sa.BigInteger),
        sa.PrimaryKeyConstraint("id", name="pk_offered_pairs"),
        *(_refers(column, table, "CASCADE") for column, table in _OWNERS.items()),
        *(_refers(column, table, "SET NULL") for column, table in _MENTIONED.items()),
    )
    for column in _OWNERS | _MENTIONED:
        op.create_index(f"ix_offered_pairs_{column}", "offered_pairs", [column])


def _refers(column: str, table: str, on_delete: str) -> sa.ForeignKeyConstraint:
    name = f"fk_offered_pairs_{column}"
    return sa.ForeignKeyConstraint([column], [f"{table}.id"], name=name, ondelete=on_delete)
