"""Lets the writers that wait for SQLite share one commit, and so one wait for the disk."""

from collections import deque
from collections.abc import Callable
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass
from typing import Any, TypeVar

from sqlalchemy.orm import Session

T = TypeVar("T")


@dataclass(slots=True, eq=False)
class _Write:
    work: Callable[[Session], Any]
    is_stored: bool = False
    result: Any = None


class SharedCommits:
    """Whoever gets the `turn` does the work of all who wait, in one `transaction`.

    If anything fails, none of that is stored, and each then does its own work alone. So a writer sees only its own
    faults, and never an answer before its commit.
    """

    def __init__(
        self, turn: AbstractContextManager[object], transaction: Callable[[], AbstractContextManager[Session]]
    ) -> None:
        self._turn, self._transaction = turn, transaction
        self.waiting: deque[_Write] = deque()

    def run(self, work: Callable[[Session], T]) -> T:
        self.waiting.append(own := _Write(work))
        with self._turn:
            if not own.is_stored:
                writes = [self.waiting.popleft() for _ in range(len(self.waiting))]
                if writes not in ([], [own]):
                    with suppress(Exception):
                        self._store(writes)
            if not own.is_stored:
                self._store([own])
        result: T = own.result
        return result

    def _store(self, writes: list[_Write]) -> None:
        with self._transaction() as session:
            for write in writes:
                write.result = write.work(session)
                session.flush()
                session.expunge_all()
        for write in writes:
            write.is_stored = True
