"""What MLflow's protocol knows of a run beyond what every run has."""

from sqlalchemy import JSON, BigInteger, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column

from agentgauge.store.tables.base import Created, Key, Table, part_of


class MlflowRunRow(Table):
    """Times are in milliseconds. Runs with one `grouping`, a digest of their `variant` tag or else of
    their parameters, go to one variant, whatever it has been renamed to.

    `models` takes the folder of each logged model to its name.
    """

    __tablename__ = "mlflow_runs"

    run_id: Mapped[int] = part_of("runs", primary_key=True)
    status: Mapped[str]
    start_time: Mapped[int] = mapped_column(BigInteger)
    end_time: Mapped[int | None] = mapped_column(BigInteger)
    tags: Mapped[dict[str, str]] = mapped_column(JSON)
    grouping: Mapped[str] = mapped_column(index=True)
    models: Mapped[dict[str, str] | None] = mapped_column(JSON)


class ArtifactRow(Table):
    """`path` is the client's name for it. `file` is ours, in the data folder."""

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
