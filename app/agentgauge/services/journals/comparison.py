"""What the journals of a project's newest variants say, side by side."""

from sqlalchemy import select

from agentgauge.journal.comparison import Comparison, compare
from agentgauge.services import variants
from agentgauge.services.access import Caller, project_for
from agentgauge.services.journals.cache import FIGURES, derived
from agentgauge.store.database import Database
from agentgauge.store.tables.journals import JournalRow
from agentgauge.store.tables.projects import RunRow, VariantRow

_VARIANTS = 4


def of_newest(db: Database, caller: Caller, *, project_id: int) -> Comparison:
    """Runs and variants that are left out of verdicts are left out here too."""
    counted = (
        select(RunRow.id)
        .join(JournalRow, JournalRow.run_id == RunRow.id)
        .where(RunRow.project_id == project_id, ~RunRow.hidden, ~RunRow.left_out, JournalRow.events > 0)
    )
    with_journals = VariantRow.id.in_(counted.with_only_columns(RunRow.variant_id))
    with db.read() as session:
        project_for(session, caller, project_id, "read")
        query = variants.shown(project_id).where(with_journals, ~VariantRow.left_out)
        found = variants.in_order(session, project_id, session.scalars(query))
        runs = {
            variant.name: session.scalars(counted.where(RunRow.variant_id == variant.id)).all()
            for variant in found[-_VARIANTS:]
        }
    cached = {name: derived(db, project_id, ids, [FIGURES]).values() for name, ids in runs.items()}
    return compare({name: [journal[FIGURES] for journal in own] for name, own in cached.items()})
