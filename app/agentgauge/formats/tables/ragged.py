"""Rows of a text that have more or fewer cells than its header."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from agentgauge.errors import BadInput, naming_options
from agentgauge.formats.base import InputFile, once_per_file
from agentgauge.formats.cells import is_number
from agentgauge.formats.sizes import check_table
from agentgauge.formats.tables.delimited import dialect_of
from agentgauge.formats.text import pieces
from agentgauge.wording import count, quoted


@dataclass(frozen=True)
class Shape:
    """What the first rows are like.

    `width` is the header's, and `usual` the rows', which a separator at each line's end makes greater. Each of
    the usual rows is filled as far as `reach`. `has_short` tells whether any row leaves out its last cells.
    """

    width: int
    usual: int
    reach: int
    has_short: bool

    @classmethod
    def of(cls, width: int, rows: Sequence[list[str]]) -> "Shape":
        widths = Counter(len(cells) for cells in rows if len(cells) >= width)
        usual = max(widths, key=lambda found: (widths[found], -found), default=width)
        reach = min((_reach(cells) for cells in rows if len(cells) == usual), default=width)
        has_short = any(len(cells) < width and not is_comment(cells, width) for cells in rows[:-1])
        return cls(width, usual, reach, has_short)

    def is_cut(self, last: list[str]) -> bool:
        """Whether a last row that has no line end was cut off, which may have left half a number in it."""
        return any(last) and len(last) < self.width and not (self.has_short or is_comment(last, self.width))

    def regular(self, file: InputFile, line: int, cells: list[str]) -> list[str]:
        """The row at the header's width. One whose cells may have moved is refused."""
        if any(cells[self.width :]):
            raise self._too_wide(file, line, cells)
        if len(cells) > self.usual and _reach(cells) > self.reach:
            raise file.refusal(
                f"this row has {len(cells)} cells where others have {self.usual}, so its values may stand under "
                "the wrong names. Put text that holds the separator in quotes, or remove the extra separator.",
                line,
            )
        if len(cells) < self.width and file.memo.setdefault(Shape, line) == line:
            cause = f"this row has {len(cells)} of {count(self.width, 'cell')}. The rest count as missing."
            file.warn("short_row", cause, line)
            check_table(file, self.width, _line_count(file))
        return fitted(cells, self.width)

    def _too_wide(self, file: InputFile, line: int, cells: list[str]) -> BadInput:
        extra = next(filter(None, cells[self.width :]))
        mend = (
            "If its numbers hold commas, put them in quotes, or save the file with semicolons."
            if is_number(extra) and dialect_of(file).separator == ","
            else naming_options(
                "Name every column, and put text that holds the separator in quotes, or set", "--delimiter"
            )
        )
        cause = f"this row has {len(cells)} cells, but the header has {self.width}"
        return file.refusal(f"{cause}: {quoted(extra)} is left over.", line, hint=mend)


def is_comment(cells: list[str], width: int) -> bool:
    return len(cells) < width and cells[0].startswith("#")


def fitted(cells: list[str], width: int) -> list[str]:
    return cells[:width] + [""] * (width - len(cells))


@once_per_file
def _line_count(file: InputFile) -> int:
    done = file.bytes_read
    lines = sum(piece.count("\n") for piece in pieces(file)) if file.source.kind == "text" else 0
    file.bytes_read = done
    return lines


def _reach(cells: list[str]) -> int:
    return next((at for at in range(len(cells), 0, -1) if cells[at - 1]), 0)
