"""The names that an event's fields go by, and what their values may look like."""

import ast
import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from decimal import MAX_PREC, Context, Decimal
from functools import lru_cache
from typing import Any

import msgspec

from agentgauge.formats.base import InputFile, find_column
from agentgauge.formats.tables.delimited import Dialect
from agentgauge.formats.text import head_lines, lines, storable
from agentgauge.records.journals import FACTS, SEPARATOR, WORDS
from agentgauge.records.runs import plain_name

Fields = Mapping[str, Any]

LABELS = (*FACTS, *WORDS)

_TIME_UNITS = {
    **dict.fromkeys(("time", "timestamp", "datetime", "time (s)", "time [s]", "time s", "seconds"), ""),
    **dict.fromkeys(("time (ms)", "time [ms]", "time ms", "timestamp ms"), "ms"),
    **dict.fromkeys(("tick", "step", "frame", "cycle"), "ticks"),
    **dict.fromkeys(("created at", "date", "ts", "t"), ""),
}
_UNIT_OF = {plain_name(name): unit for name, unit in _TIME_UNITS.items()}

# Where an event has several of a field's names, the first wins.
NAMES: dict[str, tuple[str, ...]] = {
    **{label: (label,) for label in LABELS if label != "extra"},
    "agent": ("agent", "speaker", "sender", "from", "agent name", "agent id"),
    "kind": ("kind", "event", "event name"),
    "to": ("to", "recipient", "recipients", "receiver"),
    "text": ("text", "content", "utterance", "message"),
    "time": tuple(_TIME_UNITS),
    "value": ("value",),
    "achieved": ("achieved",),
}

# A number with a fraction stays as typed, since 1.10 may be a name. One too large to hold is infinite.
DECODER = json.JSONDecoder(strict=False, parse_float=Context(prec=MAX_PREC, traps=[]).create_decimal)

_QUICK_DECODER = msgspec.json.Decoder(float_hook=Decimal)
_ENCODER = msgspec.json.Encoder(decimal_format="number", enc_hook=str)
_LONGEST_LITERAL = 10_000


_SAVED_BY_A_SPREADSHEET = Dialect(",", wrapped=True)


@dataclass(frozen=True, slots=True)
class EventLayout:
    """Which key holds what, for all events that have the same keys. `labels` are by place in `LABELS`.

    `spares` are a label's second name, for when the first is blank.
    `holders` are the keys under which a JSON object is opened. A field that no key holds has the empty key.
    """

    labels: tuple[tuple[int, str], ...]
    spares: tuple[tuple[int, str], ...]
    others: tuple[str, ...]
    key_of: Mapping[str, str]
    holders: tuple[str, ...]
    time: str
    value: str
    achieved: str
    time_unit: str

    @property
    def is_event(self) -> bool:
        return "agent" in self.key_of and ("kind" in self.key_of or "text" in self.key_of)


@lru_cache(maxsize=1024)
def layout_of(keys: tuple[str, ...]) -> EventLayout:
    columns = {field: find_column(keys, *names) for field, names in NAMES.items()}
    key_of = {field: keys[column] for field, column in columns.items() if column is not None}
    others = tuple(key for key in keys if key not in key_of.values())
    return EventLayout(
        labels=tuple((place, key_of[label]) for place, label in enumerate(LABELS) if label in key_of),
        spares=tuple(
            (place, others[column])
            for place, label in enumerate(LABELS)
            if (column := find_column(others, *NAMES.get(label, ()))) is not None
        ),
        others=others,
        key_of=key_of,
        holders=(*others, key_of["kind"]) if "kind" in key_of else others,
        time=key_of.get("time", ""),
        value=key_of.get("value", ""),
        achieved=key_of.get("achieved", ""),
        time_unit=_UNIT_OF.get(plain_name(key_of.get("time", "")), ""),
    )


def opened(fields: Fields) -> tuple[Fields, EventLayout]:
    """The event, with any JSON object that it holds opened into fields; and where they then are."""
    layout = layout_of(tuple(fields))
    objects = {}
    for key in layout.holders:
        value = fields[key]
        if type(value) is str and value[:1] == "{":
            value = _literal(value)
        if type(value) is dict:
            objects[key] = value
    if not objects:
        return fields, layout
    merged = {key: value for key, value in fields.items() if key not in objects and value not in ("", None)}
    for outer, inner in objects.items():
        for key, value in inner.items():
            merged[f"{outer}.{key}" if key in merged else str(key)] = value
    return merged, layout_of(tuple(merged))


def time_text(event: Fields) -> str:
    fields, layout = opened(event)
    return as_text(fields[layout.time]) if layout.time else ""


def parse_json(text: str) -> Any:
    """The value of a JSON text, or None. What Python's `json` writes is taken too: NaN, raw tabs."""
    try:
        return _QUICK_DECODER.decode(text)
    except (ValueError, ArithmeticError, RecursionError):
        try:
            return DECODER.decode(text)
        except (ValueError, ArithmeticError, RecursionError):
            return None


def as_json(value: object) -> str:
    try:
        return _ENCODER.encode(value).decode()
    except (ValueError, TypeError):  # half of a surrogate pair, or a key that is not text
        return json.dumps(value, default=str, skipkeys=True)


def as_text(value: object) -> str:
    if isinstance(value, str):
        return value
    if type(value) in (int, float, Decimal):
        return str(value)
    return "" if value is None else as_json(value)


def as_members(value: object, separators: str = "") -> str:
    """A list, or a text that holds one, as its members joined by `SEPARATOR`."""
    if isinstance(value, str):
        listed = _literal(value) if value.startswith("[") else None
        if listed is None and not separators:
            return value
        value = re.split(f"[{separators}]", value.strip("[]")) if listed is None else listed
    members: Sequence[object] = list(value) if isinstance(value, list | tuple | dict) else [value]
    return SEPARATOR.join(filter(None, (as_text(member).strip() for member in members)))


def clean(text: str) -> str:
    """Make a text fit to be stored. Escapes in JSON can spell what no file or database could hold."""
    return (text if text.isascii() and "\0" not in text else storable(text)).strip(" \t\r\n")


def _literal(text: str) -> Any:
    """JSON, or the Python spelling of it that pandas writes into a cell."""
    if (found := parse_json(text)) is not None or len(text) > _LONGEST_LITERAL:
        return found
    try:
        return ast.literal_eval(text)
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        return None


# The lines of a text log.


def log_lines(file: InputFile) -> Iterator[tuple[int, str]]:
    """The lines that are not blank, stripped, with their numbers."""
    return _tidied(lines(file))


def first_log_lines(file: InputFile) -> list[str]:
    return [text for _, text in _tidied(enumerate(head_lines(file)))]


def tidied(text: str) -> str:
    """A line without the space around it and a spreadsheet's padding; empty if that is all."""
    if not text.strip(" \t,;"):
        return ""
    return (_SAVED_BY_A_SPREADSHEET.prepare(text) if text[0] == '"' else text).strip()


def _tidied(numbered: Iterable[tuple[int, str]]) -> Iterator[tuple[int, str]]:
    return ((number, text) for number, written in numbered if (text := tidied(written)))
