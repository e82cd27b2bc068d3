"""The cells of one column in a block of rows, and what is asked of all of them at once."""

import re
from collections.abc import Collection, Iterator, Sequence
from itertools import compress
from typing import NamedTuple, overload

import msgspec
import numpy as np

from agentgauge.formats.cells import MISSING, Mark
from agentgauge.formats.points import Dictionary, narrow
from agentgauge.records.arrays import Bools, Codes, Floats, Ints

_JSON_NUMBERS = msgspec.json.Decoder(list[float])


class Numbers(NamedTuple):
    """A value for each row. `filled` says which rows have one, unless all do. The others hold NaN."""

    values: Floats
    filled: Bools | None = None

    @classmethod
    def spread(cls, values: Floats, filled: Bools | None) -> "Numbers":
        """Put the values of the filled rows in their places."""
        if filled is None:
            return cls(values)
        whole = np.full(len(filled), np.nan)
        whole[filled] = values
        return cls(whole, filled)

    def take(self, rows: Ints | None) -> "Numbers":
        if rows is None:
            return self
        filled = None if self.filled is None else self.filled.take(rows)
        return Numbers(self.values.take(rows), None if filled is None or filled.all() else filled)

    @property
    def is_blank(self) -> bool:
        return self.filled is not None and not self.filled.any()


class Column(Sequence[str]):
    """A column that is held as Python strings. Other kinds answer the same questions without making any."""

    def __init__(self, cells: Sequence[str] | None) -> None:
        self._cells = cells
        self._coded: tuple[Codes, Sequence[str]] | None = None
        self._numbers: dict[Mark, Numbers | None] = {}

    @property
    def cells(self) -> Sequence[str]:
        if self._cells is None:
            self._cells = self._strings()
        return self._cells

    def coded(self) -> tuple[Codes, Sequence[str]]:
        """Each cell's place among the distinct cells, and those cells in order of first appearance."""
        if self._coded is None:
            self._coded = self._encode()
        return self._coded

    @property
    def distinct(self) -> Sequence[str]:
        return self.coded()[1]

    def numbers(self, mark: Mark = ".") -> Numbers | None:
        """The values, if each cell is `MISSING` or a bare number with this decimal mark."""
        if mark not in self._numbers:
            filled, mask = self.without(MISSING)
            values = filled._floats(mark) if filled else np.empty(0)
            self._numbers[mark] = None if values is None else Numbers.spread(values, mask)
        return self._numbers[mark]

    def take(self, rows: Ints) -> "Column":
        return Column(list(map(self.cells.__getitem__, rows.tolist())))

    def without(self, blanks: Collection[str]) -> tuple["Column", Bools | None]:
        """The cells that are not blanks, and a mask of them unless they are all."""
        if (unwanted := frozenset(blanks)).isdisjoint(self.cells):
            return self, None
        mask = ~np.fromiter(map(unwanted.__contains__, self.cells), np.bool_, len(self))
        return Column(list(compress(self.cells, mask.tolist()))), mask

    def among(self, words: Collection[str]) -> Bools:
        """Which cells are one of these words."""
        return np.fromiter(map(words.__contains__, self.cells), np.bool_, len(self))

    def unlike(self, pattern: str) -> Sequence[str]:
        """The cells that do not match a pattern as a whole."""
        matches = re.compile(pattern).fullmatch
        return [cell for cell in self.cells if not matches(cell)]

    def holds(self, letter: str) -> bool:
        """Whether any cell has this ASCII character."""
        return letter in "".join(self.cells)

    def stored(self) -> "Column":
        """The same cells, without what has been worked out about them."""
        return Column(self.cells)

    def __len__(self) -> int:
        return len(self.cells)

    def __iter__(self) -> Iterator[str]:
        return iter(self.cells)

    @overload
    def __getitem__(self, at: int) -> str: ...
    @overload
    def __getitem__(self, at: slice) -> Sequence[str]: ...
    def __getitem__(self, at: int | slice) -> str | Sequence[str]:
        return self.cells[at]

    def _strings(self) -> Sequence[str]:
        raise NotImplementedError

    def _encode(self) -> tuple[Codes, Sequence[str]]:
        known: Dictionary[str] = Dictionary()
        return known.codes(self.cells), list(known)

    def _floats(self, mark: Mark) -> Floats | None:
        cells = self.cells
        if mark == ",":
            if "." in (joined := "\0".join(cells)):
                return None
            cells = joined.replace(",", ".").split("\0")
        values = plain_floats(cells)
        return None if values is None else np.fromiter(values, np.float64, len(values))


class CodedColumn(Column):
    """A column of names that is held as codes, which take a byte or two a row."""

    def __init__(self, column: Column) -> None:
        super().__init__(None)
        codes, self._distinct = column.coded()
        self._codes = narrow(codes, len(self._distinct))

    def __len__(self) -> int:
        return len(self._codes)

    @overload
    def __getitem__(self, at: int) -> str: ...
    @overload
    def __getitem__(self, at: slice) -> Sequence[str]: ...
    def __getitem__(self, at: int | slice) -> str | Sequence[str]:
        return self.cells[at] if isinstance(at, slice) else self._distinct[self._codes.item(at)]

    def _strings(self) -> Sequence[str]:
        return list(map(self._distinct.__getitem__, self._codes.tolist()))

    def _encode(self) -> tuple[Codes, Sequence[str]]:
        return self._codes.astype(np.int32), self._distinct


def as_column(cells: Sequence[str]) -> Column:
    return cells if isinstance(cells, Column) else Column(cells)


def plain_floats(cells: Sequence[str]) -> list[float] | None:
    """The cells as numbers, if all are written as programs write them."""
    joined = ",".join(cells)
    try:
        # Most numbers are spelt as JSON spells them, and its parser is several times faster than `float`.
        values = _JSON_NUMBERS.decode(f"[{joined}]")
        return values if len(values) == len(cells) else None
    except msgspec.DecodeError:
        pass
    try:
        values = list(map(float, cells))
    except ValueError:
        return None
    # Python also takes 2024_01 and digits of any script for numbers.
    return values if joined.isascii() and "_" not in joined else None
