"""Turns the faults of a disk or a database into refusals."""

import errno
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager

from sqlalchemy.exc import DBAPIError, OperationalError, StatementError

from agentgauge.errors import DiskFull, Refusal, Unavailable

_NO_ROOM = frozenset({errno.ENOSPC, errno.EFBIG, getattr(errno, "EDQUOT", errno.ENOSPC)})
_SQLITE_NO_ROOM = frozenset({sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR})
_SQLITE_OUT_OF_REACH = frozenset({sqlite3.SQLITE_BUSY, sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_READONLY})
_POSTGRES_NO_ROOM = "53100"


@contextmanager
def as_refusals() -> Iterator[None]:
    """Raise a `Refusal` for a full disk, a lost connection, or text that a column's type refused."""
    try:
        yield
    except (StatementError, sqlite3.Error, OSError) as error:
        if refusal := refusal_for(error):
            raise refusal from error
        raise


def refusal_for(error: BaseException) -> Refusal | None:
    """Return the refusal that an error stands for, or None if the fault is ours."""
    cause = error.orig if isinstance(error, StatementError) else error
    if isinstance(cause, Refusal):
        return cause
    sqlite_code = getattr(cause, "sqlite_errorcode", 0) & 0xFF
    if (
        (isinstance(cause, OSError) and cause.errno in _NO_ROOM)
        or sqlite_code in _SQLITE_NO_ROOM
        or getattr(cause, "sqlstate", None) == _POSTGRES_NO_ROOM
    ):
        return DiskFull(
            "The disk is full or cannot be written, so nothing was stored. Make room, and try again."
        )
    lost = isinstance(error, DBAPIError) and error.connection_invalidated
    if (
        lost
        or sqlite_code in _SQLITE_OUT_OF_REACH
        or (isinstance(error, OperationalError) and not sqlite_code)
    ):
        return Unavailable(
            "The database cannot be reached just now. Nothing is half stored: try again shortly."
        )
    return None
