"""The Matches page, and the list of a league's games."""

from fastapi import APIRouter, Request, Response

from agentgauge.access.roles import Caller
from agentgauge.charts.matches import grids, rows
from agentgauge.features.matches import findings, leagues, listing, matches, players, reasons
from agentgauge.features.matches.api import export_matches
from agentgauge.features.matches.keys import GAMES, kind_of, title_of
from agentgauge.features.matches.listing import StoredMatch, StoredSide
from agentgauge.features.matches.views import MatchesParameters, show_matches
from agentgauge.features.matches.views.parameters import PLAYERS_A_PAGE
from agentgauge.features.projects.current import CurrentProject
from agentgauge.features.samples import contents
from agentgauge.store.database import Database
from agentgauge.store.paging import Window, slice_of
from agentgauge.web.dependencies import Db, Paging, SignedIn, shorter
from agentgauge.web.downloads import csv_download
from agentgauge.web.forms import Submitted, address_of, redirect
from agentgauge.web.templating import render, url
from agentgauge.wording import count, percent

router = APIRouter(prefix="/projects/{project_id}")

_GAMES_A_PAGE = 50


@router.get("/matches")
def matches_page(request: Request, project: CurrentProject, caller: SignedIn, db: Db) -> Response:
    asked = MatchesParameters.of_request(request)
    result = show_matches(db, caller, project.id, asked)
    if result.league is None:
        is_withheld = not result.leagues and "matches" in contents.parts_in_use(
            db, caller, project_id=project.id
        )
        withheld = leagues.WITHHELD if is_withheld else ""
        return render(request, "matches/empty.html", project=project, result=result, withheld=withheld)
    found = result.ranking or result.together
    window = Window(PLAYERS_A_PAGE, result.parameters.offset)
    return render(
        request,
        "matches/league.html",
        project=project,
        asked=asked,
        result=result,
        players=slice_of(list(found.players) if found else [], window),
        elo_text=rows.elo_text,
        interval_text=rows.interval_text,
        most_in_mix=reasons.MOST_IN_MIX,
    )


router.get("/matches.csv")(export_matches)


@router.get("/matches/cross-table.csv")
def download_cross_table(
    project: CurrentProject, caller: SignedIn, db: Db, league: str = GAMES, scenario: str | None = None
) -> Response:
    _, why = reasons.explained(db, caller, project_id=project.id, league=league, scenario=scenario or None)
    pairs = grids.pairs(why.table, why.is_clear, range(len(why.table.players))) if why else ()
    return csv_download(grids.CROSS_COLUMNS, pairs, "Cross-table")


@router.get("/matches/games")
def games_page(
    request: Request, project: CurrentProject, window: Paging, caller: SignedIn, db: Db
) -> Response:
    listed = leagues.list_leagues(db, caller, project_id=project.id)
    first, query = findings.first_league(listed), request.query_params
    league, scenario = query.get("league") or (first.key if first else GAMES), query.get("scenario") or None
    chosen = [name for name in query.getlist("player") if name][:2]
    page = listing.list_matches(
        db,
        caller,
        project_id=project.id,
        window=shorter(request, window, _GAMES_A_PAGE),
        league=league,
        players=chosen,
        scenario=scenario,
    )
    names = findings.played_in(db, caller, project_id=project.id, league=league)
    shown = MatchesParameters(league=league, scenario=scenario)
    return render(
        request,
        "matches/games.html",
        project=project,
        shown=shown,
        title=title_of(league),
        kind=kind_of(league),
        scenarios=next((each.scenarios for each in listed if each.key == league), ()),
        names=sorted({*names, *chosen}, key=str.casefold),
        chosen=chosen,
        record=_head_to_head(db, caller, project.id, league, scenario, chosen),
        games=page,
        outcome=_outcome,
    )


@router.post("/matches/games")
def change_game(
    project: CurrentProject, form: Submitted, window: Paging, caller: SignedIn, db: Db
) -> Response:
    form.shown_by(lambda: games_page(form.request, project, window, caller, db))
    left_out = "count" not in form
    number = form.integer("leave_out" if left_out else "count", "A match's number")
    matches.leave_out(db, caller, project_id=project.id, numbers=[number], left_out=left_out)
    notice = f"Match {number} {'is left out of the results' if left_out else 'counts again'}."
    return redirect(address_of(form.request), notice)


@router.post("/matches/players/merge")
def merge_players(
    project: CurrentProject, form: Submitted, caller: SignedIn, db: Db, league: str = GAMES
) -> Response:
    form.shown_by(lambda: games_page(form.request, project, Window(), caller, db))
    player, into = form.text("player"), form.text("into")
    players.merge(db, caller, project_id=project.id, player=player, into=into)
    return redirect(url(f"/projects/{project.id}/matches", league=league), "The two names are one player.")


def _head_to_head(
    db: Database, caller: Caller, project_id: int, league: str, scenario: str | None, pair: list[str]
) -> str:
    """Say what a cell of the cross-table does, for any two players who have been opposed."""
    if len(pair) < 2 or kind_of(league) == "together":
        return ""
    _, why = reasons.explained(db, caller, project_id=project_id, league=league, scenario=scenario)
    if why is None or not set(pair) <= set(why.table.players):
        return ""
    cell = why.table.players.index(pair[0]), why.table.players.index(pair[1])
    if not (games := int(why.table.games[cell])):
        return ""
    played = count(games, "choice" if kind_of(league) == "choices" else "game")
    noise = "and that is unlikely to be noise" if why.is_clear[cell] else "but that could be noise"
    return f"{pair[0]} took {percent(why.table.shares[cell])} of the points in {played} against {pair[1]}, {noise}."


def _outcome(match: StoredMatch, side: StoredSide) -> str:
    """Say how a side did: it won, drew or lost or, among several, took a place."""
    results = [each.result for each in match.sides if each.result is not None]
    if side.result is None or len(results) < min(len(match.sides), 2):
        return "unfinished"
    ahead = sum(result > side.result for result in results)
    if len(match.sides) != 2:
        return f"place {ahead + 1}" if match.sides[1:] else ""
    return "lost" if ahead else "drew" if results[0] == results[1] else "won"
