"""Matches as programs post them."""

from collections.abc import Sequence
from datetime import datetime

import msgspec

from agentgauge.errors import BadInput
from agentgauge.records.matches import Match, Side, SideOrder
from agentgauge.wording import listing, quoted


class PostedSide(msgspec.Struct, forbid_unknown_fields=True, gc=False):
    """One side. The lowest `rank` or the highest `result` wins, and without those the highest `score` does."""

    players: list[str]
    rank: float | None = None
    result: float | None = None
    score: float | None = None


class PostedMatch(msgspec.Struct, forbid_unknown_fields=True, gc=False):
    """A match of `players` who each play for themselves, or of `sides`. A cooperative game has one side.

    Its outcome is the `winner`, who is a player of the winning side, a `draw`, `unfinished`, or what the sides say.
    """

    players: list[str] | None = None
    sides: list[PostedSide] | None = None
    winner: str | None = None
    draw: bool = False
    unfinished: bool = False
    order: SideOrder = "listed"
    scenario: str | None = None
    seed: str | int | None = None
    rater: str | None = None
    criterion: str | None = None
    date: datetime | None = None
    video_url: str | None = None


class MatchBatch(msgspec.Struct, forbid_unknown_fields=True):
    matches: list[PostedMatch]
    key: str | None = None
    collector: str | None = None


def matches_of(posted: Sequence[PostedMatch]) -> list[Match]:
    found = []
    for place, each in enumerate(posted):
        try:
            sides, seed = _sides(each), None if each.seed is None else str(each.seed)
        except BadInput as refusal:
            raise BadInput(f"matches[{place}]: {refusal.message}", field=f"matches[{place}]") from None
        found.append(
            Match(
                sides, each.order, each.scenario, seed, each.rater, each.criterion, each.date, each.video_url
            )
        )
    return found


def _sides(match: PostedMatch) -> tuple[Side, ...]:
    if bool(match.players) == bool(match.sides):
        raise BadInput("Give either its players or its sides.")
    sides = match.sides or [PostedSide([player]) for player in match.players or ()]
    if len(sides) == 1:
        (only,) = sides
        if only.score is None and not match.unfinished:
            raise BadInput(
                "It has only one side. Add an opponent or, for a cooperative game, the side's score."
            )
        score = None if match.unfinished else only.score
        return (Side(tuple(only.players), score, score),)
    results = _results(match, sides)
    return tuple(
        Side(tuple(side.players), result, side.score) for side, result in zip(sides, results, strict=True)
    )


def _results(match: PostedMatch, sides: Sequence[PostedSide]) -> Sequence[float | None]:
    ranks = [None if side.rank is None else -side.rank for side in sides]
    results = [side.result for side in sides]
    ways = {
        "a winner": match.winner is not None,
        "a draw": match.draw,
        "unfinished": match.unfinished,
        "ranks": any(rank is not None for rank in ranks),
        "results": any(result is not None for result in results),
    }
    stated = [way for way, is_used in ways.items() if is_used]
    if len(stated) > 1:
        raise BadInput(f"It is given as {listing(stated)}. Give only one of them.")
    if match.winner is not None:
        won = [float(match.winner in side.players) for side in sides]
        if sum(won) != 1:
            fault = "is on several sides, so give ranks" if any(won) else "is not one of its players"
            raise BadInput(f"The winner, {quoted(match.winner)}, {fault}.")
        return won
    if match.draw or match.unfinished:
        return [0.5 if match.draw else None] * len(sides)
    found = ranks if ways["ranks"] else results if ways["results"] else [side.score for side in sides]
    if None in found:
        raise BadInput(
            "It has no outcome. Give the winner, draw or unfinished, or a rank or a score for every side."
        )
    return found
