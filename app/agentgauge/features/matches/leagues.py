"""Reads a project's leagues and their ratings. What is worked out is remembered until the matches change."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from sqlalchemy import select
from sqlalchemy.orm import Session

from agentgauge.access.roles import Caller, project_for
from agentgauge.errors import Forbidden, NotFound
from agentgauge.features.matches.feeds import early_leagues
from agentgauge.features.matches.keys import GAMES, TOGETHER, LeagueKind, criterion_of, kind_of, title_of
from agentgauge.features.matches.matches import left_out_numbers
from agentgauge.features.ratings.blindness import is_blind
from agentgauge.matches.league import League
from agentgauge.matches.ranking import rank
from agentgauge.matches.results import Ranking
from agentgauge.matches.together import Together, together
from agentgauge.records.matches import Matches
from agentgauge.store import match_packing as packing
from agentgauge.store import matches as stored_matches
from agentgauge.store.database import Database
from agentgauge.store.memo import remembered
from agentgauge.store.stamps import matches_stamp
from agentgauge.store.tables.projects import VariantRow
from agentgauge.wording import nearest, quoted

T = TypeVar("T")

WITHHELD = "Other people's choices open to a rater once you have made your own, and the choosing has ended."


@dataclass(frozen=True, slots=True)
class LeagueSummary:
    """One league of a project. `matches`, `players` and `scenarios` are of the matches that count.

    It is `early` while matches are still coming in.
    """

    key: str
    kind: LeagueKind
    criterion: str | None
    title: str
    matches: int
    players: int
    scenarios: tuple[str, ...]
    early: bool


def list_leagues(db: Database, caller: Caller, *, project_id: int) -> list[LeagueSummary]:
    """List the leagues that the caller may see: games, cooperative games, and then people's choices."""
    with db.read() as session:
        project_for(session, caller, project_id, "read")
        keys, early = keys_in_sight(session, caller, project_id), early_leagues(session, project_id)
    return [
        LeagueSummary(
            key, kind_of(key), criterion_of(key), title_of(key), *_extent(db, project_id, key), key in early
        )
        for key in keys
    ]


def load(
    db: Database, caller: Caller, *, project_id: int, league: str = GAMES, scenario: str | None = None
) -> Matches:
    """Return the matches of a league that count, in the order of their arrival."""
    with db.read() as session:
        require_league(session, caller, project_id, league)
        return load_in(session, project_id, league, scenario)


def is_early(db: Database, caller: Caller, *, project_id: int, league: str = GAMES) -> bool:
    """Tell whether matches are still coming in. It also refuses a league that the caller may not see."""
    with db.read() as session:
        require_league(session, caller, project_id, league)
        return league in early_leagues(session, project_id)


def fitted(
    db: Database, caller: Caller, *, project_id: int, league: str = GAMES, scenario: str | None = None
) -> League:
    """Return a league with its fit. It is shared, so nobody may change it."""
    check_access(db, caller, project_id=project_id, league=league)
    return fitted_unchecked(db, project_id, league, scenario)


def ranking(
    db: Database,
    caller: Caller,
    *,
    project_id: int,
    league: str = GAMES,
    scenario: str | None = None,
    anchor: str | None = None,
) -> Ranking:
    early = is_early(db, caller, project_id=project_id, league=league)
    return kept(
        db,
        project_id,
        ("ranking", league, scenario, anchor, early),
        lambda: rank(fitted_unchecked(db, project_id, league, scenario), anchor=anchor, early=early),
    )


def cross_play(db: Database, caller: Caller, *, project_id: int, scenario: str | None = None) -> Together:
    """Sum up the project's cooperative games."""
    early = is_early(db, caller, project_id=project_id, league=TOGETHER)

    def sum_up() -> Together:
        with db.read() as session:
            matches = load_in(session, project_id, TOGETHER, scenario)
        return together(matches, early=early)

    return kept(db, project_id, ("together", scenario, early), sum_up)


def check_access(db: Database, caller: Caller, *, project_id: int, league: str) -> None:
    with db.read() as session:
        require_league(session, caller, project_id, league)


def fitted_unchecked(db: Database, project_id: int, league: str, scenario: str | None = None) -> League:
    """Do as `fitted` does, for a service that has checked access. Call it outside any transaction."""

    def fit() -> League:
        with db.read() as session:
            matches = load_in(session, project_id, league, scenario)
        return League.of(matches)

    return kept(db, project_id, ("league", league, scenario), fit)


def kept(db: Database, project_id: int, key: Hashable, compute: Callable[[], T]) -> T:
    """Remember what rests on a project's matches and their players alone. The caller has checked access."""
    return remembered(db, ("matches", project_id, key), compute, stamp=lambda: matches_stamp(db, project_id))


def load_in(session: Session, project_id: int, league: str, scenario: str | None = None) -> Matches:
    """Do as `load` does within the caller's transaction, with no access check.

    A match does not count if it is left out, or if any of its players is.
    """
    names, benched = players_in(session, project_id)
    left_out = left_out_numbers(session, project_id)
    parts = [packing.SCHEMA.empty_table().select(packing.RATED_COLUMNS)]
    for table in stored_matches.tables(session, *stored_matches.in_view(project_id, league)):
        counts = ~np.isin(packing.numbers_of(table), left_out) & ~packing.has_any(table, benched)
        if scenario is not None:
            counts &= pc.equal(table["scenario"], scenario).fill_null(False).to_numpy()
        parts.append(table.select(packing.RATED_COLUMNS).filter(counts))
    whole = pa.concat_tables(reversed(parts))
    is_in_order = (np.diff(packing.numbers_of(whole)) > 0).all()
    return packing.columns_of(whole if is_in_order else whole.sort_by("number"), names)


def players_in(session: Session, project_id: int) -> tuple[dict[int, str], list[int]]:
    """Return the name of each variant by its id, and the ids of those that are left out."""
    query = select(VariantRow.id, VariantRow.name, VariantRow.left_out).filter_by(project_id=project_id)
    rows = session.execute(query).all()
    return {row.id: row.name for row in rows}, [row.id for row in rows if row.left_out]


def keys_in_sight(session: Session, caller: Caller, project_id: int) -> list[str]:
    keys = sorted(stored_matches.league_keys(session, project_id), key=lambda k: (k != GAMES, k != TOGETHER))
    withheld = withheld_leagues(session, caller, project_id)
    return [key for key in keys if key not in withheld]


def withheld_leagues(session: Session, caller: Caller, project_id: int) -> set[str]:
    """Find the leagues of people's choices that the caller, whose role is to rate, may not see yet."""
    if not is_blind(session, caller, project_id):
        return set()
    early = early_leagues(session, project_id)
    return {
        key
        for key in stored_matches.league_keys(session, project_id)
        if kind_of(key) == "choices"
        and (key in early or caller.name not in load_in(session, project_id, key).raters.names)
    }


def require_league(session: Session, caller: Caller, project_id: int, league: str) -> None:
    """Refuse a league that the caller may not read. Games and cooperative games exist even while they are empty."""
    project_for(session, caller, project_id, "read")
    if kind_of(league) != "choices" or league in (keys := keys_in_sight(session, caller, project_id)):
        return
    if league in stored_matches.league_keys(session, project_id):
        raise Forbidden(WITHHELD)
    raise NotFound(
        f"This project has no league {quoted(league)}.", hint=nearest(league, keys), field="league"
    )


def _extent(db: Database, project_id: int, league: str) -> tuple[int, int, tuple[str, ...]]:
    def measure() -> tuple[int, int, tuple[str, ...]]:
        with db.read() as session:
            matches = load_in(session, project_id, league)
        return len(matches), len(matches.players.names), tuple(sorted(matches.scenarios.names))

    return kept(db, project_id, ("extent", league), measure)
