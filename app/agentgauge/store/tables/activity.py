"""Who changed what in a project."""

from sqlalchemy.orm import Mapped

from agentgauge.store.tables.base import Created, Key, Table, part_of


class ActivityRow(Table):
    __tablename__ = "activity"

    id: Mapped[Key]
    project_id: Mapped[int] = part_of("projects")
    author: Mapped[str]
    deed: Mapped[str]
    created_at: Mapped[Created]
