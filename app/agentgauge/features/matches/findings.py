"""What a project's matches say in brief: the finding of its first league, and how much each player has played."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from agentgauge.access.roles import Caller
from agentgauge.errors import BadInput
from agentgauge.features.matches import leagues
from agentgauge.features.matches.leagues import LeagueSummary
from agentgauge.store.database import Database


@dataclass(frozen=True, slots=True)
class LeagueFinding:
    """A league's sentence, with its players, best first."""

    league: LeagueSummary
    headline: str
    players: tuple[str, ...]


def first_league(listed: list[LeagueSummary]) -> LeagueSummary | None:
    """Choose the league that a project opens on: the first in which any match counts."""
    return min(listed, key=lambda league: not league.matches, default=None)


def latest(db: Database, caller: Caller, *, project_id: int) -> LeagueFinding | None:
    """Return the finding of the first league that the caller may see, if any of its matches count."""
    league = first_league(leagues.list_leagues(db, caller, project_id=project_id))
    if league is None or not league.matches:
        return None
    if league.kind == "together":
        try:
            result = leagues.cross_play(db, caller, project_id=project_id)
        except BadInput as refusal:
            return LeagueFinding(league, refusal.message, ())
        return LeagueFinding(league, result.headline, tuple(player.name for player in result.players))
    ranking = leagues.ranking(db, caller, project_id=project_id, league=league.key)
    names = tuple(player.name for player in ranking.players)
    return LeagueFinding(league, told(league, ranking.headline), names)


def told(league: LeagueSummary, sentence: str, scenario: str | None = None) -> str:
    """Put before a sentence what it is limited to, so that it stays true away from its page."""
    limits = [league.title if league.kind == "choices" else "", f"in {scenario}" if scenario else ""]
    scope = ", ".join(filter(None, limits)).replace("choices: ", "choices on ", 1)
    return f"{scope[0].upper()}{scope[1:]}: {sentence}" if scope and sentence else sentence


def played(db: Database, caller: Caller, *, project_id: int) -> Counter[str]:
    """Count each player's matches, over the leagues that the caller may see."""
    total = Counter[str]()
    for league in leagues.list_leagues(db, caller, project_id=project_id):
        total.update(played_in(db, caller, project_id=project_id, league=league.key))
    return total


def played_in(db: Database, caller: Caller, *, project_id: int, league: str) -> Mapping[str, int]:
    """Count each player's matches in one league. Several seats in a match count once."""
    leagues.check_access(db, caller, project_id=project_id, league=league)

    def count() -> dict[str, int]:
        with db.read() as session:
            matches = leagues.load_in(session, project_id, league)
        names, codes = matches.players.names, matches.players.codes
        seats = np.unique(matches.match_of_side[matches.side_of_member] * len(names) + codes)
        return dict(zip(names, np.bincount(seats % max(len(names), 1)).tolist(), strict=True))

    return leagues.kept(db, project_id, ("played", league), count)
