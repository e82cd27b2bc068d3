"""Delimited text as records, with the separator found from the content."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from agentgauge.errors import BadInput
from agentgauge.formats.base import InputFile, once_per_file
from agentgauge.formats.cells import is_number
from agentgauge.formats.sizes import RowSize
from agentgauge.formats.text import CUT_OFF, chunks, head_lines
from agentgauge.wording import quoted

Row = tuple[int, list[str]]

# Text is cleaned in pieces that stay in the processor's cache, and split in stretches that are worth a call.
PIECE_BYTES = 1 << 17
_PIECES_A_STRETCH = 8
_SEPARATORS = "\t;,|"
_NAMED = {"tab": "\t", "\\t": "\t", "comma": ",", "semicolon": ";", "space": " "}
_NO_SEPARATOR = "\x1f"
_SAMPLE_LINES, _SAMPLE_LETTERS = 60, 1 << 14
_CLOSE_IT = "Close any quote that opens here, or split the row"
_WRAPPED = re.compile(r'^"((?:[^"\n]|"")*+)"([;,\t]*)$', re.MULTILINE)
# The detector takes far more than linear time over a long stretch without separators.
_LONG_TEXT = re.compile(r'([^\t;,|"\n]{32})[^\t;,|"\n]+')
_BOLD = re.compile(r"\*\*([^*|\n]+)\*\*")
_BARE_CELL = r"[A-Za-z0-9_.&@+%()/ -]*+"
_MARKDOWN_RULE = re.compile(r"^[ |:]*-[ |:-]*$", re.MULTILINE)


class Piece(NamedTuple):
    """Whole rows of text, each with its line end, and the number of the first line."""

    first: int
    text: str


@dataclass(frozen=True)
class Dialect:
    """How a text separates its cells. `wrapped` is for a file whose whole lines a spreadsheet has put in quotes."""

    separator: str
    wrapped: bool = False

    def prepare(self, text: str) -> str:
        if self.wrapped:
            text = _WRAPPED.sub(self._unwrapped, text)
        return _BOLD.sub(r"\1", _MARKDOWN_RULE.sub("", text)) if self.separator == "|" else text

    def unpadded(self, text: str) -> str:
        """Drop the spaces that a cell starts with, where they would hide its quote or pass for separators."""
        if self.separator != " " and not ('"' in text and ' "' in text):
            return text
        start = rf"(?<![^{re.escape(self.separator)}\n])"
        return re.sub(rf'{start}(?: *+((?:"[^"]*+"?)++)| ++)', r"\1", text)

    def whole_rows(self, text: str) -> int:
        """Where the first row with a quote that is never closed starts, or else the text's length."""
        if '"' not in text:
            return len(text)
        inside = rf"[^{re.escape(self.separator)}\n]"
        quote = rf'(?<!{inside})(?:"[^"]*+")++(?!")|(?<={inside})"'
        found = re.match(rf'(?:[^"\n]*+(?:(?:{quote})[^"\n]*+)*+\n)*+', text)
        return found.end() if found else 0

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
    if plain := _only_separator(sample[:_SAMPLE_LINES]):
        return Dialect(plain, wrapped)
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


def _only_separator(sample: list[str]) -> str | None:
    """The separator of rows of one width that hold nothing but bare words and numbers. It needs no detector."""
    for separator in _SEPARATORS if sample else ():
        if count := sample[0].count(separator):
            row = re.compile(f"{_BARE_CELL}(?:{re.escape(separator)}{_BARE_CELL}){{{count}}}")
            return separator if all(map(row.fullmatch, sample)) else None
    return None


def stretches(file: InputFile, after: int, width: int) -> Iterator[list[Piece]]:
    """The rows past line `after`, in stretches of pieces that suit a table of that `width`. The first is short."""
    held: list[Piece] = []
    size, enough = 0, 1
    for piece in _whole_rows(file, after, PIECE_BYTES * min(max(width // 32, 1), 32)):
        held.append(piece)
        if (size := size + len(piece.text)) >= enough:
            yield held
            held, size, enough = [], 0, _PIECES_A_STRETCH * PIECE_BYTES
    if held:
        yield held


def rows_in(piece: Piece, separator: str) -> list[Row]:
    from agentgauge.formats.tables.arrow import split_rows

    return split_rows(*piece, separator)


def delimited_rows(file: InputFile) -> Iterator[Row]:
    separator = dialect_of(file).separator
    for piece in _whole_rows(file, 0, PIECE_BYTES):
        yield from rows_in(piece, separator)


def sample_rows(file: InputFile) -> list[Row]:
    """The first rows, each with the number of its last line. Nothing in them is refused."""
    if not (lines := head_lines(file)):
        return []
    dialect = dialect_of(file)
    text = dialect.unpadded(dialect.prepare("\n".join(lines)) + "\n")
    closed = text if dialect.whole_rows(text) == len(text) else f'{text}"\n'
    rows = rows_in(Piece(1, closed), dialect.separator)
    lasts = [*(line - 1 for line, _ in rows[1:]), len(lines)]
    return [(last, cells) for last, (_, cells) in zip(lasts, rows, strict=True)]


def _whole_rows(file: InputFile, after: int, size: int) -> Iterator[Piece]:
    """The text past line `after`, cut only between rows. A cell in quotes may hold line breaks."""
    dialect = dialect_of(file)
    unclosed: list[str] = []
    line, row = 0, RowSize(file, 0)
    for first, raw in chunks(file, size):
        *skipped, text = dialect.prepare(raw).split("\n", max(after - first + 1, 0))
        # A piece that starts within quotes is read as if they opened there.
        opening = '"' if unclosed else ""
        text = dialect.unpadded(opening + text)
        end = dialect.whole_rows(text)
        whole, rest = text[len(opening) : end], text[max(end, len(opening)) :]
        if whole:
            yield Piece(line if unclosed else first + len(skipped), "".join([*unclosed, whole]))
            unclosed.clear()
        if rest:
            if not unclosed:
                line = first + len(skipped) + whole.count("\n")
                row = RowSize(file, line, _CLOSE_IT)
            row.add(rest)
            unclosed.append(rest)
    if unclosed:
        if not _is_cut_off(file, "".join(unclosed)[:-1].split("\n")):
            raise file.refusal("a quote opens here and is never closed. Close it, or remove it.", line)
        file.warn("cut_off", CUT_OFF, line)


def _is_cut_off(file: InputFile, lines: list[str]) -> bool:
    """Whether the lines from an open quote to the file's end are one row, and not rows after a stray quote."""
    if len(lines) == 1:
        return True
    widths = Counter(len(cells) for _, cells in sample_rows(file) if any(cells))
    separators, separator = max(widths, key=widths.__getitem__, default=1) - 1, dialect_of(file).separator
    rows = sum(line.count(separator) >= separators for line in lines[1:])
    return file.source.unended and 2 * rows < len(lines) - 1


def _is_one_column(sample: list[str]) -> bool:
    """Whether the sample is numbers under a single name, where a comma is no separator."""
    names = [line for line in sample if not is_number(line.strip('"'))]
    return 0 < len(names) < len(sample) and not any(mark in name for name in names for mark in _SEPARATORS)
