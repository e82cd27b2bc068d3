"""Issues and checks what proves who is calling: one-time links, browser sessions and API tokens."""

import hashlib
import secrets
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Literal

from sqlalchemy import ColumnElement, and_, bindparam, delete, or_, select
from sqlalchemy.orm import Session

from agentgauge.access.roles import Caller, account_for, find, project_for, user_id
from agentgauge.errors import NotFound, NotSignedIn
from agentgauge.store.database import Database
from agentgauge.store.lengths import checked_name
from agentgauge.store.paging import Page, Window, page_of
from agentgauge.store.prepared import Prepared
from agentgauge.store.tables.base import now
from agentgauge.store.tables.projects import ProjectRow
from agentgauge.store.tables.users import CredentialRow, UserRow

Kind = Literal["token", "session", "link"]

ADMINISTRATOR = "admin"
LINK_LIFE = timedelta(days=1)
SESSION_LIFE = timedelta(days=30)

_HOLDER = Prepared(
    select(
        UserRow.id, UserRow.name, CredentialRow.project_id, CredentialRow.read_only, CredentialRow.expires_at
    )
    .join(CredentialRow)
    .where(CredentialRow.digest == bindparam("digest"), CredentialRow.kind == bindparam("kind"))
)


@dataclass(frozen=True, slots=True)
class Token:
    """Describes an API token. With no `project_id`, it reaches every project that its user does."""

    id: int
    name: str
    project_id: int | None
    project: str | None
    read_only: bool
    created_at: datetime


@dataclass(frozen=True, slots=True)
class NewToken:
    """Holds a new token and its secret, `token`, which cannot be read again."""

    id: int
    name: str
    token: str


def administrator(db: Database) -> Caller:
    """Return the caller for whoever can open the database itself, as the command line does."""
    with db.write(turn="accounts") as session:
        query = select(UserRow).where(UserRow.is_admin, ~UserRow.disabled).order_by(UserRow.id).limit(1)
        user = session.scalar(query)
        if user is None:
            user = UserRow(name=ADMINISTRATOR, login=ADMINISTRATOR, is_admin=True)
            session.add(user)
            session.flush()
        return Caller(user.id, user.name)


def identify(db: Database, *, secret: str, kind: Literal["token", "session"]) -> Caller:
    """Return the owner of a token or of a browser's session, with its limits."""
    if found := db.first(_HOLDER, {"digest": digest(secret), "kind": kind}):
        owner, name, project_id, read_only, expires_at = found
        if expires_at is None or expires_at > now():
            return Caller(owner, name, only_project=project_id, read_only=read_only)
    raise NotSignedIn("This token is wrong, or has been revoked." if kind == "token" else "Sign in to go on.")


def create_link(db: Database, caller: Caller) -> str:
    """Create a link that signs the caller in once, and return its secret."""
    with db.write() as session:
        row = CredentialRow(
            user_id=account_for(session, caller).id, kind="link", expires_at=now() + LINK_LIFE
        )
        return _issue(session, row)


def sign_in_by_link(db: Database, *, secret: str) -> str:
    """Use up a link, and return the secret of a new session."""
    with db.write() as session:
        owner = session.scalar(
            delete(CredentialRow).where(_valid(secret, "link")).returning(CredentialRow.user_id)
        )
        if owner is None:
            raise NotSignedIn("This link has been used already, or has expired.")
        return open_session(session, owner)


def sign_in_by_token(db: Database, *, secret: str) -> str:
    """Open a session that has the token's limits and ends when it is revoked, and return the session's secret."""
    with db.write() as session:
        token = session.scalar(select(CredentialRow).where(_valid(secret, "token")))
        if token is None:
            raise NotSignedIn("This token is wrong, or has been revoked.")
        return open_session(session, token.user_id, token)


def open_session(session: Session, owner: int, token: CredentialRow | None = None) -> str:
    """Open a session for a user whom another service has identified, and return its secret."""
    session.execute(delete(CredentialRow).where(CredentialRow.expires_at < now()))
    row = CredentialRow(user_id=owner, kind="session", expires_at=now() + SESSION_LIFE)
    if token is not None:
        row.token_id, row.project_id, row.read_only = token.id, token.project_id, token.read_only
    return _issue(session, row)


def end_session(db: Database, caller: Caller, *, secret: str) -> None:
    own = CredentialRow.user_id == user_id(caller)
    with db.write() as session:
        session.execute(delete(CredentialRow).where(_valid(secret, "session"), own))


def end_sessions(session: Session, owner: int) -> None:
    """Sign a user out of every browser. Their tokens stay."""
    session.execute(
        delete(CredentialRow).where(CredentialRow.user_id == owner, CredentialRow.kind != "token")
    )


def create_token(
    db: Database, caller: Caller, *, name: str, project_id: int | None = None, read_only: bool = False
) -> NewToken:
    """Create an API token, which never does more than its user may at the time it is used."""
    name = checked_name(name, "A token's name")
    with db.write() as session:
        owner = account_for(session, caller).id
        if project_id is not None:
            project_for(session, caller, project_id, "read")
        row = CredentialRow(
            user_id=owner, kind="token", name=name, project_id=project_id, read_only=read_only
        )
        secret = _issue(session, row, "ag_")
        return NewToken(row.id, name, secret)


def list_tokens(db: Database, caller: Caller, *, window: Window) -> Page[Token]:
    row = CredentialRow
    query = select(row.id, row.name, row.project_id, ProjectRow.name, row.read_only, row.created_at)
    query = query.outerjoin(ProjectRow).where(row.kind == "token").order_by(row.id.desc())
    with db.read() as session:
        return page_of(session, query.where(row.user_id == account_for(session, caller).id), window, Token)


def revoke_token(db: Database, caller: Caller, *, token_id: int) -> None:
    with db.write() as session:
        owner = account_for(session, caller).id
        token = find(session, CredentialRow, token_id, "token")
        if token.user_id != owner or token.kind != "token":
            raise NotFound(f"There is no token {token_id}.")
        session.delete(token)


def _issue(session: Session, row: CredentialRow, prefix: str = "") -> str:
    secret = new_secret(prefix)
    row.digest = digest(secret)
    session.add(row)
    session.flush()
    return secret


def _valid(secret: str, kind: Kind) -> ColumnElement[bool]:
    return and_(
        CredentialRow.digest == digest(secret),
        CredentialRow.kind == kind,
        or_(CredentialRow.expires_at.is_(None), CredentialRow.expires_at > now()),
    )


def new_secret(prefix: str = "") -> str:
    """Make a secret for a token or a link. It is shown once, and only its digest is stored."""
    return prefix + secrets.token_hex(20)


def digest(secret: str) -> str:
    """Hash a secret. A fast hash is enough: 160 random bits cannot be guessed, as a password can."""
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()
