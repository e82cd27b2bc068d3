"""Turns a journal's rows into single events, to be listed and exported."""

import math
from typing import Any

import msgspec

from agentgauge.journal.chronicle import stamp
from agentgauge.rating.masking import Verbatim
from agentgauge.records.journals import SEPARATOR, Clock, Journal


class Event(msgspec.Struct, frozen=True, omit_defaults=True):
    """Holds one event. `line` counts the journal's events from 1, and `file_line` is where it stood in its file."""

    line: int
    kind: str
    time: Verbatim[str | float | None] = None
    agent: str = ""
    to: list[str] = []
    name: str = ""
    task: str = ""
    text: str = ""
    value: float | None = None
    achieved: bool | None = None
    goal: str = ""
    channel: str = ""
    scope: str = ""
    mental_states: list[str] = []
    note: str = ""
    extra: dict[str, Any] = {}
    file_line: int = 0


_EXPORTED = [name for name in Event.__struct_fields__ if name not in ("line", "time", "file_line")]


def event_at(part: Journal, row: int, line: int) -> Event:
    fields: dict[str, Any] = {name: text for name, labels in part.labels.items() if (text := labels[row])}
    for name in fields.keys() & {"to", "mental_states"}:
        fields[name] = fields[name].split(SEPARATOR)
    if "extra" in fields:
        fields["extra"] = _fields_in(fields["extra"])
    if not math.isnan(value := float(part.values[row])):
        fields |= {"achieved": bool(value)} if fields["kind"] == "goal" else {"value": value}
    time = stamp(part.clock, float(part.times[row]))
    return Event(line=line, time=time, file_line=int(part.file_lines[row]), **fields)


def csv_columns(clock: Clock) -> list[str]:
    """Return the open format's columns, so that an export reads back as the same journal."""
    return ["tick" if clock == "ticks" else "time", *_EXPORTED]


def csv_row(event: Event) -> list[object]:
    cells = (getattr(event, name) for name in ("time", *_EXPORTED))
    return [_cell(cell) if isinstance(cell, list | dict) else cell for cell in cells]


def _cell(held: list[str] | dict[str, Any]) -> str:
    if isinstance(held, list) and len(held) == 1:
        return held[0]
    return msgspec.json.encode(held).decode() if held else ""


def _fields_in(extra: str) -> dict[str, Any]:
    try:
        return msgspec.json.decode(extra, type=dict[str, Any])
    except (msgspec.DecodeError, RecursionError):  # a number too large to hold, or half a surrogate pair
        return {"as written": extra}
