"""The file format of backups and archives.

A copy is an SQLite database with our schema, so it is versioned and upgraded as any database is. Two more
tables say what kind of copy it is, and carry the files that its rows name.
"""

import os
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import cache, partial
from pathlib import Path
from typing import BinaryIO, Literal

from sqlalchemy import Column, Connection, Integer, LargeBinary, MetaData, Table, Text, insert, select

from agentgauge import __version__
from agentgauge.errors import BadInput
from agentgauge.scratch import scratch_file
from agentgauge.store import triggers
from agentgauge.store.database import Database
from agentgauge.store.faults import as_refusals
from agentgauge.store.migrate import open_database
from agentgauge.store.privacy import make_folder
from agentgauge.store.snapshots import whole_file, write_snapshot

Kind = Literal["backup", "archive"]

_PIECE_BYTES = 4 * 2**20
_HINTS = {"backup": "`agentgauge restore` takes it", "archive": "import it as a project"}

_EXTRAS = MetaData()
_LABEL = Table(
    "copy_label", _EXTRAS, Column("kind", Text, nullable=False), Column("release", Text, nullable=False)
)
_FILES = Table(
    "copy_files",
    _EXTRAS,
    Column("name", Text, primary_key=True),
    Column("piece", Integer, primary_key=True),
    Column("data", LargeBinary, nullable=False),
)


@contextmanager
def new_copy(path: Path, kind: Kind, *, snapshot_of: Database | None = None) -> Iterator[Database]:
    """Make a new copy: an empty one, or a snapshot of an SQLite database at whatever schema it has.

    It is labelled last, so one that was cut short is never taken for a copy.
    """
    with whole_file(path) as draft:
        if snapshot_of is not None:
            write_snapshot(snapshot_of, draft)
        else:
            draft.write_bytes(_empty_database())
        with closing(Database(draft)) as copy:
            with copy.write() as session:
                # A copy holds nothing that runs, since whoever opens it cannot trust it.
                triggers.remove(session.connection())
                _EXTRAS.drop_all(session.connection())
                _EXTRAS.create_all(session.connection())
            yield copy
            with copy.write() as session:
                session.execute(insert(_LABEL).values(kind=kind, release=__version__))


@cache
def _empty_database() -> bytes:
    """An SQLite file with this release's schema. Running the migrations takes longer than most exports do."""
    with scratch_file() as path:
        open_database(path, back_up=False, is_copy=True).close()
        return path.read_bytes()


@contextmanager
def opened_copy(content: BinaryIO, kind: Kind, name: str) -> Iterator[Connection]:
    """Open a copy, upgraded to this release's schema. `name` is for messages."""
    with as_refusals(), scratch_file() as scratch:
        with scratch.open("wb") as stream:
            shutil.copyfileobj(content, stream)
        _check(scratch, kind, name)
        try:
            copy = open_database(scratch, back_up=False, is_copy=True)
        except (LookupError, TypeError, ValueError, AttributeError) as error:
            raise BadInput(f"{name} is damaged: its rows cannot be read.", field="file") from error
        with closing(copy), copy.read() as session:
            yield session.connection()


def pack_file(copy: Connection, file: Path) -> None:
    with file.open("rb") as stream:
        pieces = iter(partial(stream.read, _PIECE_BYTES), b"")
        copy.execute(insert(_FILES).values(name=file.name, piece=0, data=next(pieces, b"")))
        for number, data in enumerate(pieces, start=1):
            copy.execute(insert(_FILES).values(name=file.name, piece=number, data=data))


def has_file(copy: Connection, name: str) -> bool:
    return copy.scalar(select(_FILES.c.piece).where(_FILES.c.name == name).limit(1)) is not None


def unpack_file(copy: Connection, name: str, destination: Path) -> None:
    """Write one of the copy's files, unless it was missing when the copy was made."""
    if not has_file(copy, name):
        return
    own = _FILES.c.name == name
    make_folder(destination.parent)
    with destination.open("wb") as stream:
        stream.writelines(copy.scalars(select(_FILES.c.data).where(own).order_by(_FILES.c.piece)))
        stream.flush()
        os.fsync(stream.fileno())


def _check(path: Path, kind: Kind, name: str) -> None:
    """Refuse a file that is not sound or holds more than plain tables. It may come from anybody, so nothing in it
    is run.
    """
    with closing(sqlite3.connect(path)) as connection:
        try:
            connection.execute("PRAGMA trusted_schema=OFF")
            entries = connection.execute("SELECT type, name, sql FROM sqlite_master").fetchall()
            plain = all(type_ == "index" or sql.startswith("CREATE TABLE") for type_, _, sql in entries)
            if not plain or not {_LABEL.name, "alembic_version"} <= {entry for _, entry, _ in entries}:
                raise BadInput(f"{name} is not an AgentGauge {kind}.", field="file")
            sound = connection.execute("PRAGMA quick_check(1)").fetchone() == ("ok",)
            found, *_ = connection.execute(f"SELECT kind FROM {_LABEL.name}").fetchone() or ("",)
        except sqlite3.DatabaseError as error:
            if error.sqlite_errorcode == sqlite3.SQLITE_NOTADB:
                raise BadInput(f"{name} is not an AgentGauge {kind}.", field="file") from None
            sound, found = False, ""
    if not sound or found not in _HINTS:
        raise BadInput(f"{name} is damaged, or was cut short. Copy or download it again.", field="file")
    if found != kind:
        raise BadInput(f"{name} is no {kind}, but the {found} kind of file: {_HINTS[found]}.", field="file")
