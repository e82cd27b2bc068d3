"""Adds matches, leaves them out and counts them again."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np
from sqlalchemy import delete, insert, select
from sqlalchemy.orm import Session

from agentgauge.access import activity
from agentgauge.access.roles import Caller, project_for
from agentgauge.errors import BadInput, NotFound, TooLarge
from agentgauge.features.matches import feeds
from agentgauge.features.matches.checks import check_matches
from agentgauge.features.matches.keys import key_of
from agentgauge.features.runs import variants
from agentgauge.matches.duels import MOST_PLAYERS
from agentgauge.records.grouping import grouped
from agentgauge.records.matches import Match
from agentgauge.store import matches as stored_matches
from agentgauge.store.database import Database, batches, connection_of
from agentgauge.store.lengths import checked_name
from agentgauge.store.match_packing import numbers_of, table_of
from agentgauge.store.tables.base import now
from agentgauge.store.tables.matches import LeftOutMatchRow, MatchReceiptRow
from agentgauge.store.tables.projects import VariantRow
from agentgauge.wording import count

_LARGEST_NUMBER = 2**62


@dataclass(frozen=True, slots=True)
class MatchReceipt:
    """How many matches a batch put on disk. They are numbered in their order, from `first` on."""

    stored: int
    first: int


def add(
    db: Database,
    caller: Caller,
    *,
    project_id: int,
    matches: Sequence[Match],
    key: str | None = None,
    collector: str | None = None,
) -> MatchReceipt:
    """Store matches: all of them or none, and once for each `key`. Their players become variants.

    A named `collector` is taken to be still playing, until it says otherwise or goes silent.
    """
    key = None if key is None else checked_name(key, "A key", "key")
    with db.write() as session:
        project_for(session, caller, project_id, "write")
        if key is not None and (earlier := session.get(MatchReceiptRow, (project_id, key))):
            return MatchReceipt(earlier.stored, earlier.first)
        numbers = add_in(session, project_id, matches)
        if key is not None:
            session.add(
                MatchReceiptRow(project_id=project_id, key=key, first=numbers.start, stored=len(numbers))
            )
        if collector is not None:
            source = feeds.collector_source(collector)
            for league in set(map(key_of, matches)):
                feeds.keep_open(session, project_id, league, source, now() + db.silent_after)
        return MatchReceipt(len(numbers), numbers.start)


def add_in(session: Session, project_id: int, matches: Sequence[Match]) -> range:
    """Store matches within the caller's transaction, and return their numbers. The caller has checked access."""
    check_matches(matches)
    # The counter's row stays locked, so those who add to one project go one after another.
    first = stored_matches.take_numbers(session, project_id, len(matches))
    ids = player_ids(session, project_id, players_of(matches))
    for league, places in grouped(range(len(matches)), lambda place: key_of(matches[place])).items():
        table = table_of([matches[place] for place in places], first + np.array(places), ids)
        stored_matches.append(session, project_id, league, table)
    return range(first, first + len(matches))


def players_of(matches: Sequence[Match]) -> dict[str, None]:
    """Name the players in the order in which they first appear."""
    return {player: None for match in matches for side in match.sides for player in side.players}


def check_players(names: Collection[str]) -> None:
    if len(names) > MOST_PLAYERS:
        raise TooLarge(f"These matches have {len(names):,} players, and a league takes {MOST_PLAYERS:,}.")
    for name in names:
        checked_name(name, "A player's name", "matches")


def player_ids(
    session: Session, project_id: int, names: Collection[str], *, hidden: bool = False
) -> dict[str, int]:
    """Return the id of each player's variant, which is made if need be."""
    check_players(names)
    known = variants.shown(project_id).with_only_columns(VariantRow.name, VariantRow.id)
    ids = {
        name: id_
        for some in batches(names)
        for name, id_ in session.execute(known.where(VariantRow.name.in_(some)))
    }
    return {
        name: ids.get(name) or variants.ensure(session, project_id, name, hidden=hidden).id for name in names
    }


def leave_out(
    db: Database, caller: Caller, *, project_id: int, numbers: Collection[int], left_out: bool = True
) -> int:
    """Keep matches from the ratings, or let them count again. Returns how many were named."""
    numbers = set(numbers)
    with db.write() as session:
        project_for(session, caller, project_id, "write")
        if not numbers:
            raise BadInput("Choose at least one match.", field="matches")
        if unknown := numbers - _held(session, project_id, numbers):
            raise NotFound(f"This project has no match {min(unknown)}.", field="matches")
        leave_out_in(session, project_id, numbers, left_out)
        many = count(len(numbers), "match", "matches")
        deed = f"left {many} out of the ratings" if left_out else f"let {many} count again"
        activity.note(session, caller, project_id, deed)
    return len(numbers)


def leave_out_in(session: Session, project_id: int, numbers: Collection[int], left_out: bool) -> None:
    """Do as `leave_out` does within the caller's transaction, with no checks."""
    connection = connection_of(session)
    for some in batches(set(numbers)):
        own = delete(LeftOutMatchRow).filter_by(project_id=project_id)
        connection.execute(own.where(LeftOutMatchRow.number.in_(some)))
        if left_out:
            connection.execute(
                insert(LeftOutMatchRow), [{"project_id": project_id, "number": n} for n in some]
            )


def left_out_numbers(session: Session, project_id: int) -> list[int]:
    return list(session.scalars(select(LeftOutMatchRow.number).filter_by(project_id=project_id)))


def _held(session: Session, project_id: int, numbers: Collection[int]) -> set[int]:
    possible = [number for number in numbers if 0 < number < _LARGEST_NUMBER]
    tables = stored_matches.tables(session, *stored_matches.holding(project_id, possible)) if possible else ()
    return {int(number) for table in tables for number in np.intersect1d(numbers_of(table), possible)}
