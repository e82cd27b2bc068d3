"""Sweeps, the episodes that they have played, and the cells attached to variants."""

from datetime import datetime
from typing import Any

from sqlalchemy import JSON
from sqlalchemy.orm import Mapped, mapped_column

from agentgauge.store.tables.base import IDS_NEVER_REUSED, BaseRow, Created, Key, part_of


class SweepRow(BaseRow):
    """One sweep of the anytime test.

    Every cell has played `repeats` repeats. `tally` sums them up, and `answer` says what they show.
    """

    __tablename__ = "sweeps"
    __table_args__ = (IDS_NEVER_REUSED,)

    id: Mapped[Key]
    project_id: Mapped[int] = part_of("projects")
    name: Mapped[str]
    plan: Mapped[dict[str, Any]] = mapped_column(JSON)
    repeats: Mapped[int] = mapped_column(default=0)
    tally: Mapped[bytes | None] = mapped_column(deferred=True)
    answer: Mapped[str | None]
    created_at: Mapped[Created]
    deleted_at: Mapped[datetime | None]


class SweepChunkRow(BaseRow):
    """The total of each episode in a block of cells and repeats. The ranges leave out their `stop`."""

    __tablename__ = "sweep_chunks"

    sweep_id: Mapped[int] = part_of("sweeps", primary_key=True)
    first_repeat: Mapped[int] = mapped_column(primary_key=True)
    stop_repeat: Mapped[int] = mapped_column(primary_key=True)
    first_row: Mapped[int] = mapped_column(primary_key=True)
    stop_row: Mapped[int] = mapped_column(primary_key=True)
    totals: Mapped[bytes]


class AttachedCellRow(BaseRow):
    """The one cell whose repeats give a variant its `anytime.score`."""

    __tablename__ = "attached_cells"

    variant_id: Mapped[int] = part_of("variants", primary_key=True)
    project_id: Mapped[int] = part_of("projects")
    sweep_id: Mapped[int] = part_of("sweeps")
    mode: Mapped[str]
    side: Mapped[int]
    agents: Mapped[int]
    observation: Mapped[int]
    communication: Mapped[int]
