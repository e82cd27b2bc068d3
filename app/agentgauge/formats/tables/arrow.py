"""Arrow's CSV reader, which splits all delimited text into cells, and the columns that it gives.

Arrays pass to and from NumPy as buffers, since Arrow's own conversions load pandas wherever that is installed.
"""

from collections.abc import Collection, Sequence
from typing import Any, overload

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from agentgauge.formats.cells import Mark
from agentgauge.formats.tables.columns import Column
from agentgauge.records.arrays import Bools, Codes, Floats, Ints

# Clean text has none of these three characters.
_CELL_END, _ROW_END, _NO_SEPARATOR = "\r", "\0", "\x1a"
_LINE_END = f"{_CELL_END}{_ROW_END}{_CELL_END}"
_FEW = 64
_TO_FLOATS = pc.CastOptions(pa.float64())


def split_rows(first: int, text: str, separator: str) -> list[tuple[int, list[str]]]:
    """Split whole rows of any widths. Each comes with the number of its first line.

    Arrow reads only rows of one width, so each cell is given a line of its own.
    """
    flat = text.replace(separator, _CELL_END).replace("\n", _LINE_END)
    [array] = _read(flat.encode(errors="replace"), _NO_SEPARATOR, 1, skip_empty=False)
    if _CELL_END.encode() in _letters(array).tobytes():
        array = pc.replace_substring(pc.replace_substring(array, _LINE_END, "\n"), _CELL_END, separator)
    has_breaks = ord("\n") in _letters(array)
    cells, rows, start = array.to_pylist(), [], 0
    while start < len(cells):
        row = cells[start : (end := cells.index(_ROW_END, start))]
        rows.append((first, list(map(str.strip, row))))
        start, first = end + 1, first + 1 + ("".join(row).count("\n") if has_breaks else 0)
    return rows


def split_columns(
    first: int, text: str, separator: str, width: int
) -> tuple[Sequence[int], list["ArrowColumn"]] | None:
    """The numbers of the lines that are not empty, and their columns. None unless each is one row of this width."""
    if not separator.isascii():
        return None
    data = text.encode(errors="replace")
    try:
        arrays = _read(data, separator, width, skip_empty=True)
    except pa.ArrowInvalid:
        return None
    ends = np.frombuffer(data, np.uint8) == ord("\n")
    lines: Sequence[int] = range(first, first + np.count_nonzero(ends))
    if len(lines) != len(arrays[0]):
        lines = (first + np.flatnonzero(np.diff(np.flatnonzero(ends), prepend=-1) > 1)).tolist()
    return (lines, [ArrowColumn(_stripped(it)) for it in arrays]) if len(lines) == len(arrays[0]) else None


def release_memory() -> None:
    """Hand back what Arrow has freed. It keeps that for itself, where NumPy cannot use it."""
    pa.default_memory_pool().release_unused()


def _read(data: bytes, separator: str, width: int, *, skip_empty: bool) -> list[Any]:
    names = list(map(str, range(width)))
    table = csv.read_csv(
        pa.py_buffer(data),
        csv.ReadOptions(column_names=names, use_threads=False, block_size=len(data) + 1),
        csv.ParseOptions(
            delimiter=separator,
            quote_char='"' if b'"' in data else False,
            newlines_in_values=True,
            ignore_empty_lines=skip_empty,
        ),
        csv.ConvertOptions(check_utf8=False, column_types=dict.fromkeys(names, pa.string()), null_values=[]),
    )
    return [
        it.chunk(0) if it.num_chunks == 1 else pa.concat_arrays([_array([]), *it.chunks])
        for it in table.columns
    ]


class ArrowColumn(Column):
    """A column that is held as an Arrow array of strings, or as some `rows` of one."""

    def __init__(self, array: Any, rows: Ints | None = None) -> None:
        super().__init__(None)
        self._source = array, rows
        self._length = len(array if rows is None else rows)
        self._looks = 0

    @property
    def array(self) -> Any:
        array, rows = self._source
        if rows is not None:
            buffer = pa.py_buffer(np.ascontiguousarray(rows, np.int64))
            array = array.take(pa.Array.from_buffers(pa.int64(), len(rows), [None, buffer]))
            self._source = array, None
        return array

    def take(self, rows: Ints) -> "ArrowColumn":
        taken = ArrowColumn(self.array, rows)
        taken._numbers = {mark: found.take(rows) for mark, found in self._numbers.items() if found}
        return taken

    def without(self, blanks: Collection[str]) -> tuple[Column, Bools | None]:
        mask = ~self.among(blanks)
        return (self, None) if mask.all() else (self.take(np.flatnonzero(mask)), mask)

    def among(self, words: Collection[str]) -> Bools:
        # Looking cells up is slow, and most columns have no cell of a word's length, or lack its letters.
        lengths, highest = np.diff(_offsets(self.array)), _letters(self.array).max(initial=0)
        spelt = (word.encode(errors="replace") for word in words if word)
        if any(max(letters) <= highest and len(letters) in lengths for letters in spelt):
            return _mask(pc.is_in(self.array, value_set=_array(list(words))))
        empty: Bools = lengths == 0
        return empty if "" in words else np.zeros(len(self), np.bool_)

    def unlike(self, pattern: str) -> Sequence[str]:
        return self.take(np.flatnonzero(~_mask(pc.match_substring_regex(self.array, f"^(?:{pattern})$"))))

    def holds(self, letter: str) -> bool:
        return ord(letter) in _letters(self.array)

    def stored(self) -> Column:
        return ArrowColumn(self.array)

    def __len__(self) -> int:
        return self._length

    @overload
    def __getitem__(self, at: int) -> str: ...
    @overload
    def __getitem__(self, at: slice) -> Sequence[str]: ...
    def __getitem__(self, at: int | slice) -> str | Sequence[str]:
        # A few cells are fetched singly. Whoever asks for many is served faster by making all the strings.
        self._looks += 1
        if self._cells is not None or self._looks > _FEW:
            return self.cells[at]
        found: str | list[str] = (
            self.array[at].to_pylist() if isinstance(at, slice) else self.array[at].as_py()
        )
        return found

    def _strings(self) -> Sequence[str]:
        cells: list[str] = self.array.to_pylist()
        return cells

    def _encode(self) -> tuple[Codes, Sequence[str]]:
        coded = self.array.dictionary_encode()
        return _values(coded.indices, np.int32), coded.dictionary.to_pylist()

    def _floats(self, mark: Mark) -> Floats | None:
        # Arrow takes `nan(anything)` for a number.
        if self.holds("(") or (mark == "," and self.holds(".")):
            return None
        try:
            # Arrow goes on past a cell that is no number, and slowly, so a few are tried first.
            for array in (self.array.slice(0, _FEW), self.array) if len(self) > _FEW else (self.array,):
                pointed = array if mark == "." else pc.replace_substring(array, ",", ".")
                values = pc.call_function("cast", [pointed], _TO_FLOATS)
        except pa.ArrowInvalid:
            return None
        floats: Floats = _values(values, np.float64)
        return floats


def _stripped(array: Any) -> Any:
    # As signed bytes, both white space and all that is not ASCII lie below the first visible character.
    return pc.utf8_trim_whitespace(array) if _letters(array).view(np.int8).min(initial=127) <= 32 else array


def _array(words: Sequence[str]) -> Any:
    encoded = [word.encode(errors="replace") for word in words]
    offsets = np.cumsum([0, *map(len, encoded)], dtype=np.int32)
    return pa.StringArray.from_buffers(len(words), pa.py_buffer(offsets), pa.py_buffer(b"".join(encoded)))


def _values(array: Any, kind: type[np.generic]) -> Any:
    return np.frombuffer(array.buffers()[1], kind, array.offset + len(array))[array.offset :]


def _mask(array: Any) -> Bools:
    mask: Bools = _values(array.cast(pa.uint8()), np.bool_)
    return mask


def _offsets(array: Any) -> Codes:
    return np.frombuffer(array.buffers()[1], np.int32, array.offset + len(array) + 1)[array.offset :]


def _letters(array: Any) -> np.ndarray:
    """The bytes of all the cells, end to end."""
    offsets = _offsets(array)
    return np.frombuffer(array.buffers()[2], np.uint8, offsets[-1])[offsets[0] :]
