"""The matches among the files of `agentgauge evaluate`, as evidence for a tree."""

from collections.abc import Collection
from dataclasses import replace
from functools import cache

from agentgauge.errors import BadInput
from agentgauge.features.matches.keys import GAMES, TOGETHER, leagues_by_metric
from agentgauge.formats.base import no_runs
from agentgauge.formats.reading import Reading
from agentgauge.matches.opponents import NonBuilds, non_builds
from agentgauge.records.estimates import is_match_metric
from agentgauge.records.samples import Evidence
from agentgauge.scoring.order.builds import order_names

_HOW_TO_READ = (
    'Give the tree a leaf with "metric: match.elo", or rank the players with "agentgauge rank". '
    'If each row really is an independent run, add "--format table".'
)


def with_matches(
    evidence: Evidence, reading: Reading, wanted: Collection[str]
) -> tuple[Evidence, set[str], NonBuilds]:
    """Add the files' matches and their players. Also name the metrics that they offer, and those who are no builds.

    Where the files hold one league, `match.elo` reads it whatever its kind, as `agentgauge rank` does.
    """
    if not any(map(is_match_metric, wanted)):
        _note_unread(reading, has_runs=bool(evidence.variants))
        return evidence, set(), NonBuilds()
    # Most trees read no matches, and these take a while to load.
    from agentgauge.cli.matches import leagues_in
    from agentgauge.matches.league import League
    from agentgauge.matches.samples import LeagueSource

    leagues = leagues_in(reading)
    if leagues.pop(TOGETHER, None) is not None and not leagues and not evidence.variants:
        raise BadInput(
            "These games are cooperative, so nobody has an Elo or a win rate.",
            hint='Compare the players with "agentgauge rank --together".',
        )
    keys = leagues_by_metric(leagues)
    if len(leagues) == 1:
        keys |= dict.fromkeys(leagues_by_metric([GAMES]), next(iter(leagues)))
    read = [matches for key, matches in leagues.items() if key in map(keys.get, wanted)] or leagues.values()
    variants = order_names([*evidence.variants, *(name for it in read for name in it.players.names)])
    source = LeagueSource(keys, cache(lambda key: League.of(leagues[key])))
    opponents = non_builds(leagues[GAMES], set(evidence.variants)) if GAMES in leagues else NonBuilds()
    return replace(evidence, variants=variants, matches=source), set(keys), opponents


def _note_unread(reading: Reading, *, has_runs: bool) -> None:
    cause = "this holds matches, whose players' results depend on one another, and the tree reads no matches."
    for file in (file for file, found in reading.formats.items() if found.read is no_runs):
        if not has_runs:
            raise file.refusal(cause, hint=_HOW_TO_READ)
        file.warn("unread_matches", cause, hint=_HOW_TO_READ)
