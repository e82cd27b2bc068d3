"""Starting, stopping, resuming and deleting sweeps."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal

import msgspec
from sqlalchemy import select
from sqlalchemy.orm import Session

from agentgauge.access import activity
from agentgauge.access.roles import Caller, Need, check_role, project_for, row_for, user_id
from agentgauge.anytime import chunks
from agentgauge.anytime.analyses.advice import opening
from agentgauge.anytime.analyses.surface import surfaces_of
from agentgauge.anytime.chunks import POLICY_STAYS_HOME
from agentgauge.anytime.engines import cores
from agentgauge.anytime.plan import Plan
from agentgauge.anytime.planning import SweepRequest, agent_steps, make_plan, with_goal
from agentgauge.anytime.running import SweepProgress
from agentgauge.anytime.tally import Tally
from agentgauge.anytime.upload import SweepUpload, checked_totals
from agentgauge.anytime.world import MODE_TITLES
from agentgauge.errors import BadInput, Conflict, NotFound
from agentgauge.features.jobs import jobs
from agentgauge.features.jobs.jobs import Job
from agentgauge.records.limits import Limits
from agentgauge.settings import Settings
from agentgauge.store import episodes
from agentgauge.store.database import Database
from agentgauge.store.lengths import checked_name
from agentgauge.store.paging import Page, Window, page_of
from agentgauge.store.tables.base import now
from agentgauge.store.tables.jobs import JobRow
from agentgauge.store.tables.sweeps import SweepRow
from agentgauge.wording import count, listing, quoted

State = Literal["queued", "running", "finished", "stopped", "failed"]

LARGE_SECONDS = 60
JOB = "sweep"
_STATES: dict[str, State] = {
    "queued": "queued",
    "running": "running",
    "done": "finished",
    "cancelled": "stopped",
    "failed": "failed",
}


@dataclass(frozen=True, slots=True)
class Sweep:
    """A stored sweep and its progress.

    Every cell has `repeats` repeats so far. `job` has the progress, the time left and any error.
    """

    id: int
    project_id: int
    name: str
    state: State
    plan: Plan
    repeats: int
    answer: str | None
    job: Job
    created_at: datetime


@dataclass(frozen=True, slots=True)
class SweepEstimate:
    """The work left in a plan, and its rough time on this server's threads. A target may end it sooner."""

    cells: int
    repeats: int
    agent_steps: int
    threads: int
    seconds: float
    large: bool


def estimate(plan: Plan, settings: Settings, played: int = 0) -> SweepEstimate:
    threads, repeats = settings.threads or cores(), plan.repeats - played
    seconds = chunks.estimated_seconds(plan, threads, played)
    return SweepEstimate(
        plan.rows, repeats, agent_steps(plan, repeats), threads, seconds, seconds > LARGE_SECONDS
    )


def start(
    db: Database, caller: Caller, *, project_id: int, wish: SweepRequest, limits: Limits, name: str = ""
) -> Sweep:
    """Queue a sweep. Without a name it is named for its modes."""
    with db.write() as session:
        project_for(session, caller, project_id, "write")
        plan = make_plan(wish, limits)
        row = add_row(session, project_id, plan, name)
        jobs.enqueue(session, caller, project_id=project_id, kind=JOB, subject_id=row.id)
        note(session, caller, row, "started")
        return view(session, row)


def get(db: Database, caller: Caller, *, sweep_id: int, project_id: int | None = None) -> Sweep:
    """Load a sweep. With a `project_id`, it must be of that project."""
    with db.read() as session:
        return view(session, sweep_row(session, caller, sweep_id, "read", within=project_id))


def list_sweeps(
    db: Database, caller: Caller, *, project_id: int, window: Window, deleted: bool = False
) -> Page[Sweep]:
    """List a project's sweeps, newest first."""
    gone = SweepRow.deleted_at.is_not(None)
    query = select(SweepRow).where(SweepRow.project_id == project_id, gone if deleted else ~gone)
    with db.read() as session:
        project_for(session, caller, project_id, "read")
        return page_of(session, query.order_by(SweepRow.id.desc()), window, lambda row: view(session, row))


def stop(db: Database, caller: Caller, *, sweep_id: int) -> Sweep:
    """Ask a sweep to stop, which it does within moments. What it has played is kept."""
    with db.write() as session:
        sweep = view(session, sweep_row(session, caller, sweep_id, "write"))
        if sweep.job.active:
            note(session, caller, sweep, "stopped")
    jobs.cancel(db, caller, job_id=sweep.job.id)
    return get(db, caller, sweep_id=sweep_id)


def further(
    sweep: Sweep, limits: Limits, *, repeats: int | None = None, target_se: float | None = None
) -> Plan:
    """Give the plan a new goal: `repeats` in all, or a `target_se`. With neither, the goal that it had."""
    if sweep.plan.policy is not None:
        raise Conflict(POLICY_STAYS_HOME)
    if sweep.job.active:
        raise Conflict("This sweep is still under way. Wait for it, or stop it first.")
    if repeats is None and target_se is None:
        repeats, target_se = sweep.plan.repeats, sweep.plan.target_se
    plan = with_goal(sweep.plan, repeats, target_se, limits)
    if plan.repeats <= sweep.repeats:
        raise BadInput(
            f"Every cell has {count(sweep.repeats, 'repeat')} already. Ask for more.", field="repeats"
        )
    return plan


def resume(
    db: Database,
    caller: Caller,
    *,
    sweep_id: int,
    limits: Limits,
    repeats: int | None = None,
    target_se: float | None = None,
) -> Sweep:
    """Queue a sweep again, to go `further`. The numbers are those of a sweep that had that goal from the start."""
    with db.write() as session:
        row = sweep_row(session, caller, sweep_id, "write")
        row.plan = msgspec.to_builtins(
            further(view(session, row), limits, repeats=repeats, target_se=target_se)
        )
        jobs.enqueue(session, caller, project_id=row.project_id, kind=JOB, subject_id=row.id)
        note(session, caller, row, "resumed")
        return view(session, row)


def delete(db: Database, caller: Caller, *, sweep_id: int) -> None:
    """Stop a sweep and hide it. Its attached cells leave the verdicts until it is restored."""
    stop(db, caller, sweep_id=sweep_id)
    with db.write() as session:
        row = sweep_row(session, caller, sweep_id, "write")
        row.deleted_at = now()
        note(session, caller, row, "deleted")


def restore(db: Database, caller: Caller, *, sweep_id: int, project_id: int | None = None) -> Sweep:
    """Restore a deleted sweep. With a `project_id`, it must be of that project."""
    with db.write() as session:
        row = sweep_row(session, caller, sweep_id, "write", within=project_id, deleted_too=True)
        row.deleted_at = None
        note(session, caller, row, "restored")
        return view(session, row)


def add_row(session: Session, project_id: int, plan: Plan, name: str) -> SweepRow:
    usual = plan.policy or listing(MODE_TITLES[mode] for mode in plan.modes).capitalize()
    name = checked_name(name.strip() or usual, "A sweep's name")
    row = SweepRow(project_id=project_id, name=name, plan=msgspec.to_builtins(plan))
    session.add(row)
    session.flush()
    return row


def sweep_row(
    session: Session,
    caller: Caller,
    sweep_id: int,
    need: Need,
    *,
    within: int | None = None,
    deleted_too: bool = False,
) -> SweepRow:
    row = row_for(session, caller, SweepRow, sweep_id, need, "sweep", within=within)
    if row.deleted_at is not None and not deleted_too:
        raise NotFound(f"The sweep {sweep_id} was deleted. It can be restored from its project's sweeps.")
    return row


def plan_of(row: SweepRow) -> Plan:
    return msgspec.convert(row.plan, Plan)


def view(session: Session, row: SweepRow) -> Sweep:
    job = jobs.latest(session, kind=JOB, subject_id=row.id)
    assert job is not None, "A sweep is stored together with its first job"
    state = _STATES[job.state]
    return Sweep(
        row.id, row.project_id, row.name, state, plan_of(row), row.repeats, row.answer, job, row.created_at
    )


def note(session: Session, caller: Caller, sweep: Sweep | SweepRow, verb: str) -> None:
    activity.note(session, caller, sweep.project_id, f"{verb} the sweep {quoted(sweep.name)}")


def add_uploaded(
    db: Database, caller: Caller, *, project_id: int, upload: SweepUpload, limits: Limits
) -> Sweep:
    """Store an uploaded sweep, all of it or nothing.

    With fewer repeats than its plan asks for, it counts as stopped.
    """
    check_role(db, caller, project_id=project_id)
    plan, totals = upload.plan, checked_totals(upload, limits)
    progress = SweepProgress(plan, Tally.empty(plan).plus(plan, totals))
    tally = progress.tally
    answer = opening(surfaces_of(plan, tally))
    with db.write() as session:
        project_for(session, caller, project_id, "write")
        row = add_row(session, project_id, plan, upload.name)
        row.repeats, row.tally, row.answer = tally.repeats, tally.packed(), answer
        for panel in plan.panels:
            episodes.add_block(session, row.id, panel.rows, range(tally.repeats), totals[panel.rows])
        # A sweep's state is that of its last job. This one is over, so no worker takes it.
        state = "done" if progress.finished else "cancelled"
        keys = {"project_id": project_id, "user_id": user_id(caller), "subject_id": row.id}
        session.add(JobRow(**keys, kind=JOB, state=state, progress=progress.share))
        session.flush()
        note(session, caller, row, "added")
        return view(session, row)
