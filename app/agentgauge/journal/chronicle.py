"""Puts a journal's events in the order in which they happened, and writes times in the terms of its clock."""

import math
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

import numpy as np

from agentgauge.records.arrays import Codes, Floats, Ints
from agentgauge.records.journals import BLANK, Clock, Journal
from agentgauge.wording import duration, number

# Times since 1970 are exact to about 2e-7 s, so their differences are rounded to this many places.
PLACES = 6


_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


@dataclass(frozen=True, slots=True, eq=False)
class Chronicle:
    """Holds a journal's events in order of time.

    `lines` number the events from 1 as they arrived. `at` is the time since `start`. Without a clock, an event's
    place in the order stands in for its time.
    """

    events: Journal
    lines: Ints
    at: Floats
    start: float

    @classmethod
    def of(cls, journal: Journal) -> "Chronicle":
        times = _filled(journal.times)
        order = np.argsort(times, kind="stable")
        start = float(times[order[0]]) if len(journal) else 0.0
        return cls(journal.take(order), order + 1, np.round(times[order] - start, PLACES), start)

    @property
    def agents(self) -> tuple[str, ...]:
        return self.events["agent"].names

    @property
    def actors(self) -> Codes:
        return self.events["agent"].codes

    @property
    def span(self) -> float:
        return float(self.at[-1]) if len(self.at) else 0.0

    def of_kind(self, *kinds: str) -> Ints:
        return np.flatnonzero(self.events["kind"].among(*kinds))

    def keys(self, events: Ints, *columns: str) -> Ints:
        """Return a number for each of `events`, equal where all these columns are."""
        keys = np.zeros(len(events), np.int64)
        for place, column in enumerate(columns):
            if place > 1:  # renumbered, or the product of three large dictionaries could overflow
                keys = np.unique(keys, return_inverse=True)[1]
            labels = self.events[column]
            keys = keys * (len(labels.names) + 1) + (labels.codes[events] - BLANK)
        return keys

    def groups(self, events: Ints, *columns: str) -> "Groups":
        """Group `events` by their labels in these columns."""
        keys = self.keys(events, *columns)
        order = np.argsort(keys, kind="stable")
        starts = np.flatnonzero(np.diff(keys[order], prepend=-1))
        return Groups(events[order], starts, np.diff(starts, append=len(events)))


@dataclass(frozen=True, slots=True, eq=False)
class Groups:
    """Holds `events` one group after another, each in order of time."""

    events: Ints
    starts: Ints
    sizes: Ints

    @property
    def first(self) -> Ints:
        return self.events[self.starts]

    @property
    def last(self) -> Ints:
        return self.events[self.starts + self.sizes - 1]


def _filled(times: Floats) -> Floats:
    """Give each event without a time that of the event before it."""
    timed = ~np.isnan(times)
    if not timed.any():
        return np.arange(len(times), dtype=np.float64)
    return times[np.maximum.accumulate(np.where(timed, np.arange(len(times)), timed.argmax()))]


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
