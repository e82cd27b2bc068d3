"""Appends to and reads packed journals, within the caller's transaction."""

from collections.abc import Collection, Iterable, Iterator
from itertools import groupby

from sqlalchemy import delete, func, insert, select
from sqlalchemy.orm import Session

from agentgauge.errors import BadInput
from agentgauge.records.journals import Journal, clock_clash, join
from agentgauge.store.database import batches
from agentgauge.store.journal_packing import pack_chunk, pack_unread, unpack_chunk, unpack_unread
from agentgauge.store.series import MOST_LOOSE_CHUNKS
from agentgauge.store.tables.journals import JournalChunkRow as Chunk
from agentgauge.store.tables.journals import JournalRow, JournalTagRow

SMALL_CHUNK_EVENTS = 512


def append(session: Session, parts: Iterable[tuple[int, Journal]]) -> None:
    """Add each part to the journal of the run with that id. Refuses a change of clock."""
    for batch in batches(pair for pair in parts if len(pair[1]) or pair[1].unread.count):
        stored = select(JournalRow).where(JournalRow.run_id.in_({run_id for run_id, _ in batch}))
        rows = {row.run_id: row for row in session.scalars(stored)}
        for run_id, part in batch:
            if run_id not in rows:
                rows[run_id] = JournalRow(run_id=run_id, clock="none", events=0, loose=0, revision=0)
                session.add(rows[run_id])
            _append(session, rows[run_id], part)
        session.flush()


def load_facts(session: Session, run_ids: Collection[int]) -> Iterator[tuple[int, list[Journal]]]:
    """Load each journal's parts without their words. Only one journal is held in memory at a time."""
    for ids in batches(run_ids):
        chunks = session.connection().execute(
            select(Chunk.run_id, Chunk.facts)
            .where(Chunk.run_id.in_(ids))
            .order_by(Chunk.run_id, Chunk.first)
            .execution_options(yield_per=16)
        )
        for run_id, rows in groupby(chunks, key=lambda row: row.run_id):
            yield run_id, [unpack_chunk(row.facts) for row in rows]


def load_tags(session: Session, run_ids: Collection[int]) -> dict[int, dict[int, str]]:
    """Load each run's tagged goals, by line."""
    tags: dict[int, dict[int, str]] = {run_id: {} for run_id in run_ids}
    query = select(JournalTagRow.run_id, JournalTagRow.line, JournalTagRow.goal)
    for run_id, line, goal in session.execute(query.where(JournalTagRow.run_id.in_(run_ids))):
        tags[run_id][line] = goal
    return tags


def chunk_at(session: Session, run_id: int, position: int, *, words: bool = True) -> tuple[int, Journal]:
    """Load the chunk that holds the event at this position, with the position of its first."""
    own = Chunk.run_id == run_id
    first = select(func.max(Chunk.first)).where(own, Chunk.first <= position).scalar_subquery()
    columns = (Chunk.facts, Chunk.words) if words else (Chunk.facts,)
    start, *packed = (
        session.connection().execute(select(Chunk.first, *columns).where(own, Chunk.first == first)).one()
    )
    return start, unpack_chunk(*packed)


def _append(session: Session, row: JournalRow, part: Journal) -> None:
    if clash := clock_clash(row.clock, part.clock):
        raise BadInput(f"An event cannot join this run's journal: {clash}. Keep to one clock in a run.")
    if part.unread.count:
        row.unread = pack_unread(unpack_unread(row.unread) + part.unread)
    if not len(part):
        return
    row.clock = part.clock if row.clock == "none" else row.clock
    row.events += len(part)
    row.revision += 1
    # A live run sends a few events at a time. Small chunks at the end become one, to keep the rows few.
    if len(part) < SMALL_CHUNK_EVENTS and row.loose + 1 >= MOST_LOOSE_CHUNKS:
        part, row.loose = join([*_take_loose(session, row), part]), 0
    row.loose = row.loose + 1 if len(part) < SMALL_CHUNK_EVENTS else 0
    facts, words = pack_chunk(part)
    chunk = {"run_id": row.run_id, "first": row.events - len(part), "facts": facts, "words": words}
    session.connection().execute(insert(Chunk), chunk)


def _take_loose(session: Session, row: JournalRow) -> list[Journal]:
    own = Chunk.run_id == row.run_id
    newest_first = select(Chunk.first, Chunk.facts, Chunk.words).where(own).order_by(Chunk.first.desc())
    loose = session.connection().execute(newest_first.limit(row.loose)).all()
    session.connection().execute(delete(Chunk).where(own, Chunk.first >= loose[-1].first))
    return [unpack_chunk(chunk.facts, chunk.words) for chunk in reversed(loose)]
