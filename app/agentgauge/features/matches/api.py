"""The API for matches, and for the ratings that they give."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, TypeVar

import numpy as np
from fastapi import APIRouter, Depends, Query, Request, Response

from agentgauge.access.roles import Caller
from agentgauge.features.matches import export, feeds, leagues, listing, matches, players
from agentgauge.features.matches.keys import GAMES
from agentgauge.features.matches.leagues import LeagueSummary
from agentgauge.features.matches.listing import StoredMatch
from agentgauge.features.matches.matches import MatchReceipt
from agentgauge.features.matches.posted import MatchBatch, matches_of
from agentgauge.matches.cross_table import cross_table
from agentgauge.matches.cycles import Cycles, NashShare, clear_results, cycles_of, nash_mix
from agentgauge.matches.league import League
from agentgauge.matches.pairings import Pairing, next_pairings
from agentgauge.matches.results import Ranking
from agentgauge.matches.together import Together
from agentgauge.store.database import Database
from agentgauge.store.paging import Page, slice_of
from agentgauge.web.batches import take_batch
from agentgauge.web.bodies import Body, declares, decode, encoded
from agentgauge.web.dependencies import Db, Paging, SignedIn
from agentgauge.web.downloads import answers_with, csv_download

router = APIRouter(tags=["matches"])

T = TypeVar("T")

LeagueKey = Annotated[str, Query(description="`games`, `together`, `choices` or `choices:CRITERION`.")]


class MatchesChange(Body):
    matches: list[int]
    left_out: bool


class CollectorState(Body):
    collector: str
    playing: bool


class PlayerMerger(Body):
    player: str
    into: str


@dataclass(frozen=True)
class MatchesChanged:
    changed: int


@dataclass(frozen=True)
class HeadToHead:
    """Results of the row's player against the column's, in the ranking's order.

    `shares` are of the points, and null where the two never met. `p` is not adjusted, and `clear` marks the results
    that are beyond noise at a false discovery rate of 5%.
    """

    players: tuple[str, ...]
    games: list[list[int]]
    shares: list[list[float | None]]
    p: list[list[float | None]]
    clear: list[list[bool]]


@dataclass(frozen=True)
class NashMix:
    players: tuple[NashShare, ...]


@dataclass(frozen=True)
class NextPairings:
    pairings: tuple[Pairing, ...]


@dataclass
class _Chosen:
    """The league that a request asks about, in one scenario or in all."""

    project_id: int
    caller: SignedIn
    db: Db
    league: LeagueKey = GAMES
    scenario: str | None = None

    def worked_out(self, name: str, compute: Callable[[League], T]) -> T:
        db, project_id, which = self.db, self.project_id, (self.league, self.scenario)
        leagues.check_access(db, self.caller, project_id=project_id, league=self.league)
        return leagues.kept(
            db,
            project_id,
            ("api", name, which),
            lambda: compute(leagues.fitted_unchecked(db, project_id, *which)),
        )


Chosen = Annotated[_Chosen, Depends()]


@router.post("/projects/{project_id}/matches", openapi_extra=declares(MatchBatch))
async def add_matches(project_id: int, request: Request) -> MatchReceipt:
    """Add matches, and answer once they are all on disk. Sending a `key` again changes nothing.

    Their players become variants. While you are still playing, name yourself as their `collector`, so that the
    ranking allows for looking early.
    """

    def store(db: Database, caller: Caller, body: bytes) -> MatchReceipt:
        batch = decode(body, MatchBatch)
        found = matches_of(batch.matches)
        return matches.add(
            db, caller, project_id=project_id, matches=found, key=batch.key, collector=batch.collector
        )

    return await take_batch(request, store)


@router.post("/projects/{project_id}/matches/collectors", status_code=204)
def hear_from_collector(project_id: int, body: CollectorState, caller: SignedIn, db: Db) -> None:
    """Say that a collector is still playing, or that it has ended. One that stays silent has ended too."""
    feeds.hear_from(db, caller, project_id=project_id, **dict(body))


@router.get("/projects/{project_id}/matches")
def list_matches(
    chosen: Chosen, window: Paging, player: Annotated[list[str] | None, Query()] = None
) -> Page[StoredMatch]:
    """List a league's matches, newest first. Give `player` twice for the matches of a pair."""
    return listing.list_matches(**vars(chosen), window=window, players=player or ())


@router.patch("/projects/{project_id}/matches")
def change_matches(project_id: int, body: MatchesChange, caller: SignedIn, db: Db) -> MatchesChanged:
    """Leave the matches with these numbers out of the ratings, or let them count again."""
    return MatchesChanged(
        matches.leave_out(db, caller, project_id=project_id, numbers=body.matches, left_out=body.left_out)
    )


@router.get("/projects/{project_id}/matches.csv", responses=answers_with("text/csv"), response_class=Response)
def export_matches(project_id: int, caller: SignedIn, db: Db, league: LeagueKey = GAMES) -> Response:
    """Download the matches that count, with a row for each player. The file imports as the same matches."""
    return csv_download(export.COLUMNS, export.rows(db, caller, project_id=project_id, league=league), league)


@router.post("/projects/{project_id}/players/merge", status_code=204)
def merge_players(project_id: int, body: PlayerMerger, caller: SignedIn, db: Db) -> None:
    """Join two names of one player, for good. Matches that come under the name `player` go to the other."""
    players.merge(db, caller, project_id=project_id, **dict(body))


@router.get("/projects/{project_id}/leagues")
def list_leagues(project_id: int, window: Paging, caller: SignedIn, db: Db) -> Page[LeagueSummary]:
    return slice_of(leagues.list_leagues(db, caller, project_id=project_id), window)


@router.get("/projects/{project_id}/ranking")
def get_ranking(chosen: Chosen, anchor: str | None = None) -> Ranking:
    """Rate a league's players, as `agentgauge rank` does. The `anchor` is at 0 Elo, or else each pool's mean is."""
    return leagues.ranking(**vars(chosen), anchor=anchor)


@router.get("/projects/{project_id}/cross-table", response_model=HeadToHead)
def get_cross_table(chosen: Chosen) -> Response:
    def tabulate(league: League) -> bytes:
        table = cross_table(league)
        shares, p = (np.where(table.games > 0, cells, np.nan).tolist() for cells in (table.shares, table.p))
        found = HeadToHead(table.players, table.games.tolist(), shares, p, clear_results(table).tolist())
        return bytes(encoded(found).body)

    return Response(chosen.worked_out("cross-table", tabulate), media_type="application/json")


@router.get("/projects/{project_id}/cycles")
def get_cycles(chosen: Chosen) -> Cycles:
    """List the threes of players who each took over half the points from the next."""
    return chosen.worked_out("cycles", lambda league: cycles_of(cross_table(league)))


@router.get("/projects/{project_id}/nash-mix")
def get_nash_mix(chosen: Chosen) -> NashMix:
    """Return the mix of players that no player beats, and each one's share of the points against it."""
    return chosen.worked_out("nash-mix", lambda league: NashMix(nash_mix(league, cross_table(league))))


@router.get("/projects/{project_id}/pairings")
def get_pairings(chosen: Chosen, most: Annotated[int, Query(ge=1, le=100)] = 5) -> NextPairings:
    """List the pairings that would settle the ranking soonest."""
    return chosen.worked_out(f"pairings {most}", lambda league: NextPairings(next_pairings(league, most)))


@router.get("/projects/{project_id}/cross-play")
def get_cross_play(project_id: int, caller: SignedIn, db: Db, scenario: str | None = None) -> Together:
    """Sum up the cooperative games, as `agentgauge rank --together` does."""
    return leagues.cross_play(db, caller, project_id=project_id, scenario=scenario)
