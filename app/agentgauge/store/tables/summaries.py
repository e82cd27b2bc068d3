"""The cache of each build's summary."""

from sqlalchemy.orm import Mapped, mapped_column

from agentgauge.store.tables.base import BaseRow, Created, part_of


class SummaryRow(BaseRow):
    """Caches a variant's summary for the leaves and the code that `key` names. Any row may be deleted.

    It holds only while the variant has this `stamp`.
    """

    __tablename__ = "summaries"

    variant_id: Mapped[int] = part_of("variants", primary_key=True)
    key: Mapped[str] = mapped_column(primary_key=True)
    stamp: Mapped[str]
    made_at: Mapped[Created]
    gist: Mapped[bytes]
    detail: Mapped[bytes]
