"""How some of a table's columns divide its rows: which repeat, which tell rows apart, and which order them."""

from collections.abc import Collection, Iterable, Sequence
from itertools import islice

import numpy as np

from agentgauge.formats.cells import MISSING, is_value, parse_number
from agentgauge.formats.tables.columns import Column, plain_floats
from agentgauge.formats.tables.quantities import time_in
from agentgauge.formats.tables.rows import RowBlock
from agentgauge.records.arrays import Floats, Ints
from agentgauge.scoring.segments import Segments

# Memory stays bounded: a larger table is judged by its first rows.
MOST_CELLS = 4_000_000

_MOST_VALUES = 200
_ODD = np.int64(0x2545F4914F6CDD1D)


class Keys:
    """Holds a hash of each cell of `columns`, and the numbers of the `ordinal` ones among them.

    `values` has each column's first distinct cells, without the missing.
    """

    def __init__(self, blocks: Iterable[RowBlock], columns: Collection[int], ordinal: Collection[int] = ()):
        hashed: dict[int, list[Ints]] = {column: [np.empty(0, np.int64)] for column in columns}
        numbers: dict[int, list[Floats]] = {column: [np.empty(0)] for column in ordinal}
        seen: dict[int, dict[str, None]] = {column: {} for column in columns}
        self.rows = 0
        for block in blocks:
            for column, parts in hashed.items():
                parts.append(hashes(block, [column]))
                if len(seen[column]) < _MOST_VALUES:
                    seen[column].update(dict.fromkeys(block.columns[column].distinct))
            for column, found in numbers.items():
                found.append(_numbers(block.columns[column]))
            self.rows += len(block)
            if self.rows * len(columns) >= MOST_CELLS:
                break
        self._hashes = {column: np.concatenate(parts) for column, parts in hashed.items()}
        self.numbers = {column: np.concatenate(parts) for column, parts in numbers.items()}
        self.values = {
            column: list(islice((cell for cell in cells if cell not in MISSING), _MOST_VALUES))
            for column, cells in seen.items()
        }

    def is_text(self, column: int) -> bool:
        """Whether most of a column's values are words. A stray word among numbers does not make it text."""
        return 2 * sum(map(is_value, self.values[column])) < len(self.values[column])

    def is_whole(self, column: int) -> bool:
        numbers = [parse_number(cell) for cell in self.values[column]]
        return bool(numbers) and all(number is not None and number.is_integer() for number in numbers)

    def count(self, *columns: int) -> int:
        """How many distinct combinations of cells these columns have."""
        return len(Segments.of(np.sort(self._combined(columns))).starts)

    def varies(self, column: int, within: Sequence[int]) -> bool:
        """Whether a column differs between any two rows that agree in the columns `within`."""
        return self.count(*within, column) > self.count(*within)

    def lie_together(self, columns: Sequence[int]) -> bool:
        """Whether the rows that agree in these columns always follow one another, and are two or more on average."""
        return len(Segments.of(self._combined(columns)).starts) == self.count(*columns) <= self.rows / 2

    def tells_apart(self, columns: Sequence[int], within: Sequence[int]) -> bool:
        """Whether the rows that agree `within` go through one set of values, as a plan does and a result does not.

        Either no group of rows repeats a value and one has most of them, or most have all equally often.
        """
        values = self.count(*columns)
        groups, pairs = self._combined(within), self._combined([*within, *columns])
        order = np.lexsort((pairs, groups))
        cells = Segments.of(pairs[order])
        each = Segments.of(groups[order][cells.starts])
        if len(each.starts) == len(cells.starts):
            return False
        if len(cells.starts) == self.rows and 4 * each.sizes.max() >= 3 * values:
            return True
        even = (each.sizes == values) & (each.min(cells.sizes) == -each.min(-cells.sizes))
        return bool(2 * even.sum() > len(even))

    def changes(self, column: int, within: Sequence[int]) -> Floats:
        """By how much an ordinal column changes from each of a group's rows to its next."""
        groups = self._combined(within)
        order = np.argsort(groups, kind="stable")
        with np.errstate(invalid="ignore"):
            changes: Floats = np.diff(self.numbers[column][order])[np.diff(groups[order]) == 0]
        return changes

    def moves(self, column: int, within: Sequence[int]) -> tuple[int, int]:
        """How often an ordinal column rises, and how often it falls, from a group's row to its next."""
        changes = self.changes(column, within)
        return int((changes > 0).sum()), int((changes < 0).sum())

    def jumps(self, column: int, within: Sequence[int]) -> bool:
        """Whether an ordinal column goes up and down in a group's rows, and is no shuffled axis with even steps."""
        gaps = np.diff(np.unique(self.numbers[column]))
        is_even = self.count(*within, column) == self.rows and bool((gaps == gaps[:1]).all())
        return all(self.moves(column, within)) and not is_even

    def orders(self, column: int, within: Sequence[int]) -> bool:
        """Whether an ordinal column is an axis along each group's rows, and not something measured in each."""
        groups = self.count(*within)
        if 2 * self.rows < 3 * groups:
            return False
        fewer, more = sorted(self.moves(column, within))
        return more > 4 * fewer or (groups > 1 and self.tells_apart([column], within))

    def _combined(self, columns: Iterable[int]) -> Ints:
        return _mixed((self._hashes[column] for column in columns), self.rows)


def hashes(block: RowBlock, columns: Iterable[int], step: int | None = None) -> Ints:
    """A number for each row, which is equal where rows agree in these columns. One of them may be the `step`."""
    hashed = ((_hashed_steps if column == step else _hashed)(block.columns[column]) for column in columns)
    return _mixed(hashed, len(block))


def _hashed_steps(cells: Column) -> Ints:
    """Steps are too many to hash as text, so a number without a point stands for itself."""
    if not cells.holds(".") and (numbers := cells.numbers()) and numbers.filled is None:
        return numbers.values.view(np.int64)
    codes, distinct = cells.coded()
    whole = (None if "." in cell else plain_floats([cell]) for cell in distinct)
    found = [
        np.array(it).view(np.int64)[0] if it else hash(cell) for cell, it in zip(distinct, whole, strict=True)
    ]
    return np.array(found, np.int64).take(codes)


def _hashed(cells: Column) -> Ints:
    codes, distinct = cells.coded()
    return np.fromiter(map(hash, distinct), np.int64, len(distinct)).take(codes)


def _mixed(columns: Iterable[Ints], rows: int) -> Ints:
    mixed = np.zeros(rows, np.int64)
    for column in columns:
        mixed *= _ODD
        mixed += column
    return mixed


def _numbers(cells: Column) -> Floats:
    codes, distinct = cells.coded()
    try:
        return np.fromiter(map(float, distinct), np.float64, len(distinct)).take(codes)
    except ValueError:
        return np.array(list(map(time_in, distinct)), np.float64).take(codes)
