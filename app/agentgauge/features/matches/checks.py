"""Refuses a match that cannot be stored."""

from collections.abc import Sequence
from math import isfinite

from agentgauge.errors import BadInput
from agentgauge.features.runs.runs import web_address
from agentgauge.records.limits import LONGEST_TEXT
from agentgauge.records.matches import Match
from agentgauge.store.lengths import LONGEST_NAME
from agentgauge.wording import quoted

MOST_IN_MATCH = 1_000
_YEARS = range(2, 9999)


def check_matches(matches: Sequence[Match], *, where: str = "the batch", start: int = 1) -> None:
    """Refuse the first bad match by its place. The players' names are checked as they become variants."""
    for place, match in enumerate(matches, start):
        try:
            _check(match)
        except BadInput as refusal:
            raise BadInput(f"Match {place:,} of {where}: {refusal.message}", field="matches") from None


def _check(match: Match) -> None:
    players = 0
    for side in match.sides:
        players += len(side.players)
        if not side.players:
            raise BadInput("A side has no player.")
        if not (isfinite(side.result or 0) and isfinite(side.score or 0)):
            raise BadInput("A result or a score is not a finite number.")
    if not 0 < players <= MOST_IN_MATCH:
        raise BadInput(f"It has {players:,} players, and a match takes 1 to {MOST_IN_MATCH:,}.")
    if match.scenario:
        _check_text(match.scenario, "scenario")
    if match.seed:
        _check_text(match.seed, "seed", LONGEST_TEXT)
    if match.rater:
        _check_text(match.rater, "rater")
    if match.criterion:
        _check_text(match.criterion, "criterion")
        if len(match.sides) == 1:
            raise BadInput("A choice on a criterion takes at least two sides.")
    if match.video_url:
        _check_text(match.video_url, "video's address", LONGEST_TEXT)
        web_address(match.video_url)
    if match.date and match.date.year not in _YEARS:
        raise BadInput(f"Its date is in the year {match.date.year}.")


def _check_text(text: str, what: str, most: int = LONGEST_NAME) -> None:
    if len(text) > most:
        raise BadInput(f"Its {what}, {quoted(text, 30)}, is over {most:,} characters long.")
    if "\0" in text or not (text.isascii() or text == text.encode(errors="replace").decode()):
        raise BadInput(f"Its {what} holds a NUL or half a character, which cannot be stored.")
