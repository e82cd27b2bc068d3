"""The events of a JSON journal: one a line, in a list, or nested anywhere in a document."""

import re
from collections import Counter
from collections.abc import Generator, Iterable, Iterator
from decimal import Decimal
from functools import cache
from itertools import chain, islice
from typing import Any, TypeVar

from agentgauge.errors import BadInput, TooLarge
from agentgauge.formats.base import InputFile, once_per_file
from agentgauge.formats.journals.columns import Columns
from agentgauge.formats.journals.copies import without_copies
from agentgauge.formats.journals.fields import DECODER, Fields, first_log_lines, log_lines, opened, parse_json
from agentgauge.formats.journals.runs import Entry, Skipped
from agentgauge.formats.journals.threads import Items, ThreadFinder, entry_of
from agentgauge.formats.journals.turns import message_of
from agentgauge.formats.json_text import JsonStream, json_objects, json_start
from agentgauge.formats.sizes import check_table, check_unpacked, most_values, too_long
from agentgauge.formats.source import CHUNK_BYTES
from agentgauge.formats.text import head, pieces
from agentgauge.records.runs import plain_name
from agentgauge.wording import quoted

EVENTS, CHAT = "events", "chat"

T = TypeVar("T")

_Numbered = tuple[int, Any]

_LAST_COMMAS = re.compile(r",\s*+\},?$|\},$")
_SAMPLE, _SAMPLE_BYTES = 200, 4 * CHUNK_BYTES
# About what a value takes in memory, with its key.
_BYTES_A_VALUE = 200
# Objects down to this depth are read a key at a time, so that a list in them need not be held whole.
_DEPTH = 6
# A list of more events than this is the journal, and is passed on as it is read.
_LONG = 20_000
# Looking for these first spares every other JSON file from being walked.
_JOURNAL_KEYS = re.compile(
    r'"(kind|event[ _-]?(name)?|text|content|utterance|message|speech|statement|dialogue|msg|parts)\\?"\s*:',
    re.IGNORECASE,
)
_RUN_KEYS = ("variant", "run", "run id", "seed", "trial", "scenario", "task id")
# Numbers that say where in a game a row is, and measure nothing. `lc` is the version of LangChain's wrapper.
_COUNTER = re.compile(
    r"(round|day|night|turn|phase|step|tick|message)?(number|num|no|id|index|idx)?|time(stamp)?|ts|lc|createdat"
)


@once_per_file
def sample_of(file: InputFile) -> tuple[str, list[Fields]]:
    """The file's format, `EVENTS`, `CHAT` or neither, and its first events."""
    if json_start(file)[:1] not in ("[", "{") and not any(map(_object_on, first_log_lines(file))):
        return "", []
    source = JsonSource(file)
    sample: list[Fields] = []
    try:
        for _, entry in _sampled(file, source.entries()) if _may_hold_events(file) else ():
            if not isinstance(entry, Skipped):
                sample.append(entry)
    except TooLarge:
        raise
    except BadInput:
        pass  # A fault is told when the file is read, by this format or by the one that takes it.
    return source.format, sample


def _sampled(file: InputFile, items: Iterator[T]) -> Iterator[T]:
    """The first few, and fewer where they are large."""
    begun = None
    for item in islice(items, _SAMPLE):
        yield item
        begun = begun or file.bytes_read
        if file.bytes_read - begun > _SAMPLE_BYTES:
            return


def usual_keys(file: InputFile) -> list[str]:
    """The keys that most of the first events have. One event's `build` is not the journal's variant."""
    _, sample = sample_of(file)
    return [key for key, times in Counter(chain.from_iterable(sample)).items() if 2 * times > len(sample)]


def _may_hold_events(file: InputFile) -> bool:
    if file.options.format or not {"kind", "text"}.isdisjoint(file.options.roles.values()):
        return True
    return bool(_JOURNAL_KEYS.search(head(file))) or any(map(_JOURNAL_KEYS.search, islice(pieces(file), 4)))


class JsonSource:
    """One pass over a file. `format` is set once an event or a turn has been met, even if a fault follows."""

    def __init__(self, file: InputFile) -> None:
        self.format = ""
        self._file = file
        self._columns = cache(lambda keys: Columns.among(file, keys))
        placing = [key for key, role in file.options.roles.items() if role in (*_RUN_KEYS, "task")]
        self._finder = ThreadFinder(self._is_event, (*placing, *_RUN_KEYS))
        self._streamed: str | None = None
        self._values = 0

    def entries(self) -> Iterator[Entry]:
        file = self._file
        if _is_lines(file) and self._is_journal(map(_object_on, first_log_lines(file))):
            return self._flat(_by_line(file))
        stream = JsonStream(file, DECODER)
        if stream.peek() == "[":
            return self._in_rows(_in_lists(stream))
        return self._in_document(stream) if stream.peek() == "{" else iter(())

    def _is_event(self, fields: Fields) -> bool:
        check_table(self._file, len(fields))
        return opened(self._columns(tuple(fields)).event(fields))[1].is_event

    def _is_journal(self, items: Iterable[object]) -> bool:
        objects = [item for item in items if isinstance(item, dict)]
        found = EVENTS if any(map(self._is_event, objects)) else CHAT if any(map(message_of, objects)) else ""
        self.format = found or self.format
        return bool(found)

    def _flat(self, items: Iterable[_Numbered]) -> Iterator[Entry]:
        is_chat = self.format == CHAT
        for line, item in items:
            yield line, item if isinstance(item, Skipped) else entry_of(item, is_chat=is_chat)

    def _in_rows(self, rows: Iterator[_Numbered]) -> Iterator[Entry]:
        """Yield the entries of a list of rows.

        Rows that measure something are a table, whatever talk they hold, unless a journal is asked for.
        """
        first = Items(())
        try:
            for line, row in _sampled(self._file, rows):
                first.add(line, row)
        finally:
            is_journal = self._is_journal(first)
        rows = chain(zip(first.lines, first, strict=True), rows)
        if is_journal:
            yield from self._flat(rows)
        elif (self._file.options.format or not any(map(_measures, first))) and self._finder.threads(first):
            yield from self._nested(Items(self._held(rows)))

    def _in_document(self, stream: JsonStream) -> Iterator[Entry]:
        document = yield from self._object(stream, _DEPTH)
        if self._streamed is None:
            if not stream.peek():
                yield from self._nested(document)
            if stream.peek() or (not self.format and self._is_journal([document])):
                yield from self._in_rows(json_objects(self._file, DECODER))
        elif stream.peek():
            cause = "a second JSON document starts here. Give each journal a file of its own."
            raise self._file.refusal(cause, stream.line)
        elif others := self._finder.threads(document):
            self._leave_out(".".join(others[0].path))

    def _nested(self, document: object) -> Iterator[Entry]:
        """Yield the entries of the threads in a document.

        One object that looks like a turn, such as a prompt among settings, does not make a journal.
        """
        threads = self._finder.threads(document)
        if any(thread.listed for thread in threads) or sum(len(thread.entries) for thread in threads) > 1:
            self.format = CHAT if all(thread.is_chat for thread in threads) else EVENTS
            yield from without_copies(threads)

    def _object(self, stream: JsonStream, depth: int) -> Generator[Entry, None, dict[str, Any]]:
        """Returns the object that starts here, but for a long list of events, which it yields."""
        found: dict[str, Any] = {}
        for key in stream.keys():  # noqa: SIM118
            self._hold(key)
            if stream.peek() == "{" and depth:
                found[key] = yield from self._object(stream, depth - 1)
            elif stream.peek() == "[":
                found[key] = yield from self._list(stream.items(), key)
            else:
                found[key] = stream.value()
                self._hold(found[key])
        return found

    def _list(self, items: Iterator[_Numbered], key: str) -> Generator[Entry, None, Items]:
        first = Items(self._held(islice(items, _LONG)))
        if len(first) < _LONG:
            return first
        if not self._is_journal(first[:_SAMPLE]):
            if self._finder.threads(first[:_SAMPLE]):
                return Items(chain(zip(first.lines, first, strict=True), self._held(items)))
            if next(islice(items, most_values(self._file.limits), None), None):
                raise too_long(self._file, first.lines[0])
        elif self._streamed is None:
            self._streamed = key
            yield from self._flat(chain(zip(first.lines, first, strict=True), items))
        else:
            self._leave_out(key)
        for _ in items:
            pass
        return Items(())

    def _held(self, items: Iterable[_Numbered]) -> Iterator[_Numbered]:
        for item in items:
            self._hold(item[1])
            yield item

    def _hold(self, value: object) -> None:
        """Count what is kept until the document's end against the limit of a file."""
        waiting = [value]
        while waiting:
            found = waiting.pop()
            self._values += 1
            if isinstance(found, dict | list):
                waiting += found.values() if isinstance(found, dict) else found
        check_unpacked(self._file.name, self._values * _BYTES_A_VALUE, self._file.limits)

    def _leave_out(self, key: str) -> None:
        self._file.warn(
            "other_lists", f"only the list {quoted(self._streamed)} was read, not {quoted(key)} as well."
        )


def _measures(row: object) -> bool:
    return isinstance(row, dict) and any(
        isinstance(value, int | float | Decimal) and not _COUNTER.fullmatch(plain_name(key))
        for key, value in row.items()
    )


def _is_lines(file: InputFile) -> bool:
    # A list or a wrapper that happens to have an object on each line opens with a line of its own.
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


def _in_lists(stream: JsonStream) -> Iterator[_Numbered]:
    while stream.peek() == "[":
        yield from stream.items()
