"""Reads the order of a project's builds from their names. A name is read in the light of the others."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache

from agentgauge.scoring.order.dates import NamedDate, date_in
from agentgauge.scoring.order.numbers import BuildNumber, is_sequence, number_in

_HEX = re.compile(r"(?<![a-z\d])g?([\da-f]{7,40})(?![a-z\d])")
_NUMBER_OR_HASH = re.compile(r"b?\d+|20\d{6}[a-f]")
_OWN_NUMBER = re.compile(r"(?<![a-z\d])\d")
_ATTEMPT = re.compile(r"[-._+ ](\d{1,5})(?![a-z\d])")
_NAMES_REMEMBERED = 50_000


@dataclass(frozen=True, slots=True)
class Clue:
    """Holds what a name says of order: builds of one `sequence` are in order of `key`.

    `date` is the day or moment that the name gives.
    """

    sequence: Hashable
    key: tuple[datetime | int, ...]
    date: datetime | None = None


def clues_in(names: Sequence[str]) -> dict[int, Clue]:
    """Return the clue in each name that has one, by the name's index."""
    dated: dict[Hashable, dict[int, tuple[NamedDate, tuple[int, ...]]]] = defaultdict(dict)
    numbered: dict[Hashable, dict[int, BuildNumber]] = defaultdict(dict)
    for at, name in enumerate(_less_hashes([name.casefold() for name in names])):
        date, number = _read(name)
        if date is not None:
            counter = number.key if number and number.certain else _attempt(date.after)
            dated[_model_in(date.before), len(date.readings)][at] = date, counter
        elif number is not None:
            numbered[number.series][at] = number
    clues = {at: clue for dates in dated.values() for at, clue in _dated(dates)}
    for series, numbers in numbered.items():
        if is_sequence(list(numbers.values())):
            clues |= {at: Clue(series, number.key) for at, number in numbers.items()}
    return clues


def has_open_date(name: str) -> bool:
    """Say whether it takes other names to tell this one's day from its month."""
    date, _ = _read(name.casefold())
    return date is not None and len(date.readings) > 1 and all(date.readings)


@lru_cache(maxsize=_NAMES_REMEMBERED)
def _read(name: str) -> tuple[NamedDate | None, BuildNumber | None]:
    """Return a name's date, and the number in the rest of it."""
    date = date_in(name)
    return date, number_in(name if date is None else f"{date.before}|{date.after}")


def _less_hashes(names: Sequence[str]) -> list[str]:
    """Blank out commit hashes. One that looks like a number is known by the names with a plain hash in its place."""
    found = [_HEX.search(name) for name in names]
    places = [hexed and (hexed.string[: hexed.start()], len(hexed[1])) for hexed in found]
    hashed = {
        place
        for place, hexed in zip(places, found, strict=True)
        if hexed and not _NUMBER_OR_HASH.fullmatch(hexed[1])
    }
    return [
        _HEX.sub("fffffff", name, count=1) if place in hashed else name
        for name, place in zip(names, places, strict=True)
    ]


def _attempt(after: str) -> tuple[int, ...]:
    """Return the counter after a date, such as the 2 of 20260314.2."""
    found = _ATTEMPT.match(after)
    return (int(found[1]),) if found else ()


@lru_cache(maxsize=_NAMES_REMEMBERED)
def _model_in(before: str) -> str:
    """Return the model that a date belongs to, such as the gpt-4o of gpt-4o-2024-08-06, or "" for a build's date."""
    rest = _HEX.sub("", before).strip("-_ ./")
    if not _OWN_NUMBER.search(rest):
        return ""
    number = number_in(rest)
    return "" if number and number.certain else rest


def _dated(dates: dict[int, tuple[NamedDate, tuple[int, ...]]]) -> Iterator[tuple[int, Clue]]:
    """Yield each date's clue. Dates that can be read only one way tell day from month, if they agree.

    Dates that stay open give no date, and give an order only if it is the same both ways.
    """
    readings = {at: date.readings for at, (date, _) in dates.items()}
    ways = range(len(next(iter(readings.values()))))
    possible = [way for way in ways if all(own[way] for own in readings.values())]
    meant = {at: [day for way in possible or ways if (day := own[way])] for at, own in readings.items()}
    orders = [sorted(meant, key=lambda at: meant[at][way]) for way in range(len(possible))]
    settled = len(possible) < 2 or all(own[0] == own[1] for own in meant.values())
    for at, (date, counter) in dates.items():
        model = _model_in(date.before)
        key: tuple[datetime | int, ...] = (meant[at][0], *counter)
        if not settled:
            if orders[0] == orders[1]:
                yield at, Clue(("open dates", model), key)
        elif len(set(meant[at])) == 1:
            yield at, Clue(("dates", model), key, None if model else meant[at][0])
