"""Tells from a table's column names which side each column is about, and what it holds."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

from agentgauge.records.matches import SideOrder

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+|[^\W\d_]+")
_PLURAL = re.compile(r"^(agent|bot|model|reward|return|score|rank)s/")

# Words for a player, with those that more surely name a variant first.
PLAYERS = (
    *("variant", "build", "model", "bot", "engine", "policy", "algorithm", "version", "system", "strategy"),
    *("player", "agent", "ai", "p", "candidate", "option", "deck", "character", "contestant", "competitor"),
    *("submission", "generator", "name", "team", "side", "video", "clip"),
)
SCORES = frozenset({"score", "goals", "points", "pts", "reward", "return", "payoff", "kills"})
RANKS = frozenset({"rank", "place", "placement", "placing", "position", "finish", "standing"})
RESULTS = frozenset({"result", "outcome", "win", "won", "victory"})
CHOICES = frozenset({"preferred", "preference", "prefer", "choice", "chosen", "better", "vote", "verdict"})
WINNERS = CHOICES | {"winner", "winning", "victor"}
WINS, LOSSES = frozenset({"wins", "win", "won", "w", "winner"}), frozenset({"losses", "loss", "lost", "l"})
DRAWS = frozenset({"draws", "draw", "drawn", "ties", "tie", "tied", "d"})
_FILLERS = frozenset({"id", "is", "has", "final", "total", "the", "n", "num", "players", "members", "label"})
# Tables of football results have these for the goals and the result at full time.
_SHORT = {"fthg": "home goals", "ftag": "away goals", "ftr": "result", "ft": "score"}
_SHORT |= {"1st": "first", "2nd": "second", "3rd": "third", "4th": "fourth", "5th": "fifth", "6th": "sixth"}


@dataclass(frozen=True, slots=True)
class Family:
    """Words that tell sides apart, in the sides' order. With "", a name that has none is the first side's."""

    marks: tuple[str, ...]
    order: SideOrder = "listed"


PARTNERS = (Family(("", "partner")), Family(("", "teammate")), Family(("ego", "partner")))
OPPONENTS = (Family(("", "opponent")), Family(("", "enemy")), Family(("", "rival")))
WINNER_FIRST = Family(("winner", "loser"), "nothing")
PLACES = Family(("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth"))
CHESS, COLOURS = Family(("white", "black"), "sides"), Family(("red", "blue"))
FAMILIES = (
    CHESS,
    Family(("home", "away"), "sides"),
    Family(("home", "visitor"), "sides"),
    Family(("host", "guest"), "sides"),
    Family(("left", "right"), "sides"),
    Family(("attacker", "defender"), "sides"),
    Family(("challenger", "defender")),
    Family(("challenger", "champion")),
    Family(("candidate", "baseline")),
    COLOURS,
    Family(("x", "o"), "sides"),
    Family(("radiant", "dire")),
    PLACES,
    Family(("one", "two", "three", "four")),
    Family(tuple("abcdefgh")),
    Family(tuple(map(str, range(17)))),
    *OPPONENTS,
    *PARTNERS,
    WINNER_FIRST,
    Family(("winners", "losers"), "nothing"),
    Family(("winning", "losing"), "nothing"),
    Family(("chosen", "rejected"), "nothing"),
)


@lru_cache(maxsize=1024)
def words_of(name: str) -> tuple[str, ...]:
    """Split a column's name, however it is cased or joined: `HomeTeam`, `home_team`, `player1`."""
    # A JSON object of `rewards` gives the columns `rewards/player_0` and so on.
    words = map(str.lower, _WORD.findall(_SHORT.get(name.lower(), _PLURAL.sub(r"\1/", name))))
    return tuple(word for word in words if word not in _FILLERS)


def named(header: Sequence[str], *vocabularies: Collection[str], beside: Collection[str] = ()) -> list[int]:
    """Find the columns whose name is one word of a vocabulary, and maybe some words of `beside`.

    An earlier vocabulary, or an earlier word in an ordered one, comes first.
    """
    places: dict[int, None] = {}
    for vocabulary in vocabularies:
        for word in sorted(vocabulary) if isinstance(vocabulary, frozenset) else vocabulary:
            for place, name in enumerate(header):
                if word in (words := words_of(name)) and all(
                    each == word or each in beside for each in words
                ):
                    places[place] = None
    return list(places)


def by_side(header: Sequence[str], family: Family) -> Iterator[tuple[str, int, frozenset[str]]]:
    """Yield each column that is about one side: that side's mark, the column, and the rest of its words."""
    for place, name in enumerate(header):
        words = list(words_of(name))
        mark = next((word for word in words if word in family.marks), "")
        if mark:
            words.remove(mark)
        if mark in family.marks and (mark or words):
            yield mark, place, frozenset(word for word in words if not word.isdigit())


def side_columns(header: Sequence[str], family: Family) -> dict[str, list[int]]:
    """Find, by mark, the columns that name each side's players. Where a side has several kinds, the surest counts."""
    kinds: dict[str, dict[int, list[int]]] = {}
    for mark, place, rest in by_side(header, family):
        if rest <= set(PLAYERS) and (rest or not mark.isdigit()):
            kind = min(map(PLAYERS.index, rest), default=PLAYERS.index("name"))
            kinds.setdefault(mark, {}).setdefault(kind, []).append(place)
    return {mark: kinds[mark][min(kinds[mark])] for mark in family.marks if mark in kinds}


def each_side(
    header: Sequence[str], family: Family, marks: Sequence[str], vocabulary: Collection[str]
) -> list[int] | None:
    """Find a column of this vocabulary for every side, such as `home_score` and `away_score`."""
    for word in sorted(vocabulary, key=lambda word: (word != "score", word)):
        found = {
            mark: place
            for mark, place, rest in by_side(header, family)
            if word in rest and rest <= {word, *PLAYERS}
        }
        if all(mark in found for mark in marks):
            return [found[mark] for mark in marks]
    return None
