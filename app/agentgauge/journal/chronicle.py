"""Puts a journal's events in the order in which they happened."""

from dataclasses import dataclass

import numpy as np

from agentgauge.records.arrays import Codes, Floats, Ints
from agentgauge.records.journals import BLANK, Journal

# Times since 1970 are exact to about 2e-7 s, so their differences are rounded to this many places.
PLACES = 6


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
