"""Writing tables that a spreadsheet will open, and in which a user's text never becomes a formula."""

import csv
import io
import math
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from numbers import Integral
from typing import Any

from agentgauge.errors import TooLarge
from agentgauge.wording import number, quoted

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "\n")
_PIECE_CHARACTERS = 65_536
# Excel's own limits.
_MOST_ROWS, _MOST_COLUMNS, _LONGEST_CELL, _LONGEST_SHEET_NAME = 1_048_576, 16_384, 32_767, 31
_LARGEST_EXACT = 10**15
_NOT_IN_SHEET_NAMES = re.compile(r"[\[\]:*?/\\\x00-\x1f\ufffe-\U0010ffff]")


@dataclass(frozen=True, slots=True)
class Worksheet:
    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[object]]


def csv_pieces(columns: Sequence[str], rows: Iterable[Sequence[object]]) -> Iterator[str]:
    """A CSV file, a piece at a time. Numbers keep every digit, and None is an empty cell."""
    buffer = io.StringIO()
    writer = csv.writer(buffer)
    for row in chain([columns], rows):
        writer.writerow([f"'{cell}" if isinstance(cell, str) and _is_formula(cell) else cell for cell in row])
        if buffer.tell() > _PIECE_CHARACTERS:
            yield buffer.getvalue()
            buffer.seek(0)
            buffer.truncate()
    yield buffer.getvalue()


def unescaped(cell: str) -> str:
    """A CSV cell without the apostrophe that keeps a spreadsheet from taking it for a formula."""
    return cell[1:] if cell.startswith("'") and _is_formula(cell[1:]) else cell


def workbook(sheets: Sequence[Worksheet]) -> bytes:
    """An xlsx file. Text is stored as text, exactly, and numbers as numbers."""
    from xlsxwriter import Workbook  # Every page needs this module, and few need that one.

    file = io.BytesIO()
    with Workbook(file, {"in_memory": True}) as book:
        # The quote prefix keeps text from becoming a formula even when its cell is edited.
        text, heading = (book.add_format({"quote_prefix": True, "bold": bold}) for bold in (False, True))
        for place, sheet in enumerate(sheets, 1):
            if len(sheet.rows) >= _MOST_ROWS or len(sheet.columns) > _MOST_COLUMNS:
                raise TooLarge(f"{quoted(sheet.title)} is larger than an Excel sheet. Download it as CSV.")
            page = book.add_worksheet(_sheet_name(place, sheet.title))
            for row, cells in enumerate(chain([sheet.columns], sheet.rows)):
                for column, cell in enumerate(cells):
                    _write(page, row, column, cell, text if row else heading)
            page.freeze_panes(1, 0)
            page.autofit(400)
    return file.getvalue()


def _sheet_name(place: int, title: str) -> str:
    # The number keeps names apart, and clear of "History", which Excel reserves.
    words = _NOT_IN_SHEET_NAMES.sub(" ", f"{place} {title}").split()
    return " ".join(words)[:_LONGEST_SHEET_NAME].rstrip("' ")


def _write(page: Any, row: int, column: int, cell: object, style: object) -> None:
    if isinstance(cell, float) and not math.isfinite(cell):
        cell = number(cell)
    if isinstance(cell, bool):
        page.write_boolean(row, column, cell)
    # Excel would round a longer whole number, such as a seed.
    elif isinstance(cell, float) or (isinstance(cell, Integral) and abs(int(cell)) < _LARGEST_EXACT):
        page.write_number(row, column, cell)
    elif cell is not None:
        page.write_string(row, column, str(cell)[:_LONGEST_CELL], style)


def _is_formula(text: str) -> bool:
    return text.lstrip(" ").startswith(_FORMULA_STARTS)
