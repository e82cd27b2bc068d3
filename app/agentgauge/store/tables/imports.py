"""Imports, the files and runs of each, and where regrouped runs came from."""

from typing import Any, Literal

from sqlalchemy import JSON, BigInteger
from sqlalchemy.orm import Mapped, mapped_column

from agentgauge.store.tables.base import Created, Key, Table, UserText, part_of

Stage = Literal["draft", "done", "undone"]


class ImportRow(Table):
    """A draft's files wait in `folder`, under the data folder. Once `confirmed`, it is to be stored.

    `revision` rises whenever work on it starts, so that earlier work still under way can tell to stop.
    `mapping` and `summary` each carry a version.
    """

    __tablename__ = "imports"
    # Work on a discarded draft must not find a new import under the same id.
    __table_args__ = ({"sqlite_autoincrement": True},)

    id: Mapped[Key]
    project_id: Mapped[int] = part_of("projects")
    name: Mapped[str]
    stage: Mapped[Stage] = mapped_column(UserText, default="draft")
    confirmed: Mapped[bool] = mapped_column(default=False)
    revision: Mapped[int] = mapped_column(default=1)
    folder: Mapped[str | None]
    size: Mapped[int] = mapped_column(BigInteger)
    mapping: Mapped[dict[str, Any]] = mapped_column(JSON)
    summary: Mapped[dict[str, Any] | None] = mapped_column(JSON(none_as_null=True))
    error: Mapped[str | None]
    created_at: Mapped[Created]


class ImportFileRow(Table):
    """`digest` is the SHA-256 of its bytes. `variant` is that of its first run, if it added any."""

    __tablename__ = "import_files"

    import_id: Mapped[int] = part_of("imports", primary_key=True)
    position: Mapped[int] = mapped_column(primary_key=True)
    name: Mapped[str]
    digest: Mapped[str]
    variant: Mapped[str | None]


class ImportRunRow(Table):
    __tablename__ = "import_runs"

    run_id: Mapped[int] = part_of("runs", primary_key=True)
    import_id: Mapped[int] = part_of("imports")


class RunHomeRow(Table):
    """The variant that a run was in before it was first moved."""

    __tablename__ = "run_homes"

    run_id: Mapped[int] = part_of("runs", primary_key=True)
    variant_id: Mapped[int] = part_of("variants")
