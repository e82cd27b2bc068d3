"""Hashes passwords, and checks them no faster than a person mistypes."""

import math
import threading
from datetime import timedelta
from functools import cache

from pwdlib import PasswordHash
from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from agentgauge.access.credentials import digest, new_secret
from agentgauge.errors import BadInput, NotSignedIn, TooSoon
from agentgauge.store.database import Database
from agentgauge.store.tables.base import now
from agentgauge.store.tables.users import SignInAttemptRow, UserRow
from agentgauge.wording import count

SHORTEST, LONGEST = 10, 1000

# Failures allowed in one window. The first is low and the others high, so that somebody who guesses from
# one address is stopped long before the account's owner is locked out everywhere.
WINDOW = timedelta(minutes=15)
MOST_FOR_NAME_AT_ADDRESS = 5
MOST_FOR_NAME = 25
MOST_AT_ADDRESS = 50

# Each Argon2 hash takes 64 MB, so many sign-ins at once must queue.
_HASHING = threading.Semaphore(2)


def login_of(name: str) -> str:
    return " ".join(name.split()).casefold()


def hashed(password: str, field: str = "password") -> str:
    """Check a new password's length and hash it. That is slow on purpose, so call it outside any transaction."""
    if not SHORTEST <= len(password) <= LONGEST:
        raise BadInput(
            f"A password takes {SHORTEST} to {LONGEST:,} characters. A few words do well.", field=field
        )
    with _HASHING:
        return _hasher().hash(password.encode(errors="replace"))


def authenticate(db: Database, *, name: str, password: str, address: str) -> int:
    """Return the id of the user with this name and password. The refusal does not say which of them was wrong."""
    login = login_of(name)
    # The attempt is counted before it is judged, so that many at once cannot slip past the limit.
    with db.write(turn="sign-in") as session:
        _count_attempt(session, digest(login), address)
        user = session.scalar(select(UserRow).where(UserRow.login == login, ~UserRow.disabled))
    stored = user.password_hash if user else None
    with _HASHING:
        right = _hasher().verify(password[:LONGEST].encode(errors="replace"), stored or _decoy())
    if not (user and stored and right):
        raise NotSignedIn("That name and password do not match.")
    with db.write() as session:
        own = (SignInAttemptRow.login == digest(login), SignInAttemptRow.address == address)
        session.execute(delete(SignInAttemptRow).where(*own))
    return user.id


def forget_attempts(session: Session, login: str) -> None:
    session.execute(delete(SignInAttemptRow).where(SignInAttemptRow.login == digest(login)))


def _count_attempt(session: Session, login: str, address: str) -> None:
    row = SignInAttemptRow
    session.execute(delete(row).where(row.created_at < now() - WINDOW))
    for most, where in (
        (MOST_FOR_NAME_AT_ADDRESS, (row.login == login, row.address == address)),
        (MOST_FOR_NAME, (row.login == login,)),
        (MOST_AT_ADDRESS, (row.address == address,)),
    ):
        oldest = session.scalar(
            select(row.created_at).where(*where).order_by(row.id.desc()).offset(most - 1).limit(1)
        )
        if oldest is not None:
            minutes = math.ceil((oldest + WINDOW - now()).total_seconds() / 60)
            raise TooSoon(f"There were too many wrong passwords. Try again in {count(minutes, 'minute')}.")
    session.add(row(login=login, address=address))


@cache
def _hasher() -> PasswordHash:
    return PasswordHash.recommended()


@cache
def _decoy() -> str:
    """Return a hash to check in place of a missing one, so that an unknown name takes as long as a known one."""
    return _hasher().hash(new_secret())
