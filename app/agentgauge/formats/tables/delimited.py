"""Delimited text as records, with the separator found from the content."""

import csv
import re
from collections import Counter, deque
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING

from agentgauge.errors import BadInput
from agentgauge.formats.base import InputFile, once_per_file
from agentgauge.formats.cells import is_number
from agentgauge.formats.sizes import RowSize
from agentgauge.formats.source import CHUNK_BYTES
from agentgauge.formats.text import CUT_OFF, chunks, head_lines
from agentgauge.wording import quoted

if TYPE_CHECKING:
    from _csv import Reader

Row = tuple[int, list[str]]

_SEPARATORS = "\t;,|"
_NAMED = {"tab": "\t", "\\t": "\t", "comma": ",", "semicolon": ";", "space": " "}
_NO_SEPARATOR = "\x1f"
_SAMPLE_LINES, _SAMPLE_LETTERS = 60, 1 << 14
_CLOSE_IT = "Close any quote that opens here, or split the row"
_WRAPPED = re.compile(r'^"((?:[^"\n]|"")*+)"([;,\t]*)$', re.MULTILINE)
# The detector takes far more than linear time over a long stretch without separators.
_LONG_TEXT = re.compile(r'([^\t;,|"\n]{32})[^\t;,|"\n]+')
_BOLD = re.compile(r"\*\*([^*|\n]+)\*\*")
_MARKDOWN_RULE = re.compile(r"^[ |:]*-[ |:-]*$", re.MULTILINE)


@dataclass(frozen=True)
class Dialect:
    """How a text separates its cells. `wrapped` is for a file whose whole lines a spreadsheet has put in quotes."""

    separator: str
    wrapped: bool = False

    def prepare(self, text: str) -> str:
        if self.wrapped:
            text = _WRAPPED.sub(self._unwrapped, text)
        return _BOLD.sub(r"\1", _MARKDOWN_RULE.sub("", text)) if self.separator == "|" else text

    def _unwrapped(self, line: re.Match[str]) -> str:
        # A row with only its first cell filled has the separator after its quotes.
        return line[0] if self.separator in line[2] else line[1].replace('""', '"')


@once_per_file
def dialect_of(file: InputFile) -> Dialect:
    sample = [line for line in head_lines(file) if line.strip()]
    wrapped = any(map(_WRAPPED.match, sample))
    if file.options.delimiter:
        return Dialect(_checked(file.options.delimiter), wrapped)
    if sample and (told := re.fullmatch(r'"?sep=(.)"?[,;\t]*', sample[0])) and told[1] not in '" ':
        return Dialect(told[1])
    if _is_one_column(sample):
        return Dialect(_NO_SEPARATOR)
    from clevercsv import Detector

    text = _LONG_TEXT.sub(r"\1", "\n".join(sample[:_SAMPLE_LINES]))[:_SAMPLE_LETTERS]
    found = Detector().detect(Dialect(_NO_SEPARATOR, wrapped).prepare(text), delimiters=_SEPARATORS)
    return Dialect(found.delimiter, wrapped) if found and found.delimiter else Dialect(_NO_SEPARATOR)


def _checked(delimiter: str) -> str:
    separator = _NAMED.get(delimiter.lower(), delimiter)
    if len(separator) != 1 or separator in '"\r\n\0':
        cause = f"{quoted(delimiter)} is not a delimiter. Give one character, or tab or space."
        raise BadInput(cause, field="delimiter")
    return separator


def stretches(
    file: InputFile, after: int = 0, size: int = CHUNK_BYTES
) -> Iterator[tuple[int, str] | list[Row]]:
    """The text past line `after`. A stretch without quotes is left whole, for a faster split."""
    dialect = dialect_of(file)
    texts = ((first, dialect.prepare(text)) for first, text in chunks(file, size))
    for first, text in texts:
        if first <= after:
            *skipped, text = text.split("\n", after - first + 1)
            first += len(skipped)
        if '"' in text or (text and dialect.separator == " "):
            yield list(_quoted_rows(file, first, text, texts))
        elif text:
            yield first, text


def split_rows(first: int, text: str, separator: str) -> list[Row]:
    """The rows of a stretch without quotes."""
    numbered = enumerate(text[:-1].split("\n"), first)
    return [(number, list(map(str.strip, line.split(separator)))) for number, line in numbered]


def delimited_rows(file: InputFile) -> Iterator[Row]:
    separator = dialect_of(file).separator
    for stretch in stretches(file):
        yield from stretch if isinstance(stretch, list) else split_rows(*stretch, separator)


def sample_rows(file: InputFile) -> list[Row]:
    """The first rows, each with the number of its last line. Nothing in them is refused."""
    dialect = dialect_of(file)
    reader = _reader(iter(dialect.prepare("\n".join(head_lines(file))).split("\n")), dialect)
    rows = []
    with suppress(csv.Error):
        for cells in reader:
            rows.append((reader.line_num, [cell.strip() for cell in cells]))
    return rows


def _quoted_rows(file: InputFile, first: int, text: str, more: Iterator[tuple[int, str]]) -> Iterator[Row]:
    """The rows that start in `text`. A cell with line breaks may draw on `more`."""
    waiting = deque(text[:-1].split("\n"))
    taken: list[str] = []
    measured = 0

    def feed() -> Iterator[str]:
        nonlocal measured
        while True:
            if not waiting:
                if not measured:
                    size = RowSize(file, line, _CLOSE_IT)
                size.add("\n".join(taken[measured:]))
                measured = len(taken)
                if (following := next(more, None)) is None:
                    raise EOFError
                waiting.extend(following[1][:-1].split("\n"))
            taken.append(waiting.popleft())
            yield taken[-1]

    reader = _reader(feed(), dialect_of(file))
    while waiting:
        line = first + reader.line_num
        taken.clear()
        measured = 0
        try:
            yield line, list(map(str.strip, next(reader)))
        except (csv.Error, EOFError) as error:
            if isinstance(error, csv.Error) or not _is_cut_off(file, taken):
                cause = "a quote opens here and is never closed. Close it, or remove it."
                raise file.refusal(cause, line) from None
            file.warn("cut_off", CUT_OFF, line)


def _is_cut_off(file: InputFile, lines: list[str]) -> bool:
    """Whether the lines from an open quote to the file's end are one row, and not rows after a stray quote."""
    if len(lines) == 1:
        return True
    widths = Counter(len(cells) for _, cells in sample_rows(file) if any(cells))
    separators, separator = max(widths, key=widths.__getitem__, default=1) - 1, dialect_of(file).separator
    rows = sum(line.count(separator) >= separators for line in lines[1:])
    return file.source.unended and 2 * rows < len(lines) - 1


def _reader(lines: Iterator[str], dialect: Dialect) -> "Reader":
    # Rows have a limit of their own.
    csv.field_size_limit(2**31 - 1)
    return csv.reader((line + "\n" for line in lines), delimiter=dialect.separator, skipinitialspace=True)


def _is_one_column(sample: list[str]) -> bool:
    """Whether the sample is numbers under a single name, where a comma is no separator."""
    names = [line for line in sample if not is_number(line.strip('"'))]
    return 0 < len(names) < len(sample) and not any(mark in name for name in names for mark in _SEPARATORS)
