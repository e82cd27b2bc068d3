"""Who may sign in, and with what."""

from datetime import datetime

from sqlalchemy.orm import Mapped, mapped_column

from agentgauge.store.tables.base import Created, Key, Table, part_of


class UserRow(Table):
    __tablename__ = "users"

    id: Mapped[Key]
    name: Mapped[str] = mapped_column(unique=True)
    created_at: Mapped[Created]


class CredentialRow(Table):
    """A `token`, a browser's `session` or a one-time `link`. Only its digest is kept."""

    __tablename__ = "credentials"

    id: Mapped[Key]
    user_id: Mapped[int] = part_of("users")
    kind: Mapped[str]
    name: Mapped[str]
    digest: Mapped[str] = mapped_column(unique=True)
    created_at: Mapped[Created]
    expires_at: Mapped[datetime | None]
