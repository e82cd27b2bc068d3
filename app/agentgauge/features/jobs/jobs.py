"""Keeps the queue of background work, for users and for workers."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from datetime import timedelta

from sqlalchemy import and_, or_, select
from sqlalchemy.orm import Session

from agentgauge.access.roles import Caller, row_for, user_id
from agentgauge.errors import Refusal, Unavailable
from agentgauge.settings import Settings
from agentgauge.store.database import Database
from agentgauge.store.tables.base import now
from agentgauge.store.tables.jobs import JobRow, JobState
from agentgauge.store.tables.users import UserRow

BEAT_SECONDS = 0.5
MOST_TAKEOVERS = 3
_GIVEN_UP = (
    f"The server died {MOST_TAKEOVERS} times while it was working on this, so it is not tried again. "
    "It may need more memory than the server has: try it in smaller parts."
)


@dataclass(frozen=True, slots=True)
class Job:
    """Describes a job. `progress` runs from 0 to 1, and `seconds_left` is null until there is a rate to judge by."""

    id: int
    kind: str
    state: JobState
    progress: float
    seconds_left: float | None
    error: str | None

    @property
    def active(self) -> bool:
        return self.state in ("queued", "running")


@dataclass(frozen=True, slots=True)
class Claim:
    """Records that a worker holds a job. The work is done as `caller`, who asked for it."""

    job_id: int
    attempt: int
    subject_id: int
    caller: Caller


def get(db: Database, caller: Caller, *, job_id: int) -> Job:
    with db.read() as session:
        return _view(row_for(session, caller, JobRow, job_id, "read", "job"))


def cancel(db: Database, caller: Caller, *, job_id: int) -> Job:
    """Drop a queued job, or ask a running one to stop."""
    with db.write() as session:
        row = row_for(session, caller, JobRow, job_id, "write", "job")
        session.refresh(row, with_for_update=True)
        row.cancel_requested = row.state == "running"
        if row.state == "queued":
            row.state = "cancelled"
        return _view(row)


def enqueue(session: Session, caller: Caller, *, project_id: int, kind: str, subject_id: int) -> Job:
    """Queue work in the transaction that stores its subject."""
    row = JobRow(project_id=project_id, user_id=user_id(caller), kind=kind, subject_id=subject_id)
    session.add(row)
    session.flush()
    return _view(row)


def latest(session: Session, *, kind: str, subject_id: int) -> Job | None:
    """Return the newest job on a subject."""
    query = select(JobRow).where(JobRow.kind == kind, JobRow.subject_id == subject_id)
    row = session.scalar(query.order_by(JobRow.id.desc()).limit(1))
    return None if row is None else _view(row)


def claim(db: Database, *, kind: str, timeout: float) -> Claim | None:
    """Take the oldest job that is queued, or whose worker has been silent for `timeout` seconds.

    A job fails at its third takeover, since it may be what kills its workers. One that was released is not taken over.
    """
    abandoned = and_(JobRow.state == "running", JobRow.heartbeat_at < now() - timedelta(seconds=timeout))
    query = (
        select(JobRow)
        .where(JobRow.kind == kind, or_(JobRow.state == "queued", abandoned))
        .order_by(JobRow.id)
        .limit(1)
    )
    with db.read() as session:
        if session.scalar(query) is None:
            return None
    with db.write() as session:
        while row := session.scalar(query.with_for_update(skip_locked=True)):
            row.takeovers += row.state == "running"
            if row.cancel_requested:
                row.state = "cancelled"
            elif row.takeovers >= MOST_TAKEOVERS:
                row.state, row.error = "failed", _GIVEN_UP
            else:
                user = session.get_one(UserRow, row.user_id)
                return _take(row, Caller(user.id, user.name))
        return None


def begin(session: Session, caller: Caller, *, project_id: int, kind: str, subject_id: int) -> Claim:
    """Start a job that the caller does itself, within `attending`. If the caller dies, a worker takes over."""
    job = enqueue(session, caller, project_id=project_id, kind=kind, subject_id=subject_id)
    return _take(session.get_one(JobRow, job.id), caller)


@contextmanager
def attending(db: Database, claim: Claim) -> Iterator[None]:
    """Keep a job's heartbeat going while the block does its work, and end the job with it."""
    ended = threading.Event()

    def keep_beating() -> None:
        while not ended.wait(BEAT_SECONDS):
            with suppress(Unavailable):
                beat(db, claim, progress=None)

    heart = threading.Thread(target=keep_beating, name="heartbeat", daemon=True)
    heart.start()
    error = None
    try:
        yield
    except BaseException as fault:
        error = reason_for(fault)
        raise
    finally:
        ended.set()
        heart.join()
        with suppress(Unavailable):
            release(db, claim, finished=True, error=error)


def reason_for(error: BaseException) -> str:
    """Return what a job that raised this error tells its user."""
    if isinstance(error, Refusal):
        return error.message
    return f"An unexpected {type(error).__name__} stopped it. The server's log has the details."


def beat(db: Database, claim: Claim, *, progress: float | None) -> bool:
    """Record a worker's heartbeat. False means stop: the job is cancelled, or another worker has it."""
    with db.write() as session:
        row = _held(session, claim)
        if row is None:
            return False
        row.heartbeat_at = now()
        if progress is not None:
            # The clock starts at the first progress, so that compiling or resuming does not skew the rate.
            if row.resumed_from is None or progress <= row.resumed_from:
                row.resumed_from, row.started_at = progress, now()
            row.progress = progress
        return not row.cancel_requested


def release(db: Database, claim: Claim, *, finished: bool, error: str | None = None) -> None:
    """Give a job up. Unfinished work that nobody cancelled goes back in the queue."""
    with db.write() as session:
        row = _held(session, claim)
        if row is None:
            return
        if error is not None:
            row.state, row.error = "failed", error
        elif finished:
            row.state, row.progress = "done", 1.0
        else:
            row.state = "cancelled" if row.cancel_requested else "queued"


def _take(row: JobRow, caller: Caller) -> Claim:
    row.state, row.attempt, row.resumed_from, row.heartbeat_at = "running", row.attempt + 1, None, now()
    return Claim(row.id, row.attempt, row.subject_id, caller)


def _held(session: Session, claim: Claim) -> JobRow | None:
    mine = (JobRow.id == claim.job_id, JobRow.attempt == claim.attempt, JobRow.state == "running")
    return session.scalar(select(JobRow).where(*mine).with_for_update())


def _view(row: JobRow) -> Job:
    return Job(row.id, row.kind, row.state, row.progress, _seconds_left(row), row.error)


def _seconds_left(row: JobRow) -> float | None:
    if row.state != "running" or row.resumed_from is None or not (row.started_at and row.heartbeat_at):
        return None
    seconds, gained = (row.heartbeat_at - row.started_at).total_seconds(), row.progress - row.resumed_from
    return seconds * (1 - row.progress) / gained if gained > 0 else None


@dataclass(slots=True)
class Work:
    """Holds what a job needs, as the argument of its `run(work) -> bool`, which returns whether it finished.

    It should set `progress` (0 to 1) as it goes, and return False soon after `stop` is set: the job
    was cancelled, or the server is stopping. After a stop or a crash it may be run again, so it must
    resume from what it stored. A `Refusal` fails the job with that message.
    """

    db: Database
    settings: Settings
    caller: Caller
    subject_id: int
    progress: float | None = None
    stop: threading.Event = field(default_factory=threading.Event)
