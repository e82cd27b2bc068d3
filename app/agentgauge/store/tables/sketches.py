"""A cache of what the Metrics page needs of each series."""

from sqlalchemy import BigInteger
from sqlalchemy.orm import Mapped, mapped_column

from agentgauge.store.tables.base import BaseRow, part_of


class SketchRow(BaseRow):
    """Caches a series at `points` points: its summary, in `gist`, and a long one's `sketch`. Any row may be deleted."""

    __tablename__ = "sketches"

    series_id: Mapped[int] = part_of("series", primary_key=True)
    points: Mapped[int] = mapped_column(BigInteger)
    gist: Mapped[bytes]
    sketch: Mapped[bytes | None]
