"""Pages through a league's matches, those that are left out among them."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from sqlalchemy.orm import Session

from agentgauge.access.roles import Caller
from agentgauge.errors import NotFound
from agentgauge.features.matches.keys import GAMES, criterion_of
from agentgauge.features.matches.leagues import players_in, require_league
from agentgauge.features.matches.matches import left_out_numbers
from agentgauge.records.arrays import Ints
from agentgauge.records.matches import SideOrder
from agentgauge.store import match_packing as packing
from agentgauge.store import matches as stored_matches
from agentgauge.store.database import Database
from agentgauge.store.paging import Page, Window
from agentgauge.wording import nearest, quoted


@dataclass(frozen=True, slots=True)
class StoredSide:
    """The players of one side. A higher `result` is better, an equal one is a draw, and none is unfinished."""

    players: tuple[str, ...]
    result: float | None
    score: float | None


@dataclass(frozen=True, slots=True)
class StoredMatch:
    """A match as the API and the pages show it. It counts unless it is `left_out`, or one of its players is."""

    number: int
    sides: tuple[StoredSide, ...]
    order: SideOrder
    scenario: str | None
    seed: str | None
    rater: str | None
    criterion: str | None
    date: datetime | None
    video_url: str | None
    left_out: bool
    player_left_out: bool


def list_matches(
    db: Database,
    caller: Caller,
    *,
    project_id: int,
    window: Window,
    league: str = GAMES,
    players: Sequence[str] = (),
    scenario: str | None = None,
) -> Page[StoredMatch]:
    """List a league's matches, newest first: those in this scenario that all these players took part in."""
    with db.read() as session:
        require_league(session, caller, project_id, league)
        numbers = numbers_of(session, project_id, league, players, scenario)[::-1]
        shown = np.sort(numbers[window.offset : window.offset + window.limit])
        items = list(numbered(session, project_id, league, shown))[::-1]
    return Page(items, len(numbers), window.limit, window.offset)


def numbered(session: Session, project_id: int, league: str, numbers: Ints) -> Iterator[StoredMatch]:
    """Yield these matches of a league, by rising number."""
    if not len(numbers):
        return
    names, benched = players_in(session, project_id)
    left_out = set(left_out_numbers(session, project_id))
    near = stored_matches.holding(project_id, [int(numbers.min()), int(numbers.max())])
    tables = stored_matches.tables(session, *stored_matches.in_view(project_id, league), *near)
    parts = [table.filter(np.isin(packing.numbers_of(table), numbers)) for table in tables]
    table = pa.concat_tables([packing.SCHEMA.empty_table(), *parts]).sort_by("number")
    for number, match, is_benched in zip(
        table["number"].to_pylist(),
        packing.records_of(table, names, criterion_of(league)),
        packing.has_any(table, benched).tolist(),
        strict=True,
    ):
        sides = tuple(StoredSide(side.players, side.result, side.score) for side in match.sides)
        about = match.scenario, match.seed, match.rater, match.criterion, match.date, match.video_url
        yield StoredMatch(number, sides, match.order, *about, number in left_out, is_benched)


def numbers_of(
    session: Session, project_id: int, league: str, players: Sequence[str] = (), scenario: str | None = None
) -> Ints:
    """Find the numbers of the matches that pass the filters, in rising order."""
    ids = {name: id_ for id_, name in players_in(session, project_id)[0].items()}
    for name in players:
        if name not in ids:
            raise NotFound(f"There is no player {quoted(name)}.", hint=nearest(name, ids), field="player")
    found = [np.empty(0, np.int64)]
    for table in stored_matches.tables(session, *stored_matches.in_view(project_id, league)):
        passes = np.ones(len(table), np.bool_)
        for name, seats in Counter(players).items():
            passes &= packing.has_any(table, [ids[name]], seats)
        if scenario is not None:
            passes &= pc.equal(table["scenario"], scenario).fill_null(False).to_numpy()
        found.append(packing.numbers_of(table)[passes])
    return np.sort(np.concatenate(found))
