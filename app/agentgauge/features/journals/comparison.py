"""What the journals of a project's newest variants say, side by side."""

from sqlalchemy import select

from agentgauge.access.roles import Caller, project_for
from agentgauge.features.journals.runs import journals_of, logging_variants, whole_runs
from agentgauge.features.runs import variants
from agentgauge.features.runs.runs import unit_columns, unit_of
from agentgauge.journal.comparison import JournalComparison, compare
from agentgauge.store.database import Database
from agentgauge.store.tables.projects import RunRow, VariantRow

_VARIANTS = 4


def of_newest(db: Database, caller: Caller, *, project_id: int) -> JournalComparison:
    """Compare the journals of the newest variants.

    Runs and variants that are left out of verdicts are left out here too.
    """
    with db.read() as session:
        project_for(session, caller, project_id, "read")
        shown = variants.shown(project_id).where(~VariantRow.left_out)
        names = [variant.name for variant in variants.in_order(session, project_id, session.scalars(shown))]
    logging = logging_variants(db, project_id)
    newest = [name for name in names if name in logging][-_VARIANTS:]
    query = (
        select(VariantRow.name, *unit_columns(db))
        .join_from(RunRow, VariantRow)
        .where(RunRow.project_id == project_id, ~RunRow.hidden, ~RunRow.left_out, VariantRow.name.in_(newest))
    )
    with db.read() as session:
        units = {run[0]: unit_of(name, *run) for name, *run in session.execute(query)}
    return compare(newest, journals_of(db, project_id, whole_runs(db, project_id, units), with_lengths=True))
