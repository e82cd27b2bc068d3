"""Keeping a sweep that was played elsewhere, such as that of a user's policy."""

from agentgauge.access.roles import Caller, check_role, project_for, user_id
from agentgauge.anytime.analyses.advice import opening
from agentgauge.anytime.analyses.surface import surfaces_of
from agentgauge.anytime.running import SweepProgress
from agentgauge.anytime.tally import Tally
from agentgauge.anytime.upload import SweepUpload, checked_totals
from agentgauge.features.sweeps.lifecycle import JOB, Sweep, add_row, note, view
from agentgauge.records.limits import Limits
from agentgauge.store import episodes
from agentgauge.store.database import Database
from agentgauge.store.tables.jobs import JobRow


def add(db: Database, caller: Caller, *, project_id: int, upload: SweepUpload, limits: Limits) -> Sweep:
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
