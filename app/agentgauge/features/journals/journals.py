"""Runs' journals: adding events, and what each journal shows."""

from collections.abc import Sequence

from msgspec import Struct
from sqlalchemy import Select, select
from sqlalchemy.orm import Session

from agentgauge.access.roles import Caller, project_for, row_for
from agentgauge.errors import NotFound
from agentgauge.features.journals.cache import ALL, FIGURES, FINDINGS, OVERVIEW, derived
from agentgauge.features.journals.rules import in_force
from agentgauge.features.journals.runs import journals_apart
from agentgauge.features.runs.receipts import Receipt, receive
from agentgauge.formats.journals.builder import journal_of
from agentgauge.journal.evidence import CriterionEvidence, JournalResults, gather_evidence
from agentgauge.journal.findings import JournalFindings
from agentgauge.journal.overview import LANES, Overview
from agentgauge.journal.report import Outline, outline
from agentgauge.records.journals import Clock, Unread
from agentgauge.records.runs import RunState
from agentgauge.store import journals as stored_journals
from agentgauge.store.database import Database
from agentgauge.store.journal_packing import unpack_unread
from agentgauge.store.paging import Page, Window, page_of
from agentgauge.store.tables.journals import JournalRow
from agentgauge.store.tables.projects import RunRow, VariantRow


class JournalSummary(Struct, frozen=True):
    run_id: int
    project_id: int
    variant_id: int
    variant: str
    run: str
    scenario: str | None
    state: RunState
    video_url: str | None
    clock: Clock
    unread: Unread
    outline: Outline


class StoredJournal(Struct, frozen=True):
    """A journal's summary, its evidence and the data of its charts.

    `criteria` has the figures of the busiest agents; samples have those of all.
    """

    summary: JournalSummary
    criteria: dict[str, CriterionEvidence]
    talks: JournalFindings
    overview: Overview


Listed = tuple[RunRow, JournalRow, str]


def record(
    db: Database, caller: Caller, *, run_id: int, events: Sequence[object], key: str | None = None
) -> Receipt:
    """Append events in the open format to the run's journal: all of them or none, and once for each `key`."""

    def store(session: Session) -> int:
        stored_journals.append(session, [(run_id, part)])
        return len(part)

    part = journal_of(events)
    return receive(db, caller, run_id=run_id, kind="events", key=key, store=store)


def list_journals(
    db: Database, caller: Caller, *, project_id: int, window: Window, variant: str | None = None
) -> Page[JournalSummary]:
    """List a project's journals, newest first."""
    query = _listed().where(RunRow.project_id == project_id).order_by(RunRow.id.desc())
    with db.read() as session:
        project_for(session, caller, project_id, "read")
        chosen = query if variant is None else query.where(VariantRow.name == variant)
        page: Page[Listed] = page_of(session, chosen, window, lambda *row: row)
    found = derived(db, project_id, [run.id for run, _, _ in page.items], [FIGURES])
    items = [_summary(*row, outline(row[0].name, [found[row[0].id][FIGURES]])) for row in page.items]
    return page.holding(items)


def get(db: Database, caller: Caller, *, run_id: int, agent: str | None = None) -> StoredJournal:
    """Load what a run's journal shows. With an `agent`, the criteria hold the evidence on that one."""
    with db.read() as session:
        run, journal, variant = journal_for(session, caller, run_id)
        rules = in_force(session, run.project_id)
    found = derived(db, run.project_id, [run_id], ALL)[run_id]
    measured = JournalResults(found[FIGURES], found[FINDINGS])
    return StoredJournal(
        summary=_summary(run, journal, variant, outline(run.name, [measured.figures])),
        criteria=gather_evidence([measured], rules, agent=agent, most_agents=LANES),
        talks=measured.findings.get("talks", JournalFindings(0, [])),
        overview=found[OVERVIEW],
    )


def holder(db: Database, caller: Caller, *, run_id: int) -> int:
    """Find the id under which this run's journal is kept: its own, unless that came apart from its measurements."""
    with db.read() as session:
        project_id = row_for(session, caller, RunRow, run_id, "read", "run").project_id
        if session.get(JournalRow, run_id):
            return run_id
    return journals_apart(db, project_id, [run_id]).get(run_id, run_id)


def journal_for(session: Session, caller: Caller, run_id: int) -> Listed:
    """Load the run, its journal and its variant's name for other services, if the caller may read them."""
    row_for(session, caller, RunRow, run_id, "read", "run")
    found = session.execute(_listed().where(RunRow.id == run_id)).first()
    if found is None:
        raise NotFound(
            f"Run {run_id} has no journal: it logged no event. Post events, or add a journal as a file."
        )
    return found[0], found[1], found[2]


def _listed() -> Select[RunRow, JournalRow, str]:
    return (
        select(RunRow, JournalRow, VariantRow.name)
        .join(JournalRow, JournalRow.run_id == RunRow.id)
        .join(VariantRow, VariantRow.id == RunRow.variant_id)
        .where(~RunRow.hidden, JournalRow.events > 0)
    )


def _summary(run: RunRow, journal: JournalRow, variant: str, outlined: Outline) -> JournalSummary:
    return JournalSummary(
        run_id=run.id,
        project_id=run.project_id,
        variant_id=run.variant_id,
        variant=variant,
        run=run.name,
        scenario=run.scenario,
        state=run.state,
        video_url=run.video_url,
        clock=journal.clock,
        unread=unpack_unread(journal.unread),
        outline=outlined,
    )
