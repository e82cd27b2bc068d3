"""Trees, their versions, and verdicts saved from them."""

from datetime import datetime
from typing import Any

from sqlalchemy import JSON
from sqlalchemy.orm import Mapped, mapped_column

from agentgauge.store.tables.base import IDS_NEVER_REUSED, Created, Key, Table, part_of


class TreeRow(Table):
    """`name` and `version` are those of its newest version. A project opens on the tree last chosen.

    `fits` has a `fitting.Fit` for each scale of the newest version that came from the data.
    """

    __tablename__ = "trees"
    __table_args__ = (IDS_NEVER_REUSED,)

    id: Mapped[Key]
    project_id: Mapped[int] = part_of("projects")
    name: Mapped[str]
    version: Mapped[int]
    chosen_at: Mapped[Created]
    deleted_at: Mapped[datetime | None]
    fits: Mapped[list[dict[str, Any]] | None] = mapped_column(JSON)


class TreeVersionRow(Table):
    """Never changed once written. `document` has the shape of a tree's file."""

    __tablename__ = "tree_versions"

    tree_id: Mapped[int] = part_of("trees", primary_key=True)
    version: Mapped[int] = mapped_column(primary_key=True)
    document: Mapped[dict[str, Any]] = mapped_column(JSON)
    author: Mapped[str]
    created_at: Mapped[Created]


class SavedVerdictRow(Table):
    """Never changed once written. `document` holds the numbers and the runs, in layout `encoding`."""

    __tablename__ = "saved_verdicts"

    id: Mapped[Key]
    project_id: Mapped[int] = part_of("projects")
    tree_id: Mapped[int] = part_of("trees")
    tree_version: Mapped[int]
    title: Mapped[str]
    headline: Mapped[str]
    author: Mapped[str]
    created_at: Mapped[Created]
    encoding: Mapped[int]
    document: Mapped[bytes] = mapped_column(deferred=True)
