"""A run's log of events, held as columns so that a million of them stay small and quick."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import count
from typing import Literal

import numpy as np

from agentgauge.records.arrays import Bools, Codes, Floats, Ints

# What `Journal.times` count. Instants are seconds since 1970 in UTC; dates have no zone, and count
# the seconds since 1970 as written.
Clock = Literal["instants", "dates", "seconds", "ticks", "none"]

# Evidence rests on the facts alone, so the words, which are most of the bytes, are read only to be shown.
FACTS = ("agent", "kind", "to", "name", "task", "goal", "channel", "scope", "mental_states")
WORDS = ("text", "note", "extra")

# The kinds of event that mean something to us. Any other is one of the game's own.
KINDS = frozenset(
    {"message", "input", "emotion", "affection", "feature", "knows", "needs", "intention", "action"}
    | {"goal", "decision"}
)

BLANK = -1
EVERYONE = "everyone"
SEPARATOR = "\x1f"  # between the members of a list, in `to` and `mental_states`
UNREAD_SHOWN = 50


@dataclass(frozen=True, slots=True, eq=False)
class Labels:
    """A column of texts. `codes` index `names`, or are `BLANK`."""

    codes: Codes
    names: tuple[str, ...] = ()

    @classmethod
    def of(cls, texts: Sequence[str]) -> "Labels":
        """Make the column of these texts, in which the empty text is blank."""
        names = tuple(filter(None, dict.fromkeys(texts)))
        codes = dict(zip(("", *names), count(BLANK)))
        return cls(np.fromiter(map(codes.__getitem__, texts), np.int32, len(texts)), names)

    def __getitem__(self, event: int | np.integer) -> str:
        code = self.codes[event]
        return "" if code == BLANK else self.names[code]

    def among(self, *names: str) -> Bools:
        """Tell which events have one of these labels."""
        return np.array([*(name in names for name in self.names), False])[self.codes]


@dataclass(frozen=True, slots=True)
class UnreadLine:
    file_line: int
    text: str
    reason: str


@dataclass(frozen=True, slots=True)
class Unread:
    """How many lines of a file gave no event, and the first `UNREAD_SHOWN` of them."""

    count: int = 0
    first: tuple[UnreadLine, ...] = ()

    def __add__(self, other: "Unread") -> "Unread":
        return Unread(self.count + other.count, (self.first + other.first)[:UNREAD_SHOWN])


@dataclass(frozen=True, slots=True, eq=False)
class Journal:
    """A stretch of one run's events in arrival order, one array element each.

    `times` and `values` are NaN where an event has none; a goal's value is 1 if it was achieved and
    0 if not. `file_lines` are 0 for events that came from no file. `labels` holds those of `FACTS`
    and `WORDS` that some event has; `extra` is a JSON object of the fields that mean nothing to us.
    """

    clock: Clock
    times: Floats
    values: Floats
    file_lines: Ints
    labels: Mapping[str, Labels]
    unread: Unread = field(default_factory=Unread)

    def __len__(self) -> int:
        return len(self.times)

    def __getitem__(self, column: str) -> Labels:
        if column in self.labels:
            return self.labels[column]
        return Labels(np.broadcast_to(np.int32(BLANK), len(self)))

    def take(self, events: np.ndarray) -> "Journal":
        """Return the events that an index array or a mask selects."""
        labels = {name: Labels(column.codes[events], column.names) for name, column in self.labels.items()}
        return Journal(
            self.clock, self.times[events], self.values[events], self.file_lines[events], labels, self.unread
        )


def clock_clash(earlier: Clock, clock: Clock) -> str | None:
    """Say why an event on this clock cannot follow events on the earlier one, if it cannot."""
    before, now = (sort.replace("instants", "dates") for sort in (earlier, clock))
    if before == now or "none" in (before, now):
        return None
    return f"its time is in {now}, but those before it are in {before}"


def join(parts: Sequence[Journal], columns: Iterable[str] = FACTS + WORDS) -> Journal:
    """Join successive parts of one journal, with only the labels named in `columns`."""
    held = [name for name in columns if any(name in part.labels for part in parts)]
    return Journal(
        clock=next((part.clock for part in parts if part.clock != "none"), "none"),
        times=np.concatenate([np.empty(0), *(part.times for part in parts)]),
        values=np.concatenate([np.empty(0), *(part.values for part in parts)]),
        file_lines=np.concatenate([np.empty(0, np.int64), *(part.file_lines for part in parts)]),
        labels={name: _join_labels([part[name] for part in parts]) for name in held},
        unread=sum((part.unread for part in parts), Unread()),
    )


def _join_labels(parts: Sequence[Labels]) -> Labels:
    # Each part's names are followed by a blank, which is where its `BLANK` (-1) codes then point.
    merged = Labels.of([name for part in parts for name in (*part.names, "")])
    tables = np.split(merged.codes, np.cumsum([len(part.names) + 1 for part in parts[:-1]], dtype=np.intp))
    codes = [table[part.codes] for table, part in zip(tables, parts, strict=True)]
    return Labels(np.concatenate(codes), merged.names)
