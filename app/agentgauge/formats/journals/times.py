"""The times of one journal's events, and the clock that they turn out to be on."""

import math
import re
from collections.abc import Callable
from datetime import datetime
from decimal import Decimal

from agentgauge.formats.cells import Mark, is_missing, parse_number
from agentgauge.formats.journals.dates import read_date, seconds_since_1970
from agentgauge.records.journals import Clock, clock_clash
from agentgauge.wording import quoted

_DAY = 86_400
_LARGEST = 10**20
_SERIAL_2000, _SERIAL_2050 = 36_526, 54_789
_YEAR_2001 = 1e9
_FIRST_DATE, _LAST_DATE = -62_000_000_000, 253_000_000_000
_PER_SECOND = {"ms": 1000, "s": 1, "sec": 1}
_PLAIN = re.compile(r"-?\d{1,20}(\.\d{1,20})?", re.ASCII)
_DAY_OR_MONTH = re.compile(r"(\d\d?)[-/]\d")
_WITH_UNIT = re.compile(r"([\d.,]+) ?(ms|s|sec)")
_OF_DAY = re.compile(
    r"(?:(\d{1,4}):)?(\d{1,4}):(\d\d)(?:[.,:](\d{1,9}))?(?: ?([ap])\.?m\.?)?", re.ASCII | re.I
)


class Unreadable(Exception):
    """Why a line gives no event. It is worded to follow the line's place."""


def read_number(text: str, mark: Mark) -> float | None:
    """A number with this decimal mark, or failing that with the other."""
    if mark == "." and _PLAIN.fullmatch(text):
        return float(text)
    found = parse_number(text, mark)
    return parse_number(text, "," if mark == "." else ".") if found is None else found


def _check_clocks(earlier: Clock, clock: Clock) -> None:
    if clash := clock_clash(earlier, clock):
        raise Unreadable(clash)


class Timekeeper:
    """Reads times in the order of the file. Whatever it had to assume goes to `warn`."""

    def __init__(self, mark: Mark, warn: Callable[[str], None]) -> None:
        self.clock: Clock = "none"
        self._mark = mark
        self._warn = warn
        self._latest_of_day = 0.0
        self._order: int | None = None
        self._unsettled: dict[int, list[datetime]] = {}

    def read(self, value: object, unit: str, row: int) -> float:
        """The time of the event in `row`, or NaN. `unit` is what its column's name says: ticks, ms or nothing."""
        if type(value) is str:
            if is_missing(value := value.strip()) or value in ("nan", "NaN", "NaT"):
                return math.nan
            clock, time = self._from_text(value, unit, row)
        elif type(value) is Decimal or type(value) is float or type(value) is int:
            clock, time = _from_number(value, unit)
        elif value is None:
            return math.nan
        else:
            raise _no_time(value)
        if clock != self.clock:
            self._meet(clock)
        return time

    def settle(self, times: list[float]) -> None:
        """Fill in the dates whose day and month could be swapped, in the one order of the whole column."""
        if not self._unsettled:
            return
        readings = [
            [seconds_since_1970(both[order]) for both in self._unsettled.values()] for order in (0, 1)
        ]
        order = self._order
        if order is None:
            order = min((0, 1), key=lambda tried: max(readings[tried]) - min(readings[tried]))
            if readings[0] != readings[1]:
                self._order = order
                self._warn(
                    "its dates do not show whether the day or the month comes first, and were read with the "
                    f"{('day', 'month')[order]} first. Write them as 2024-03-31 to be sure."
                )
        for row, time in zip(self._unsettled, readings[order], strict=True):
            times[row] = time
        self._unsettled.clear()

    def look_over(self, times: list[float]) -> None:
        """A spreadsheet counts days from 1900, and a date that loses its format is left as such a number."""
        if (
            self.clock == "seconds"
            and times
            and _SERIAL_2000 < times[0] < _SERIAL_2050
            and 0 < times[-1] - times[0] < 1
        ):
            self._warn(
                "its times were read as seconds, but look like a spreadsheet's dates. Format them as dates."
            )

    def _meet(self, clock: Clock) -> None:
        _check_clocks(self.clock, clock)
        if self.clock == "none":
            self.clock = clock
        else:
            self._warn("some of its times have a zone and others have none. Those without were taken as UTC.")

    def _from_text(self, text: str, unit: str, row: int) -> tuple[Clock, float]:
        if ":" not in text:
            found = _WITH_UNIT.fullmatch(text) if text[-1] in "sc" else None
            if (amount := read_number(found[1] if found else text, self._mark)) is not None:
                return _from_number(amount, found[2] if found else unit)
        elif text[4:5] != "-" and (of_day := _OF_DAY.fullmatch(text)):
            return "seconds", self._time_of_day(of_day)
        readings = read_date(text)
        if not readings or not _FIRST_DATE < (time := seconds_since_1970(readings[0])) < _LAST_DATE:
            raise _no_time(text)
        clock: Clock = "instants" if readings[0].tzinfo else "dates"
        if len(readings) > 1:
            _check_clocks(self.clock, clock)
            self._unsettled[row] = readings
        elif numeric := _DAY_OR_MONTH.match(text):
            self._order = int(int(numeric[1]) <= 12)
        return clock, time

    def _time_of_day(self, found: re.Match[str]) -> float:
        hours, minutes, seconds, fraction, half = found.groups("")
        if half:
            hours, minutes, seconds = (hours, minutes, seconds) if hours else (minutes, seconds, "0")
            hours = str(int(hours) % 12 + 12 * (half.lower() == "p"))
        elif not hours and not fraction:
            self._warn("times such as 12:30 were read as minutes and seconds. For hours, write 12:30:00.")
        time = int(hours or 0) * 3600 + int(minutes) * 60 + float(f"{seconds}.{fraction}")
        # A clock that falls back by more than half a day has passed midnight.
        time += _DAY * max(0, math.floor((self._latest_of_day - time) / _DAY + 0.5))
        self._latest_of_day = time
        return time


def _from_number(number: float | Decimal, unit: str) -> tuple[Clock, float]:
    """No game runs for thirty years, so a number that large counts from 1970, in s, ms, µs or ns."""
    if not -_LARGEST < number < _LARGEST:
        raise _no_time(number)
    amount = float(number)
    if unit == "ticks":
        return "ticks", amount
    amount /= _PER_SECOND.get(unit, 1)
    if amount < _YEAR_2001:
        return "seconds", amount
    while amount >= 100 * _YEAR_2001:
        amount /= 1000
    return "instants", amount


def _no_time(value: object) -> Unreadable:
    return Unreadable(f"the time {quoted(value)} is not a date, a time of day or a number")
