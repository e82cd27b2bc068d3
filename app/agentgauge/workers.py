"""The threads that run jobs and keep their heartbeats going, sum up builds, and do the upkeep."""

import logging
import os
import sys
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager
from importlib import import_module
from math import inf

from agentgauge.errors import DiskFull, Refusal, Unavailable
from agentgauge.features.jobs import jobs
from agentgauge.features.jobs.jobs import Work
from agentgauge.features.summaries.wishes import Wishes, hearing
from agentgauge.features.verdicts.preparing import BUILDS_A_ROUND, Preparer
from agentgauge.settings import Settings
from agentgauge.store.database import Database
from agentgauge.upkeep import tidy

# Each kind has threads of its own, so that an import never waits behind a long sweep. A module is
# imported at its first job, which keeps the compiler out of a server that runs no sweep.
KINDS = {"sweep": "agentgauge.features.sweeps.job", "import": "agentgauge.features.imports.job"}

POLL_SECONDS = 0.25
RETRY_SECONDS = 3
UPKEEP_SECONDS = 900
FIRST_UPKEEP_SECONDS = 30
ROUND_SECONDS = 5
_SWEEP_NICENESS = 10
# While the rest of the process uses over this share of a core, summing up rests this many times as long as it works.
_BUSY_SHARE = 0.1
_REST_FACTOR = 20
_LONGEST_REST_SECONDS = 5

log = logging.getLogger(__name__)


@contextmanager
def running_workers(db: Database, settings: Settings) -> Iterator[None]:
    """Run jobs, and the server's upkeep, until the block ends. Those under way then go back in the queue."""
    closing = threading.Event()
    threads = [
        threading.Thread(
            target=_serve, args=(db, settings, kind, closing), name=f"{kind}-worker", daemon=True
        )
        for kind in KINDS
        for _ in range(settings.job_workers)
    ]
    # It is not waited for: a purge can be cut short at any point, and goes on later.
    upkeep = threading.Thread(target=_keep_up, args=(db, settings, closing), name="upkeep", daemon=True)
    with hearing(db) as wishes:
        threads.append(
            threading.Thread(target=_sum_up, args=(db, wishes, closing), name="summaries", daemon=True)
        )
        for thread in (*threads, upkeep):
            thread.start()
        try:
            yield
        finally:
            closing.set()
            for thread in threads:
                thread.join()


def run_next(db: Database, settings: Settings, kind: str, closing: threading.Event | None = None) -> bool:
    """Claim one job of this kind and see it through. False where there is none."""
    claim = jobs.claim(db, kind=kind, timeout=settings.job_timeout_seconds)
    if claim is None:
        return False
    work = Work(db, settings, claim.caller, claim.subject_id)
    with ThreadPoolExecutor(
        1, thread_name_prefix=f"{kind}-job", initializer=_give_way, initargs=(kind,)
    ) as pool:
        outcome = pool.submit(lambda: import_module(KINDS[kind]).run(work))
        while not wait([outcome], jobs.BEAT_SECONDS).done:
            if not _beat(db, claim, work) or (closing is not None and closing.is_set()):
                work.stop.set()
    _beat(db, claim, work)
    error = outcome.exception()
    if error is None:
        jobs.release(db, claim, finished=outcome.result())
    elif isinstance(error, Unavailable) and not isinstance(error, DiskFull):
        jobs.release(db, claim, finished=False)
    else:
        if not isinstance(error, Refusal):
            log.error("Job %d failed", claim.job_id, exc_info=error)
        jobs.release(db, claim, finished=False, error=jobs.reason_for(error))
    return True


def _give_way(kind: str) -> None:
    """A sweep takes every core, and should yield them to pages. Linux passes this on to the threads it starts."""
    if kind == "sweep" and sys.platform == "linux":
        os.nice(_SWEEP_NICENESS)


def _beat(db: Database, claim: jobs.Claim, work: Work) -> bool:
    try:
        return jobs.beat(db, claim, progress=work.progress)
    except Unavailable as fault:
        log.warning("Job %d could not record its heartbeat: %s", claim.job_id, fault)
        return True


def _keep_up(db: Database, settings: Settings, closing: threading.Event) -> None:
    """The first round waits a little, so that it does not slow the server's first pages."""
    every = min(
        UPKEEP_SECONDS, max(1, settings.purge_after_days * 86_400) if settings.purge_after_days else inf
    )
    pause = min(every, FIRST_UPKEEP_SECONDS)
    while not closing.wait(pause):
        pause = every
        try:
            tidy(db, settings)
        except Refusal as fault:
            log.warning("Deleted data could not be purged, and this will be tried again: %s", fault)
        except Exception:
            log.exception("Deleted data could not be purged, and this will be tried again.")


def _sum_up(db: Database, wishes: Wishes, closing: threading.Event) -> None:
    """Only a full round is followed at once by the next."""
    preparer, steps = Preparer(db, wishes), 0
    while not closing.wait(0 if steps >= BUILDS_A_ROUND else ROUND_SECONDS):
        steps = 0
        try:
            for _ in _yielding(preparer.round(), closing):
                steps += 1
        except Exception:
            log.exception("Builds could not be summed up in the background.")


def _yielding(steps: Iterator[None], closing: threading.Event) -> Iterator[None]:
    """Take steps until `closing`, with a rest after each during which the other threads were busy."""

    def clocks() -> tuple[float, float, float]:
        return time.monotonic(), time.thread_time(), time.process_time()

    before = clocks()
    for step in steps:
        yield step
        after = clocks()
        passed, own, everyone = (end - start for start, end in zip(before, after, strict=True))
        rest = own * _REST_FACTOR if everyone - own > _BUSY_SHARE * passed else own / _REST_FACTOR
        if closing.wait(min(rest, _LONGEST_REST_SECONDS)):
            return
        before = after


def _serve(db: Database, settings: Settings, kind: str, closing: threading.Event) -> None:
    while not closing.is_set():
        try:
            if not run_next(db, settings, kind, closing):
                closing.wait(POLL_SECONDS)
        except Unavailable as fault:
            log.warning("The %s worker will try again: %s", kind, fault)
            closing.wait(RETRY_SECONDS)
