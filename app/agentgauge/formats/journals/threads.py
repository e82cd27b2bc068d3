"""The threads of a JSON document: its lists of events or turns, however deep they lie."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import repeat
from typing import Any

from agentgauge.formats.base import find_column
from agentgauge.formats.journals.fields import Fields, as_json
from agentgauge.formats.journals.runs import Entry, Skipped
from agentgauge.formats.journals.turns import message_of, speakers_turn, unwrapped

Fits = Callable[[Fields], bool]
Path = tuple[str, ...]
Labels = tuple[tuple[str, str | int], ...]

_DEEPEST = 40


class Items(list[Any]):
    """A JSON list that knows the line on which each of its items starts."""

    def __init__(self, numbered: Iterable[tuple[int, Any]]) -> None:
        self.lines: list[int] = []
        for line, item in numbered:
            self.add(line, item)

    def add(self, line: int, item: Any) -> None:
        self.lines.append(line)
        self.append(item)


@dataclass(frozen=True)
class JsonThread:
    """One list of events or turns in a JSON document.

    `path` has the keys that lead to it, and for an item of a list `[]` and any name that the item gives. `run` has
    what the lists' items around it say of its run. A thread that is not `listed` lies under keys.
    """

    path: Path
    run: Labels
    entries: Sequence[Entry]
    is_chat: bool
    listed: bool


def entry_of(item: object, *, is_chat: bool) -> Fields | Skipped:
    if not isinstance(item, dict):
        return Skipped(as_json(item), "it is not a JSON object")
    if not is_chat:
        return (type(held := item.get("message")) is dict and unwrapped(item, held)) or item
    return speakers_turn(item) or Skipped(as_json(item), "it has neither a name nor a role")


@dataclass(frozen=True)
class ThreadFinder:
    """Finds the threads of a JSON document.

    `is_event` knows the open format. `run_keys` are the names of the fields that tell runs apart.
    """

    is_event: Fits
    run_keys: Sequence[str]

    def threads(self, holder: Any, line: int = 1, path: Path = (), run: Labels = ()) -> list[JsonThread]:
        """Find the threads in a list or an object. What an event or a turn holds is its own, and is not searched."""
        listed = isinstance(holder, list)
        numbered = zip(getattr(holder, "lines", repeat(line)), holder, strict=False)
        found: list[JsonThread] = []
        own: list[tuple[int, Any]] = []
        records: list[Fields] = []
        for at, member in numbered:
            child = member if listed else holder[member]
            if record := self._record(child, listed):
                records.append(record)
                own.append((at, record))
                continue
            within = []
            if isinstance(child, dict | list) and len(path) < _DEEPEST:
                step, labels = (_owner(child), self._labels(child)) if listed else (member, ())
                within = self.threads(child, at, (*path, step), run + labels)
            found += within
            if listed and not within:
                own.append((at, child))
        if not records:
            return found
        is_chat = not any(map(self.is_event, records))
        entries = [(at, self._entry(item, is_chat)) for at, item in own]
        return [JsonThread(path, run, entries, is_chat, listed), *found]

    def _entry(self, item: object, is_chat: bool) -> Fields | Skipped:
        if not is_chat and isinstance(item, dict) and "kind" not in item and not self.is_event(item):
            return message_of(item) or item
        return entry_of(item, is_chat=is_chat)

    def _record(self, value: object, may_be_wrapped: bool) -> Fields | None:
        """An event or a turn. In a list it may come wrapped, as in `{"type": "ai", "data": {"content": …}}`."""
        if not isinstance(value, dict):
            return None
        plain = {key: inner for key, inner in value.items() if not isinstance(inner, dict | list)}
        if message_of(value) or self.is_event(plain):
            return value
        if not may_be_wrapped or any(map(_lists_objects, value.values())):
            return None
        held = [inner for inner in value.values() if isinstance(inner, dict)]
        turns = [turn for inner in held if (turn := unwrapped(value, inner))]
        if len(turns) == 1:
            return turns[0]
        return value if not turns and self.is_event(value) else None

    def _labels(self, item: object) -> Labels:
        if not isinstance(item, dict):
            return ()
        keys = [key for key, value in item.items() if isinstance(value, str | int)]
        columns = (find_column(keys, name) for name in self.run_keys)
        return tuple((keys[column], item[keys[column]]) for column in columns if column is not None)


def _lists_objects(value: object) -> bool:
    return isinstance(value, list) and any(isinstance(item, dict | list) for item in value)


def _owner(item: object) -> str:
    """Whom an item of a list is about, such as an agent with its memory."""
    names = (item.get(key) for key in ("name", "agent", "player")) if isinstance(item, dict) else ()
    return "[]" + next((name for name in names if isinstance(name, str)), "")
