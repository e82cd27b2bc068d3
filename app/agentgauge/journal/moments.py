"""Writes times and lengths of time in the terms of a journal's own clock."""

import math
from datetime import UTC, datetime, timedelta

from agentgauge.records.journals import Clock
from agentgauge.wording import duration, number

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


def stamp(clock: Clock, time: float) -> str | float | None:
    """Write an event's time for a program: ISO 8601 for a date, else the number."""
    if math.isnan(time):
        return None
    if clock not in ("instants", "dates"):
        return time
    date = _EPOCH + timedelta(seconds=time)
    written = date.replace(tzinfo=None).isoformat(timespec="milliseconds" if date.microsecond else "seconds")
    return f"{written}Z" if clock == "instants" else written


def stopwatch(clock: Clock, time: float | None) -> str:
    """Write a length of time for a table's column, in which all must read alike: `0:07`, `12:30`, `1:02:30`."""
    if time is None:
        return number(None)
    if clock == "ticks":
        return length(clock, time)
    minutes, seconds = divmod(round(time), 60)
    return f"{minutes}:{seconds:02}" if minutes < 60 else f"{minutes // 60:,}:{minutes % 60:02}:{seconds:02}"


def length(clock: Clock, time: float) -> str:
    return f"{number(time)} {'tick' if time == 1 else 'ticks'}" if clock == "ticks" else duration(time)
