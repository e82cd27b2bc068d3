"""The keys of a project's leagues, which are never pooled.

They are `games`, `together` for cooperative games, and for people's choices `choices` or `choices:CRITERION`.
"""

from collections.abc import Iterable
from typing import Literal

from agentgauge.records.estimates import ELO, OF_CHOICES, OF_GAMES, WIN_RATE
from agentgauge.records.matches import Match

LeagueKind = Literal["games", "together", "choices"]

GAMES = "games"
TOGETHER = "together"


def choices_key(criterion: str | None) -> str:
    return f"choices:{criterion.strip()}" if criterion and criterion.strip() else "choices"


def key_of(match: Match) -> str:
    """Find a match's league. It is a choice if it has a criterion or a rater."""
    if len(match.sides) == 1:
        return TOGETHER
    return choices_key(match.criterion) if match.criterion or match.rater else GAMES


def kind_of(key: str) -> LeagueKind:
    return "games" if key == GAMES else "together" if key == TOGETHER else "choices"


def criterion_of(key: str) -> str | None:
    return key.partition(":")[2] or None


def title_of(key: str) -> str:
    titles = {"games": "Games", "together": "Cooperative games", "choices": "People's choices"}
    return ": ".join(filter(None, [titles[kind_of(key)], criterion_of(key)]))


def leagues_by_metric(keys: Iterable[str]) -> dict[str, str]:
    """Name the metrics that trees can read from these leagues, such as `match.elo` and `choice.win_rate.Fun`."""
    return {
        ".".join(filter(None, [(OF_GAMES if key == GAMES else OF_CHOICES) + figure, criterion_of(key)])): key
        for key in keys
        if key != TOGETHER
        for figure in (ELO, WIN_RATE)
    }
