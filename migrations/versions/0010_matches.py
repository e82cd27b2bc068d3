"""Adds matches."""

import sqlalchemy as sa
from alembic import op

revision = "0010"
down_revision = "0009"


def upgrade() -> None:
    op.create_table(
        "match_chunks",
        sa.Column("id", sa.Integer, nullable=False),
        sa.Column("project_id", sa.Integer, nullable=False),
        sa.Column("league", sa.Text, nullable=False),
        sa.Column("import_id", sa.Integer),
        sa.Column("hidden", sa.Boolean, nullable=False),
        sa.Column("size", sa.Integer, nullable=False),
        sa.Column("first", sa.BigInteger, nullable=False),
        sa.Column("last", sa.BigInteger, nullable=False),
        sa.Column("data", sa.LargeBinary, nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_match_chunks"),
        _part_of("match_chunks", "project_id", "projects"),
        _part_of("match_chunks", "import_id", "imports"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_match_chunks_project_id_league", "match_chunks", ["project_id", "league"])
    op.create_index("ix_match_chunks_import_id", "match_chunks", ["import_id"])
    op.create_table(
        "match_players",
        sa.Column("chunk_id", sa.Integer, nullable=False),
        sa.Column("slot", sa.Integer, nullable=False),
        sa.Column("variant_id", sa.Integer, nullable=False),
        sa.PrimaryKeyConstraint("chunk_id", "slot", name="pk_match_players"),
        _part_of("match_players", "chunk_id", "match_chunks"),
        _part_of("match_players", "variant_id", "variants"),
    )
    op.create_index("ix_match_players_variant_id", "match_players", ["variant_id"])
    _create_in_project("left_out_matches", {"number": sa.BigInteger}, {})
    _create_in_project("match_counters", {}, {"last": sa.BigInteger})
    _create_in_project("match_receipts", {"key": sa.Text}, {"first": sa.BigInteger, "stored": sa.Integer})
    _create_in_project("match_feeds", {"league": sa.Text, "source": sa.Text}, {"until": sa.DateTime})


def _create_in_project(table: str, keys: dict[str, type], others: dict[str, type]) -> None:
    """Create a table whose rows are known by their project and these further keys."""
    op.create_table(
        table,
        sa.Column("project_id", sa.Integer, nullable=False),
        *(sa.Column(name, kind, nullable=False) for name, kind in (keys | others).items()),
        sa.PrimaryKeyConstraint("project_id", *keys, name=f"pk_{table}"),
        _part_of(table, "project_id", "projects"),
    )


def _part_of(table: str, column: str, owner: str) -> sa.ForeignKeyConstraint:
    return sa.ForeignKeyConstraint([column], [f"{owner}.id"], name=f"fk_{table}_{column}", ondelete="CASCADE")
