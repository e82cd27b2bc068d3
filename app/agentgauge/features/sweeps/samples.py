"""Attached sweep cells as samples. The units are the cell's repeats, and its settings are their scenario."""

from collections.abc import Collection, Iterable, Iterator

from sqlalchemy.orm import Session

from agentgauge.anytime.plan import Plan
from agentgauge.anytime.world import KERNEL_VERSION
from agentgauge.features.runs.samples import SampleScope
from agentgauge.features.sweeps.cells import attached
from agentgauge.features.sweeps.lifecycle import plan_of
from agentgauge.records.samples import Reduction, Samples, Unit
from agentgauge.records.series import Metric
from agentgauge.store.database import Database
from agentgauge.store.episodes import totals_of_row
from agentgauge.store.tables.sweeps import AttachedCellRow, SweepRow
from agentgauge.wording import count

SCORE = Metric("anytime.score", source="anytime")
# Every verdict resamples its units, and this many leave an error too small to matter.
MOST_UNITS = 10_000


def metrics(db: Database, scope: SampleScope) -> Iterable[Metric]:
    with db.read() as session:
        return [SCORE] if _cells(session, scope) else []


def samples(db: Database, scope: SampleScope, wanted: Collection[str]) -> Iterable[Samples]:
    if SCORE.name not in wanted:
        return []
    with db.read() as session:
        cells = _cells(session, scope)
        return [each for cell in cells for each in _repeats(session, cell, scope.variants[cell.variant_id])]


def _cells(session: Session, scope: SampleScope) -> list[AttachedCellRow]:
    return [cell for cell in session.scalars(attached(scope.project_id)) if cell.variant_id in scope.variants]


def _settings(plan: Plan, cell: AttachedCellRow) -> str:
    """Put the settings of the test itself into words. Only cells that share it can be ranked together."""
    rules = "" if plan.kernel_version == KERNEL_VERSION else f", kernel {plan.kernel_version}"
    return f"side {cell.side}, {count(cell.agents, 'agent')}, {count(plan.iterations, 'iteration')}{rules}"


def _repeats(session: Session, cell: AttachedCellRow, variant: str) -> Iterator[Samples]:
    sweep = session.get_one(SweepRow, cell.sweep_id)
    plan = plan_of(sweep)
    row = plan.panel(cell.mode, cell.side, cell.agents).row_at(cell.observation, cell.communication)
    totals = totals_of_row(session, sweep.id, row, min(sweep.repeats, MOST_UNITS))
    scenario = _settings(plan, cell)
    for repeat, score in enumerate((totals / (2 * cell.agents * plan.iterations)).tolist()):
        # The same task, in this sweep or in any other.
        task = f"kernel {plan.kernel_version}, side {cell.side}, seed {plan.seed}, repeat {repeat}"
        unit = Unit(variant, "repeat", str(repeat), f"Repeat {repeat}", pairing=task, scenario=scenario)
        yield Samples(unit, SCORE, Reduction.of({None: score}))
