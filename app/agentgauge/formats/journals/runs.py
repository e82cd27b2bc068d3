"""What every journal format shares: from its lines to runs, in parts, with the unread lines counted."""

import unicodedata
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from agentgauge.errors import Hint, Place
from agentgauge.formats.base import InputFile, NothingToRead, Warn
from agentgauge.formats.cells import Mark
from agentgauge.formats.dates import Dates, UnclearDate
from agentgauge.formats.journals.builder import JournalBuilder
from agentgauge.formats.journals.columns import Columns
from agentgauge.formats.journals.fields import Fields, as_json, as_text, clean, parse_json, time_text
from agentgauge.formats.journals.times import Unreadable
from agentgauge.journal.lengths import marks_an_end, stated_in
from agentgauge.records.journals import UNREAD_SHOWN, Journal, Unread, UnreadLine
from agentgauge.records.runs import Run
from agentgauge.wording import count, quoted

# Sizes are in characters of text, and an event counts for some more. A part has at most 10,000 events.
_EVENT_SIZE = 400
_PART_SIZE = 10_000 * _EVENT_SIZE
_HELD_SIZE = 10 * _PART_SIZE
_SHOWN_CHARACTERS = 300
_NOUNS = {"agent": "agents", "name": "names"}
_STRAIGHT = str.maketrans("‘’“”–—", "''\"\"--")
# A game that makes up a name for every event is not typing them by hand.
_MOST_NAMES = 2_000


@dataclass(slots=True)
class StatedDuration:
    """Collects the length that a journal states for its run: in its end event, or alike on every line.

    `key` is that of a duration which most of the file's events have.
    """

    key: str | None
    _cell: object = None
    _varies: bool = False
    _latest: float | None = None
    _ends: int = 0
    _at_end: float | None = None

    def see_event(self, fields: Fields) -> None:
        if self.key and not self._varies:
            cell = fields.get(self.key) or ""
            self._varies, self._cell = self._cell not in (None, cell), cell

    def see_part(self, part: Journal) -> None:
        if self.key and part.clock != "none" and len(times := part.times[np.isfinite(part.times)]):
            self._latest = max(self._latest or 0, float(times.max()) if part.clock == "seconds" else 0)
        ends = np.flatnonzero(part["kind"].among(*filter(marks_an_end, part["kind"].names)))
        self._ends += len(ends)
        if len(ends) and isinstance(fields := parse_json(part["extra"][ends[-1]]), dict):
            self._at_end = stated_in(fields)

    @property
    def at_end(self) -> float | None:
        """The length in the only end event. Several ends are those of a run's rounds."""
        return self._at_end if self._ends == 1 else None

    @property
    def throughout(self) -> float | None:
        """The length that every line states alike.

        One that changes, or is over before the last event, is how long each event took.
        """
        if self.key is None or self._varies or self._latest is None:
            return None
        seconds = stated_in({self.key: self._cell})
        return seconds if seconds and seconds + 1 >= self._latest else None


@dataclass(frozen=True, slots=True)
class Skipped:
    """A line that is no event in its format."""

    text: str
    reason: str


# A line's number, and what it holds.
Entry = tuple[int, Fields | Skipped]
# Goes through a file from its start, each time it is called.
Entries = Callable[[InputFile], Iterable[Entry]]


def runs_of(
    file: InputFile, entries: Entries, columns: Columns | None = None, mark: Mark | None = None
) -> Iterator[Run]:
    """The file's runs in parts. The lines that gave no event go with the first run."""
    journals = _OpenJournals(file, entries, columns or Columns(), file.options.decimal or mark or ".")
    for line, entry in entries(file):
        if isinstance(entry, Skipped):
            journals.skip(line, entry)
        elif journals.add(line, entry):
            yield from journals.full_parts()
    yield from journals.last_parts()


@dataclass(slots=True)
class _Open:
    """A run whose events are still being read. `size` measures the events that the builder holds."""

    run: Run
    builder: JournalBuilder
    stated: StatedDuration
    size: int = 0
    began: bool = False


class _OpenJournals:
    def __init__(self, file: InputFile, entries: Entries, columns: Columns, mark: Mark) -> None:
        self._file = file
        self._columns = columns
        self._mark = mark
        self._keys = columns.placing
        self._dates = Dates(file.options.time_format, lambda: self._times(entries), file.warn)
        self._open: dict[tuple[str, ...], _Open] = {}
        self._spellings = Spellings(file.warn)
        self._held = 0
        self._unread: list[UnreadLine] = []
        self._unread_count = 0
        self._first_hint: Hint = ""

    def add(self, line: int, fields: Fields) -> bool:
        """Add an event, and return whether it is time to hand over parts."""
        place = self._place(fields) if self._keys else ()
        if (journal := self._open.get(place)) is None:
            run = self._columns.run(self._file, fields)
            builder = JournalBuilder(self._file.warn, self._dates, self._mark)
            journal = self._open[place] = _Open(run, builder, StatedDuration(self._columns.duration))
        try:
            size = _EVENT_SIZE + journal.builder.add(line, self._columns.event(fields))
        except UnclearDate as doubt:
            raise doubt.at(file=self._file.name, line=line) from None
        except Unreadable as fault:
            if not self._unread:
                self._first_hint = fault.hint
            self.skip(line, Skipped(as_json({k: v for k, v in fields.items() if v != ""}), str(fault)))
            return False
        journal.began = True
        journal.stated.see_event(fields)
        journal.size += size
        self._held += size
        return journal.size >= _PART_SIZE or self._held >= _HELD_SIZE

    def skip(self, line: int, skipped: Skipped) -> None:
        self._unread_count += 1
        if len(self._unread) < UNREAD_SHOWN:
            self._unread.append(
                UnreadLine(line, clean(skipped.text[:_SHOWN_CHARACTERS]), clean(skipped.reason))
            )

    def full_parts(self) -> Iterator[Run]:
        least = 1 if self._held >= _HELD_SIZE else _PART_SIZE
        for journal in self._open.values():
            if journal.size >= least:
                self._held -= journal.size
                journal.size = 0
                yield self._part(journal)

    def last_parts(self) -> Iterator[Run]:
        unread = Unread(self._unread_count, tuple(self._unread))
        if unread.count:
            self._report(unread)
        begun = [journal for journal in self._open.values() if journal.began]
        parts = [self._part(journal, None if place else unread) for place, journal in enumerate(begun)]
        # A column means the same in all of a file's runs.
        throughout = all(journal.stated.throughout for journal in begun)
        for journal, part in zip(begun, parts, strict=True):
            duration = journal.stated.at_end or (journal.stated.throughout if throughout else None)
            if journal.size or duration or (journal is begun[0] and unread.count):
                yield replace(part, duration=duration)

    def _place(self, fields: Fields) -> tuple[str, ...]:
        return tuple([as_text(fields.get(key)).strip() for key in self._keys])

    def _times(self, entries: Entries) -> Iterator[tuple[tuple[str, ...], str]]:
        for _, entry in entries(self._file):
            if not isinstance(entry, Skipped):
                yield self._place(entry), time_text(self._columns.event(entry))

    def _part(self, journal: _Open, unread: Unread | None = None) -> Run:
        part = journal.builder.take(unread)
        self._spellings.look_over(part)
        journal.stated.see_part(part)
        return replace(journal.run, journal=part)

    def _report(self, unread: Unread) -> None:
        first = unread.first[0]
        example = f"line {first.file_line}, {quoted(first.text)}: {first.reason}."
        if not any(journal.began for journal in self._open.values()):
            cause = f"no line could be read. The first is {example}"
            raise NothingToRead(cause, place=Place(self._file.name), hint=self._first_hint)
        which = "It is" if unread.count == 1 else "The first is"
        cause = f"{count(unread.count, 'line')} could not be read. {which} {example}"
        self._file.warn("unread_lines", cause, hint=self._first_hint)


class Spellings:
    """Notices one name that is spelt in two ways, which would split an agent or miss what it knows.

    Warns once of agents, and once of names. They are not merged, since `a` and `A` may well be two.
    """

    def __init__(self, warn: Warn) -> None:
        self._warn = warn
        self._first: dict[str, dict[str, str]] = {column: {} for column in _NOUNS}

    def look_over(self, part: Journal) -> None:
        for column, first in list(self._first.items()):
            for name in part[column].names[: max(_MOST_NAMES - len(first), 0)]:
                if (earlier := first.setdefault(_plain(name), name)) != name:
                    self._warn(
                        "spellings",
                        f"{quoted(earlier)} and {quoted(name)} are taken for two {_NOUNS[column]}.",
                        hint="If they are one, spell it the same way throughout.",
                    )
                    del self._first[column]
                    break


def _plain(name: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", name).translate(_STRAIGHT).casefold().split()).rstrip(".")
