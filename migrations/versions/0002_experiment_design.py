"""What the design of an experiment needs: tasks, lengths, rated items, the order of builds and fitted scales.

Also what gives an imported run an identity: its versions, the former names of variants, and remembered roles.
"""

from datetime import timedelta

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.add_column("runs", sa.Column("task", sa.Text(), nullable=True))
    op.add_column("runs", sa.Column("duration", sa.Double(), nullable=True))
    for flag in ("accepted", "date_stated"):
        op.add_column("variants", sa.Column(flag, sa.Boolean(), nullable=False, server_default=sa.false()))
    op.add_column("variants", sa.Column("place", sa.Integer(), nullable=True))
    op.add_column("trees", sa.Column("fits", sa.JSON(), nullable=True))
    op.add_column("ratings", sa.Column("item", sa.Text(), nullable=False, server_default=""))
    op.add_column("projects", sa.Column("tags", sa.JSON(), nullable=True))
    op.add_column("mlflow_runs", sa.Column("models", sa.JSON(), nullable=True))
    _mark_stated_dates()
    _add_identities()
    _version_imported_runs()
    _withdraw_files_added_again()
    _recall_names_and_roles()
    # Reductions and sketches are caches, and a series is now reduced by other rules.
    op.execute(sa.text("UPDATE series SET reduction = NULL"))
    op.execute(sa.text("DELETE FROM sketches"))


def _mark_stated_dates() -> None:
    """One column held stated dates and times of arrival alike. A date that may have been stated counts as such.

    It was not stated if the variant was never edited, or if it is the instant at which its first run came.
    """
    variants = sa.table(
        "variants",
        sa.column("id"),
        sa.column("revision"),
        sa.column("date", sa.DateTime()),
        sa.column("date_stated", sa.Boolean()),
    )
    runs = sa.table("runs", sa.column("variant_id"), sa.column("created_at", sa.DateTime()))
    first_run = sa.select(sa.func.min(runs.c.created_at)).where(runs.c.variant_id == variants.c.id)
    edited = sa.select(variants.c.id, variants.c.date, first_run.scalar_subquery()).where(
        variants.c.revision > 1
    )
    for id_, date, first in op.get_bind().execute(edited).all():
        if not (date.microsecond and first and timedelta(0) <= first - date < timedelta(seconds=5)):
            op.execute(variants.update().where(variants.c.id == id_).values(date_stated=True))


def _add_identities() -> None:
    for table, flag in (("imports", "recalled"), ("run_homes", "marked")):
        op.add_column(table, sa.Column(flag, sa.Boolean(), nullable=False, server_default=sa.false()))
    op.add_column("imports", sa.Column("headers", sa.JSON(), nullable=True))
    op.create_table(
        "run_versions",
        sa.Column("id", sa.Integer(), nullable=False),
        _part_of("run_versions", "run_id", "runs"),
        _part_of("run_versions", "holder_id", "runs"),
        _part_of("run_versions", "variant_id", "variants"),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("seed", sa.Text(), nullable=True),
        sa.Column("reach", sa.Double(), nullable=False),
        sa.Column("generation", sa.Integer(), nullable=False),
        sa.Column("withdraws", sa.Boolean(), nullable=False),
        sa.Column("applied", sa.Boolean(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_run_versions")),
    )
    op.create_table(
        "import_versions",
        _part_of("import_versions", "import_id", "imports"),
        sa.Column("file", sa.Text(), nullable=False),
        _part_of("import_versions", "version_id", "run_versions"),
        sa.PrimaryKeyConstraint("import_id", "file", "version_id", name=op.f("pk_import_versions")),
    )
    op.create_table(
        "former_names",
        _part_of("former_names", "project_id", "projects"),
        sa.Column("name", sa.Text(), nullable=False),
        _part_of("former_names", "variant_id", "variants"),
        sa.PrimaryKeyConstraint("project_id", "name", name=op.f("pk_former_names")),
    )
    for table, *columns in (
        ("import_files", "digest"),
        ("run_versions", "run_id"),
        ("run_versions", "holder_id"),
        ("run_versions", "variant_id", "name"),
        ("run_versions", "variant_id", "seed"),
        ("import_versions", "version_id"),
        ("former_names", "variant_id"),
    ):
        op.create_index(op.f(f"ix_{table}_{'_'.join(columns)}"), table, columns)


def _part_of(table: str, column: str, owner: str) -> sa.Column[int]:
    key = sa.ForeignKey(f"{owner}.id", name=op.f(f"fk_{table}_{column}"), ondelete="CASCADE")
    return sa.Column(column, sa.Integer(), key, nullable=False)


def _version_imported_runs() -> None:
    """Each run that an import stored is its own only version, in the variant that it came in."""
    op.execute(
        """
        INSERT INTO run_versions (run_id, holder_id, variant_id, name, seed, reach, generation, withdraws, applied)
        SELECT r.id, r.id, COALESCE(h.variant_id, r.variant_id), r.name, r.seed, 0, 0, FALSE, TRUE
        FROM runs r JOIN import_runs ir ON ir.run_id = r.id JOIN imports i ON i.id = ir.import_id
        LEFT JOIN run_homes h ON h.run_id = r.id
        WHERE i.stage <> 'draft' ORDER BY r.id
        """
    )
    op.execute(
        """
        INSERT INTO import_versions (import_id, file, version_id)
        SELECT ir.import_id, r.collector, v.id
        FROM run_versions v JOIN runs r ON r.id = v.run_id JOIN import_runs ir ON ir.run_id = r.id
        """
    )


def _withdraw_files_added_again() -> None:
    """A file that was undone and then added again was stored twice. The later import now replaces the earlier."""
    twins = """
        FROM import_versions iv
        JOIN import_files old ON old.import_id = iv.import_id AND old.name = iv.file
        JOIN import_files again ON again.digest = old.digest AND again.variant = old.variant
            AND again.import_id > old.import_id
        JOIN imports a ON a.id = old.import_id JOIN imports b ON b.id = again.import_id
        JOIN run_versions v ON v.id = iv.version_id
    """
    unseen = "a.project_id = b.project_id AND 'undone' IN (a.stage, b.stage)"
    op.execute(
        f"""
        INSERT INTO run_versions (run_id, holder_id, variant_id, name, seed, reach, generation, withdraws, applied)
        SELECT DISTINCT v.run_id, v.run_id, v.variant_id, v.name, v.seed, 0, 1, TRUE, FALSE {twins} WHERE {unseen}
        """
    )
    op.execute(
        f"""
        INSERT INTO import_versions (import_id, file, version_id)
        SELECT DISTINCT b.id, again.name, w.id {twins}
        JOIN run_versions w ON w.run_id = v.run_id AND w.withdraws WHERE {unseen}
        """
    )


def _recall_names_and_roles() -> None:
    """An import's summary lists its variants in the order of their first runs, under the names they had then."""
    imports = sa.table(
        "imports",
        *map(sa.column, ("id", "project_id", "stage")),
        *(sa.column(name, sa.JSON()) for name in ("mapping", "summary", "headers")),
    )
    homes = sa.text(
        """
        SELECT x.id, x.name FROM import_versions iv JOIN run_versions v ON v.id = iv.version_id
        JOIN variants x ON x.id = v.variant_id
        WHERE iv.import_id = :id AND NOT v.withdraws GROUP BY x.id, x.name ORDER BY MIN(v.run_id)
        """
    )
    connection, former = op.get_bind(), {}
    stored = sa.select(imports).where(imports.c.stage != "draft").order_by(imports.c.id)
    for row in connection.execute(stored).all():
        if roles := row.mapping.get("roles"):
            op.execute(imports.update().where(imports.c.id == row.id).values(headers=[sorted(roles)]))
        listed = (row.summary or {}).get("variants", ())
        for then, (id_, name) in zip(listed, connection.execute(homes, {"id": row.id}).all(), strict=False):
            if then["name"] != name:
                former[row.project_id, then["name"]] = id_
    table = sa.table("former_names", *map(sa.column, ("project_id", "name", "variant_id")))
    for (project_id, name), id_ in former.items():
        op.execute(table.insert().values(project_id=project_id, name=name, variant_id=id_))
