"""Trees, their versions, and verdicts saved from them."""

from datetime import datetime
from typing import Any

from sqlalchemy import JSON, ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from agentgauge.store.tables.base import IDS_NEVER_REUSED, BaseRow, Created, Key, part_of


class TreeRow(BaseRow):
    """A tree, with the `name` and `version` of its newest version. A project opens on the tree last chosen.

    `fits` has a `fitting.Fit` for each scale of the newest version that came from the data. `last_node_id`
    is the highest id that any of its nodes has had.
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
    last_node_id: Mapped[int] = mapped_column(default=0)


class TreeVersionRow(BaseRow):
    """One version of a tree, which never changes. `document` is as a tree's file, and `node_ids` are by name."""

    __tablename__ = "tree_versions"

    tree_id: Mapped[int] = part_of("trees", primary_key=True)
    version: Mapped[int] = mapped_column(primary_key=True)
    document: Mapped[dict[str, Any]] = mapped_column(JSON)
    node_ids: Mapped[dict[str, int]] = mapped_column(JSON)
    author: Mapped[str]
    created_at: Mapped[Created]


class SavedVerdictRow(BaseRow):
    """A saved verdict, which never changes. `document` holds the numbers and the runs, in layout `encoding`."""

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


class LibraryTreeRow(BaseRow):
    """A tree that a user has added to the library. `document` has the shape of a tree's file."""

    __tablename__ = "library_trees"

    id: Mapped[Key]
    document: Mapped[dict[str, Any]] = mapped_column(JSON)
    author: Mapped[str]
    author_id: Mapped[int | None] = mapped_column(ForeignKey("users.id", ondelete="SET NULL"))
    created_at: Mapped[Created]
    deleted_at: Mapped[datetime | None]
