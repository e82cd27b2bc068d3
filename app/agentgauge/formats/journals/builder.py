"""Events, one at a time and in the open format's fields, gathered into a journal's columns."""

import math
import unicodedata
from collections.abc import Sequence
from decimal import Decimal
from functools import lru_cache

import numpy as np

from agentgauge.errors import BadInput
from agentgauge.formats.base import Warn, no_warning
from agentgauge.formats.cells import Mark, is_missing
from agentgauge.formats.dates import Dates, UnclearDate
from agentgauge.formats.journals.fields import (
    LABELS,
    EventLayout,
    Fields,
    as_json,
    as_members,
    as_text,
    clean,
    opened,
    time_text,
)
from agentgauge.formats.journals.times import Timekeeper, Unreadable, read_number
from agentgauge.formats.sizes import MOST_COLUMNS
from agentgauge.records.journals import KINDS, Journal, Labels, Unread
from agentgauge.wording import quoted

_KIND, _TO, _STATES, _TEXT, _EXTRA = map(LABELS.index, ("kind", "to", "mental_states", "text", "extra"))
_ACHIEVED = {
    **dict.fromkeys(("true", "yes", "y", "t", "1", "1.0", "wahr", "vrai", "verdadero"), 1.0),
    **dict.fromkeys(("false", "no", "n", "f", "0", "0.0", "falsch", "faux", "falso"), 0.0),
}


class JournalBuilder:
    """Gathers events into a journal's columns.

    `take` hands over the events added since it was last called. What had to be assumed goes to `warn`.
    """

    def __init__(self, warn: Warn, dates: Dates, mark: Mark = ".") -> None:
        self._warn = warn
        self._mark = mark
        self._timekeeper = Timekeeper(mark, warn, dates)
        self._rows: list[tuple[str, ...]] = []
        self._times: list[float] = []
        self._values: list[float] = []
        self._lines: list[int] = []

    def add(self, line: int, fields: Fields) -> int:
        """Add an event, and return how many characters of text it has.

        Raises `Unreadable` or `UnclearDate`, and then has added nothing.
        """
        if len(fields) > MOST_COLUMNS:
            raise Unreadable(f"it has more than {MOST_COLUMNS:,} fields")
        fields, layout = opened(fields)
        row = _labels(fields, layout)
        others = {key: fields[key] for key in layout.others if fields[key] != ""} if layout.others else {}
        value = (
            self._value(row[_KIND], fields, layout, others) if layout.value or layout.achieved else math.nan
        )
        time = fields[layout.time] if layout.time else None
        self._times.append(self._timekeeper.read(time, layout.time_unit))
        if others:
            row[_EXTRA] = as_json(others)
        # The garbage collector stops watching a tuple of texts, but would walk a list again and again.
        self._rows.append(tuple(row))
        self._values.append(value)
        self._lines.append(line)
        return len(row[_TEXT]) + len(row[_EXTRA])

    def take(self, unread: Unread | None = None) -> Journal:
        self._timekeeper.look_over(self._times)
        columns = dict(zip(LABELS, zip(*self._rows, strict=True), strict=False))
        labels = {name: _column(name, texts) for name, texts in columns.items() if any(texts)}
        journal = Journal(
            clock=self._timekeeper.clock,
            times=np.array(self._times, np.float64),
            values=np.array(self._values, np.float64),
            file_lines=np.array(self._lines, np.int64),
            labels=labels,
            unread=unread or Unread(),
        )
        self._rows, self._times, self._values, self._lines = [], [], [], []
        return journal

    def _value(self, kind: str, fields: Fields, layout: EventLayout, others: dict[str, object]) -> float:
        """The event's number. Whatever else stands in `value` or `achieved` is kept among the `others`."""
        given = fields[layout.value] if layout.value else ""
        if type(given) is Decimal and not layout.achieved and kind != "goal" and math.isfinite(given):
            return float(given)
        value = given and clean(given) if type(given) is str else as_text(given)
        achieved = as_text(fields[layout.achieved]).strip() if layout.achieved else ""
        if kind == "goal":
            others.update({"value": value} if value else {})
            return _achievement(achieved)
        if achieved and not is_missing(achieved):
            others["achieved"] = achieved
        if not value or is_missing(value):
            return math.nan
        number = read_number(value, self._mark)
        if number is None or not math.isfinite(number):
            others["value"] = value
            if kind == "feature":
                self._warn(
                    "not_numbers",
                    "some features have a value that is no finite number. They show, but give no change.",
                )
            return math.nan
        return number


def journal_of(events: Sequence[object]) -> Journal:
    """Events in the open format as a journal, all or none."""
    times = (((), time_text(event)) for event in events if isinstance(event, dict))
    builder = JournalBuilder(no_warning, Dates(column=lambda: times))
    for index, event in enumerate(events):
        try:
            if not isinstance(event, dict):
                raise Unreadable('it is not an object, such as {"agent": "Guard", "kind": "stuck"}')
            builder.add(0, event)
        except Unreadable as fault:
            raise BadInput(f"events[{index}]: {fault}.", field=f"events[{index}]") from None
        except UnclearDate as doubt:
            # Its hint names an option that only files have.
            cause, hint = doubt.diagnostic.cause, "Write times as in 2026-03-14T09:30:00+01:00."
            raise BadInput(f"events[{index}]: {cause}", hint=hint, field=f"events[{index}]") from None
    return builder.take()


def _labels(fields: Fields, layout: EventLayout) -> list[str]:
    row = [""] * len(LABELS)
    for place, key in layout.labels:
        value = fields[key]
        if place == _STATES:
            row[place] = as_members(value, ",;|") if value else ""
        elif type(value) is str and (place != _TO or value[:1] != "["):
            row[place] = value
        else:
            row[place] = as_members(value) if place == _TO else as_text(value)
    for place, key in layout.spares:
        row[place] = row[place] or (as_members if place == _TO else as_text)(fields[key])
    row[_KIND] = _kind(row[_KIND]) or ("message" if row[_TEXT].strip() else "")
    if not row[_KIND]:
        raise Unreadable("it has neither a kind nor a text")
    return row


@lru_cache(maxsize=1024)
def _kind(written: str) -> str:
    kind = clean(written)
    plain = unicodedata.normalize("NFKC", kind).casefold().rstrip(".:")
    return plain if plain in KINDS else "" if kind in ("NA", "null") else kind


def _achievement(written: str) -> float:
    if is_missing(written):
        return math.nan
    if written.casefold() not in _ACHIEVED:
        raise Unreadable(f"achieved is {quoted(written)}, which is neither true nor false")
    return _ACHIEVED[written.casefold()]


def _column(name: str, texts: Sequence[str]) -> Labels:
    """Encode texts as a journal's column.

    Each distinct text is tidied once, after which some may turn out to be the same.
    """
    written = Labels.of(texts)
    names = tuple(map(clean, written.names))
    if name in ("goal", "channel", "scope"):
        names = tuple(map(str.casefold, names))
    if name in ("to", "task", "goal", "channel", "scope", "mental_states"):
        names = tuple("" if is_missing(text) else text for text in names)
    if names == written.names:
        return written
    tidied = Labels.of([*names, ""])
    return Labels(tidied.codes[written.codes], tidied.names)
