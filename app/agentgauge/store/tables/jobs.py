"""The queue of background work."""

from datetime import datetime
from typing import Literal

from sqlalchemy import Index
from sqlalchemy.orm import Mapped, mapped_column

from agentgauge.store.tables.base import BaseRow, Created, Key, UserText, part_of

JobState = Literal["queued", "running", "done", "failed", "cancelled"]


class JobRow(BaseRow):
    """Work of one `kind` on the row `subject_id` of that feature.

    `attempt` rises with each claim, so a worker that was given up for dead can tell that it was.
    `takeovers` counts the times that this happened.
    `progress` runs from 0 to 1, and stood at `resumed_from` when this attempt began.
    """

    __tablename__ = "jobs"
    __table_args__ = (Index(None, "kind", "state"), Index(None, "kind", "subject_id"))

    id: Mapped[Key]
    project_id: Mapped[int] = part_of("projects")
    user_id: Mapped[int] = part_of("users")
    kind: Mapped[str]
    subject_id: Mapped[int]
    state: Mapped[JobState] = mapped_column(UserText, default="queued")
    attempt: Mapped[int] = mapped_column(default=0)
    takeovers: Mapped[int] = mapped_column(default=0, server_default="0")
    progress: Mapped[float] = mapped_column(default=0.0)
    resumed_from: Mapped[float | None]
    cancel_requested: Mapped[bool] = mapped_column(default=False)
    error: Mapped[str | None]
    created_at: Mapped[Created]
    started_at: Mapped[datetime | None]
    heartbeat_at: Mapped[datetime | None]
