"""The engine, and the kinds of transaction."""

import sqlite3
import threading
import time
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, nullcontext
from datetime import timedelta
from itertools import islice
from pathlib import Path
from typing import TypeVar, TypeVarTuple

from sqlalchemy import URL, Connection, Engine, create_engine, event, func, make_url, select
from sqlalchemy.exc import ArgumentError
from sqlalchemy.orm import Session

from agentgauge.errors import BadInput
from agentgauge.records.runs import SILENT_AFTER_SECONDS
from agentgauge.store.commits import SharedCommits
from agentgauge.store.faults import as_refusals
from agentgauge.store.lengths import check_lengths
from agentgauge.store.prepared import Prepared
from agentgauge.store.tables import metadata
from agentgauge.wording import without_password

Columns = TypeVarTuple("Columns")

# Writers of one process queue on a lock. This is how long they wait for those of another.
_BUSY_SECONDS = 600
_CONNECT_SECONDS = 10
# SQLite's waiting writers look this often.
_GAP_SECONDS = 0.1


T = TypeVar("T")


event.listen(Session, "before_flush", check_lengths)


class Database:
    """A connection pool with its transactions, which is safe to share between threads.

    Rows stay readable after their transaction has ended. `file` is SQLite's, and None for PostgreSQL. A running run
    that is not heard from for `silent_after_seconds` has gone silent.
    """

    def __init__(self, where: str | Path, silent_after_seconds: float = SILENT_AFTER_SECONDS) -> None:
        # A row can only be written once every table that its foreign keys name has been imported.
        metadata()
        self.silent_after = timedelta(seconds=silent_after_seconds)
        url = URL.create("sqlite", database=str(where)) if isinstance(where, Path) else _parse(where)
        self.engine = _engine(url)
        self.file = Path(url.database or "") if url.get_backend_name() == "sqlite" else None
        self._turn: AbstractContextManager[object] = threading.Lock() if self.file else nullcontext()
        self.commits = SharedCommits(self._turn, self._transaction)
        self._at_hand: list[Connection] = []
        self._reader = (
            self.engine if self.file else self.engine.execution_options(isolation_level="REPEATABLE READ")
        )

    def __str__(self) -> str:
        """Say where it is, without a password."""
        return str(self.file.absolute()) if self.file else without_password(str(self.engine.url))

    def first(self, query: Prepared[*Columns], values: Mapping[str, object]) -> tuple[*Columns] | None:
        """Return a query's first row.

        One statement needs no transaction around it, which would cost more than it does.
        """
        with self._connection() as connection:
            return query.first(connection, values)

    @contextmanager
    def read(self) -> Iterator[Session]:
        """Open one consistent view of the data. It never waits for a writer."""
        with as_refusals(), Session(self._reader) as session:
            if self.file:
                _send(session.connection(), "BEGIN")
            yield session

    @contextmanager
    def write(self, turn: str | None = None) -> Iterator[Session]:
        """Open a transaction that is on disk, whole or not at all, when the block ends.

        Keep it short, and never nest it. Transactions that name the same `turn` run one after another, as all do on
        SQLite.
        """
        with self._turn, self._transaction(turn) as session:
            yield session

    def write_with_others(self, work: Callable[[Session], T]) -> T:
        """Call `work` as in a `write`, whose commit may be shared with other such calls. PostgreSQL shares by itself.

        It may be called twice, and on another thread, so it must change nothing but the database.
        """
        if self.file:
            return self.commits.run(work)
        with self.write() as session:
            return work(session)

    @contextmanager
    def migrating(self) -> Iterator[Connection]:
        """Open the one transaction in which the schema may change."""
        with self._turn, as_refusals(), self.engine.connect() as connection:
            if self.file:
                # SQLite alters a table by making it anew, and dropping the old one would take its dependants along.
                _send(connection, "PRAGMA foreign_keys=OFF")
                connection.detach()
            with connection.begin():
                self._take_turn("migrations", connection)
                yield connection

    @contextmanager
    def giving_way(self) -> Iterator[None]:
        """Pause after one write of a long task. SQLite has no queue, so its other writers need a gap."""
        start = time.monotonic()
        yield
        if self.file:
            time.sleep(min((time.monotonic() - start) / 2, _GAP_SECONDS))

    def check_exists(self) -> None:
        """Refuse a missing SQLite file, so that a command in the wrong folder leaves no empty database there."""
        if self.file and not self.file.is_file():
            raise BadInput(
                f"There is no database at {self.file}. Run this where the server runs, or set AGENTGAUGE_DATABASE_URL."
            )

    def close(self) -> None:
        while self._at_hand:
            self._at_hand.pop().close()
        self.engine.dispose()

    @contextmanager
    def _transaction(self, turn: str | None = None) -> Iterator[Session]:
        with self._connection() as connection, connection.begin():
            self._take_turn(turn, connection)
            with Session(connection, expire_on_commit=False) as session:
                yield session
                session.flush()

    @contextmanager
    def _connection(self) -> Iterator[Connection]:
        """Lend a connection. One of SQLite's stays at hand, since the pool would cost more than a point's statements.

        PostgreSQL's go back to the pool, which finds out whether they are still alive. So does any after a fault.
        """
        with as_refusals():
            try:
                connection = self._at_hand.pop()
            except IndexError:
                connection = self.engine.connect()
            is_kept = False
            try:
                yield connection
                is_kept = bool(self.file) and not self._at_hand
            finally:
                if is_kept:
                    self._at_hand.append(connection)
                else:
                    connection.close()

    def _take_turn(self, turn: str | None, connection: Connection) -> None:
        if self.file:
            _send(connection, "BEGIN IMMEDIATE")
        elif turn is not None:
            connection.execute(select(func.pg_advisory_xact_lock(zlib.crc32(turn.encode()))))


def connection_of(session: Session) -> Connection:
    """Flush the session, and return its connection. A write that loads no rows is spared the session's own work."""
    session.flush()
    return session.bind if isinstance(session.bind, Connection) else session.connection()


def _parse(text: str) -> URL:
    hint = "Write sqlite:///path/to/file.db or postgresql://user:password@host/name."
    try:
        url = make_url(text)
    except (ArgumentError, ValueError):
        raise BadInput(f"AGENTGAUGE_DATABASE_URL is not a database address. {hint}") from None
    if url.get_backend_name() in ("postgres", "postgresql"):
        # The rest of the password would be taken for the host, and be printed as that.
        if "@" in f"{url.host}{url.database}":
            raise BadInput("AGENTGAUGE_DATABASE_URL has an @ in its password. Write it as %40.")
        return url.set(drivername="postgresql+psycopg")
    if url.get_backend_name() != "sqlite" or url.database in (None, "", ":memory:"):
        raise BadInput(f"AGENTGAUGE_DATABASE_URL names neither an SQLite file nor PostgreSQL. {hint}")
    return url


def _engine(url: URL) -> Engine:
    if url.get_backend_name() == "postgresql":
        try:
            return create_engine(
                url,
                connect_args={"connect_timeout": _CONNECT_SECONDS},
                pool_pre_ping=True,
                pool_size=10,
                max_overflow=40,
            )
        except ImportError:
            raise BadInput(
                'PostgreSQL needs the extra "postgres". Install AgentGauge again, as ".[postgres]".'
            ) from None
    # A connection forgets the pages that it has read once another writes, so the one used last is used next.
    engine = create_engine(
        url, connect_args={"timeout": _BUSY_SECONDS}, pool_size=10, max_overflow=-1, pool_use_lifo=True
    )
    event.listen(engine, "connect", _prepare_sqlite)
    return engine


def _prepare_sqlite(connection: sqlite3.Connection, _record: object) -> None:
    # The driver's own BEGIN comes too late for reads and never for schema changes, so we send ours.
    connection.isolation_level = None
    for pragma in (
        "journal_mode=WAL",
        "synchronous=FULL",
        "foreign_keys=ON",
        "secure_delete=ON",
        "cache_size=-16000",
    ):
        connection.execute(f"PRAGMA {pragma}")


def _send(connection: Connection, statement: str) -> None:
    """Send a statement straight to SQLite's driver, which is quicker for what opens every transaction."""
    connection.connection.cursor().execute(statement)


def batches(items: Iterable[T], size: int = 500) -> Iterator[list[T]]:
    """Cut items into lists that are short enough for an `IN (…)` on every database."""
    remaining = iter(items)
    while batch := list(islice(remaining, size)):
        yield batch
