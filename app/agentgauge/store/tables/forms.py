"""Forms that browsers have sent."""

from datetime import datetime

from sqlalchemy.orm import Mapped, mapped_column

from agentgauge.store.tables.base import BaseRow, Created


class SentFormRow(BaseRow):
    """A form that was taken, and its encrypted `reply`. Nothing here can be read without the form's key.

    `digest` stands for the key and the address, and `contents` for the fields. There is no reply while the form
    is being carried out, or once the reply has expired.
    """

    __tablename__ = "sent_forms"

    digest: Mapped[str] = mapped_column(primary_key=True)
    contents: Mapped[str]
    reply: Mapped[bytes | None]
    created_at: Mapped[Created]
    expires_at: Mapped[datetime] = mapped_column(index=True)
