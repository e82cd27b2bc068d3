"""Gives columns to a project's matching, a nested run's parent and a rubric's deletion, which lay inside JSON.

A matched series, which was stored twice, becomes an alias of the series that the script logged.
"""

import json
from datetime import UTC, datetime
from typing import Any

import msgspec
import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"

_MATCHING_TAG, _PARENT_TAG = "mlflow.agentgauge.matching", "mlflow.agentgauge.parent"


def upgrade() -> None:
    matchings = _add_matchings()
    op.add_column("series", sa.Column("alias_of", sa.Text(), nullable=True))
    is_alias = sa.text("alias_of IS NOT NULL")
    op.create_index(
        "ix_series_aliases",
        "series",
        ["run_id", "alias_of"],
        sqlite_where=is_alias,
        postgresql_where=is_alias,
    )
    with op.batch_alter_table("mlflow_runs") as batch:
        batch.add_column(sa.Column("parent_parameters", sa.JSON(), nullable=False, server_default="{}"))
        batch.add_column(sa.Column("parent_tags", sa.JSON(), nullable=False, server_default="{}"))
        batch.add_column(sa.Column("home_variant_id", sa.Integer(), nullable=True))
        batch.add_column(sa.Column("home_grouping", sa.Text(), nullable=True))
        batch.create_foreign_key(
            op.f("fk_mlflow_runs_home_variant_id"),
            "variants",
            ["home_variant_id"],
            ["id"],
            ondelete="SET NULL",
        )
        batch.create_index(op.f("ix_mlflow_runs_home_variant_id"), ["home_variant_id"])
    _empty_the_tags(matchings)
    _add_nestings()
    _mark_deleted_rubrics()


def _add_matchings() -> sa.Table:
    return op.create_table(
        "matchings",
        sa.Column("project_id", sa.Integer(), nullable=False, autoincrement=False),
        *(sa.Column(name, sa.Text(), nullable=True) for name in ("name_by", "task_by", "seed_by")),
        *(sa.Column(name, sa.JSON(), nullable=False) for name in ("ignored", "tasks", "metrics")),
        sa.Column("saved_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(
            ["project_id"], ["projects.id"], name=op.f("fk_matchings_project_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("project_id", name=op.f("pk_matchings")),
    )


def _empty_the_tags(matchings: sa.Table) -> None:
    """Move each run's state out of its tags. A project's matching is the one that its newest run carried."""
    logged = _table(
        "mlflow_runs",
        "run_id home_variant_id home_grouping",
        tags=sa.JSON,
        parent_parameters=sa.JSON,
        parent_tags=sa.JSON,
    )
    runs = _table("runs", "id project_id", created_at=sa.DateTime)
    query = sa.select(runs, logged.c.tags).where(logged.c.run_id == runs.c.id).order_by(runs.c.id)
    newest = {}
    for run in op.get_bind().execute(query).all():
        tags = dict(run.tags)
        kept, parent = (json.loads(tags.pop(name, "{}")) for name in (_MATCHING_TAG, _PARENT_TAG))
        newest[run.project_id] = kept
        if tags == run.tags:
            continue
        home = kept.get("home")
        values = {
            "tags": tags,
            "parent_parameters": parent.get("parameters", {}),
            "parent_tags": {"variant": parent["variant"]} if parent.get("variant") else {},
            "home_variant_id": home and _variant_named(home["variant"], run),
            "home_grouping": home and home["grouping"],
        }
        op.execute(logged.update().where(logged.c.run_id == run.id).values(values))
        for copy, original in kept.get("copies", {}).items():
            _make_alias(run.id, copy, original)
    for project_id, kept in newest.items():
        if kept.get("saved_at"):
            saved_at = datetime.fromisoformat(kept["saved_at"]).astimezone(UTC).replace(tzinfo=None)
            op.execute(
                matchings.insert().values(project_id=project_id, saved_at=saved_at, **kept["matching"])
            )


def _add_nestings() -> None:
    """Link each run with all that it is nested in. MLflow's id for a parent is eight digits and then its key."""
    names = ("run_id", "ancestor_id")
    nestings = op.create_table(
        "nestings",
        *(sa.Column(name, sa.Integer(), nullable=False) for name in names),
        *(
            sa.ForeignKeyConstraint([name], ["runs.id"], name=op.f(f"fk_nestings_{name}"), ondelete="CASCADE")
            for name in names
        ),
        sa.PrimaryKeyConstraint(*names, name=op.f("pk_nestings")),
    )
    op.create_index(op.f("ix_nestings_ancestor_id"), "nestings", ["ancestor_id"])
    runs, logged = _table("runs", "id project_id key"), _table("mlflow_runs", "run_id", tags=sa.JSON)
    found = op.get_bind().execute(sa.select(runs, logged.c.tags).where(logged.c.run_id == runs.c.id)).all()
    ids = {(run.project_id, run.key): run.id for run in found}
    parents = {run.id: ids.get((run.project_id, run.tags.get("mlflow.parentRunId", "")[8:])) for run in found}
    links = []
    for run_id in parents:
        line = [run_id]
        while (parent := parents[line[-1]]) and parent not in line:
            line.append(parent)
        links += [{"run_id": run_id, "ancestor_id": ancestor} for ancestor in line[1:]]
    op.bulk_insert(nestings, links)


def _variant_named(name: str, run: sa.Row[Any]) -> int:
    """Find the variant that has or had this name. One that a purge or an archive dropped is made again, out of view."""
    blank = {"commit": "", "note": "", "is_baseline": False, "left_out": False, "hidden": True, "revision": 1}
    variants = _table(
        "variants", f"id project_id name {' '.join(blank)}", parameters=sa.JSON, date=sa.DateTime
    )
    former = _table("former_names", "variant_id project_id name")
    named, connection = {"project_id": run.project_id, "name": name}, op.get_bind()
    new = variants.insert().values(**named, **blank, parameters={}, date=run.created_at)
    return int(
        connection.scalar(sa.select(variants.c.id).filter_by(**named))
        or connection.scalar(sa.select(former.c.variant_id).filter_by(**named))
        or connection.execute(new.returning(variants.c.id)).scalar_one()
    )


def _make_alias(run_id: int, copy: str, original: str) -> None:
    """Drop a copy's points. If points were posted to only one of the two, it stays a series of its own."""
    series, chunks = _table("series", "id run_id metric alias_of"), _table("chunks", "series_id first data")

    def values(metric: str) -> bytes:
        own = sa.select(series.c.id).filter_by(run_id=run_id, metric=metric).scalar_subquery()
        query = sa.select(chunks.c.data).where(chunks.c.series_id == own).order_by(chunks.c.first)
        return b"".join(msgspec.msgpack.decode(data)[1] for data in op.get_bind().scalars(query))

    if values(copy) == values(original):
        copied = sa.select(series.c.id).filter_by(run_id=run_id, metric=copy)
        op.execute(chunks.delete().where(chunks.c.series_id.in_(copied)))
        op.execute(series.update().filter_by(run_id=run_id, metric=copy).values(alias_of=original))


def _mark_deleted_rubrics() -> None:
    op.add_column(
        "rubric_versions", sa.Column("deleted", sa.Boolean(), nullable=False, server_default=sa.false())
    )
    versions = _table("rubric_versions", "rubric_id version deleted", document=sa.JSON)
    for row in op.get_bind().execute(sa.select(versions)).all():
        if row.document.pop("deleted", False):
            own = versions.update().filter_by(rubric_id=row.rubric_id, version=row.version)
            op.execute(own.values(deleted=True, document=row.document))


def _table(name: str, plain: str, **typed: Any) -> sa.TableClause:
    return sa.table(name, *map(sa.column, plain.split()), *(sa.column(*each) for each in typed.items()))
