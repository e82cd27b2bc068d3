"""Manages accounts: signing in by password, changing it, and what an administrator does to other people's."""

from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from agentgauge.access import credentials
from agentgauge.access.credentials import new_secret
from agentgauge.access.roles import Caller, account_for, find
from agentgauge.errors import BadInput, Conflict, Forbidden, NotFound, NotSignedIn
from agentgauge.features.people import passwords
from agentgauge.features.ratings.members import end_own_links
from agentgauge.store.database import Database
from agentgauge.store.lengths import checked_name
from agentgauge.store.paging import Page, Window, page_of
from agentgauge.store.tables.users import CredentialRow, JoinLinkRow, UserRow
from agentgauge.wording import quoted

_MADE_PASSWORD_LENGTH = 20


@dataclass(frozen=True, slots=True)
class Account:
    id: int
    name: str
    has_password: bool
    is_admin: bool
    disabled: bool
    created_at: datetime


def sign_in(db: Database, *, name: str, password: str, address: str) -> str:
    """Sign in by password, and return the secret of a new session. `address` is the client's, for throttling."""
    owner = passwords.authenticate(db, name=name, password=password, address=address)
    with db.write() as session:
        return credentials.open_session(session, owner)


def own(db: Database, caller: Caller) -> Account:
    with db.read() as session:
        return _view(account_for(session, caller))


def rename(db: Database, caller: Caller, *, name: str) -> Account:
    with db.write(turn="accounts") as session:
        user = account_for(session, caller)
        _give_name(session, user, name)
        return _view(user)


def change_password(db: Database, caller: Caller, *, current: str, new: str, address: str) -> str:
    """Set a password, end all sessions, and return a new one's secret. A first password needs no `current`."""
    account = own(db, caller)
    if account.has_password:
        try:
            passwords.authenticate(db, name=account.name, password=current, address=address)
        except NotSignedIn:
            raise BadInput("That is not your current password.", field="current") from None
    password_hash = passwords.hashed(new, "new")
    with db.write() as session:
        _set_password(session, account_for(session, caller), password_hash)
        return credentials.open_session(session, account.id)


def reset_password(db: Database, caller: Caller, *, name: str) -> str:
    """Give an account a new random password, and return it. Only an administrator may."""
    password = new_secret()[:_MADE_PASSWORD_LENGTH]
    password_hash = passwords.hashed(password)
    with db.write() as session:
        _check_administrator(session, caller)
        _set_password(session, named(session, name), password_hash)
    return password


def list_accounts(db: Database, caller: Caller, *, window: Window) -> Page[Account]:
    with db.read() as session:
        _check_administrator(session, caller)
        return page_of(session, select(UserRow).order_by(UserRow.login), window, _view)


def change(
    db: Database,
    caller: Caller,
    *,
    account_id: int,
    is_admin: bool | None = None,
    disabled: bool | None = None,
) -> Account:
    """Change an account, as an administrator. Disabling it ends its sessions, tokens and invitations for good."""
    with db.write(turn="accounts") as session:
        _check_administrator(session, caller)
        user = find(session, UserRow, account_id, "account")
        if user.id == caller.user_id:
            raise BadInput(
                "You cannot change your own standing, lest the server be left with no administrator."
            )
        if is_admin is not None:
            user.is_admin = is_admin
        if disabled is not None:
            user.disabled = disabled
        if disabled:
            session.execute(delete(CredentialRow).where(CredentialRow.user_id == user.id))
            session.execute(delete(JoinLinkRow).where(JoinLinkRow.user_id == user.id))
            end_own_links(session, user)
        return _view(user)


def create(session: Session, *, name: str, password_hash: str) -> UserRow:
    """Create an account, in a transaction that holds the turn "accounts"."""
    user = UserRow(password_hash=password_hash)
    _give_name(session, user, name)
    session.add(user)
    session.flush()
    return user


def named(session: Session, name: str) -> UserRow:
    """Return the account of this name, with no access check."""
    user = session.scalar(select(UserRow).where(UserRow.login == passwords.login_of(name)))
    if user is None:
        raise NotFound(f"There is no account named {quoted(name)}.", field="name")
    return user


def _give_name(session: Session, user: UserRow, name: str) -> None:
    name = checked_name(" ".join(name.split()), "Your name")
    login = passwords.login_of(name)
    if session.scalar(select(UserRow.id).where(UserRow.login == login)) not in (None, user.id):
        raise Conflict(
            f"There already is an account named {quoted(name)}. Choose another name.", field="name"
        )
    user.name, user.login = name, login


def _set_password(session: Session, user: UserRow, password_hash: str) -> None:
    user.password_hash = password_hash
    credentials.end_sessions(session, user.id)
    passwords.forget_attempts(session, user.login)


def _check_administrator(session: Session, caller: Caller) -> None:
    if not account_for(session, caller).is_admin:
        raise Forbidden("Only an administrator of this server may do this.")


def _view(user: UserRow) -> Account:
    return Account(
        user.id, user.name, user.password_hash is not None, user.is_admin, user.disabled, user.created_at
    )
