"""JSON read a value at a time, so that a large document is never held whole."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from agentgauge.errors import BadInput, TooLarge
from agentgauge.formats.base import InputFile
from agentgauge.formats.sizes import RowSize, check_table, most_values
from agentgauge.formats.source import CHUNK_BYTES
from agentgauge.formats.text import CUT_OFF, chunks, head, pieces

_BETWEEN = re.compile(r"(?:[\s,]+|//[^\n]*\n)*")
_LIST_CUT_SHORT = "the JSON list is cut short. Is the file still being written?"
_PLAIN = json.JSONDecoder(strict=False)
# Numbers stay the text that was typed: 1.10 may be a name, and a seed may have twenty digits.
AS_TYPED = json.JSONDecoder(strict=False, parse_float=str, parse_int=str, parse_constant=str)
AS_FLOATS = json.JSONDecoder(strict=False, parse_int=float)


def json_start(file: InputFile) -> str:
    """The start of the text, past any blank lines and `//` comments."""
    text = head(file)
    return text[_skip(text, 0) :]


def json_objects(file: InputFile, decoder: json.JSONDecoder = _PLAIN) -> Iterator[tuple[int, dict[str, Any]]]:
    """The objects of a JSON Lines file, or of one JSON list, each with the line that it starts on."""
    for numbers, objects in json_batches(file, decoder):
        yield from zip(numbers, objects, strict=True)


def json_batches(
    file: InputFile, decoder: json.JSONDecoder
) -> Iterator[tuple[list[int], list[dict[str, Any]]]]:
    """As `json_objects`, many at a time."""
    done = 0
    if json_start(file).startswith("{"):
        # A line that is too long may yet be many objects.
        with suppress(TooLarge):
            for first, text in chunks(file):
                if (batch := _one_a_line(first, text, decoder)) is None:
                    break
                yield batch
                done = first + text.count("\n") - 1
            else:
                return
    numbers: list[int] = []
    objects: list[dict[str, Any]] = []
    stream, begun = JsonStream(file, decoder, after=done), 0
    for line, found in _any_layout(stream):
        numbers.append(line)
        objects.append(found)
        if len(objects) == 10_000 or stream.passed - begun > 4 * CHUNK_BYTES:
            yield numbers, objects
            numbers, objects, begun = [], [], stream.passed
    if objects:
        yield numbers, objects


class JsonStream:
    """A cursor in a JSON text. Commas between values are not checked, so a trailing one does no harm.

    `passed` counts the characters behind the cursor.
    """

    def __init__(self, file: InputFile, decoder: json.JSONDecoder = _PLAIN, after: int = 0) -> None:
        self.file = file
        self.line = after + 1
        self.passed = 0
        self._decoder = decoder
        self._most_values = most_values(file.limits)
        self._pieces = (text for first, text in chunks(file) if first > after) if after else pieces(file)
        self._text = ""
        self._at = 0

    def peek(self) -> str:
        """The character that the next value starts with; empty at the end."""
        while True:
            self._move(_skip(self._text, self._at))
            if self._at + 200 < len(self._text) or not self._draw():
                return self._text[self._at : self._at + 1]

    def take(self, character: str) -> bool:
        found = self.peek() == character
        self._at += found
        return found

    def value(self) -> Any:
        """The next value, whole. One past the limit of a row is refused, and the cursor stays before it."""
        self.peek()
        while True:
            try:
                found, end = self._decoder.raw_decode(self._text, self._at)
            except json.JSONDecodeError as error:
                cut_short = error.pos > len(self._text) - 20 or error.msg.startswith("Unterminated")
                if cut_short:
                    self._check_size(len(self._text))
                if not (cut_short and self._draw()):
                    raise self._refusal(error, cut_short) from None
            except (RecursionError, ValueError):
                raise self.file.refusal(
                    "this JSON is too deep, or has too long a number.", self.line
                ) from None
            else:
                if end - self._at > self._most_values:
                    self._check_size(end)
                self._move(end)
                return found

    def keys(self) -> Iterator[str]:
        """Enter an object and yield its keys. The caller reads each key's value before the next."""
        if not self.take("{"):
            raise self.file.refusal("a JSON object should start here.", self.line)
        keys = 0
        while not self.take("}"):
            check_table(self.file, keys := keys + 1)
            key = self.value()
            if not isinstance(key, str) or not self.take(":"):
                raise self.file.refusal("a name in quotes and a colon should stand here.", self.line)
            yield key

    def items(self) -> Iterator[tuple[int, Any]]:
        """Enter a list and yield its values, each with the line that it starts on."""
        self.take("[")
        while not self.take("]"):
            if not self.peek():
                raise self.file.refusal(_LIST_CUT_SHORT, self.line)
            yield self.line, self.value()

    def is_on_unended_line(self) -> bool:
        """Whether all that is left is a last line without a line end."""
        return self.file.source.unended and self._text.count("\n", self._at) <= 1 and not self._draw()

    def _check_size(self, end: int) -> None:
        RowSize(self.file, self.line).add(self._text[self._at : end])

    def _move(self, to: int) -> None:
        self.passed += to - self._at
        self.line += self._text.count("\n", self._at, to)
        self._at = to

    def _draw(self) -> bool:
        """Double the text in hand, so that a long value is parsed only a few times."""
        drawn = [self._text[self._at :]]
        size = 0
        while size <= len(drawn[0]) and (piece := next(self._pieces, None)) is not None:
            drawn.append(piece)
            size += len(piece)
        if size:
            self._text, self._at = "".join(drawn), 0
        return size > 0

    def _refusal(self, error: json.JSONDecodeError, cut_short: bool) -> BadInput:
        if cut_short and (error.msg.startswith("Unterminated") or not self._text[error.pos :].strip()):
            cause = "the JSON that starts here is cut short. Is the file still being written?"
            return self.file.refusal(cause, self.line)
        line = self.line + self._text.count("\n", self._at, error.pos)
        return self.file.refusal(f"this is not valid JSON ({error.msg.removesuffix(' at')}).", line)


def _skip(text: str, start: int) -> int:
    between = _BETWEEN.match(text, start)
    return between.end() if between else start


def _one_a_line(
    first: int, text: str, decoder: json.JSONDecoder
) -> tuple[list[int], list[dict[str, Any]]] | None:
    """The usual layout, parsed in one call; None for anything else."""
    lines = text[:-1].split("\n")
    numbers = [number for number, line in enumerate(lines, first) if line]
    try:
        objects = decoder.decode(f"[{','.join(filter(None, lines))}]")
    except (RecursionError, ValueError):
        return None
    return (numbers, objects) if len(objects) == len(numbers) and set(map(type, objects)) <= {dict} else None


def _any_layout(stream: JsonStream) -> Iterator[tuple[int, dict[str, Any]]]:
    listed = stream.take("[")
    while start := stream.peek():
        if listed and stream.take("]"):
            listed = stream.take("[")
            continue
        if start != "{":
            raise stream.file.refusal('a JSON object, such as {"score": 1}, should start here.', stream.line)
        line = stream.line
        try:
            found = stream.value()
        except BadInput as refusal:
            if listed or line == 1 or isinstance(refusal, TooLarge) or not stream.is_on_unended_line():
                raise
            stream.file.warn("cut_off", CUT_OFF, line)
            return
        yield line, found
    if listed:
        raise stream.file.refusal(_LIST_CUT_SHORT, stream.line)
