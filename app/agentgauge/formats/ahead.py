"""Work on the next items of a stream while the caller is busy with this one."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import islice
from typing import TypeVar

T = TypeVar("T")
R = TypeVar("R")

_DEPTH = 1


def ahead(work: Callable[[T], R], items: Iterable[T]) -> Iterator[R]:
    """Like `map`, but `work` runs in another thread. That pays where it leaves Python, as Arrow does."""
    rest = iter(items)
    # Most streams have one item, which is not worth a thread.
    yield from map(work, islice(rest, 1))
    pool = ThreadPoolExecutor(1)
    waiting: deque[Future[R]] = deque()
    try:
        for item in rest:
            waiting.append(pool.submit(work, item))
            if len(waiting) > _DEPTH:
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
