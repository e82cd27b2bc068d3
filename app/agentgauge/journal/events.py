"""Single events, as they are listed and exported."""

import math
from typing import Any

import msgspec

from agentgauge.journal.moments import stamp
from agentgauge.records.journals import SEPARATOR, Journal


class Event(msgspec.Struct, frozen=True, omit_defaults=True):
    """`line` counts the journal's events from 1. `file_line` is where the event stood in its file."""

    line: int
    kind: str
    time: str | float | None = None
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


def _fields_in(extra: str) -> dict[str, Any]:
    try:
        return msgspec.json.decode(extra, type=dict[str, Any])
    except (msgspec.DecodeError, RecursionError):  # a number too large to hold, or half a surrogate pair
        return {"as written": extra}
