"""Gives back the room that a database takes on its disk, and keeps some for when the disk is full."""

import os
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from agentgauge.store.database import Database
from agentgauge.store.faults import as_refusals

RESERVE_BYTES = 4 * 2**20

# A database with no more than this in use is written anew in well under a second.
_REWRITTEN_BYTES = 32 * 2**20
_PAGES_AT_ONCE = 2000
_PATIENCE_SECONDS = 0.2
_TRIES = 10


def rewrite(db: Database) -> None:
    """Write an SQLite file anew, in the layout that can shrink a little at a time. Writers wait until it is done."""
    with _outside_transactions(db) as connection:
        connection.executescript("PRAGMA auto_vacuum=INCREMENTAL; VACUUM")


def give_back(db: Database) -> None:
    """After rows were deleted, take their bytes out of the files, without holding writers up for long."""
    if not db.file:
        with as_refusals(), db.engine.connect() as link:
            link.execution_options(isolation_level="AUTOCOMMIT").exec_driver_sql("VACUUM (SKIP_LOCKED)")
        return
    with _outside_transactions(db) as connection:
        used = _pragma(connection, "page_count") - _pragma(connection, "freelist_count")
        if used * _pragma(connection, "page_size") <= _REWRITTEN_BYTES:
            rewrite(db)
        for _ in range(0, _pragma(connection, "freelist_count"), _PAGES_AT_ONCE):
            with db.giving_way():
                connection.executescript(f"PRAGMA incremental_vacuum({_PAGES_AT_ONCE})")
    empty_log(db)


def empty_log(db: Database) -> None:
    """Empty SQLite's log, which holds pages as they were.

    A long read keeps it from being emptied, which is then left for later.
    """
    if not db.file:
        return
    with as_refusals(), closing(sqlite3.connect(db.file, timeout=_PATIENCE_SECONDS)) as connection:
        for _ in range(_TRIES):
            if not _pragma(connection, "wal_checkpoint(TRUNCATE)"):
                return
            time.sleep(_PATIENCE_SECONDS)


def keep_reserve(file: Path) -> None:
    """Hold some room beside an SQLite file, if the disk has it to spare."""
    reserve = _reserve(file)
    try:
        if not reserve.exists():
            reserve.touch(mode=0o600)
            # Twice as much is asked for, so that the reserve never takes the last of the room.
            reserve.write_bytes(os.urandom(2 * RESERVE_BYTES))
            os.truncate(reserve, RESERVE_BYTES)
    except OSError:
        release_reserve(file)


def release_reserve(file: Path) -> None:
    """Give up the room that was held. Even to be read, SQLite needs room for its index of the log."""
    with suppress(OSError):
        _reserve(file).unlink()


def _reserve(file: Path) -> Path:
    return file.with_name(f"{file.name}.reserve")


@contextmanager
def _outside_transactions(db: Database) -> Iterator[sqlite3.Connection]:
    with as_refusals(), db.engine.connect() as link:
        connection = link.connection.driver_connection
        assert isinstance(connection, sqlite3.Connection)
        yield connection


def _pragma(connection: sqlite3.Connection, name: str) -> int:
    return int(connection.execute(f"PRAGMA {name}").fetchone()[0])
