"""Rows that start with `#` and yet have every cell, as one does that was commented out by hand."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from agentgauge.formats.base import InputFile
from agentgauge.formats.cells import is_number
from agentgauge.formats.tables.columns import Column

# A spreadsheet's errors, such as `#N/A` and `#DIV/0!`, are values, and so are the marks of a narrow column.
_MARKED = re.compile(r"#(?!N/A$|[A-Z/0]+[!?]$|#*$)")


@dataclass(frozen=True)
class Comments:
    """What `#` means at the start of a row, judging by the first rows.

    Where most have it, it is part of a name. Where the others start with a number, it makes a comment. Otherwise
    it could be either.
    """

    is_usual: bool
    among_numbers: bool

    @classmethod
    def of(cls, rows: Sequence[list[str]]) -> "Comments":
        plain = [cells[0] for cells in rows if not _MARKED.match(cells[0])]
        return cls(2 * len(plain) <= len(rows), all(map(is_number, plain)))

    def is_comment(self, first_cell: str) -> bool:
        return self.among_numbers and not self.is_usual and _MARKED.match(first_cell) is not None

    def among(self, file: InputFile, lines: Sequence[int], first_cells: Column) -> list[int]:
        """The rows that are comments. A warning tells how the file's first such row was taken."""
        if self.is_usual or not first_cells.holds("#"):
            return []
        rows = [row for row, cell in enumerate(first_cells) if _MARKED.match(cell)]
        if rows and file.memo.setdefault(Comments, lines[rows[0]]) == lines[rows[0]]:
            cause = (
                'this row starts with "#", so it was left out as a comment, like any other that does.'
                if self.among_numbers
                else 'this row starts with "#", but has every cell and was read. If it is a comment, delete it.'
            )
            file.warn("commented_row", cause, lines[rows[0]])
        return rows if self.among_numbers else []
