"""What a column's values are, judged over the whole file, and those values as an array."""

import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from itertools import compress
from typing import NamedTuple

import msgspec
import numpy as np

from agentgauge.formats.base import InputFile
from agentgauge.formats.cells import BOOLEANS, MISSING, Mark, Text, is_missing, parse_number
from agentgauge.records.arrays import Bools, Floats
from agentgauge.records.series import ValueType
from agentgauge.wording import quoted

_WITH_UNIT = re.compile(r"[-+]?\d[\d.,]* ?[^\d.,:-]{1,8}")
_DRESSED = re.compile(r"[-+]?[$€£¥~<>] ?\d[\d.,]*|\(\d[\d.,]*\)|\d[\d.,]*-")
_JSON_NUMBERS = msgspec.json.Decoder(list[float])
_CHOOSE = 'Say which with --decimal "," or --decimal ".".'


class Cell(NamedTuple):
    line: int
    text: str


@dataclass(frozen=True)
class Kind:
    """How a column is read. `typed` is for a workbook or JSON, whose true numbers have a point."""

    type: ValueType = "number"
    mark: Mark = "."
    typed: bool = False
    misfit: str | None = None

    def numbers(self, cells: Sequence[str]) -> tuple[Floats, Bools | None]:
        """The numbers, or booleans as 0 and 1, and which cells they are from if not from all."""
        if self.type == "number" and (values := self._at_once(cells)) is not None:
            return values, None
        blanks = {cell for cell in set(cells) if len(cell) < 5 and is_missing(cell)}
        filled, mask = without(cells, blanks)
        if self.type == "boolean":
            return np.array([BOOLEANS[cell.lower()] for cell in filled]), mask
        values = self._at_once(filled)
        return np.array([self._one(cell) for cell in filled], float) if values is None else values, mask

    def _at_once(self, cells: Sequence[str]) -> Floats | None:
        values = _plain_floats(cells) if self.mark == "." else _comma_floats(cells)
        return None if values is None else np.fromiter(values, np.float64, len(values))

    def _one(self, cell: str) -> float | None:
        return float(cell) if self.typed and _is_true_number(cell) else parse_number(cell, self.mark)


@dataclass
class Survey:
    """The first cell of each sort in a column.

    `marks` has cells that are numbers with one decimal mark only. `unsure` has those, like 1,234, that
    are different numbers with each, by the mark that they hold. `is_rate` stays true while
    every value is true or false, or what a loss, a draw or a win counts for.
    """

    column: str
    typed: bool
    is_rate: bool = False
    has_numbers: bool = False
    has_blanks: bool = False
    boolean: Cell | None = None
    word: Cell | None = None
    marks: dict[Mark, Cell] = field(default_factory=dict)
    unsure: dict[Mark, Cell] = field(default_factory=dict)

    def add(self, cells: Sequence[str], line_of: Callable[[int], int]) -> None:
        self.is_rate = self.is_rate and all(map(_is_outcome, set(cells)))
        if self.word and self.has_numbers:
            return
        filled = cells
        plain = _plain_floats(cells) is not None
        if not plain:
            filled, _ = without(cells, MISSING)
            self.has_blanks |= filled is not cells
            plain = filled is not cells and _plain_floats(filled) is not None
        if plain or _comma_floats(filled) is not None:
            self.has_numbers |= bool(filled)
            mark: Mark = "." if plain else ","
            true_numbers = plain and self.typed and Text not in set(map(type, filled))
            if mark in self.marks or true_numbers or mark not in "".join(filled):
                return
            for cell in filled:
                if mark in cell and self._note(cell, cells, line_of):
                    return
        else:
            for cell in dict.fromkeys(filled):
                self._note(cell, cells, line_of)

    def kind(self, file: InputFile, separator: str | None, elsewhere: Collection[Mark]) -> Kind:
        """`elsewhere` are the decimal marks that the file's other columns surely have."""
        if stray := self.word or (self.boolean if self.has_numbers else None):
            numeric = self.has_numbers or _WITH_UNIT.fullmatch(stray.text) or _DRESSED.fullmatch(stray.text)
            return self._misfit(file, stray, _why_no_number(stray.text)) if numeric else Kind("category")
        if self.boolean:
            return Kind("boolean")
        mark = file.options.decimal or next(iter(self.marks), None)
        if mark is None:
            return self._kind_by_context(file, separator, elsewhere)
        if odd := next((cell for found, cell in self.marks.items() if found != mark), None):
            cause = f"is not a number where the decimal mark is {quoted(mark)}. Use one mark throughout."
            return self._misfit(file, odd, cause)
        return Kind(mark=mark, typed=self.typed)

    def _kind_by_context(self, file: InputFile, separator: str | None, elsewhere: Collection[Mark]) -> Kind:
        if not self.unsure:
            return Kind(typed=self.typed)
        held, cell = next(iter(self.unsure.items()))
        if len(elsewhere) == 1 and not (held == "." and "," in elsewhere and separator == ","):
            return Kind(mark=next(iter(elsewhere)), typed=self.typed)
        either = f"may have a decimal mark or a thousands separator. {_CHOOSE}"
        if len(self.unsure) > 1 or (separator != ";" and (held == "," or set(elsewhere) == {","})):
            return self._misfit(file, cell, either)
        if separator == ";":
            read = f"was read as {parse_number(cell.text, held)}, but {either}"
            file.warn(f"{quoted(cell.text)} {read}", cell.line, self.column)
        return Kind(mark=held, typed=self.typed)

    def _misfit(self, file: InputFile, cell: Cell, cause: str) -> Kind:
        return Kind("category", misfit=f"{file.place(cell.line, self.column)}: {quoted(cell.text)} {cause}")

    def _note(self, text: str, cells: Sequence[str], line_of: Callable[[int], int]) -> bool:
        """Keep the cell if it is the first of its sort. Returns whether it settles the decimal mark."""

        def cell() -> Cell:
            return Cell(line_of(cells.index(text)), text)

        with_point, with_comma = parse_number(text, "."), parse_number(text, ",")
        if with_point is None and with_comma is None:
            if text.lower() in BOOLEANS:
                self.boolean = self.boolean or cell()
            elif not is_missing(text):
                self.word = self.word or cell()
            return False
        self.has_numbers = True
        if ("." not in text and "," not in text and text.isascii()) or with_point == with_comma:
            return False
        if self.typed and _is_true_number(text):
            return False
        sure = with_point is None or with_comma is None
        mark: Mark = "," if (with_point is None if sure else "," in text) else "."
        sort = self.marks if sure else self.unsure
        if mark not in sort:
            sort[mark] = cell()
        return sure


def without(cells: Sequence[str], blanks: frozenset[str] | set[str]) -> tuple[Sequence[str], Bools | None]:
    """The cells that are not blanks, and a mask of them unless they are all."""
    if blanks.isdisjoint(cells):
        return cells, None
    mask = ~np.fromiter(map(blanks.__contains__, cells), np.bool_, len(cells))
    return list(compress(cells, mask.tolist())), mask


def _is_outcome(cell: str) -> bool:
    is_word = is_missing(cell) or cell.lower() in (*BOOLEANS, "nan")
    return is_word or parse_number(cell.replace(",", ".")) in (-1, 0, 0.5, 1)


def _is_true_number(cell: str) -> bool:
    return not isinstance(cell, Text) and _plain_floats([cell]) is not None


def _plain_floats(cells: Sequence[str]) -> list[float] | None:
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


def _comma_floats(cells: Sequence[str]) -> list[float] | None:
    joined = "\0".join(cells)
    return None if "." in joined or not cells else _plain_floats(joined.replace(",", ".").split("\0"))


def _why_no_number(text: str) -> str:
    if text.startswith("#"):
        return "is a spreadsheet's error, not a number. Mend its formula, or empty the cell."
    if _WITH_UNIT.fullmatch(text):
        return "is not a number. Remove the unit, or read the column as categories."
    return "is not a number. Write it like -12.5, empty the cell, or read the column as categories."
