"""Imports, their files, the versions of runs that those gave, and where runs and variants came from."""

from datetime import datetime
from typing import Any, Literal

from sqlalchemy import JSON, BigInteger, Index, false, text
from sqlalchemy.orm import Mapped, mapped_column

from agentgauge.store.tables.base import IDS_NEVER_REUSED, BaseRow, Created, Key, UserText, part_of

Stage = Literal["draft", "done", "undone"]

_REMEMBERED = text("headers IS NOT NULL")


class ImportRow(BaseRow):
    """One upload of files to a project.

    A draft's files wait in `folder`, under the data folder. Once `confirmed`, it is to be stored. `revision` rises
    whenever work on it starts, so that earlier work still under way can tell to stop. `mapping` and `summary` each
    carry a version. Its roles are `recalled` if an earlier import first gave them. `headers` are the sets of
    columns for which its roles, or its lack of them, are remembered. It is `hidden` while it is being purged.
    """

    __tablename__ = "imports"
    __table_args__ = (
        # The rows are wide, and these answer what each new import asks of all the earlier ones.
        Index("ix_imports_stage", "project_id", "stage", "id", "revision", "hidden"),
        Index(
            "ix_imports_remembered",
            "project_id",
            "stage",
            "id",
            sqlite_where=_REMEMBERED,
            postgresql_where=_REMEMBERED,
        ),
        # Work on a discarded draft must not find a new import under the same id.
        IDS_NEVER_REUSED,
    )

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
    recalled: Mapped[bool] = mapped_column(default=False)
    headers: Mapped[list[list[str]] | None] = mapped_column(JSON(none_as_null=True))
    error: Mapped[str | None]
    hidden: Mapped[bool] = mapped_column(default=False, server_default=false())
    created_at: Mapped[Created]
    undone_at: Mapped[datetime | None]


class ImportFileRow(BaseRow):
    """One file of an import.

    `digest` is the SHA-256 of its bytes. `variant` is that of its first run, if it added any.
    """

    __tablename__ = "import_files"

    import_id: Mapped[int] = part_of("imports", primary_key=True)
    position: Mapped[int] = mapped_column(primary_key=True)
    name: Mapped[str]
    digest: Mapped[str] = mapped_column(index=True)
    variant: Mapped[str | None]


class ImportRunRow(BaseRow):
    """The import that wrote a run's row."""

    __tablename__ = "import_runs"

    run_id: Mapped[int] = part_of("runs", primary_key=True)
    import_id: Mapped[int] = part_of("imports")


class RunVersionRow(BaseRow):
    """One account of a run: see `identity.versions.Version`. Its variant, name and seed are as the file gave them.

    Its points lie in the run `holder_id`. That is the run itself until it needs another version, and else a
    hidden one. It is `applied` if it is among those that the run's own row was last made from.
    """

    __tablename__ = "run_versions"
    __table_args__ = (Index(None, "variant_id", "name"), Index(None, "variant_id", "seed"))

    id: Mapped[Key]
    run_id: Mapped[int] = part_of("runs")
    holder_id: Mapped[int] = part_of("runs")
    variant_id: Mapped[int] = part_of("variants", index=False)
    name: Mapped[str]
    seed: Mapped[str | None]
    reach: Mapped[float]
    generation: Mapped[int]
    withdraws: Mapped[bool]
    applied: Mapped[bool]


class ImportVersionRow(BaseRow):
    """Records that a file of an import gave this version, or an exact copy of it."""

    __tablename__ = "import_versions"
    __table_args__ = (Index(None, "version_id"),)

    import_id: Mapped[int] = part_of("imports", primary_key=True)
    file: Mapped[str] = mapped_column(primary_key=True)
    version_id: Mapped[int] = part_of("run_versions", primary_key=True)


class RunHomeRow(BaseRow):
    """The variant that a run was in before it was first moved.

    It is `marked` if it is left out only because that variant was.
    """

    __tablename__ = "run_homes"

    run_id: Mapped[int] = part_of("runs", primary_key=True)
    variant_id: Mapped[int] = part_of("variants")
    marked: Mapped[bool] = mapped_column(default=False)


class FormerNameRow(BaseRow):
    """A name that a variant had. Runs that come under it go to that variant, unless another now has the name."""

    __tablename__ = "former_names"

    project_id: Mapped[int] = part_of("projects", primary_key=True)
    name: Mapped[str] = mapped_column(primary_key=True)
    variant_id: Mapped[int] = part_of("variants")
