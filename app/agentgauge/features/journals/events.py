"""The lines of journals: paged, filtered and searched."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np
from msgspec import Struct
from sqlalchemy.orm import Session

from agentgauge.access.roles import Caller
from agentgauge.errors import NotFound
from agentgauge.features.journals.cache import OUTCOMES, analyses, derived
from agentgauge.features.journals.journals import journal_for
from agentgauge.features.journals.rules import in_force
from agentgauge.journal.events import Event, event_at
from agentgauge.journal.outcomes import MEANINGS, UNJUDGED, Outcomes
from agentgauge.journal.selection import EventSelection, ReadAs, in_interactions, matching
from agentgauge.rating.masking import Verbatim
from agentgauge.records.arrays import Ints
from agentgauge.records.journals import Clock, Journal
from agentgauge.store.database import Database
from agentgauge.store.journals import chunk_at
from agentgauge.store.paging import Page, Window


class JournalLine(Struct, frozen=True):
    """One line of a journal.

    `ref` is how a rating cites it. `passed` and `outcome` say how the criteria judged it, if they did.
    """

    ref: Verbatim[str]
    run_id: int
    clock: Clock
    event: Event
    passed: bool | None
    outcome: Verbatim[str]


@dataclass(frozen=True, slots=True)
class _Judged:
    """A journal as far as it had come when its outcomes were read. A live one may have grown since."""

    run_id: int
    outcomes: Outcomes


def page(
    db: Database,
    caller: Caller,
    *,
    run_id: int,
    selection: EventSelection,
    window: Window,
    line: int | None = None,
) -> Page[JournalLine]:
    """Take a page of the selected lines, in arrival order. With a `line`, the page on which that one stands."""
    with db.read() as session:
        run, journal, _ = journal_for(session, caller, run_id)
    if line is not None and not 1 <= line <= journal.events:
        raise NotFound(f"This journal has no line {line}. Its last is {journal.events}.", field="line")
    (judged,) = _judged(db, run.project_id, [run_id])
    with db.read() as session:
        positions = _selected(session, run.project_id, judged, selection)
        offset = window.offset if line is None else _page_start(positions, line - 1, window.limit)
        items = list(_lines(session, judged, positions[offset : offset + window.limit]))
    return Page(items, len(positions), window.limit, offset)


def export(
    db: Database, caller: Caller, *, run_id: int, selection: EventSelection
) -> tuple[Clock, Iterator[Event]]:
    """Yield every selected event. They are read as they are asked for, and no transaction stays open between."""
    with db.read() as session:
        run, journal, _ = journal_for(session, caller, run_id)
    (judged,) = _judged(db, run.project_id, [run_id])
    with db.read() as session:
        positions = _selected(session, run.project_id, judged, selection)

    def events() -> Iterator[Event]:
        for stretch in np.array_split(positions, len(positions) // 10_000 + 1):
            with db.read() as session:
                lines = list(_lines(session, judged, stretch))
            yield from (line.event for line in lines)

    return journal.clock, events()


def across(
    db: Database,
    project_id: int,
    wanted: Mapping[int, EventSelection | list[int]],
    window: Window,
    read_as: ReadAs = str,
) -> Page[JournalLine]:
    """Find lines in several runs, for other services: those of a selection, or those with these numbers."""
    items: list[JournalLine] = []
    total = 0
    journals = _judged(db, project_id, list(wanted))
    with db.read() as session:
        for judged in journals:
            chosen = wanted[judged.run_id]
            if isinstance(chosen, EventSelection):
                positions = _selected(session, project_id, judged, chosen, read_as)
            else:
                positions = np.array(
                    sorted({n - 1 for n in chosen if 0 < n <= len(judged.outcomes)}), np.int64
                )
            shown = positions[max(window.offset - total, 0) :][: window.limit - len(items)]
            items += _lines(session, judged, shown)
            total += len(positions)
    return Page(items, total, window.limit, window.offset)


def _judged(db: Database, project_id: int, run_ids: list[int]) -> list[_Judged]:
    found = derived(db, project_id, run_ids, [OUTCOMES])
    return [_Judged(run_id, np.frombuffer(found[run_id][OUTCOMES], np.int8)) for run_id in sorted(found)]


def _page_start(positions: Ints, position: int, limit: int) -> int:
    return max(min(int(positions.searchsorted(position)), len(positions) - 1), 0) // limit * limit


def _selected(
    session: Session, project_id: int, judged: _Judged, selection: EventSelection, read_as: ReadAs = str
) -> Ints:
    size = len(judged.outcomes)
    if selection == EventSelection():
        return np.arange(size)
    chosen = np.zeros(size, bool)
    position = 0
    while position < size:
        first, part = chunk_at(session, judged.run_id, position, words=bool(selection.search))
        position = min(first + len(part), size)
        part = part.take(np.arange(position - first)) if first + len(part) > size else part
        chosen[first:position] = matching(part, judged.outcomes[first:position], selection, read_as)
    if not selection.of_interactions:
        return np.flatnonzero(chosen)
    ((_, analysis),) = analyses(session, [judged.run_id], in_force(session, project_id))
    messages = analysis.chronicle.lines[in_interactions(analysis, selection, read_as)] - 1
    return np.intersect1d(np.flatnonzero(chosen), messages)


def _lines(session: Session, judged: _Judged, positions: Ints) -> Iterator[JournalLine]:
    first = 0
    part: Journal | None = None
    for position in positions.tolist():
        if part is None or position >= first + len(part):
            first, part = chunk_at(session, judged.run_id, position)
        event = event_at(part, position - first, position + 1)
        outcome = int(judged.outcomes[position])
        passed, meaning = (
            (None, "") if outcome == UNJUDGED else (bool(outcome), MEANINGS[event.kind][outcome])
        )
        yield JournalLine(f"{judged.run_id}:{event.line}", judged.run_id, part.clock, event, passed, meaning)
