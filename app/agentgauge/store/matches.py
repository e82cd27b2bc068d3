"""Writes and reads the chunks of matches. The callers have checked access.

The tables that pass through here have variants' ids as their players.
"""

from collections.abc import Collection, Iterable, Iterator
from typing import Any

import numpy as np
import pyarrow as pa
from sqlalchemy import ColumnElement, Row, delete, func, insert, select, update
from sqlalchemy.orm import Session

from agentgauge.records.arrays import Bools, Ints
from agentgauge.store import variants as stored_variants
from agentgauge.store.database import connection_of
from agentgauge.store.match_packing import flat, numbers_of, pack, unpack, with_players
from agentgauge.store.tables.matches import MatchChunkRow, MatchCounterRow, MatchPlayerRow
from agentgauge.store.tables.projects import VariantRow

MATCHES_IN_CHUNK = 20_000
# A chunk that takes small batches is written anew for each, so it ends sooner.
_MATCHES_IN_GROWING_CHUNK = 2_000

_HEADS = select(MatchChunkRow.id, MatchChunkRow.size, MatchChunkRow.first, MatchChunkRow.last)


def take_numbers(session: Session, project_id: int, many: int) -> int:
    """Set aside so many numbers for new matches, and return the first."""
    connection, counter = connection_of(session), MatchCounterRow
    raised = update(counter).filter_by(project_id=project_id).values(last=counter.last + many)
    last = connection.scalar(raised.returning(counter.last))
    if last is None:
        connection.execute(insert(counter).values(project_id=project_id, last=(last := many)))
    return last - many + 1


def append(session: Session, project_id: int, league: str, table: pa.Table) -> None:
    """Add matches that come from no import, to the league's last such chunk while that has room."""
    own = (*in_view(project_id, league), MatchChunkRow.import_id.is_(None))
    last = session.execute(_HEADS.where(*own).order_by(MatchChunkRow.id.desc()).limit(1)).first()
    if last is not None and last.size + len(table) <= _MATCHES_IN_GROWING_CHUNK:
        _rewrite(session, last.id, pa.concat_tables([read(session, last.id), table]))
        return
    add_chunks(session, project_id, league, [table])


def add_chunks(
    session: Session, project_id: int, league: str, parts: Iterable[pa.Table], *, import_id: int | None = None
) -> None:
    """Store matches in chunks of their own. For an import's, call `show_import` next."""
    owner = {"project_id": project_id, "league": league, "import_id": import_id, "hidden": False}
    for table in _cut(parts):
        players, contents = _packed(table, [])
        adding = insert(MatchChunkRow).values(**owner, **contents).returning(MatchChunkRow.id)
        _add_players(session, connection_of(session).scalars(adding).one(), players)


def show_import(session: Session, import_id: int, *, shown: bool) -> None:
    """Bring an import's matches and their players into view, or hide them and those who then have nothing."""
    connection = connection_of(session)
    connection.execute(update(MatchChunkRow).filter_by(import_id=import_id).values(hidden=not shown))
    players = (
        select(MatchPlayerRow.variant_id).join(MatchChunkRow).where(MatchChunkRow.import_id == import_id)
    )
    if shown:
        connection.execute(
            update(VariantRow).where(VariantRow.id.in_(players), VariantRow.hidden).values(hidden=False)
        )
    else:
        stored_variants.hide_empty(session, set(connection.scalars(players)))


def in_view(project_id: int, league: str | None = None) -> tuple[ColumnElement[bool], ...]:
    """Return the conditions for the chunks in view of a project, or of one of its leagues."""
    own = (MatchChunkRow.project_id == project_id, ~MatchChunkRow.hidden)
    return own if league is None else (*own, MatchChunkRow.league == league)


def league_keys(session: Session, project_id: int) -> list[str]:
    """List the leagues that have a match in view, in the order in which they began."""
    query = select(MatchChunkRow.league).where(*in_view(project_id)).group_by(MatchChunkRow.league)
    return list(session.scalars(query.order_by(func.min(MatchChunkRow.first))))


def tables(session: Session, *where: ColumnElement[bool]) -> Iterator[pa.Table]:
    """Yield each match of the chosen chunks once, a chunk at a time, from the latest chunk back."""
    heads = _heads(session, *where)
    seen = np.zeros(max((head.last for head in heads), default=0) + 1, np.bool_)
    for head in heads:
        if not seen[head.first : head.last + 1].all():
            table = read(session, head.id)
            numbers = numbers_of(table)
            is_new = ~seen[numbers] & _is_last(numbers)
            seen[numbers] = True
            yield table if is_new.all() else table.filter(is_new)


def holding(project_id: int, numbers: Collection[int]) -> tuple[ColumnElement[bool], ...]:
    """Return the conditions for the chunks in view that may hold any of these matches."""
    return *in_view(project_id), MatchChunkRow.first <= max(numbers), MatchChunkRow.last >= min(numbers)


def read(session: Session, chunk_id: int) -> pa.Table:
    table = unpack(session.scalars(select(MatchChunkRow.data).filter_by(id=chunk_id)).one())
    return with_players(table, np.array(_players(session, chunk_id))[flat(table, "players")])


def erase(session: Session, project_id: int, numbers: Collection[int]) -> None:
    """Take matches out for good. Variants that then have nothing leave the view."""
    for head in _heads(session, *holding(project_id, numbers)) if numbers else ():
        table, players = read(session, head.id), _players(session, head.id)
        kept = table.filter(~np.isin(numbers_of(table), list(numbers)))
        if len(kept) == len(table):
            continue
        session.execute(delete(MatchPlayerRow).filter_by(chunk_id=head.id))
        if len(kept):
            _rewrite(session, head.id, kept)
        else:
            session.execute(delete(MatchChunkRow).filter_by(id=head.id))
        stored_variants.hide_empty(session, players)


def _is_last(numbers: Ints) -> Bools:
    """Mark the last account of each match, since two files of one import may tell of the same."""
    marks = np.full(len(numbers), (np.diff(numbers) > 0).all())
    if not marks.all():
        marks[-1 - np.unique(numbers[::-1], return_index=True)[1]] = True
    return marks


def _cut(parts: Iterable[pa.Table]) -> Iterator[pa.Table]:
    """Join and split tables into full chunks, and a last one."""
    waiting: list[pa.Table] = []
    size = 0
    for part in parts:
        waiting.append(part)
        size += len(part)
        while size >= MATCHES_IN_CHUNK:
            whole = pa.concat_tables(waiting)
            yield whole.slice(0, MATCHES_IN_CHUNK)
            waiting, size = [whole.slice(MATCHES_IN_CHUNK)], size - MATCHES_IN_CHUNK
    if size:
        yield pa.concat_tables(waiting)


def _heads(session: Session, *where: ColumnElement[bool]) -> list[Row[*tuple[Any, ...]]]:
    return list(session.execute(_HEADS.where(*where).order_by(MatchChunkRow.id.desc())))


def _players(session: Session, chunk_id: int) -> list[int]:
    query = select(MatchPlayerRow.variant_id).filter_by(chunk_id=chunk_id).order_by(MatchPlayerRow.slot)
    return list(session.connection().scalars(query))


def _rewrite(session: Session, chunk_id: int, table: pa.Table) -> None:
    known = _players(session, chunk_id)
    players, contents = _packed(table, known)
    connection_of(session).execute(update(MatchChunkRow).filter_by(id=chunk_id).values(contents))
    _add_players(session, chunk_id, players[len(known) :], len(known))


def _packed(table: pa.Table, known: list[int]) -> tuple[list[int], dict[str, Any]]:
    """Return the variant of each slot, starting with the `known`, and the columns of the table's chunk."""
    ids, places = np.unique(flat(table, "players"), return_inverse=True)
    players = [*known, *np.setdiff1d(ids, known).tolist()]
    slot_of = {id_: slot for slot, id_ in enumerate(players)}
    data = pack(with_players(table, np.array([slot_of[id_] for id_ in ids.tolist()])[places]))
    numbers = numbers_of(table)
    return players, {
        "size": len(table),
        "first": int(numbers.min()),
        "last": int(numbers.max()),
        "data": data,
    }


def _add_players(session: Session, chunk_id: int, players: list[int], start: int = 0) -> None:
    if rows := [{"chunk_id": chunk_id, "slot": n, "variant_id": id_} for n, id_ in enumerate(players, start)]:
        session.connection().execute(insert(MatchPlayerRow), rows)
