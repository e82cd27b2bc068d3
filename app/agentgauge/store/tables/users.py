"""Who may sign in, with what, and into which projects."""

from datetime import datetime
from typing import Literal

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from agentgauge.store.tables.base import BaseRow, Created, Key, UserText, part_of

Role = Literal["viewer", "rater", "editor", "owner"]


class UserRow(BaseRow):
    """An account. `login` is the name without regard to case. An administrator may do anything in every project."""

    __tablename__ = "users"

    id: Mapped[Key]
    name: Mapped[str]
    login: Mapped[str] = mapped_column(unique=True)
    password_hash: Mapped[str | None]
    is_admin: Mapped[bool] = mapped_column(default=False)
    disabled: Mapped[bool] = mapped_column(default=False)
    created_at: Mapped[Created]


class MemberRow(BaseRow):
    __tablename__ = "members"

    project_id: Mapped[int] = part_of("projects", primary_key=True)
    user_id: Mapped[int] = mapped_column(
        ForeignKey("users.id", ondelete="CASCADE"), primary_key=True, index=True
    )
    role: Mapped[Role] = mapped_column(UserText)


class CredentialRow(BaseRow):
    """A `token`, a browser's `session` or a one-time `link`. Only its digest is kept.

    A session that was opened with a token has that token's limits, and ends with it.
    """

    __tablename__ = "credentials"

    id: Mapped[Key]
    user_id: Mapped[int] = part_of("users")
    kind: Mapped[str]
    name: Mapped[str] = mapped_column(default="")
    digest: Mapped[str] = mapped_column(unique=True)
    project_id: Mapped[int | None] = mapped_column(ForeignKey("projects.id", ondelete="CASCADE"))
    read_only: Mapped[bool] = mapped_column(default=False)
    token_id: Mapped[int | None] = mapped_column(ForeignKey("credentials.id", ondelete="CASCADE"))
    created_at: Mapped[Created]
    expires_at: Mapped[datetime | None]


class JoinLinkRow(BaseRow):
    """An invitation, good once, to make an account and take a role in a project."""

    __tablename__ = "join_links"

    id: Mapped[Key]
    project_id: Mapped[int] = part_of("projects")
    user_id: Mapped[int] = part_of("users")
    role: Mapped[Role] = mapped_column(UserText)
    label: Mapped[str]
    digest: Mapped[str] = mapped_column(unique=True)
    expires_at: Mapped[datetime]


class SignInAttemptRow(BaseRow):
    """A recent try at a password that has not succeeded. `login` is a digest: people type passwords there."""

    __tablename__ = "sign_in_attempts"

    id: Mapped[Key]
    login: Mapped[str] = mapped_column(index=True)
    address: Mapped[str] = mapped_column(index=True)
    created_at: Mapped[Created]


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
