"""Noticing one name that is spelt in two ways, which would split an agent or miss what it knows."""

import unicodedata

from agentgauge.formats.base import Warn
from agentgauge.records.journals import Journal
from agentgauge.wording import quoted

_NOUNS = {"agent": "agents", "name": "names"}
_STRAIGHT = str.maketrans("‘’“”–—", "''\"\"--")
# A game that makes up a name for every event is not typing them by hand.
_MOST_NAMES = 2_000


class Spellings:
    """Warns once of agents, and once of names. They are not merged, since `a` and `A` may well be two."""

    def __init__(self, warn: Warn) -> None:
        self._warn = warn
        self._first: dict[str, dict[str, str]] = {column: {} for column in _NOUNS}

    def look_over(self, part: Journal) -> None:
        for column, first in list(self._first.items()):
            for name in part[column].names[: max(_MOST_NAMES - len(first), 0)]:
                if (earlier := first.setdefault(_plain(name), name)) != name:
                    self._warn(
                        "spellings",
                        f"{quoted(earlier)} and {quoted(name)} are taken for two {_NOUNS[column]}.",
                        hint="If they are one, spell it the same way throughout.",
                    )
                    del self._first[column]
                    break


def _plain(name: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", name).translate(_STRAIGHT).casefold().split()).rstrip(".")
