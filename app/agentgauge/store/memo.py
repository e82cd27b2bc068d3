"""Shares computations: all who ask for the same thing, at once or one after another, get one result.

Nothing here knows who may see what: `access/sharing.py` adds that for what is shown of a project.
"""

import itertools
import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, TypeVar, cast
from weakref import WeakKeyDictionary

from agentgauge.store.askers import ASKER, Abandoned
from agentgauge.store.database import Database
from agentgauge.store.footprints import footprint

MOST_BYTES = 96 * 2**20
# Python runs one thread at a time, so more would add memory and no speed. A second lets short work pass long.
TURNS = 2

_ENTRY_BYTES = 500
# The results that were used last are looked for inside a new one, to spare measuring them again.
_LIKELY_PARTS = 20
_LOOK_SECONDS = 0.2
_UNREAD = object()
_CLOCK = itertools.count()

T = TypeVar("T")


@dataclass(eq=False)
class _Computation:
    """A computation that is under way, or has ended. It has a `size` once it has a `value`.

    `began` is a tick of the clock from before it read its `stamp` or any data. `followers` count those who wait
    for its value. A `provisional` value goes to them, and is not kept.
    """

    began: int
    stamp: Hashable = _UNREAD
    followers: int = 0
    ended: bool = False
    provisional: bool = False
    value: Any = None
    size: int | None = None


@dataclass
class _Memo:
    """What is known of one database. `changed` guards it all, and `queue` holds those who wait for a turn."""

    changed: threading.Condition = field(default_factory=threading.Condition)
    kept: OrderedDict[Hashable, _Computation] = field(default_factory=OrderedDict)
    size: int = 0
    under_way: dict[Hashable, _Computation] = field(default_factory=dict)
    turns_taken: int = 0
    queue: list[object] = field(default_factory=list)


class _Thread(threading.local):
    """The computations that this thread is in the middle of, and whether it has a turn."""

    def __init__(self) -> None:
        self.computations: list[_Computation] = []
        self.has_turn = False


_MEMOS: WeakKeyDictionary[Database, _Memo] = WeakKeyDictionary()
_THREAD = _Thread()


def remembered(
    db: Database,
    key: Hashable,
    compute: Callable[[], T],
    *,
    stamp: Callable[[], Hashable] = lambda: None,
    heavy: bool = True,
) -> T:
    """Return what `compute` gives, which is run only if no result that still holds is kept or on its way.

    The key, or what `stamp` reads, must differ whenever the result could. A result holds if it has the stamp of
    this moment, or was begun after this call. So those who ask at once share even while the data keeps changing.

    The result is shared, so nobody may change it. An error is not shared: the next asker computes afresh. A `heavy`
    computation waits for a turn, and those that it uses share that turn. Call this outside any transaction.
    """
    memo, arrived, current = _memo_of(db), next(_CLOCK), stamp()

    def holds(found: _Computation | None) -> bool:
        return found is not None and (found.began > arrived or found.stamp == current)

    def is_taken() -> bool:
        return key in memo.under_way or holds(memo.kept.get(key))

    while True:
        with memo.changed:
            if holds(memo.kept.get(key)):
                memo.kept.move_to_end(key)
                return cast(T, memo.kept[key].value)
            other = memo.under_way.get(key)
        stop_if_abandoned()
        if other is not None:
            _wait_for(memo, other, is_follower=holds(other))
            if other.size is not None and holds(other):
                if other.provisional:
                    do_not_keep()
                return cast(T, other.value)
            continue
        # The turn comes before the claim, so that nobody ever waits for a computation that cannot start.
        with _turn(memo, heavy, is_taken) as may_start:
            with memo.changed:
                if not may_start or is_taken():
                    continue
                own = memo.under_way[key] = _Computation(next(_CLOCK))
                _drop(memo, key)
                memo.changed.notify_all()
            return _carry_out(memo, key, own, compute, stamp)


def do_not_keep() -> None:
    """Say that what is being computed may differ next time under the same stamp, and so may all that uses it."""
    for each in _THREAD.computations:
        each.provisional = True


def is_provisional() -> bool:
    """Tell whether what is being computed rests on anything that is not to be kept."""
    return any(each.provisional for each in _THREAD.computations[-1:])


@contextmanager
def taking_turns(db: Database) -> Iterator[None]:
    """Wait for a turn at heavy work whose result is not to be kept."""
    with _turn(_memo_of(db), True, lambda: False):
        yield


def stop_if_abandoned() -> None:
    """Raise `Abandoned` if all who asked for this thread's work have gone. Call it between the steps of long work."""
    if not any(each.followers for each in _THREAD.computations) and ASKER.get().has_gone():
        raise Abandoned


def forget(db: Database) -> None:
    """Drop every result that is kept."""
    memo = _memo_of(db)
    with memo.changed:
        memo.kept.clear()
        memo.size = 0


def _memo_of(db: Database) -> _Memo:
    return _MEMOS.get(db) or _MEMOS.setdefault(db, _Memo())


def _drop(memo: _Memo, key: Hashable) -> None:
    if key in memo.kept:
        memo.size -= memo.kept.pop(key).size or 0


def _carry_out(
    memo: _Memo, key: Hashable, own: _Computation, compute: Callable[[], T], stamp: Callable[[], Hashable]
) -> T:
    _THREAD.computations.append(own)
    try:
        own.stamp = stamp()
        value = compute()
        own.value, own.size = value, 0 if own.provisional else _size(memo, key, value)
        return value
    finally:
        _THREAD.computations.pop()
        with memo.changed:
            own.ended = True
            del memo.under_way[key]
            if own.size is not None and own.size <= MOST_BYTES // 2 and not own.provisional:
                memo.kept[key] = own
                memo.size += own.size
                while memo.size > MOST_BYTES:
                    _drop(memo, next(iter(memo.kept)))
            memo.changed.notify_all()


def _size(memo: _Memo, key: Hashable, value: object) -> int:
    """Measure a result. One that it holds counts again, since either may outlast the other."""
    with memo.changed:
        latest = list(itertools.islice(reversed(memo.kept.values()), _LIKELY_PARTS))
    known = {id(each.value): each.size or 0 for each in latest}
    return _ENTRY_BYTES + footprint((key, value), MOST_BYTES // 2, known)


def _wait_for(memo: _Memo, other: _Computation, *, is_follower: bool) -> None:
    """Wait until another thread's computation has ended."""
    if other in _THREAD.computations:
        raise RecursionError("A computation needs its own result.")
    with memo.changed:
        other.followers += is_follower
        # The other may be light work that needs a turn for one of its parts, so this thread's is lent meanwhile.
        memo.turns_taken -= _THREAD.has_turn
        memo.changed.notify_all()
    try:
        _wait(memo, lambda: other.ended)
    finally:
        with memo.changed:
            other.followers -= is_follower
            memo.turns_taken += _THREAD.has_turn


@contextmanager
def _turn(memo: _Memo, heavy: bool, is_needless: Callable[[], bool]) -> Iterator[bool]:
    """Hold a turn, in order of arrival. Yields false, with no turn, if the work became needless meanwhile."""
    if not heavy or _THREAD.has_turn:
        yield True
        return
    ticket = object()

    def is_over() -> bool:
        if is_needless():
            return True
        if memo.queue[0] is ticket and memo.turns_taken < TURNS:
            memo.turns_taken += 1
            _THREAD.has_turn = True
        return _THREAD.has_turn

    try:
        with memo.changed:
            memo.queue.append(ticket)
        try:
            _wait(memo, is_over)
        finally:
            with memo.changed:
                memo.queue.remove(ticket)
                memo.changed.notify_all()
        yield _THREAD.has_turn
    finally:
        with memo.changed:
            memo.turns_taken -= _THREAD.has_turn
            _THREAD.has_turn = False
            memo.changed.notify_all()


def _wait(memo: _Memo, is_over: Callable[[], bool]) -> None:
    """Wait until `is_over`, which is called under the lock, or until the work is abandoned."""
    with memo.changed:
        if is_over():
            return
    with ASKER.get().waiting():
        while True:
            with memo.changed:
                if memo.changed.wait_for(is_over, _LOOK_SECONDS):
                    return
            stop_if_abandoned()
