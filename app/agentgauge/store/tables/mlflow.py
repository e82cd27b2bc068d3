"""Tables for what MLflow's protocol adds to a run, and for a project's matching."""

from sqlalchemy import JSON, BigInteger, ForeignKey, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column

from agentgauge.store.tables.base import BaseRow, Created, Key, part_of


class MlflowRunRow(BaseRow):
    """What MLflow's protocol knows of a run beyond what every run has. Times are in milliseconds.

    Runs with one `grouping`, a digest of their `variant` tag or else of their parameters, go to one variant,
    whatever it has been renamed to. `models` takes the folder of each logged model to its name.

    A nested run keeps a copy of the parameters and tags that its ancestors hand down.
    A run's home is its variant and grouping from before the project's matching.
    """

    __tablename__ = "mlflow_runs"

    run_id: Mapped[int] = part_of("runs", primary_key=True)
    status: Mapped[str]
    start_time: Mapped[int] = mapped_column(BigInteger)
    end_time: Mapped[int | None] = mapped_column(BigInteger)
    tags: Mapped[dict[str, str]] = mapped_column(JSON)
    grouping: Mapped[str] = mapped_column(index=True)
    models: Mapped[dict[str, str] | None] = mapped_column(JSON)
    parent_parameters: Mapped[dict[str, str]] = mapped_column(JSON, server_default="{}")
    parent_tags: Mapped[dict[str, str]] = mapped_column(JSON, server_default="{}")
    home_variant_id: Mapped[int | None] = mapped_column(
        ForeignKey("variants.id", ondelete="SET NULL"), index=True
    )
    home_grouping: Mapped[str | None]


class MatchingRow(BaseRow):
    """How a project reads all its MLflow runs. `Matching` describes the columns."""

    __tablename__ = "matchings"

    project_id: Mapped[int] = part_of("projects", primary_key=True)
    name_by: Mapped[str | None]
    task_by: Mapped[str | None]
    seed_by: Mapped[str | None]
    ignored: Mapped[list[str]] = mapped_column(JSON)
    tasks: Mapped[dict[str, str]] = mapped_column(JSON)
    metrics: Mapped[dict[str, str]] = mapped_column(JSON)
    saved_at: Mapped[Created]


class ArtifactRow(BaseRow):
    """A file that a run logged. `path` is the client's name for it, and `file` is ours, in the data folder."""

    __tablename__ = "artifacts"
    __table_args__ = (UniqueConstraint("run_id", "path"),)

    id: Mapped[Key]
    project_id: Mapped[int] = part_of("projects")
    run_id: Mapped[int] = part_of("runs", index=False)
    path: Mapped[str]
    file: Mapped[str]
    size: Mapped[int] = mapped_column(BigInteger)
    read_as_journal: Mapped[bool] = mapped_column(default=False)
    created_at: Mapped[Created]
