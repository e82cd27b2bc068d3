"""Delimited text as records, with the separator found from the content."""

import csv
import re
from collections import Counter, deque
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

from agentgauge.formats.base import InputFile, once_per_file
from agentgauge.formats.cells import is_number
from agentgauge.formats.encodings import CHUNK_BYTES
from agentgauge.formats.text import chunks, head_lines

if TYPE_CHECKING:
    from _csv import Reader

Row = tuple[int, list[str]]

# Where two fit equally well the earlier wins: commas also occur in numbers and in prose.
_SEPARATORS = "\t;,|"
_NO_SEPARATOR = "\x1f"
_LONGEST_CELL = 1 << 24
_WRAPPED = re.compile(r'^"((?:[^"\n]|"")*+)"[;,\t]*$', re.MULTILINE)
_MARKDOWN_RULE = re.compile(r"^[ |:]*-[ |:-]*$", re.MULTILINE)


@dataclass(frozen=True)
class Dialect:
    """`wrapped` is for a file whose whole lines a spreadsheet has put in quotes."""

    separator: str
    wrapped: bool = False

    def prepare(self, text: str) -> str:
        if self.wrapped:
            text = _WRAPPED.sub(lambda line: line[1].replace('""', '"'), text)
        return _MARKDOWN_RULE.sub("", text) if self.separator == "|" else text


@once_per_file
def dialect_of(file: InputFile) -> Dialect:
    sample = [line for line in head_lines(file) if line.strip()]
    if sample and (told := re.fullmatch(r'"?sep=(.)"?[,;\t]*', sample[0])) and told[1] not in '" ':
        return Dialect(told[1])
    if _is_one_column(sample):
        return Dialect(_NO_SEPARATOR)
    wrappings = (False, True) if any(map(_WRAPPED.match, sample)) else (False,)
    dialects = [Dialect(separator, wrapped) for wrapped in wrappings for separator in _SEPARATORS]
    return max(dialects, key=lambda dialect: _fit(sample, dialect))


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
        if '"' in text:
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
    try:
        for cells in reader:
            rows.append((reader.line_num, [cell.strip() for cell in cells]))
    except csv.Error:
        pass
    return rows


def _quoted_rows(file: InputFile, first: int, text: str, more: Iterator[tuple[int, str]]) -> Iterator[Row]:
    """The rows that start in `text`. A cell with line breaks may draw on `more`."""
    waiting = deque(text[:-1].split("\n"))
    unclosed = "a quote opens here and is never closed. Close it, or remove it."

    def feed() -> Iterator[str]:
        while True:
            if not waiting:
                if (following := next(more, None)) is None:
                    raise file.refusal(unclosed, line)
                waiting.extend(following[1][:-1].split("\n"))
            yield waiting.popleft()

    reader = _reader(feed(), dialect_of(file))
    while waiting:
        line = first + reader.line_num
        try:
            yield line, list(map(str.strip, next(reader)))
        except csv.Error:
            raise file.refusal(unclosed, line) from None


def _reader(lines: Iterator[str], dialect: Dialect) -> "Reader":
    csv.field_size_limit(_LONGEST_CELL)
    return csv.reader((line + "\n" for line in lines), delimiter=dialect.separator, skipinitialspace=True)


def _fit(sample: list[str], dialect: Dialect) -> tuple[int, int]:
    """How many rows have the commonest width above one; then, how few cells are left holding quotes."""
    try:
        rows = list(_reader(iter(dialect.prepare("\n".join(sample)).split("\n")), dialect))
    except csv.Error:
        return 0, 0
    split = [cells for cells in rows if len(cells) > 1 and any(cells[1:])]
    widths = Counter(map(len, split))
    return max(widths.values(), default=0), -sum('"' in cell for cells in split[:5] for cell in cells)


def _is_one_column(sample: list[str]) -> bool:
    """Numbers under a single name, where a comma is therefore no separator."""
    names = [line for line in sample if not is_number(line.strip('"'))]
    return 0 < len(names) < len(sample) and not any(mark in name for name in names for mark in _SEPARATORS)
