"""Measurements: a row for each run and metric, and its points in packed chunks."""

from sqlalchemy import BigInteger, Index, UniqueConstraint, text
from sqlalchemy.orm import Mapped, mapped_column

from agentgauge.records.series import ValueType
from agentgauge.store.tables.base import BaseRow, Key, UserText, part_of

_IS_ALIAS = text("alias_of IS NOT NULL")


class SeriesRow(BaseRow):
    """One metric of one run. `loose` counts its last small chunks, and every append empties the cache `reduction`.

    An alias has no chunks. It is another name for the run's metric `alias_of`, and grows with it.
    """

    __tablename__ = "series"
    __table_args__ = (
        UniqueConstraint("run_id", "metric"),
        Index("ix_series_aliases", "run_id", "alias_of", sqlite_where=_IS_ALIAS, postgresql_where=_IS_ALIAS),
    )

    id: Mapped[Key]
    run_id: Mapped[int] = part_of("runs", index=False)
    metric: Mapped[str]
    type: Mapped[ValueType] = mapped_column(UserText)
    unit: Mapped[str | None]
    misfit: Mapped[str | None]
    points: Mapped[int] = mapped_column(BigInteger)
    loose: Mapped[int]
    reduction: Mapped[bytes | None]
    alias_of: Mapped[str | None]


class ChunkRow(BaseRow):
    """A packed stretch of a series. `first` is the position in the series of the chunk's first point."""

    __tablename__ = "chunks"

    series_id: Mapped[int] = part_of("series", primary_key=True)
    first: Mapped[int] = mapped_column(BigInteger, primary_key=True)
    data: Mapped[bytes]


class SketchRow(BaseRow):
    """Caches a series at `points` points: its summary, in `gist`, and a long one's `sketch`. Any row may be deleted."""

    __tablename__ = "sketches"

    series_id: Mapped[int] = part_of("series", primary_key=True)
    points: Mapped[int] = mapped_column(BigInteger)
    gist: Mapped[bytes]
    sketch: Mapped[bytes | None]
