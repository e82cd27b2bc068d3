"""The times of one journal's events, and the clock that they turn out to be on."""

import math
import re
from decimal import Decimal

from agentgauge.errors import Hint, Option, naming_options
from agentgauge.formats.base import Warn
from agentgauge.formats.cells import Mark, is_missing, parse_number
from agentgauge.formats.dates import NO_YEAR, Dates, seconds_since_1970
from agentgauge.records.journals import Clock, clock_clash
from agentgauge.records.limits import LARGEST_STEP
from agentgauge.wording import quoted

_DAY = 86_400
_LARGEST = 10**20
_SERIAL_2000, _SERIAL_2050 = 36_526, 54_789
_YEAR_2001 = 1e9
_FIRST_DATE, _LAST_DATE = -62_000_000_000, 253_000_000_000
_PER_SECOND = {"ms": 1000, "s": 1, "sec": 1}
_PLAIN = re.compile(r"-?\d{1,20}(\.\d{1,20})?", re.ASCII)
_WITH_UNIT = re.compile(r"([\d.,]+) ?(ms|s|sec)")
_OF_DAY = re.compile(
    r"(?:(\d{1,4}):)?(\d{1,4}):(\d\d)(?:[.,:](\d{1,9}))?(?: ?([ap])\.?m\.?)?", re.ASCII | re.I
)


class Unreadable(Exception):
    """A line gives no event. The reason is worded to follow the line's place."""

    def __init__(self, reason: str, hint: Hint = "") -> None:
        super().__init__(reason)
        self.hint = hint


def read_number(text: str, mark: Mark) -> float | None:
    """A number with this decimal mark, or failing that with the other."""
    if mark == "." and _PLAIN.fullmatch(text):
        return float(text)
    found = parse_number(text, mark)
    return parse_number(text, "," if mark == "." else ".") if found is None else found


class Timekeeper:
    """Reads times in the order of the file. Whatever it had to assume goes to `warn`."""

    def __init__(self, mark: Mark, warn: Warn, dates: Dates) -> None:
        self.clock: Clock = "none"
        self._mark = mark
        self._warn = warn
        self._dates = dates
        self._latest = 0.0

    def read(self, value: object, unit: str) -> float:
        """An event's time, or NaN. `unit` is what its column's name says: ticks, ms or nothing."""
        if self._dates.time_format and type(value) in (int, Decimal):
            value = str(value)
        if type(value) is str:
            if is_missing(value := value.strip()) or value in ("nan", "NaN", "NaT"):
                return math.nan
            clock, time = self._from_text(value, unit)
        elif type(value) is Decimal or type(value) is float or type(value) is int:
            clock, time = _from_number(value, unit)
        elif value is None:
            return math.nan
        else:
            raise _no_time(value)
        if clock != self.clock:
            self._meet(clock)
        return time

    def look_over(self, times: list[float]) -> None:
        """Warn of times that look like a spreadsheet's dates.

        A spreadsheet counts days from 1900, and a date that loses its format is left as such a number.
        """
        if (
            self.clock == "seconds"
            and times
            and _SERIAL_2000 < times[0] < _SERIAL_2050
            and 0 < times[-1] - times[0] < 1
        ):
            self._warn(
                "guessed_times",
                "its times were read as seconds, but look like a spreadsheet's dates.",
                hint="Format them as dates.",
            )

    def _meet(self, clock: Clock) -> None:
        if clash := clock_clash(self.clock, clock):
            raise Unreadable(clash)
        if self.clock == "none":
            self.clock = clock
        else:
            self._warn(
                "guessed_times",
                "some of its times have a zone and others have none. Those without were taken as UTC.",
            )

    def _from_text(self, text: str, unit: str) -> tuple[Clock, float]:
        asked = self._dates.time_format
        if asked and (dated := self._from_date(text)):
            return dated
        if ":" not in text:
            found = _WITH_UNIT.fullmatch(text) if text[-1] in "sc" else None
            if (amount := read_number(found[1] if found else text, self._mark)) is not None:
                return _from_number(amount, found[2] if found else unit)
        if asked:
            raise Unreadable(f"the time {quoted(text)} does not fit the time format {quoted(asked)}")
        if text[4:5] != "-" and (of_day := _OF_DAY.fullmatch(text)):
            return "seconds", self._time_of_day(of_day)
        if dated := self._from_date(text):
            return dated
        raise _no_time(text)

    def _from_date(self, text: str) -> tuple[Clock, float] | None:
        moment = self._dates.read(text)
        if moment is None or not _FIRST_DATE < (time := seconds_since_1970(moment)) < _LAST_DATE:
            return None
        if self._dates.is_time_of_day:
            return "seconds", self._onward(round(time % _DAY, 6), _DAY)
        if moment.year == NO_YEAR and str(NO_YEAR) not in text:
            time = self._onward(time, 366 * _DAY)
        return "instants" if moment.tzinfo else "dates", time

    def _time_of_day(self, found: re.Match[str]) -> float:
        hours, minutes, seconds, fraction, half = found.groups("")
        if half:
            hours, minutes, seconds = (hours, minutes, seconds) if hours else (minutes, seconds, "0")
            hours = str(int(hours) % 12 + 12 * (half.lower() == "p"))
        elif not hours and not fraction:
            self._warn(
                "guessed_times",
                "times such as 12:30 were read as minutes and seconds.",
                hint=("For hours, set ", Option("--time-format"), ' "%H:%M".'),
            )
        return self._onward(int(hours or 0) * 3600 + int(minutes) * 60 + float(f"{seconds}.{fraction}"), _DAY)

    def _onward(self, time: float, period: int) -> float:
        """Keep a time of day or of the year running on.

        A clock that falls back by more than half its period has passed midnight, or New Year.
        """
        self._latest = time + period * max(0, math.floor((self._latest - time) / period + 0.5))
        return self._latest


def _from_number(number: float | Decimal, unit: str) -> tuple[Clock, float]:
    # No game runs for thirty years, so a number that large counts from 1970, in s, ms, µs or ns.
    if not -_LARGEST < number < _LARGEST:
        raise _no_time(number)
    amount = float(number)
    if unit == "ticks":
        if abs(amount) >= LARGEST_STEP:
            raise Unreadable("its step reaches ±2⁵³, past which it would lose its last digits")
        return "ticks", amount
    amount /= _PER_SECOND.get(unit, 1)
    if amount < _YEAR_2001:
        return "seconds", amount
    while amount >= 100 * _YEAR_2001:
        amount /= 1000
    return "instants", amount


def _no_time(value: object) -> Unreadable:
    reason = f"the time {quoted(value)} is not a date, a time of day or a number"
    return Unreadable(reason, naming_options("If it is one, set", "--time-format"))
