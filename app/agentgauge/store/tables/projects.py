"""Projects, their variants, and the variants' runs."""

from datetime import datetime

from sqlalchemy import JSON, ForeignKey, Index, UniqueConstraint, false, text
from sqlalchemy.orm import Mapped, mapped_column

from agentgauge.records.runs import RunState
from agentgauge.store.tables.base import IDS_NEVER_REUSED, BaseRow, Created, Key, UserText, part_of

_IS_RUNNING = text("state = 'running'")
# MLflow's id for a run ends in a key of this length. A query that says so passes over a project's other runs.
MAY_BE_MLFLOWS = text("length(key) = 24")


class ProjectRow(BaseRow):
    """A project.

    `demo` names the demo program that fills the project, which is not `ready` until it has, or has `failed`. `tags`
    are those that MLflow's clients have given it as an experiment. What was deleted before it `arrived_at` this
    release or server counts as deleted then. A `hidden` project is half imported or half purged: it is shown
    nowhere, and its `deleted_at` is when its import last showed a sign of life. `left_out` says what that import
    did not take over.
    """

    __tablename__ = "projects"
    __table_args__ = (IDS_NEVER_REUSED,)

    id: Mapped[Key]
    name: Mapped[str] = mapped_column(index=True)
    description: Mapped[str] = mapped_column(default="")
    revision: Mapped[int] = mapped_column(default=1)
    demo: Mapped[str | None]
    tags: Mapped[dict[str, str] | None] = mapped_column(JSON)
    left_out: Mapped[list[str] | None] = mapped_column(JSON(none_as_null=True))
    ready: Mapped[bool] = mapped_column(default=True)
    failed: Mapped[bool] = mapped_column(default=False, server_default=false())
    hidden: Mapped[bool] = mapped_column(default=False, server_default=false())
    created_at: Mapped[Created]
    arrived_at: Mapped[datetime | None]
    deleted_at: Mapped[datetime | None]


class VariantRow(BaseRow):
    """One build or configuration in a project.

    `left_out` keeps it from verdicts. A `hidden` one is shown nowhere: see `RunRow`. An `accepted` build counts as
    good whatever it lost against the builds before it. `date` is its time of arrival unless `date_stated`, and
    `place` is its position in an order set by hand.
    """

    __tablename__ = "variants"
    __table_args__ = (UniqueConstraint("project_id", "name"), IDS_NEVER_REUSED)

    id: Mapped[Key]
    project_id: Mapped[int] = part_of("projects", index=False)
    name: Mapped[str]
    parameters: Mapped[dict[str, str]] = mapped_column(JSON, default=dict)
    date: Mapped[Created]
    date_stated: Mapped[bool] = mapped_column(default=False)
    place: Mapped[int | None]
    commit: Mapped[str] = mapped_column(default="")
    note: Mapped[str] = mapped_column(default="")
    is_baseline: Mapped[bool] = mapped_column(default=False)
    accepted: Mapped[bool] = mapped_column(default=False)
    left_out: Mapped[bool] = mapped_column(default=False)
    hidden: Mapped[bool] = mapped_column(default=False)
    revision: Mapped[int] = mapped_column(default=1)


class RunRow(BaseRow):
    """One execution of a variant.

    `left_out` keeps it from verdicts. It is `hidden` while its import is under way, or undone. So is a row that
    only holds a version of another run. `duration` is its stated length in seconds.
    """

    __tablename__ = "runs"
    __table_args__ = (
        UniqueConstraint("project_id", "key"),
        Index(
            "ix_runs_running",
            "project_id",
            "variant_id",
            sqlite_where=_IS_RUNNING,
            postgresql_where=_IS_RUNNING,
        ),
        Index("ix_runs_mlflow", "project_id", sqlite_where=MAY_BE_MLFLOWS, postgresql_where=MAY_BE_MLFLOWS),
        IDS_NEVER_REUSED,
    )

    id: Mapped[Key]
    project_id: Mapped[int] = part_of("projects", index=False)
    variant_id: Mapped[int] = part_of("variants")
    name: Mapped[str]
    key: Mapped[str | None]
    parameters: Mapped[dict[str, str]] = mapped_column(JSON, default=dict)
    seed: Mapped[str | None]
    scenario: Mapped[str | None]
    task: Mapped[str | None]
    duration: Mapped[float | None]
    state: Mapped[RunState] = mapped_column(UserText, default="running")
    collector: Mapped[str] = mapped_column(default="")
    video_url: Mapped[str | None]
    left_out: Mapped[bool] = mapped_column(default=False)
    hidden: Mapped[bool] = mapped_column(default=False)
    created_at: Mapped[Created]
    seen_at: Mapped[Created]


class NestingRow(BaseRow):
    """Says that a run is nested in another, directly or through others."""

    __tablename__ = "nestings"

    run_id: Mapped[int] = part_of("runs", primary_key=True)
    ancestor_id: Mapped[int] = mapped_column(
        ForeignKey("runs.id", ondelete="CASCADE"), primary_key=True, index=True
    )


class ReceiptRow(BaseRow):
    """How much a batch with the client's `key` stored, so that sending it again stores nothing."""

    __tablename__ = "receipts"

    run_id: Mapped[int] = part_of("runs", primary_key=True)
    kind: Mapped[str] = mapped_column(primary_key=True)
    key: Mapped[str] = mapped_column(primary_key=True)
    stored: Mapped[int]


class ActivityRow(BaseRow):
    """An entry of the log. One about a dashboard is also listed there, in the words of `dashboard_deed`."""

    __tablename__ = "activity"

    id: Mapped[Key]
    project_id: Mapped[int] = part_of("projects")
    author: Mapped[str]
    deed: Mapped[str]
    dashboard_id: Mapped[int | None] = mapped_column(
        ForeignKey("dashboards.id", ondelete="SET NULL"), index=True
    )
    dashboard_deed: Mapped[str | None]
    created_at: Mapped[Created]
