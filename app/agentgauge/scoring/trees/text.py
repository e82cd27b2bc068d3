"""Reads a tree file's text into plain dicts, lists and strings.

Scalars stay as they were typed, because only the key says what they are: `1.10` and `no` are fine names,
and `1e-3` is a fine weight, though YAML 1.1 would have it the other way round.
"""

import json
import re
from collections.abc import Iterator

import yaml

from agentgauge.decoding import encoding_of
from agentgauge.errors import BadInput, Place, TooLarge
from agentgauge.records.limits import MEGABYTE, Limits
from agentgauge.wording import quoted

_LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
_NULLS = ("", "~", "null")
VALUES_PER_NODE = 100
_FENCED = re.compile(r"\A(\s*)```[a-z]*(?=\s)(.*)```\s*\Z", re.DOTALL)


def read_document(content: bytes | str, name: str, limits: Limits) -> object:
    """Read YAML or JSON, in any common encoding. `name` is the file's, for messages."""
    if len(content) > limits.body_bytes:
        raise TooLarge(f"{name} is larger than {limits.body_bytes / MEGABYTE:g} MB, the limit for a tree.")
    if isinstance(content, bytes):
        if (encoding := encoding_of([content])) is None:
            raise _not_text(name)
        content = content.decode(encoding, "replace")
    text = content.lstrip("\ufeff")
    # A tree that was copied from a web page or a chat brings its code fence and no-break spaces along.
    text = _FENCED.sub(r"\1\2", text)
    if not text.strip():
        raise BadInput(f'{name} is empty. A tree needs a "root".')
    try:
        return json.loads(text, parse_float=str, parse_int=str, object_pairs_hook=_unique_keys)
    except BadInput as refusal:
        raise refusal.at(file=name) from None
    except RecursionError:
        raise _too_deep(name, limits) from None
    except json.JSONDecodeError as error:
        if name.lower().endswith(".json") and text.lstrip()[0] in "{[/":
            place = Place(name, error.lineno, part=f"column {error.colno}")
            raise BadInput(f"this is not valid JSON: {error.msg}.", place=place) from None
    return _read_yaml(text.replace("\xa0", " "), name, limits)


def _unique_keys(pairs: list[tuple[str, object]]) -> dict[str, object]:
    mapping: dict[str, object] = {}
    for key, value in pairs:
        if key in mapping:
            raise BadInput(f"the key {quoted(key)} is given twice in one place. Keep one.")
        mapping[key] = value
    return mapping


def _not_text(name: str) -> BadInput:
    return BadInput(f"{name} is not text. A tree is a YAML or JSON file.")


def _too_deep(name: str, limits: Limits) -> TooLarge:
    return TooLarge(f"{name} is nested too deeply: the limit for a tree's depth is {limits.tree_depth}.")


def _read_yaml(text: str, name: str, limits: Limits) -> object:
    try:
        return _Builder(yaml.parse(text, _LOADER), name, limits).document()
    except yaml.MarkedYAMLError as error:
        mark = error.problem_mark
        place = Place(name, mark.line + 1, part=f"column {mark.column + 1}") if mark else Place(name)
        tabbed = any(line.lstrip(" ").startswith("\t") for line in text.splitlines())
        hint = "Indent with spaces, not tabs." if tabbed else ""
        raise BadInput(f"this is not valid YAML: {error.problem}.", place=place, hint=hint) from None
    except (yaml.YAMLError, UnicodeError):
        raise _not_text(name) from None


class _Builder:
    """Builds a document from the parser's events, so that a file past the limits is refused as it is read."""

    def __init__(self, events: Iterator[yaml.Event], name: str, limits: Limits) -> None:
        self.events = events
        self.name = name
        self.limits = limits
        self.anchors: dict[str, tuple[object, int]] = {}
        self.size = 0

    def document(self) -> object:
        documents = [
            self.value(next(self.events), 0)
            for event in self.events
            if isinstance(event, yaml.DocumentStartEvent)
        ]
        filled = [document for document in documents if document is not None]
        if len(filled) > 1:
            raise BadInput(f"{self.name} holds {len(filled)} YAML documents. Give one tree a file.")
        return filled[0] if filled else None

    def fault(self, event: yaml.Event, cause: str) -> BadInput:
        return BadInput(
            cause, place=Place(self.name, event.start_mark.line + 1 if event.start_mark else None)
        )

    def grow(self, values: int) -> None:
        self.size += values
        if self.size > VALUES_PER_NODE * self.limits.tree_nodes:
            raise TooLarge(
                f"{self.name} is too large, counting aliases as expanded: "
                f"the limit for a tree is {self.limits.tree_nodes:,} nodes."
            )

    def value(self, event: yaml.Event, depth: int) -> object:
        if depth > 2 * self.limits.tree_depth + 8:
            raise _too_deep(self.name, self.limits)
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self.anchors:
                raise self.fault(event, f"*{event.anchor} is not defined above, or makes a cycle.")
            value, size = self.anchors[event.anchor]
            self.grow(size)
            return value
        before = self.size
        if isinstance(event, yaml.ScalarEvent):
            self.grow(1 + len(event.value) // 100)
            value = None if not event.style and event.value in _NULLS else event.value
        elif isinstance(event, yaml.SequenceStartEvent):
            value = [self.value(item, depth + 1) for item in self.members()]
        else:
            value = self.mapping(depth + 1)
        if isinstance(event, yaml.NodeEvent) and event.anchor:
            self.anchors[event.anchor] = value, self.size - before
        return value

    def members(self) -> Iterator[yaml.Event]:
        self.grow(1)
        while not isinstance(event := next(self.events), yaml.CollectionEndEvent):
            yield event

    def mapping(self, depth: int) -> dict[str, object]:
        mapping: dict[str, object] = {}
        merged: list[object] = []
        for event in self.members():
            if not isinstance(event, yaml.ScalarEvent):
                raise self.fault(event, "a key must be plain text.")
            if event.value in mapping:
                raise self.fault(event, f"the key {quoted(event.value)} is given twice. Keep one.")
            value = self.value(next(self.events), depth)
            if event.value == "<<" and not event.style:
                merged += value if isinstance(value, list) else [value]
            else:
                mapping[event.value] = value
        for defaults in merged:
            if not isinstance(defaults, dict):
                raise BadInput('"<<" merges keys, so it needs an alias of a mapping.', place=Place(self.name))
            self.grow(len(defaults))
            mapping = defaults | mapping
        return mapping
