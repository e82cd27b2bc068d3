"""Signing in: one-time links, browser sessions and API tokens."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Literal

from sqlalchemy import ColumnElement, and_, delete, or_, select
from sqlalchemy.orm import Session

from agentgauge.errors import NotFound, NotSignedIn
from agentgauge.services.access import Caller, find, user_id
from agentgauge.services.checks import checked_name
from agentgauge.services.paging import Page, Window, page_of
from agentgauge.services.secrets import digest, new_secret
from agentgauge.store.database import Database
from agentgauge.store.tables.base import now
from agentgauge.store.tables.users import CredentialRow, UserRow

Kind = Literal["token", "session", "link"]

ADMINISTRATOR = "admin"
LINK_LIFE = timedelta(days=1)
SESSION_LIFE = timedelta(days=30)


@dataclass(frozen=True, slots=True)
class Token:
    id: int
    name: str
    created_at: datetime


@dataclass(frozen=True, slots=True)
class NewToken:
    """`token` is the secret. It cannot be read again."""

    id: int
    name: str
    token: str


def administrator(db: Database) -> Caller:
    """The caller for whoever can open the database itself, as the command line does."""
    with db.write() as session:
        user = session.scalar(select(UserRow).order_by(UserRow.id).limit(1))
        if user is None:
            user = UserRow(name=ADMINISTRATOR)
            session.add(user)
            session.flush()
        return Caller(user.id, user.name)


def identify(db: Database, *, secret: str, kind: Literal["token", "session"]) -> Caller:
    """The owner of a token or of a browser's session."""
    with db.read() as session:
        user = session.execute(
            select(UserRow.id, UserRow.name).join(CredentialRow).where(_valid(secret, kind))
        ).first()
    if user is None:
        raise NotSignedIn(
            "This token is wrong, or has been revoked." if kind == "token" else "Sign in to go on."
        )
    return Caller(user.id, user.name)


def create_link(db: Database, caller: Caller) -> str:
    """The secret of a link that signs the caller in, once."""
    with db.write() as session:
        session.execute(delete(CredentialRow).where(CredentialRow.expires_at < now()))
        return _issue(session, user_id(caller), "link", life=LINK_LIFE)[1]


def sign_in_by_link(db: Database, *, secret: str) -> str:
    """Use up a link, and return the secret of a new session."""
    with db.write() as session:
        owner = session.scalar(
            delete(CredentialRow).where(_valid(secret, "link")).returning(CredentialRow.user_id)
        )
        if owner is None:
            raise NotSignedIn("This link has been used already, or has expired.")
        return _issue(session, owner, "session", life=SESSION_LIFE)[1]


def start_session(db: Database, caller: Caller) -> str:
    with db.write() as session:
        return _issue(session, user_id(caller), "session", life=SESSION_LIFE)[1]


def end_session(db: Database, caller: Caller, *, secret: str) -> None:
    with db.write() as session:
        session.execute(
            delete(CredentialRow).where(_valid(secret, "session"), CredentialRow.user_id == user_id(caller))
        )


def create_token(db: Database, caller: Caller, *, name: str) -> NewToken:
    name = checked_name(name, "A token's name")
    with db.write() as session:
        token_id, secret = _issue(session, user_id(caller), "token", name=name)
    return NewToken(token_id, name, secret)


def list_tokens(db: Database, caller: Caller, *, window: Window) -> Page[Token]:
    query = (
        select(CredentialRow.id, CredentialRow.name, CredentialRow.created_at)
        .where(CredentialRow.user_id == user_id(caller), CredentialRow.kind == "token")
        .order_by(CredentialRow.id.desc())
    )
    with db.read() as session:
        return page_of(session, query, window, Token)


def revoke_token(db: Database, caller: Caller, *, token_id: int) -> None:
    owner = user_id(caller)
    with db.write() as session:
        token = find(session, CredentialRow, token_id, "token")
        if token.user_id != owner or token.kind != "token":
            raise NotFound(f"There is no token {token_id}.")
        session.delete(token)


def _issue(
    session: Session, owner: int, kind: Kind, *, name: str = "", life: timedelta | None = None
) -> tuple[int, str]:
    secret = new_secret("ag_" if kind == "token" else "")
    expires_at = None if life is None else now() + life
    row = CredentialRow(user_id=owner, kind=kind, name=name, digest=digest(secret), expires_at=expires_at)
    session.add(row)
    session.flush()
    return row.id, secret


def _valid(secret: str, kind: Kind) -> ColumnElement[bool]:
    return and_(
        CredentialRow.digest == digest(secret),
        CredentialRow.kind == kind,
        or_(CredentialRow.expires_at.is_(None), CredentialRow.expires_at > now()),
    )
