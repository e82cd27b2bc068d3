"""Finds a date in a build's name."""

import re
from dataclasses import dataclass
from datetime import UTC, datetime

_MONTHS = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
]
_MONTH_NUMBERS = {word[:cut]: at for at, word in enumerate(_MONTHS, 1) for cut in (3, 4, None)}
_YEAR = r"(?P<year>(?:19|20)\d\d)"
_MONTH_WORD = rf"(?<![a-z])(?P<month>{'|'.join(_MONTH_NUMBERS)})"
_TIME = r"(?:[t _-]?(?P<hour>[01]\d|2[0-3])[:h_-]?(?P<minute>[0-5]\d)(?:[:_-]?(?P<second>[0-5]\d))?z?(?![a-z\d]))?"
_YEAR_LAST = re.compile(
    rf"(?<!\d)(?P<day>\d\d?)(?P<mark>[-._/])(?P<month>\d\d?)(?P=mark){_YEAR}{_TIME}(?!\d)"
)
_FORMS = (
    re.compile(rf"(?<!\d){_YEAR}(?P<mark>[-._/]?)(?P<month>\d\d)(?P=mark)(?P<day>\d\d){_TIME}(?!\d)"),
    re.compile(rf"(?<!\d){_YEAR}(?P<mark>[-_/])(?P<month>\d\d?)(?P=mark)(?P<day>\d\d?){_TIME}(?!\d)"),
    re.compile(rf"(?<!\d)(?P<day>\d\d?)[-._ ]*{_MONTH_WORD}[-._, ]*{_YEAR}{_TIME}(?!\d)"),
    re.compile(rf"{_MONTH_WORD}[-._ ]*(?P<day>\d\d?)[-._, ]+{_YEAR}{_TIME}(?!\d)"),
    re.compile(rf"(?<!\d){_YEAR}[-._ ]*{_MONTH_WORD}[-._ ]*(?P<day>\d\d?){_TIME}(?!\d)"),
    _YEAR_LAST,
)


@dataclass(frozen=True, slots=True)
class NamedDate:
    """Holds a date, and the text before and after it.

    `readings` has the date itself or, for one like 03/04/2026, the date with the day first and with the
    month first. A reading that is not in the calendar is None.
    """

    before: str
    after: str
    readings: tuple[datetime | None, ...]


def date_in(name: str) -> NamedDate | None:
    """Return the date in a name that is in lower case. A time of day is taken as UTC."""
    for form in _FORMS:
        for found in form.finditer(name):
            month, day = _MONTH_NUMBERS.get(found["month"]) or int(found["month"]), int(found["day"])
            ways = ((month, day), (day, month)) if form is _YEAR_LAST else ((month, day),)
            readings = tuple(_moment(found, *way) for way in ways)
            if any(readings):
                return NamedDate(name[: found.start()], name[found.end() :], readings)
    return None


def _moment(found: re.Match[str], month: int, day: int) -> datetime | None:
    hour, minute, second = (int(found[part] or 0) for part in ("hour", "minute", "second"))
    try:
        return datetime(int(found["year"]), month, day, hour, minute, second, tzinfo=UTC)
    except ValueError:
        return None
