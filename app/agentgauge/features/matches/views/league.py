"""Puts together what is shown of a league."""

from dataclasses import dataclass, field, replace

from agentgauge.access.roles import Caller
from agentgauge.charts.base import Colours, apart, colours
from agentgauge.errors import BadInput, NotFound
from agentgauge.features.matches import leagues
from agentgauge.features.matches.findings import first_league, told
from agentgauge.features.matches.leagues import LeagueSummary
from agentgauge.features.matches.reasons import Reasons, explained
from agentgauge.features.matches.views.parameters import MatchesParameters
from agentgauge.features.matches.views.pictures import Pictures
from agentgauge.features.runs import variants
from agentgauge.matches.ranking import rank
from agentgauge.matches.results import Ranking
from agentgauge.matches.together import Together
from agentgauge.store.database import Database
from agentgauge.web.views import ViewResult, shared
from agentgauge.wording import count, nearest, quoted


@dataclass(frozen=True, kw_only=True)
class MatchesResult(ViewResult[MatchesParameters]):
    """One `league` of those that the caller may see, if there is any.

    It has a `ranking` or, for cooperative games, `together`. `design` says what was played.
    """

    leagues: list[LeagueSummary]
    league: LeagueSummary | None = None
    design: str = ""
    ranking: Ranking | None = None
    why: Reasons | None = None
    together: Together | None = None
    colours: Colours = field(default_factory=dict)


@shared
def show_matches(db: Database, caller: Caller, project_id: int, asked: MatchesParameters) -> MatchesResult:
    """Show a league, by default the first, with the reasons for its ranking."""
    return _show(db, caller, project_id, asked, with_reasons=True)


def show_standings(db: Database, caller: Caller, project_id: int, asked: MatchesParameters) -> MatchesResult:
    """Show a league without the reasons, which take longest to work out."""
    return _show(db, caller, project_id, asked, with_reasons=False)


def _show(
    db: Database, caller: Caller, project_id: int, asked: MatchesParameters, *, with_reasons: bool
) -> MatchesResult:
    listed = leagues.list_leagues(db, caller, project_id=project_id)
    if asked.league:
        leagues.check_access(db, caller, project_id=project_id, league=asked.league)
    league = first_league([each for each in listed if asked.league in (None, each.key)])
    if league is None:
        return MatchesResult(parameters=asked, leagues=listed, uses_ratings=False)
    if asked.scenario is not None and asked.scenario not in league.scenarios:
        cause = f"No match that counts is in the scenario {quoted(asked.scenario)}."
        raise NotFound(cause, hint=nearest(asked.scenario, league.scenarios), field="scenario")
    result = MatchesResult(
        parameters=asked.but(league=league.key),
        sentence="Every match here is left out.",
        leagues=listed,
        league=league,
        uses_ratings=league.kind == "choices",
    )
    if not league.matches:
        return result
    if league.kind == "together":
        return _cooperating(db, caller, project_id, league, result)
    return _ranked(db, caller, project_id, league, result, with_reasons)


def _ranked(
    db: Database,
    caller: Caller,
    project_id: int,
    league: LeagueSummary,
    result: MatchesResult,
    with_reasons: bool,
) -> MatchesResult:
    """Read the ranking and its reasons from one fit, so that they agree while matches arrive."""
    asked = result.parameters
    if with_reasons:
        fitted, why = explained(db, caller, project_id=project_id, league=league.key, scenario=asked.scenario)
    else:
        fitted, why = leagues.fitted_unchecked(db, project_id, league.key, asked.scenario), None
    rated = {fitted.names[player] for pool in fitted.pools for player in pool}
    asked = _within(asked if asked.anchor in rated else asked.but(anchor=None), len(fitted.names))
    ranking = rank(fitted, anchor=asked.anchor, early=league.early)
    names = (ranking.players[place].name for place in asked.places(len(ranking.players)))
    palette = apart(colours(variants.names(db, caller, project_id=project_id)), names)
    pictures = Pictures(project_id, league, asked)
    charts = pictures.of_ranking(ranking, palette)
    if why:
        charts |= pictures.of_reasons(ranking, why)
    return replace(
        result,
        parameters=asked,
        sentence=told(league, ranking.headline, asked.scenario),
        charts=charts,
        narrowed={chart: asked.but(anchor=None) for chart in charts if chart != "ranking"},
        design=ranking.design,
        ranking=ranking,
        why=why,
        colours=palette,
    )


def _cooperating(
    db: Database, caller: Caller, project_id: int, league: LeagueSummary, result: MatchesResult
) -> MatchesResult:
    asked = result.parameters.but(anchor=None)
    try:
        found = leagues.cross_play(db, caller, project_id=project_id, scenario=asked.scenario)
    except BadInput as refusal:
        return replace(result, sentence=refusal.message)
    asked = _within(asked, len(found.players))
    return replace(
        result,
        parameters=asked,
        sentence=told(league, found.headline, asked.scenario),
        charts=Pictures(project_id, league, asked).of_together(found),
        design=f"Cooperative games among {count(len(found.players), 'player')}. Each line-up has the same weight.",
        together=found,
    )


def _within(asked: MatchesParameters, players: int) -> MatchesParameters:
    return asked if asked.offset < players else asked.but(offset=0)
