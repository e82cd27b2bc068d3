"""Dashboards with their pins and read-only links, and comments."""

from datetime import datetime
from typing import Any, Literal

from sqlalchemy import JSON, ForeignKey, false, true
from sqlalchemy.orm import Mapped, mapped_column

from agentgauge.store.tables.base import (
    IDS_NEVER_REUSED,
    BaseRow,
    Created,
    Key,
    UserText,
    maybe_part_of,
    part_of,
)

Kind = Literal["chart", "verdict", "note"]
Width = Literal["half", "full"]


class DashboardRow(BaseRow):
    """A dashboard. `revision` counts changes to its name and to the order of its pins."""

    __tablename__ = "dashboards"
    __table_args__ = (IDS_NEVER_REUSED,)

    id: Mapped[Key]
    project_id: Mapped[int] = part_of("projects")
    name: Mapped[str]
    revision: Mapped[int] = mapped_column(default=1)
    changed_by: Mapped[str]
    changed_at: Mapped[Created]
    deleted_at: Mapped[datetime | None]


class PinRow(BaseRow):
    """A chart, a verdict or a note on a dashboard. `view`, `parameters` and `chart` are its `PinSubject`.

    A frozen chart is its `document`, in layout `encoding`. A frozen verdict is the view of a saved verdict.
    A live pin's `default_title` is its chart's own, and follows that through renames.
    """

    __tablename__ = "pins"

    id: Mapped[Key]
    project_id: Mapped[int] = part_of("projects")
    dashboard_id: Mapped[int] = part_of("dashboards")
    position: Mapped[int]
    kind: Mapped[Kind] = mapped_column(UserText)
    title: Mapped[str]
    default_title: Mapped[bool] = mapped_column(default=False, server_default=false())
    note: Mapped[str]
    width: Mapped[Width] = mapped_column(UserText)
    view: Mapped[str | None]
    parameters: Mapped[dict[str, Any] | None] = mapped_column(JSON(none_as_null=True))
    chart: Mapped[str | None]
    resolved: Mapped[bool] = mapped_column(default=True, server_default=true())
    uses_ratings: Mapped[bool] = mapped_column(default=True, server_default=true())
    frozen_at: Mapped[datetime | None]
    encoding: Mapped[int | None]
    document: Mapped[bytes | None] = mapped_column(deferred=True)
    revision: Mapped[int] = mapped_column(default=1)
    deleted_at: Mapped[datetime | None]


class DashboardLinkRow(BaseRow):
    """A link that shows one dashboard, for as long as the user who made it is an editor of the project."""

    __tablename__ = "dashboard_links"

    id: Mapped[Key]
    project_id: Mapped[int] = part_of("projects")
    dashboard_id: Mapped[int] = part_of("dashboards")
    user_id: Mapped[int] = part_of("users")
    label: Mapped[str]
    digest: Mapped[str] = mapped_column(unique=True)
    created_at: Mapped[Created]
    expires_at: Mapped[datetime | None]


class CommentRow(BaseRow):
    """A comment on one dashboard, tree or saved verdict. `node_id` narrows it to a node of the verdict's tree."""

    __tablename__ = "comments"

    id: Mapped[Key]
    project_id: Mapped[int] = part_of("projects")
    dashboard_id: Mapped[int | None] = maybe_part_of("dashboards")
    tree_id: Mapped[int | None] = maybe_part_of("trees")
    saved_verdict_id: Mapped[int | None] = maybe_part_of("saved_verdicts")
    node_id: Mapped[int | None]
    user_id: Mapped[int | None] = mapped_column(ForeignKey("users.id", ondelete="SET NULL"))
    author: Mapped[str]
    text: Mapped[str]
    revision: Mapped[int] = mapped_column(default=1)
    created_at: Mapped[Created]
    edited_at: Mapped[datetime | None]
    deleted_at: Mapped[datetime | None]
