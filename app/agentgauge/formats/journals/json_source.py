"""The objects of a JSON journal: one a line, in a list, or in a list under a key."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import chain, islice
from typing import Any

from agentgauge.errors import BadInput
from agentgauge.formats.base import InputFile
from agentgauge.formats.journals.fields import DECODER, Fields, as_json, parse_json
from agentgauge.formats.journals.logs import first_log_lines, log_lines
from agentgauge.formats.journals.runs import Entry, Skipped
from agentgauge.formats.json_text import JsonStream, json_objects, json_start
from agentgauge.formats.text import head
from agentgauge.wording import quoted

Fits = Callable[[Fields], bool]

_LAST_COMMAS = re.compile(r",\s*+\},?$|\},$")
_SAMPLE = 200
_DEPTH = 4
# Looking for these first spares every other JSON file from being walked.
_TELLING = re.compile(r'"(kind|event[ _-]?(name)?|text|content|utterance|message)\\?"\s*:', re.IGNORECASE)


def holds(file: InputFile, fits: Fits) -> bool:
    told = not {"kind", "text"}.isdisjoint(file.options.roles.values())
    return (told or bool(_TELLING.search(head(file)))) and any(map(fits, _sample(file, fits)))


def usual_keys(file: InputFile, fits: Fits) -> list[str]:
    """The keys that most of the first objects have. One event's `build` is not the journal's variant."""
    sample = _sample(file, fits)
    return [key for key, times in Counter(chain.from_iterable(sample)).items() if 2 * times > len(sample)]


def json_entries(file: InputFile, fits: Fits) -> Iterator[Entry]:
    if any(fits(found) for text in first_log_lines(file) if (found := _object_on(text))) and _is_lines(file):
        return _by_line(file)
    if json_start(file)[:1] not in ("[", "{"):
        return iter(())
    return _in_documents(file, fits)


def _sample(file: InputFile, fits: Fits) -> list[Fields]:
    sample = []
    try:
        for _, entry in islice(json_entries(file, fits), _SAMPLE):
            if not isinstance(entry, Skipped):
                sample.append(entry)
    except BadInput:  # said when the file is read, by this format or by the one that takes it
        pass
    return sample


def _is_lines(file: InputFile) -> bool:
    """A list or a wrapper that happens to have an object on each line opens with a line of its own."""
    first = json_start(file).partition("\n")[0].rstrip()
    return not (first.endswith(("[", "{")) or re.match(r'\[\s*\{\s*"', first))


def _object_on(text: str) -> dict[str, Any] | None:
    found = parse_json(text)
    if found is None:
        found = parse_json(_LAST_COMMAS.sub("}", text))
    return found if isinstance(found, dict) else None


def _by_line(file: InputFile) -> Iterator[Entry]:
    for line, text in log_lines(file):
        if (found := _object_on(text)) is not None:
            yield line, found
        elif not text.startswith("//"):
            yield line, Skipped(text, "it is not a whole JSON object")


def _in_documents(file: InputFile, fits: Fits) -> Iterator[Entry]:
    stream = JsonStream(file, DECODER)
    if stream.peek() == "[":
        while stream.peek() == "[":
            yield from _items(stream)
        return
    entries = _first_list(stream, fits)
    if (first := next(entries, None)) is None:
        yield from json_objects(file, DECODER)
        return
    yield from chain([first], entries)
    if stream.peek():
        cause = "a second JSON document starts here. Give each journal a file of its own."
        raise file.refusal(cause, stream.line)


def _first_list(stream: JsonStream, fits: Fits) -> Iterator[Entry]:
    read = None
    for key, entries in _lists(stream, fits, _DEPTH):
        if read is None:
            read = key
            yield from entries
        else:
            stream.file.warn(f"only the list {quoted(read)} was read, not {quoted(key)} as well.")


def _lists(stream: JsonStream, fits: Fits, depth: int) -> Iterator[tuple[str, Iterator[Entry]]]:
    """The lists of events within an object, by key."""
    for key in stream.keys():  # noqa: SIM118
        if stream.peek() == "{" and depth:
            yield from _lists(stream, fits, depth - 1)
        elif stream.peek() == "[":
            items = _items(stream)
            first = list(islice(items, _SAMPLE))
            if any(fits(entry) for _, entry in first if not isinstance(entry, Skipped)):
                yield key, chain(first, items)
            for _ in items:
                pass
        else:
            stream.value()


def _items(stream: JsonStream) -> Iterator[Entry]:
    stream.take("[")
    while not stream.take("]"):
        if not stream.peek():
            raise stream.file.refusal(
                "the JSON list is cut short. Is the file still being written?", stream.line
            )
        line, item = stream.line, stream.value()
        yield line, item if isinstance(item, dict) else Skipped(as_json(item), "it is not a JSON object")
