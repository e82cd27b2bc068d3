"""Plays chunks on this machine's threads, or on a Dask cluster."""

import os
import pickle
import time
from collections.abc import Iterator
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from functools import lru_cache
from typing import Any, Protocol
from weakref import WeakSet

import numpy as np

from agentgauge.anytime.chunks import Chunk, play
from agentgauge.anytime.policies.interface import Policy
from agentgauge.anytime.policies.loading import packed
from agentgauge.anytime.world import Totals
from agentgauge.errors import BadInput, Refusal

CONNECT_SECONDS = 10
WORKERLESS_SECONDS = 60
_LAST_STEP_SECONDS = 2


class Engine(Protocol):
    def submit(self, chunk: Chunk) -> Future[Totals]: ...

    def result(self, future: Future[Totals]) -> Totals:
        """Return the totals of a chunk that is done, or the reason why there are none."""

    def slots(self) -> int:
        """Return how many chunks it can play at once, as of now."""

    def close(self) -> None:
        """Abandon the chunks that are under way."""


def cores() -> int:
    """Return the cores that this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@contextmanager
def open_engine(
    threads: int | None = None, scheduler: str | None = None, policy: type[Policy] | None = None
) -> Iterator[Engine]:
    """Open an engine on threads or on a cluster. It can play the policy modes only if it is given the `policy`."""
    engine = _Threads(threads or cores(), policy) if scheduler is None else _Cluster(scheduler, policy)
    try:
        yield engine
    finally:
        engine.close()


class _Threads:
    def __init__(self, threads: int, policy: type[Policy] | None) -> None:
        self._threads, self._policy = threads, policy
        self._pool = ThreadPoolExecutor(threads, thread_name_prefix="sweep")
        self._halt = np.zeros(1, dtype=np.bool_)
        self._futures: WeakSet[Future[Totals]] = WeakSet()

    def submit(self, chunk: Chunk) -> Future[Totals]:
        future = self._pool.submit(play, chunk, self._halt, self._policy)
        self._futures.add(future)
        return future

    def result(self, future: Future[Totals]) -> Totals:
        return future.result()

    def slots(self) -> int:
        return self._threads

    def close(self) -> None:
        self._halt[0] = True
        self._pool.shutdown(wait=False, cancel_futures=True)
        if self._policy is not None:
            # Let it end its step, or what it prints would land among the results.
            wait([future for future in self._futures if future.running()], _LAST_STEP_SECONDS)


class _Cluster:
    """Plays chunks on a Dask cluster, which plays a lost worker's chunks again and gets the same numbers."""

    def __init__(self, address: str, policy: type[Policy] | None) -> None:
        try:
            from distributed import Client
        except ImportError:
            raise BadInput(
                'A scheduler needs Dask. Install it with: pip install "dask[distributed]"'
            ) from None
        self._policy = None if policy is None else packed(policy)
        try:
            self._client: Any = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise BadInput(f"No Dask scheduler answers at {address}: {error}", field="scheduler") from None
        self._address = address
        self._executor = self._client.get_executor(pure=False)
        self._slots, self._counted_at, self._staffed_at = 0, -np.inf, time.monotonic()

    def submit(self, chunk: Chunk) -> Future[Totals]:
        self._check_connection()
        future: Future[Totals] = self._executor.submit(_play_packed, chunk, self._policy)
        return future

    def result(self, future: Future[Totals]) -> Totals:
        try:
            return future.result()
        except Refusal:
            raise
        except CancelledError:
            raise _lost(self._address) from None
        except Exception as error:
            raise BadInput(
                f"The Dask cluster at {self._address} could not play a chunk: {error}. "
                "The scheduler and every worker need the same AgentGauge as this machine"
                + (", and the packages that the policy imports." if self._policy else ".")
            ) from error

    def slots(self) -> int:
        now = time.monotonic()
        if now - self._counted_at > 1:
            self._check_connection()
            try:
                self._slots, self._counted_at = sum(self._client.nthreads().values()), now
            except OSError as error:
                raise _lost(self._address) from error
        if self._slots:
            self._staffed_at = now
        elif now - self._staffed_at > WORKERLESS_SECONDS:
            raise BadInput(
                f"The Dask scheduler at {self._address} has had no worker for {WORKERLESS_SECONDS} s. "
                f"Start one with: dask worker {self._address}"
            )
        return self._slots

    def close(self) -> None:
        self._client.close()

    def _check_connection(self) -> None:
        if self._client.status != "running":
            raise _lost(self._address)


def _play_packed(chunk: Chunk, policy: bytes | None) -> Totals:
    return play(chunk, policy=None if policy is None else _unpacked(policy))


@lru_cache(maxsize=4)
def _unpacked(policy: bytes) -> Any:
    return pickle.loads(policy)


def _lost(address: str) -> BadInput:
    return BadInput(f"The Dask scheduler at {address} went away.")
