"""Delimited text as records, with the separator found from the content."""

import csv
import re
from collections import Counter, deque
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from agentgauge.errors import BadInput
from agentgauge.formats.base import InputFile, once_per_file
from agentgauge.formats.cells import is_number
from agentgauge.formats.source import CHUNK_BYTES
from agentgauge.formats.text import CUT_OFF, chunks, head_lines
from agentgauge.wording import quoted

if TYPE_CHECKING:
    from _csv import Reader

Row = tuple[int, list[str]]

# Where two fit equally well the earlier wins: commas also occur in numbers and in prose.
_SEPARATORS = "\t;,|"
_NAMED = {"tab": "\t", "\\t": "\t", "comma": ",", "semicolon": ";", "space": " "}
_NO_SEPARATOR = "\x1f"
_LONGEST_CELL = 1 << 24
_WRAPPED = re.compile(r'^"((?:[^"\n]|"")*+)"[;,\t]*$', re.MULTILINE)
_MARKDOWN_RULE = re.compile(r"^[ |:]*-[ |:-]*$", re.MULTILINE)


@dataclass(frozen=True)
class Dialect:
    """`wrapped` is for a file whose whole lines a spreadsheet has put in quotes.

    `rival` is another separator that fits as well.
    """

    separator: str
    wrapped: bool = False
    rival: str | None = None

    def prepare(self, text: str) -> str:
        if self.wrapped:
            text = _WRAPPED.sub(lambda line: line[1].replace('""', '"'), text)
        return _MARKDOWN_RULE.sub("", text) if self.separator == "|" else text


@once_per_file
def dialect_of(file: InputFile) -> Dialect:
    sample = [line for line in head_lines(file) if line.strip()]
    separators = _SEPARATORS
    if file.options.delimiter:
        separators = _checked(file.options.delimiter)
    elif sample and (told := re.fullmatch(r'"?sep=(.)"?[,;\t]*', sample[0])) and told[1] not in '" ':
        return Dialect(told[1])
    elif _is_one_column(sample):
        return Dialect(_NO_SEPARATOR)
    wrappings = (False, True) if any(map(_WRAPPED.match, sample)) else (False,)
    dialects = [Dialect(separator, wrapped) for wrapped in wrappings for separator in separators]
    fits = {dialect: _fit(sample, dialect) for dialect in dialects}
    best = max(fits, key=fits.__getitem__)
    rivals = (it.separator for it in fits if it.separator != best.separator and fits[it] == fits[best])
    return replace(best, rival=next(rivals, None)) if fits[best][0] == len(sample) else best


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
    if dialect.rival:
        used, rival = (repr(mark)[1:-1] for mark in (dialect.separator, dialect.rival))
        file.warn(f'cells were split at "{used}", but "{rival}" fits as well. To choose, set --delimiter.')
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
    try:
        for cells in reader:
            rows.append((reader.line_num, [cell.strip() for cell in cells]))
    except csv.Error:
        pass
    return rows


def _quoted_rows(file: InputFile, first: int, text: str, more: Iterator[tuple[int, str]]) -> Iterator[Row]:
    """The rows that start in `text`. A cell with line breaks may draw on `more`."""
    waiting = deque(text[:-1].split("\n"))
    taken: list[str] = []

    def feed() -> Iterator[str]:
        while True:
            if not waiting:
                if (following := next(more, None)) is None:
                    raise EOFError
                waiting.extend(following[1][:-1].split("\n"))
            taken.append(waiting.popleft())
            yield taken[-1]

    reader = _reader(feed(), dialect_of(file))
    while waiting:
        line = first + reader.line_num
        taken.clear()
        try:
            yield line, list(map(str.strip, next(reader)))
        except (csv.Error, EOFError) as error:
            if isinstance(error, csv.Error) or not _is_cut_off(file, taken):
                cause = "a quote opens here and is never closed. Close it, or remove it."
                raise file.refusal(cause, line) from None
            file.warn(CUT_OFF, line)


def _is_cut_off(file: InputFile, lines: list[str]) -> bool:
    """Whether the lines from an open quote to the file's end are one row, and not rows after a stray quote."""
    if len(lines) == 1:
        return True
    widths = Counter(len(cells) for _, cells in sample_rows(file) if any(cells))
    separators, separator = max(widths, key=widths.__getitem__, default=1) - 1, dialect_of(file).separator
    rows = sum(line.count(separator) >= separators for line in lines[1:])
    return file.source.unended and 2 * rows < len(lines) - 1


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
