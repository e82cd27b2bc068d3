"""Reads a file's dates with dateutil, once their whole column has shown the order of day and month."""

import re
from collections.abc import Callable, Hashable, Iterable
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta, timezone
from functools import cached_property, lru_cache

from dateutil import parser

from agentgauge.errors import BadInput, Hint, Option
from agentgauge.formats.base import Warn, no_warning
from agentgauge.wording import quoted

# The year of a date that gives none. It has a 29 February.
NO_YEAR = 2000

# A column's cells, each with the run that it is of.
Column = Callable[[], Iterable[tuple[Hashable, str]]]

_EPOCH = datetime.fromisoformat("1970-01-01")
_DEFAULTS = (_EPOCH.replace(NO_YEAR, 1, 1), _EPOCH.replace(NO_YEAR, 3, 3))
_LONGEST = 64
_FORMAT = Option("--time-format")
_NUMERIC_DAY = re.compile(r"(?<![\d:.])(\d{4}|\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{4}|\d\d?)(?![\d:])\.?", re.ASCII)
_PAST_THE_HOUR = re.compile(r"(?<=\d):([0-5]\d):([0-5]\d(?:\.\d+)?)(?![\d:])", re.ASCII)
_MONTH = re.compile("jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec", re.IGNORECASE)
# Where each order has the year, the month and the day; and its codes.
_ORDERS = {"day": (2, 1, 0), "month": (2, 0, 1), "year": (0, 1, 2)}
_CODES = {"day": "%d/%m/%Y", "month": "%m/%d/%Y", "year": "%y/%m/%d"}
# dateutil refuses 07.30.05 and 07:30:05:120, and takes GMT+1 to be west of Greenwich.
_RESPELT = (
    (re.compile(r"^(\d\d?)([-.])(\d\d)\2(\d\d)"), r"\1:\3:\4"),
    (re.compile(r"(?<=:\d\d:\d\d):(?=\d)"), "."),
    (re.compile(r"(?:GMT|UTC) ?(?=[-+]\d)", re.IGNORECASE), ""),
)


class UnclearDate(BadInput):
    """A file's dates cannot be read without the user's word. The cause is worded to follow a line's place."""


class _FixedCentury(parser.parserinfo):
    """Gives a year of two digits a fixed century. dateutil would put it within fifty years of today."""

    def convertyear(self, year: int, century_specified: bool = False) -> int:
        return _full_year(year)


_PARSER = parser.parser(_FixedCentury())


class Dates:
    """Reads the dates of one column, by `time_format` if there is one. Nothing depends on this computer.

    `column` is gone through once, and only if a date can be read in two orders. Where it leaves several days in
    doubt, the order that makes its runs shortest is taken if `may_guess`. What was assumed goes to `warn`.
    """

    def __init__(
        self,
        time_format: str | None = None,
        column: Column = tuple,
        warn: Warn = no_warning,
        *,
        may_guess: bool = True,
    ) -> None:
        self.time_format = time_format and _checked(time_format)
        codes = set(re.findall("%(.)", time_format or ""))
        self.is_time_of_day = bool(codes) and codes <= set("HIMSfpXz%")
        self._has_year = not codes.isdisjoint("YyGcx")
        self._column = column
        self._warn = warn
        self._may_guess = may_guess
        self._order: str | None = None
        self._zone: str | None = None
        self._parsed = lru_cache(maxsize=64)(self._parse)

    def read(self, text: str) -> datetime | None:
        """Parse a date, or return None if the text is no date. Raises `UnclearDate`."""
        try:
            if self.time_format:
                year, code = ("", "") if self._has_year else (f" {NO_YEAR}", " %Y")
                return datetime.strptime(text + year, self.time_format + code)  # noqa: DTZ007
            return _iso(text) or (self._spelt_otherwise(text) if len(text) <= _LONGEST else None)
        except (ValueError, ArithmeticError):
            return None

    def _spelt_otherwise(self, text: str) -> datetime | None:
        day = ""
        if numeric := _NUMERIC_DAY.search(text):
            day = self._day(numeric[0]).isoformat()
            text = f"{text[: numeric.start()]} {text[numeric.end() :]}".strip(" ,-_").lstrip("Tt:")
        elif not _MONTH.search(text):
            return None
        for spelling, usual in _RESPELT:
            text = spelling.sub(usual, text)
        text = f"{day} {text}".strip()
        if moment := _iso(text):
            return moment
        # dateutil is slow, so it is asked once for each hour of a log.
        past = _PAST_THE_HOUR.search(text)
        hour = self._parsed(text[: past.start()] + ":00:00" + text[past.end() :] if past else text)
        return hour + timedelta(minutes=int(past[1]), seconds=float(past[2])) if hour and past else hour

    def _parse(self, text: str) -> datetime | None:
        moment = _PARSER.parse(text, _DEFAULTS[0], tzinfos=self._zone_of)
        # What the text lacks comes from the default, so another default shows whether it has a day and a month.
        if 1 in (moment.month, moment.day):
            return moment if moment == _PARSER.parse(text, _DEFAULTS[1], tzinfos=self._zone_of) else None
        return moment

    def _zone_of(self, name: str | None, offset: int | None) -> timezone | None:
        """Return a time's zone, if it gives an offset.

        A name such as CST or IST stands for several zones, so such a time stays as written.
        """
        if offset is not None:
            return timezone(timedelta(seconds=offset))
        if name and self._zone not in (None, name):
            raise UnclearDate(
                f"its times are in {self._zone} and in {name}, and a name does not tell a zone's offset.",
                hint="Write offsets, such as +01:00, in place of the names.",
            )
        self._zone = name or self._zone
        return None

    def _day(self, written: str) -> date:
        readings = _readings(written)
        if not readings:
            raise ValueError(f"{written} is no day")
        if len(set(readings.values())) == 1:
            return next(iter(readings.values()))
        self._order = self._order or self._choose(written)
        return readings[self._order]

    def _choose(self, example: str) -> str:
        runs = self._runs or [{example}]
        days = set().union(*runs)
        orders = [order for order in _readings(example) if all(order in _readings(day) for day in days)]
        if len(orders) == 1:
            return orders[0]
        if not orders:
            raise UnclearDate(
                f"its dates have the day and the month in different orders, so {quoted(example)} is in doubt.",
                hint=("Write them all one way, or read only those of one ", _FORMAT, "."),
            )
        spans = {order: (sum(_span(run, order) for run in runs), _span(days, order)) for order in orders}
        shortest = [order for order in orders if spans[order] == min(spans.values())]
        # 13/03/24 could be a day of 2013, but is not taken for one without a reason.
        if shortest[0] != "year" and not {"day", "month"} <= set(orders):
            return shortest[0]
        doubt = f"dates such as {quoted(example)} do not show whether the day or the month comes first"
        if len(days) > 1 and not (self._may_guess and len(shortest) == 1):
            raise UnclearDate(f"{doubt}.", hint=_advice("day"))
        self._warn(
            "guessed_times",
            f"{doubt}, and were read with the {shortest[0]} first.",
            hint=_advice(shortest[0]),
        )
        return shortest[0]

    @cached_property
    def _runs(self) -> list[set[str]]:
        """Each run's days, as they are written, but for those that begin with a whole year."""
        runs: dict[Hashable, set[str]] = {}
        for run, text in self._column():
            found = _NUMERIC_DAY.search(text[:_LONGEST])
            if found and len(found[1]) < 4 and _readings(found[0]):
                runs.setdefault(run, set()).add(found[0])
        return list(runs.values())


def seconds_since_1970(moment: datetime) -> float:
    """Convert a moment to epoch seconds. A date without a zone is counted as written, whatever this computer's zone."""
    return moment.timestamp() if moment.tzinfo else (moment - _EPOCH).total_seconds()


def _iso(text: str) -> datetime | None:
    """Parse an ISO 8601 date strictly.

    Python would take the `-10-05` of `07-10-05` for a zone, and the `.30` of `07.30` for a fraction.
    """
    try:
        return None if text[13:14] in ("-", ".") else datetime.fromisoformat(text)
    except ValueError:
        return None


@lru_cache(maxsize=4096)
def _readings(written: str) -> dict[str, date]:
    """The day that three numbers are in each order that they allow. With dots, the month is never first."""
    parts = re.findall(r"\d+", written)
    if len(parts[0]) == 4:
        year, second, third = map(int, parts)
        if third <= 12 < second <= 31:
            raise UnclearDate(
                f"{quoted(written)} has no month in second place.",
                hint=("If the day stands there, say so with ", _FORMAT, ', such as "%Y-%d-%m %H:%M:%S".'),
            )
        return {"year": date(year, second, third)}
    readings = {}
    for order, (year, month, day) in _ORDERS.items():
        if len(parts[year]) > 1 and not (order == "month" and "." in written):
            with suppress(ValueError):
                readings[order] = date(_full_year(int(parts[year])), int(parts[month]), int(parts[day]))
    return readings


def _span(days: Iterable[str], order: str) -> int:
    read = [_readings(day)[order] for day in days]
    return (max(read) - min(read)).days


def _full_year(written: int) -> int:
    return written if written >= 100 else written + (2000 if written < 70 else 1900)


def _advice(order: str) -> Hint:
    return "Say how they are written with ", _FORMAT, f', such as "{_CODES[order]} %H:%M:%S".'


def _checked(time_format: str) -> str:
    """Refuse a time format that cannot be used.

    strptime takes `%Z` for this computer's zone names only, and then ignores the name.
    """
    with suppress(ValueError, re.error):
        if "%" in time_format and "%Z" not in time_format:
            datetime.strptime(_DEFAULTS[0].replace(tzinfo=UTC).strftime(time_format), time_format)  # noqa: DTZ007
            return time_format
    raise BadInput(
        f"{quoted(time_format)} is not a time format. Use strptime's codes, each once, as in "
        '"%d/%m/%Y %H:%M:%S". For a zone, use %z or write its name out.',
        field="time_format",
    )
