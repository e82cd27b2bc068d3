"""What a column's values are, judged over the whole file, and those values as an array."""

import math
import re
from collections.abc import Callable, Collection
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from agentgauge.errors import Diagnostic, Hint, Option, Place
from agentgauge.formats.base import InputFile
from agentgauge.formats.cells import BOOLEANS, MISSING, Mark, Text, is_missing, parse_number
from agentgauge.formats.tables.columns import Column, Numbers, plain_floats
from agentgauge.formats.tables.quantities import Quantity, duration_in, quantity_in
from agentgauge.records.series import ValueType
from agentgauge.wording import quoted

_WITH_UNIT = re.compile(r"[-+]?\d[\d.,]* ?[^\d.,:-]{1,8}")
_DRESSED = re.compile(r"[-+]?[$€£¥~<>] ?\d[\d.,]*|\(\d[\d.,]*\)|\d[\d.,]*-|\d+:\d\d")
# Such a number may have a decimal mark or a thousands separator.
_UNSURE = {mark: f"[+-]?[1-9][0-9]{{0,2}}[{mark}][0-9]{{3}}" for mark in ".,"}
_CHOOSE = ("Say which with ", Option("--decimal"), ' "," or ".".')


class TableCell(NamedTuple):
    line: int
    text: str


@dataclass(frozen=True)
class ColumnKind:
    """How a column is read. `typed` is for a workbook or JSON, whose true numbers have a point.

    `unit` is the one that its cells are written with.
    """

    type: ValueType = "number"
    mark: Mark = "."
    typed: bool = False
    misfit: Diagnostic | None = None
    unit: str | None = None

    def numbers(self, cells: Column) -> Numbers:
        """The numbers, or booleans as 0 and 1."""
        if self.type == "number" and (bare := cells.numbers(self.mark)):
            return bare
        filled, mask = cells.without({cell for cell in cells.distinct if len(cell) < 5 and is_missing(cell)})
        if self.type == "number" and (bare := filled.numbers(self.mark)):
            return Numbers.spread(bare.values, mask)
        if self.type == "number" and self.typed:
            # A workbook's text and its number may be spelt alike, and yet differ.
            return Numbers.spread(np.array(list(map(self._one, filled)), float), mask)
        codes, distinct = filled.coded()
        known = [BOOLEANS[cell.lower()] if self.type == "boolean" else self._one(cell) for cell in distinct]
        return Numbers.spread(np.array(known, float)[codes], mask)

    def _one(self, cell: str) -> float | None:
        if (seconds := duration_in(cell)) is not None:
            return seconds
        number = None if self.unit else self._bare(cell)
        return self._bare((quantity_in(cell) or Quantity(cell)).number) if number is None else number

    def _bare(self, cell: str) -> float | None:
        return float(cell) if self.typed and _is_true_number(cell) else parse_number(cell, self.mark)


@dataclass
class ColumnSurvey:
    """The first cell of each sort in a column.

    `marks` has cells that are numbers with one decimal mark only. `unsure` has those, like 1,234, that
    are different numbers with each, by the mark that they hold. `is_rate` stays true while
    every value is true or false, or what a loss, a draw or a win counts for. `units` has a cell for each unit,
    and under the empty one a bare number. A zero is the same in any unit, so it needs none.
    `most_digits` is the length of the longest whole number that has a unit and no mark.
    """

    column: str
    typed: bool
    is_rate: bool = False
    has_numbers: bool = False
    has_blanks: bool = False
    boolean: TableCell | None = None
    word: TableCell | None = None
    marks: dict[Mark, TableCell] = field(default_factory=dict)
    unsure: dict[Mark, TableCell] = field(default_factory=dict)
    units: dict[str, TableCell] = field(default_factory=dict)
    spread: TableCell | None = None
    most_digits: int = 0

    def add(self, cells: Column, line_of: Callable[[int], int]) -> None:
        self.is_rate = self.is_rate and all(map(_is_outcome, cells.distinct))
        if self.word and self.has_numbers:
            return
        mark: Mark = "." if cells.numbers(".") else ","
        if (numbers := cells.numbers(mark)) is None:
            self.has_blanks |= not MISSING.isdisjoint(cells.distinct)
            for cell in cells.distinct:
                self._note(cell, cells, line_of)
            return
        self.has_blanks |= numbers.filled is not None
        self.has_numbers |= not numbers.is_blank
        if "" not in self.units and (bare := np.isfinite(numbers.values) & (numbers.values != 0)).any():
            self.units[""] = TableCell(line_of(row := int(bare.argmax())), cells[row])
        if mark in self.marks or not cells.holds(mark):
            return
        if mark == "." and self.typed and Text not in set(map(type, cells.without(MISSING)[0])):
            return
        for cell in cells.unlike(_UNSURE[mark]) if mark in self.unsure else cells:
            if mark in cell and self._note(cell, cells, line_of):
                return

    def kind(self, file: InputFile, separator: str | None, elsewhere: Collection[Mark]) -> ColumnKind:
        """Decide how the column is read.

        `elsewhere` are the decimal marks that the file's other columns surely have.
        """
        first = min(self.units.values(), default=None)
        if stray := self.word or (self.boolean if self.has_numbers or first else None):
            dressed = _WITH_UNIT.fullmatch(stray.text) or _DRESSED.fullmatch(stray.text)
            numeric = self.has_numbers or dressed or (first and first < stray)
            return (
                self._misfit(file, stray, _why_no_number(stray.text)) if numeric else ColumnKind("category")
            )
        if self.boolean:
            return ColumnKind("boolean")
        if len(self.units) > 1:
            first, other, *_ = sorted(self.units.values())
            cause = (
                f"is not in the unit of {quoted(first.text)} on line {first.line}. Use one unit throughout."
            )
            return self._misfit(file, other, cause)
        if self.spread:
            cause = f"{quoted(self.spread.text)} was read as its first number."
            hint = "To judge the noise, give a row for each run instead."
            file.warn("averaged", cause, self.spread.line, self.column, hint=hint)
        kind = self._kind_of_numbers(file, separator, elsewhere)
        return kind if kind.misfit else replace(kind, unit="".join(self.units) or None)

    def _kind_of_numbers(
        self, file: InputFile, separator: str | None, elsewhere: Collection[Mark]
    ) -> ColumnKind:
        mark = file.options.decimal or next(iter(self.marks), None)
        if mark is None:
            return self._kind_by_context(file, separator, elsewhere)
        if odd := next((cell for found, cell in self.marks.items() if found != mark), None):
            cause = f"is not a number where the decimal mark is {quoted(mark)}. Use one mark throughout."
            return self._misfit(file, odd, cause)
        return ColumnKind(mark=mark, typed=self.typed)

    def _kind_by_context(
        self, file: InputFile, separator: str | None, elsewhere: Collection[Mark]
    ) -> ColumnKind:
        if not self.unsure:
            return ColumnKind(typed=self.typed)
        held, cell = next(iter(self.unsure.items()))
        if len(elsewhere) == 1 and not (held == "." and "," in elsewhere and separator == ","):
            return ColumnKind(mark=next(iter(elsewhere)), typed=self.typed)
        either = "may have a decimal mark or a thousands separator."
        if set(self.unsure) == {","} and separator != ";" and self.most_digits == 3:
            # Beside `950 ms`, the comma of `1,200 ms` appears just where thousands begin.
            read = f"{quoted(cell.text)} was read as thousands, but {either}"
            file.warn("guessed_decimal", read, cell.line, self.column, hint=_CHOOSE)
            return ColumnKind(typed=self.typed)
        if len(self.unsure) > 1 or (separator != ";" and (held == "," or set(elsewhere) == {","})):
            return self._misfit(file, cell, either, _CHOOSE)
        if separator == ";":
            read = f"{quoted(cell.text)} was read as {parse_number(cell.text, held)}, but {either}"
            file.warn("guessed_decimal", read, cell.line, self.column, hint=_CHOOSE)
        return ColumnKind(mark=held, typed=self.typed)

    def _misfit(self, file: InputFile, cell: TableCell, cause: str, hint: Hint = "") -> ColumnKind:
        place = Place(file.name, cell.line, self.column)
        return ColumnKind(
            "category", misfit=Diagnostic("not_a_number", f"{quoted(cell.text)} {cause}", place, hint)
        )

    def _note(self, text: str, cells: Column, line_of: Callable[[int], int]) -> bool:
        """Keep the cell if it is the first of its sort. Returns whether it settles the decimal mark."""

        def cell() -> TableCell:
            return TableCell(line_of(cells.cells.index(text)), text)

        number, unit = text, ""
        with_point, with_comma = parse_number(text, "."), parse_number(text, ",")
        if with_point is not None or with_comma is not None:
            self.has_numbers = True
        elif quantity := quantity_in(text):
            number, unit, has_spread = quantity
            with_point, with_comma = parse_number(number, "."), parse_number(number, ",")
            self.spread = self.spread or (cell() if has_spread else None)
            if (digits := number.lstrip("+-")).isdigit():
                self.most_digits = max(self.most_digits, len(digits))
        else:
            if text.lower() in BOOLEANS:
                self.boolean = self.boolean or cell()
            elif not is_missing(text):
                self.word = self.word or cell()
            return False
        size = with_point or with_comma
        if unit not in self.units and len(self.units) < 2 and (unit or (size and math.isfinite(size))):
            self.units[unit] = cell()
        if ("." not in number and "," not in number and number.isascii()) or with_point == with_comma:
            return False
        if ":" in text or (self.typed and _is_true_number(number)):
            return False
        sure = with_point is None or with_comma is None
        mark: Mark = "," if (with_point is None if sure else "," in number) else "."
        sort = self.marks if sure else self.unsure
        if mark not in sort:
            sort[mark] = cell()
        return sure


def _is_outcome(cell: str) -> bool:
    is_word = is_missing(cell) or cell.lower() in (*BOOLEANS, "nan")
    return is_word or parse_number(cell.replace(",", ".")) in (-1, 0, 0.5, 1)


def _is_true_number(cell: str) -> bool:
    return not isinstance(cell, Text) and plain_floats([cell]) is not None


def _why_no_number(text: str) -> str:
    if text.startswith("#"):
        return "is a spreadsheet's error, not a number. Mend its formula, or empty the cell."
    if re.fullmatch(r"\d+:\d\d", text):
        return "may be hours or minutes. Write it like 0:01:30, or read the column as categories."
    if _WITH_UNIT.fullmatch(text):
        return "is not a number. Remove the unit, or read the column as categories."
    return "is not a number. Write it like -12.5, empty the cell, or read the column as categories."
