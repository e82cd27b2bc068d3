"""A cache of what the Metrics page needs of each series."""

from sqlalchemy import BigInteger
from sqlalchemy.orm import Mapped, mapped_column

from agentgauge.store.tables.base import Table, part_of


class SketchRow(Table):
    """A series as it was at `points` points. Only a long one keeps its `sketch`. Any row may be deleted."""

    __tablename__ = "sketches"

    series_id: Mapped[int] = part_of("series", primary_key=True)
    points: Mapped[int] = mapped_column(BigInteger)
    gist: Mapped[bytes]
    sketch: Mapped[bytes | None]
