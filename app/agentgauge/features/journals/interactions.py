"""A journal's interactions, and the goals that people tag them with."""

import numpy as np
from sqlalchemy import delete, update

from agentgauge.access import activity
from agentgauge.access.roles import Caller, row_for
from agentgauge.errors import BadInput, Conflict, NotFound
from agentgauge.features.journals.cache import FIGURES, OVERVIEW, analyses, derived
from agentgauge.features.journals.journals import journal_for
from agentgauge.features.journals.rules import in_force
from agentgauge.journal.analysis import Analysis
from agentgauge.journal.overview import INTERACTIONS_A_PAGE, Interaction, list_interactions
from agentgauge.journal.rules import GOALS
from agentgauge.journal.selection import EventSelection, in_interactions
from agentgauge.store.database import Database
from agentgauge.store.journals import load_tags
from agentgauge.store.paging import Page, Window
from agentgauge.store.tables.journals import JournalRow, JournalTagRow
from agentgauge.store.tables.projects import RunRow
from agentgauge.wording import listing, quoted


def page(db: Database, caller: Caller, *, run_id: int, window: Window) -> Page[Interaction]:
    """Take a page of a journal's interactions, in the order in which they begin."""
    if window.offset + window.limit > INTERACTIONS_A_PAGE:
        analysis, _ = _analysed(db, caller, run_id)
        items, total = list_interactions(analysis, window.offset, window.limit), len(analysis.interactions)
        return Page(items, total, window.limit, window.offset)
    with db.read() as session:
        run, _, _ = journal_for(session, caller, run_id)
    found = derived(db, run.project_id, [run_id], [FIGURES, OVERVIEW])[run_id]
    items = found[OVERVIEW].interactions[window.offset :][: window.limit]
    return Page(items, round(found[FIGURES].tallies["interactions"].part[-1]), window.limit, window.offset)


def tag(
    db: Database, caller: Caller, *, run_id: int, line: int, goal: str | None, seen: str | None = None
) -> None:
    """Give a goal to the interaction that holds this line, or with None go back to what the log says.

    `seen` is the goal that the caller last saw, empty for none. If it has changed since, they are refused.
    """
    # The journal is analysed between two short transactions, so that a long one keeps no writer waiting.
    with db.write() as session:
        row_for(session, caller, RunRow, run_id, "write", "run")
    if goal is not None and goal not in GOALS:
        raise BadInput(f"{quoted(goal)} is not a goal. Use {listing(GOALS, last='or')}.", field="goal")
    analysis, tags = _analysed(db, caller, run_id)
    messages = (
        in_interactions(analysis, EventSelection(interaction=line)) if line > 0 else np.zeros(0, np.int64)
    )
    if not len(messages):
        raise NotFound(f"Line {line} of this journal is not a message in an interaction.")
    found, lines = analysis.interactions, set(analysis.chronicle.lines[messages].tolist())
    current = found.goals[found.of_message[found.messages.searchsorted(messages[0])]]
    own = JournalTagRow.run_id == run_id
    with db.write() as session:
        run = row_for(session, caller, RunRow, run_id, "write", "run")
        now = load_tags(session, [run_id])[run_id]
        raced = any(now.get(tagged) != tags.get(tagged) for tagged in lines & {*now, *tags})
        if seen is not None and (raced or current not in (seen, goal)):
            raise Conflict(
                "Somebody else tagged this interaction meanwhile. Look at their tag, then save again."
            )
        session.execute(delete(JournalTagRow).where(own, JournalTagRow.line.in_(lines & set(now))))
        if goal is not None:
            session.add(JournalTagRow(run_id=run_id, line=line, goal=goal))
        deed = (
            f"{'tagged' if goal else 'untagged'} the interaction at line {line} of the run {quoted(run.name)}"
        )
        activity.note(session, caller, run.project_id, deed)
        session.execute(
            update(JournalRow).where(JournalRow.run_id == run_id).values(revision=JournalRow.revision + 1)
        )


def _analysed(db: Database, caller: Caller, run_id: int) -> tuple[Analysis, dict[int, str]]:
    with db.read() as session:
        run, _, _ = journal_for(session, caller, run_id)
        ((_, analysis),) = analyses(session, [run_id], in_force(session, run.project_id))
        return analysis, load_tags(session, [run_id])[run_id]
