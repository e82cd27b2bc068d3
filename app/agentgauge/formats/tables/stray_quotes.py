"""Finds rows that two stray quotes have turned into the text of one cell."""

import re
from collections.abc import Sequence
from itertools import pairwise

from agentgauge.formats.base import InputFile
from agentgauge.formats.tables.delimited import Piece, Row

_IN_QUOTES = re.compile(r'"[^"]*"')
_FIGURE = re.compile(r" *[-+]?\.?\d")


def check_quotes(file: InputFile, piece: Piece, rows: Sequence[Row], separator: str, width: int) -> None:
    """Look at each of a piece's rows that runs over lines which would be rows themselves.

    It is refused if its quotes are not as CSV has them. If they are, the text may be meant, and a warning asks.
    """
    if piece.text.count("\n") <= len(rows):
        return
    lines = piece.text.split("\n")
    between = re.escape(separator)
    cell = rf'(?:(?:"[^"]*+")++[^\S{between}\n]*+|(?!")[^{between}\n]*+)'
    proper = re.compile(f"{cell}(?:{between}{cell})*+")
    for start, end in pairwise([*(line - piece.first for line, _ in rows), len(lines) - 1]):
        if end - start == 1 or lines[start].count(separator) < width - 1:
            continue
        own = lines[start:end]
        first, *others = (_IN_QUOTES.sub("", line).split(separator) for line in own if line)
        full = [cells for cells in others if len(cells) >= width]
        if len(first) < width or 2 * len(full) < len(others):
            continue
        line, last = piece.first + start, piece.first + end - 1
        if not proper.fullmatch("\n".join(own)):
            cause = f"a quote opens here and takes in the rows down to line {last}. Close it, or remove it."
            raise file.refusal(cause, line)
        figures = _figures(first)
        is_alike = figures and 2 * sum(_figures(cells) == figures for cells in full) > len(others)
        if is_alike and file.memo.setdefault(check_quotes, line) == line:
            cause = (
                f"a quote opens here and closes on line {last}, so the lines between were read as one cell's "
                "text. They look like rows. If they are, remove the quotes."
            )
            file.warn("rows_in_quotes", cause, line)


def _figures(cells: list[str]) -> list[int]:
    return [at for at, cell in enumerate(cells) if _FIGURE.match(cell)]
