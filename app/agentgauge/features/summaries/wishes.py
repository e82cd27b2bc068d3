"""Tells a database's background worker, if it has one, which summaries pages have asked for."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from agentgauge.features.summaries.shelves import Shelf
from agentgauge.store.database import Database

_MOST_WISHES = 32


class Wishes:
    """Holds the shelves that were last asked for, and the projects in which a page is waiting for one."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._shelves: dict[Shelf, None] = {}
        self._waiting: set[int] = set()

    def add(self, shelf: Shelf, *, is_awaited: bool) -> None:
        with self._lock:
            self._shelves.pop(shelf, None)
            self._shelves = dict.fromkeys([*self._shelves, shelf][-_MOST_WISHES:])
            if is_awaited:
                self._waiting.add(shelf.project_id)

    def shelves(self, project_id: int) -> list[Shelf]:
        """List a project's shelves, the last asked for first."""
        with self._lock:
            return [shelf for shelf in reversed(self._shelves) if shelf.project_id == project_id]

    def take_waiting(self) -> set[int]:
        with self._lock:
            waiting, self._waiting = self._waiting, set()
        return waiting


_WISHES: dict[Database, Wishes] = {}


@contextmanager
def hearing(db: Database) -> Iterator[Wishes]:
    """Let pages leave summaries to the worker until the block ends."""
    wishes = _WISHES[db] = Wishes()
    try:
        yield wishes
    finally:
        _WISHES.pop(db, None)


def wishes_of(db: Database) -> Wishes | None:
    return _WISHES.get(db)
