"""The trees that users have added to the library, which all projects share."""

from datetime import datetime
from typing import Any

from sqlalchemy import JSON, ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from agentgauge.store.tables.base import BaseRow, Created, Key


class LibraryTreeRow(BaseRow):
    """A tree that a user has added to the library. `document` has the shape of a tree's file."""

    __tablename__ = "library_trees"

    id: Mapped[Key]
    document: Mapped[dict[str, Any]] = mapped_column(JSON)
    author: Mapped[str]
    author_id: Mapped[int | None] = mapped_column(ForeignKey("users.id", ondelete="SET NULL"))
    created_at: Mapped[Created]
    deleted_at: Mapped[datetime | None]
