"""Measurements: a row for each run and metric, and its points in packed chunks."""

from sqlalchemy import BigInteger, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column

from agentgauge.records.series import ValueType
from agentgauge.store.tables.base import Key, Table, UserText, part_of


class SeriesRow(Table):
    """`loose` counts the small chunks at its end. `reduction` is a cache, emptied by every append."""

    __tablename__ = "series"
    __table_args__ = (UniqueConstraint("run_id", "metric"),)

    id: Mapped[Key]
    run_id: Mapped[int] = part_of("runs", index=False)
    metric: Mapped[str]
    type: Mapped[ValueType] = mapped_column(UserText)
    unit: Mapped[str | None]
    misfit: Mapped[str | None]
    points: Mapped[int] = mapped_column(BigInteger)
    loose: Mapped[int]
    reduction: Mapped[bytes | None]


class ChunkRow(Table):
    """`first` is the position in the series of the chunk's first point."""

    __tablename__ = "chunks"

    series_id: Mapped[int] = part_of("series", primary_key=True)
    first: Mapped[int] = mapped_column(BigInteger, primary_key=True)
    data: Mapped[bytes]
