"""A cache of long series, thinned for charts."""

from sqlalchemy import BigInteger
from sqlalchemy.orm import Mapped, mapped_column

from agentgauge.store.tables.base import Table, part_of


class SketchRow(Table):
    """The sketch of a series when it had `points` points. Any row may be deleted."""

    __tablename__ = "sketches"

    series_id: Mapped[int] = part_of("series", primary_key=True)
    points: Mapped[int] = mapped_column(BigInteger)
    data: Mapped[bytes]
