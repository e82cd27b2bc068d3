"""A date and time, however a log or a spreadsheet spells it."""

import re
from datetime import datetime, timedelta, timezone

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_EPOCH = datetime.fromisoformat("1970-01-01")
_LONGEST = 64
_UNREAL = re.compile(r"(\d{4})\.(\d\d)\.(\d\d)-(\d\d)\.(\d\d)\.(\d\d)(?::(\d{1,6}))?")
_TIME = re.compile(
    r"(?<![\d:])(\d\d?):(\d\d)(?::(\d\d)(?:[.,:](\d+))?)?(?: ?([ap])\.?m\b\.?)?"
    r"(?: ?(z\b|utc|gmt)? ?(?:([+-])(\d\d?):?(\d\d)?)?)",
    re.ASCII,
)
_NUMERIC = re.compile(r"(\d{1,4})([-/.]) ?(\d\d?)\2 ?(\d{1,4})\.?", re.ASCII)
_LEAP_YEAR = 2000  # for a log that gives no year, so that 29 February exists


def read_date(text: str) -> list[datetime]:
    """Every way to read the text: none, one, or for `01/02/2024` day first and then month first."""
    try:
        return [datetime.fromisoformat(text)]
    except ValueError:
        return _spelt_otherwise(text.casefold()) if len(text) <= _LONGEST else []


def seconds_since_1970(date: datetime) -> float:
    """A date without a zone is counted as written, whatever this computer's zone."""
    return date.timestamp() if date.tzinfo else (date - _EPOCH).total_seconds()


def _spelt_otherwise(text: str) -> list[datetime]:
    if unreal := _UNREAL.fullmatch(text):
        return read_date("{}-{}-{}T{}:{}:{}.{}".format(*unreal.groups("0")))
    time = _TIME.search(text)
    day = f"{text[: time.start()].removesuffix('t')} {text[time.end() :]}" if time else text
    readings = []
    for year, month, date in _days(day.strip(" ,-_")):
        try:
            readings.append(_on_day(year, month, date, time))
        except ValueError:
            continue
    return readings


def _days(text: str) -> list[tuple[int, int, int]]:
    if numeric := _NUMERIC.fullmatch(text):
        first, second, third = int(numeric[1]), int(numeric[3]), int(numeric[4])
        if len(numeric[1]) == 4:
            return [(first, second, third)]
        day_first, month_first = (_year(third), second, first), (_year(third), first, second)
        return [day_first] if numeric[2] == "." else [day_first, month_first]
    months = [_MONTHS.index(word[:3]) + 1 for word in re.findall("[a-z]+", text) if word[:3] in _MONTHS]
    numbers = [int(digits) for digits in re.findall("[0-9]+", text)]
    if len(months) != 1 or len(numbers) not in (1, 2):
        return []
    day, year = (*numbers, _LEAP_YEAR)[:2] if numbers[0] <= 31 else (numbers[-1], numbers[0])
    return [(_year(year), months[0], day)]


def _year(written: int) -> int:
    return written if written >= 100 else written + (2000 if written < 70 else 1900)


def _on_day(year: int, month: int, day: int, time: re.Match[str] | None) -> datetime:
    date = datetime(year, month, day)  # noqa: DTZ001
    if time is None:
        return date
    hour, minute, second, fraction, half, utc, sign, zone_hours, zone_minutes = time.groups("")
    offset = timedelta(hours=int(zone_hours or 0), minutes=int(zone_minutes or 0))
    return date.replace(
        hour=int(hour) % 12 + 12 * (half == "p") if half else int(hour),
        minute=int(minute),
        second=int(second or 0),
        microsecond=int(fraction[:6].ljust(6, "0")),
        tzinfo=timezone(-offset if sign == "-" else offset) if utc or sign else None,
    )
