"""A table's blocks as one pass has parsed them, saved for the next."""

import pickle
from collections.abc import Iterator
from tempfile import SpooledTemporaryFile

from agentgauge.formats.base import InputFile, Role
from agentgauge.formats.tables.columns import CodedColumn, Column, Numbers
from agentgauge.formats.tables.layout import TableLayout
from agentgauge.formats.tables.rows import RowBlock

_NUMERIC: tuple[Role, ...] = ("metric", "value", "step")
_NAMING: tuple[Role, ...] = ("variant", "scenario", "task", "run", "agent", "name", "state", "parameter")
_HELD_BYTES = 1 << 22


def parse_ahead(layout: TableLayout, block: RowBlock) -> RowBlock:
    """Work out what will be asked of the block's columns. They remember it."""
    for role, cells in zip(layout.roles, block.columns, strict=True):
        if role in _NAMING or (role in _NUMERIC and not (cells.numbers(".") or cells.numbers(","))):
            cells.coded()
    return block


class SavedBlocks:
    """Holds blocks in a temporary file, so that memory stays bounded.

    Add them, and then iterate over it for each block with its numbers by column. A column of bare numbers is
    saved without its text, and `numeric` has those that ever were.
    """

    def __init__(self, file: InputFile, layout: TableLayout) -> None:
        self._file, self._layout = file, layout
        self.blocks = 0
        self.numeric: set[int] = set()

    def __enter__(self) -> "SavedBlocks":
        self._stream = SpooledTemporaryFile(_HELD_BYTES)
        return self

    def __exit__(self, *_: object) -> None:
        self._stream.close()

    def add(self, block: RowBlock) -> set[int]:
        """Save a block. Returns the columns that were saved as numbers."""
        numbers: dict[int, Numbers] = {}
        columns = [Column(())] * len(block.columns)
        for index, (role, cells) in enumerate(zip(self._layout.roles, block.columns, strict=True)):
            if role in _NUMERIC and (found := cells.numbers()) and not found.is_blank:
                numbers[index] = found
            if role in _NAMING:
                columns[index] = CodedColumn(cells)
            elif index == self._layout.clock or (role in _NUMERIC and index not in numbers):
                columns[index] = cells.stored()
        pickle.dump(
            (self._file.bytes_read, RowBlock(block.lines, columns), numbers), self._stream, protocol=5
        )
        self.blocks += 1
        self.numeric.update(numbers)
        return set(numbers)

    def __iter__(self) -> Iterator[tuple[RowBlock, dict[int, Numbers]]]:
        self._stream.seek(0)
        for _ in range(self.blocks):
            self._file.bytes_read, block, numbers = pickle.load(self._stream)
            yield block, numbers
