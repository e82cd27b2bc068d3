"""Who changed what in a project."""

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from agentgauge.store.tables.base import BaseRow, Created, Key, part_of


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
