"""One cell of a sweep: watching its episodes, and attaching it to a variant."""

from dataclasses import asdict, dataclass, replace

from sqlalchemy import Select, select

from agentgauge.access import activity
from agentgauge.access.roles import Caller, row_for
from agentgauge.anytime.plan import HeatmapPlan, Plan
from agentgauge.anytime.planning import check_version
from agentgauge.anytime.replay import Episode, replay
from agentgauge.errors import BadInput, NotFound
from agentgauge.features.runs import variants
from agentgauge.features.sweeps.lifecycle import get, plan_of, sweep_row
from agentgauge.store.database import Database
from agentgauge.store.paging import Page, Window, page_of
from agentgauge.store.tables.projects import VariantRow
from agentgauge.store.tables.sweeps import AttachedCellRow, SweepRow
from agentgauge.wording import quoted


@dataclass(frozen=True, slots=True)
class CellAddress:
    """A cell's place in a sweep. Without `side` and `agents`, the sweep's first."""

    mode: str
    observation: int
    communication: int
    side: int | None = None
    agents: int | None = None

    def panel_in(self, plan: Plan) -> HeatmapPlan:
        """Find the heatmap that holds this cell, or refuse if the plan has none."""
        panel = plan.panel(self.mode, self.side, self.agents)
        panel.row_at(self.observation, self.communication)
        return panel


@dataclass(frozen=True, slots=True)
class Attachment:
    variant_id: int
    variant: str
    sweep_id: int
    cell: CellAddress


def episode(db: Database, caller: Caller, *, sweep_id: int, square: CellAddress, repeat: int = 0) -> Episode:
    """Replay one episode of a cell. Repeats count from 0."""
    plan = get(db, caller, sweep_id=sweep_id).plan
    check_version(plan)
    cell = square.panel_in(plan).cell(square.observation, square.communication)
    if not 0 <= repeat < plan.repeats:
        raise BadInput(f"The repeat must be from 0 to {plan.repeats - 1:,}, not {repeat:,}.", field="repeat")
    return replay(cell, plan.seed, repeat)


def attach(db: Database, caller: Caller, *, sweep_id: int, square: CellAddress, variant: str) -> Attachment:
    """Make the cell the variant's `anytime.score`, in place of any other. The variant is made if need be.

    The cell need not have been played yet, and repeats that are added later count too.
    """
    with db.write() as session:
        sweep = sweep_row(session, caller, sweep_id, "write")
        panel = square.panel_in(plan_of(sweep))
        square = replace(square, side=panel.side, agents=panel.agents)
        owner = variants.ensure(session, sweep.project_id, variant)
        deed = f"attached a cell of the sweep {quoted(sweep.name)} to {quoted(owner.name)}"
        activity.note(session, caller, sweep.project_id, deed)
        keys = {"variant_id": owner.id, "project_id": sweep.project_id, "sweep_id": sweep_id}
        return _view(session.merge(AttachedCellRow(**keys, **asdict(square))), owner.name)


def detach(db: Database, caller: Caller, *, sweep_id: int, variant_id: int) -> None:
    with db.write() as session:
        variant = row_for(session, caller, VariantRow, variant_id, "write", "variant")
        row = session.get(AttachedCellRow, variant_id)
        if row is None or row.sweep_id != sweep_id:
            raise NotFound(f"The variant {quoted(variant.name)} has no cell of sweep {sweep_id}.")
        session.delete(row)
        activity.note(
            session, caller, row.project_id, f"detached the sweep's cell from {quoted(variant.name)}"
        )


def list_attached(db: Database, caller: Caller, *, sweep_id: int, window: Window) -> Page[Attachment]:
    with db.read() as session:
        project_id = sweep_row(session, caller, sweep_id, "read").project_id
        query = (
            attached(project_id).where(SweepRow.id == sweep_id).join(VariantRow).add_columns(VariantRow.name)
        )
        return page_of(session, query.where(~VariantRow.hidden), window, _view)


def attached(project_id: int) -> Select[AttachedCellRow]:
    """Build the query for a project's attached cells, but for those of deleted sweeps. It is for other services."""
    return (
        select(AttachedCellRow)
        .join(SweepRow, SweepRow.id == AttachedCellRow.sweep_id)
        .where(AttachedCellRow.project_id == project_id, SweepRow.deleted_at.is_(None))
        .order_by(AttachedCellRow.variant_id)
    )


def _view(row: AttachedCellRow, variant: str) -> Attachment:
    square = CellAddress(row.mode, row.observation, row.communication, row.side, row.agents)
    return Attachment(row.variant_id, variant, row.sweep_id, square)
