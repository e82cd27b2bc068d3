"""What a sweep has played: stored by its job, and read by everything else."""

from collections.abc import Iterable
from dataclasses import replace

from sqlalchemy.orm import Session

from agentgauge.access.roles import Caller
from agentgauge.anytime.analyses.advice import opening
from agentgauge.anytime.analyses.surface import Entropy, Surface, surfaces_of
from agentgauge.anytime.budget import BudgetChange
from agentgauge.anytime.chunks import EpisodeBlock
from agentgauge.anytime.running import SweepProgress
from agentgauge.anytime.tally import Tally
from agentgauge.anytime.world import Totals
from agentgauge.features.sweeps.lifecycle import plan_of, sweep_row
from agentgauge.store import episodes
from agentgauge.store.database import Database
from agentgauge.store.tables.sweeps import SweepRow


def surfaces(
    db: Database,
    caller: Caller,
    *,
    sweep_id: int,
    entropy: Entropy = "share",
    budget: BudgetChange | None = None,
) -> list[Surface]:
    """Load the heatmaps as they stand, which is valid at any moment. A `budget` amends the sweep's own."""
    with db.read() as session:
        row = sweep_row(session, caller, sweep_id, "read")
        tally = _progress(session, row).result if row.tally is None else Tally.unpack(row.tally)
        plan = plan_of(row)
    return surfaces_of(replace(plan, budget=budget.of(plan.budget)) if budget else plan, tally, entropy)


def progress(db: Database, caller: Caller, *, sweep_id: int) -> SweepProgress:
    """Load the point from which the job is to go on."""
    with db.read() as session:
        return _progress(session, sweep_row(session, caller, sweep_id, "read", deleted_too=True))


def keep(
    db: Database,
    caller: Caller,
    *,
    sweep_id: int,
    blocks: Iterable[tuple[EpisodeBlock, Totals]],
    progress: SweepProgress,
) -> None:
    """Store the job's new blocks, with the tally that they lead to.

    A worker that was given up for dead may still call this. Its numbers are the same, and the tally
    only ever moves on, so that does no harm.
    """
    tally = progress.tally
    with db.read() as session:
        is_news = tally.repeats > sweep_row(session, caller, sweep_id, "read", deleted_too=True).repeats
    answer = opening(surfaces_of(progress.plan, tally)) if is_news else None
    with db.write() as session:
        row = sweep_row(session, caller, sweep_id, "write", deleted_too=True)
        for block, totals in blocks:
            episodes.add_block(session, sweep_id, *block, totals)
        if tally.repeats > row.repeats:
            row.repeats, row.tally, row.answer = tally.repeats, tally.packed(), answer


def _progress(session: Session, row: SweepRow) -> SweepProgress:
    tally = None if row.tally is None else Tally.unpack(row.tally)
    stored = episodes.blocks_from(session, row.id, tally.repeats if tally else 0)
    return SweepProgress(
        plan_of(row), tally, ((EpisodeBlock(rows, repeats), totals) for rows, repeats, totals in stored)
    )
