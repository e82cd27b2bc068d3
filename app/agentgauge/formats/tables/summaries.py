"""Rows that sum up others, such as an Average under each build or a Total under the table."""

import math
import re
from collections.abc import Callable, Collection, Sequence

import numpy as np

from agentgauge.formats.cells import is_value, parse_number
from agentgauge.formats.tables.columns import Column
from agentgauge.formats.tables.layout import TableLayout
from agentgauge.formats.tables.numbering import closing_words, counts_rows, words_among_numbers
from agentgauge.formats.tables.quantities import quantity_in
from agentgauge.formats.tables.rows import RowBlock
from agentgauge.records.arrays import Floats

Statistics = Callable[[Floats], Sequence[float]]

_TOTALS = ("total", "sum", "mean", "average", "avg", "overall", "gesamt", "mittelwert", "moyenne", "итого")
_OTHERS: dict[str, Statistics] = {
    "median": lambda values: [np.median(values)],
    "min": lambda values: [values.min()],
    "max": lambda values: [values.max()],
    "count": lambda values: [len(values)],
    **dict.fromkeys(("sd", "std", "stdev", "stddev"), lambda values: [values.std(), values.std(ddof=1)]),
    **dict.fromkeys(("se", "sem", "stderr"), lambda values: [values.std(ddof=1) / math.sqrt(len(values))]),
}
_WORDS = "|".join((*_TOTALS, *_OTHERS))
# A spreadsheet's subtotals are labelled `Oak Average` and `Grand Total`.
_LABEL = re.compile(
    rf"(?:(.{{1,80}}) |sub)?({_WORDS})(?:s|me|imum|\.? dev(?:iation)?)?[.:]?(?: \(.*\)| of .+| ?(?:±|\+/-).+)?"
)
_NO_NUMBER = re.compile(r"[^0-9.,-]")
_FIRST_COLUMNS = 3
_ROWS_JUDGED = 10


class Summaries:
    """Finds such rows block by block. A variant may be named `mean` or `max`, so the label alone never decides."""

    def __init__(self, layout: TableLayout) -> None:
        self._layout = layout
        self._keys = [*layout.all("variant"), *layout.all("run"), *layout.all("name")]
        placing = {c for role in ("variant", "run", "step", "scenario", "task") for c in layout.all(role)}
        first = {c for c, role in enumerate(layout.roles[:_FIRST_COLUMNS]) if role not in ("name", "agent")}
        self._labelled = sorted(placing | first)
        self._grouping = sorted({*placing, *layout.all("name"), *layout.all("agent")})
        self._measured = [*layout.all("metric"), *layout.all("value")]
        self._numeric = {*self._measured, *layout.all("step")}
        self._judged: dict[tuple[int, str], bool] = {}
        self._closing: dict[tuple[int, str], bool] = {}
        self._counting = {*layout.all("run"), *layout.all("step")}
        self._around = [*layout.all("variant"), *layout.all("scenario"), *layout.all("task")]

    def among(self, block: RowBlock, *, ends_long_table: bool) -> dict[int, str]:
        """The label of each summing row, by its place in the block."""
        found: dict[int, str] = {}
        for column in self._labelled:
            if column in self._numeric and block.columns[column].numbers():
                continue
            if not _NO_NUMBER.search("".join(block.columns[column].distinct)):
                continue
            words = _labels_in(block.columns[column])
            strays = words_among_numbers(block.columns[column])
            for word in sorted(dict.fromkeys(words.values()), key=_OTHERS.__contains__):
                rows = [row for row in words if words[row] == word]
                if (column, word) not in self._judged:
                    # What the last row of a long table sums up is no longer at hand.
                    closes = ends_long_table and rows == [len(block) - 1] and word == "total"
                    follows = word in _TOTALS or any(found.keys() & {row - 1, row + 1} for row in rows)
                    self._judged[column, word] = (
                        closes
                        or self._is_no_run(block, column, rows, words, strays)
                        or (follows and self._add_up(block, column, rows, words, _OTHERS.get(word, _totals)))
                    )
                if self._judged[column, word]:
                    found.update((row, block.columns[column][row]) for row in rows)
            if strays:
                self._add_closing(block, column, strays, found)
        return found

    def _add_closing(self, block: RowBlock, column: int, strays: set[str], found: dict[int, str]) -> None:
        """Add the rows with any other word under a column's numbers.

        That most groups of runs end in it is enough. Else its numbers must fit, or it must follow such a row.
        """
        layout, cells = self._layout, block.columns[column]
        numbers_runs = layout.roles[column] == "run"
        if not (numbers_runs or layout.roles[column] == "step" or counts_rows(cells, strays)):
            return
        around = [block.columns[c] for c in self._around if c != column]
        groups = list(zip(*around, strict=True)) if around else [()] * len(block)
        labelled = {row for row, cell in enumerate(cells) if cell in strays}
        for word, closing in closing_words(cells, strays, groups).items():
            if (column, word) not in self._closing:
                self._closing[column, word] = (
                    (numbers_runs and closing.usual and not layout.all("step"))
                    or all(row - 1 in found for row in closing.rows)
                    or self._add_up(block, column, closing.rows, labelled, _any if numbers_runs else _totals)
                )
            if self._closing[column, word]:
                found.update(dict.fromkeys(closing.rows, word))
        # A later block may begin with such a row.
        found.update((row, cells[row]) for row in labelled if self._closing.get((column, cells[row])))

    def _is_no_run(
        self, block: RowBlock, column: int, rows: list[int], words: dict[int, str], strays: set[str]
    ) -> bool:
        """Whether the rows lack a name that the others have, or their label stands where runs are numbered."""
        others = [row for row in range(min(len(block), 500)) if row not in words]
        if not others:
            return False
        for cells in (block.columns[key] for key in self._keys):
            if not any(cells[row] for row in rows) and all(cells[row] for row in others):
                return True
        role, closes = self._layout.roles[column], rows == [len(block) - 1] and words[rows[0]] in _TOTALS
        opens_row = not any(cells[rows[0]] for cells in block.columns[:column])
        numbered = role in ("run", "step", "ignore") or (closes and opens_row)
        rest = [block.columns[column][row] for row in others]
        is_stray = role == "run" and block.columns[column][rows[0]] in strays
        return is_stray or (numbered and any(rest) and all(map(is_value, filter(None, rest))))

    def _add_up(
        self, block: RowBlock, column: int, rows: list[int], words: Collection[int], statistics: Statistics
    ) -> bool:
        """Whether most of the rows hold that statistic of the rows above them, or of all in their group."""
        verdicts = []
        for row in rows[:_ROWS_JUDGED]:
            keys = {key for key in self._grouping if key != column}
            # A formula that is dragged across a row also sums up the seeds and the steps.
            choices = [keys, keys - self._counting] if len(rows) == 1 else [keys]
            groups = (peers for chosen in choices for peers in _peers(block, row, chosen, words))
            fits = {self._fits(block, row, peers, statistics) for peers in groups} - {None}
            verdicts += [any(fits)] if fits else []
        return 2 * sum(verdicts) > len(verdicts)

    def _fits(self, block: RowBlock, row: int, peers: list[int], statistics: Statistics) -> bool | None:
        """Whether most columns agree, as far as they are rounded. None if the peers do not differ in any."""
        agree = []
        for cells in (block.columns[column] for column in self._measured[:_ROWS_JUDGED]):
            if (own := _number(cells[row])) is None:
                continue
            values = np.array([found[0] for peer in peers if (found := _number(cells[peer]))])
            if len(set(values)) > 1:
                agree.append(any(math.isclose(own[0], s, abs_tol=own[1]) for s in statistics(values)))
        return 2 * sum(agree) > len(agree) if agree else None


def closing_statistics(rows: Sequence[Sequence[str]]) -> int:
    """How many of the last rows hold nothing but a statistic of the rest, in a table whose rows are people's.

    Somebody may be called Max, so every number must fit, and the row may have no other text than its label.
    """
    start = len(rows)
    while start > max(2, len(rows) - _ROWS_JUDGED) and _statistics_named(rows[start - 1], rows[0]):
        start -= 1
    return next(
        (len(rows) - n for n in range(start, len(rows)) if all(_sums_up(row, rows[:n]) for row in rows[n:])),
        0,
    )


def _statistics_named(row: Sequence[str], first: Sequence[str]) -> Statistics | None:
    """What a row's label promises. A row without one must lack what the first row begins with."""
    words = [cell for cell in row if cell and not is_value(cell)]
    if not words:
        return _totals if first[0] and not row[0] else None
    label = _labels_in(Column(words)).get(0) if len(words) == 1 else None
    return _OTHERS.get(label, _totals) if label else None


def _sums_up(row: Sequence[str], above: Sequence[Sequence[str]]) -> bool:
    statistics, fits = _statistics_named(row, above[0]), []
    if statistics is None or not (row[0] or all(other[0] for other in above)):
        return False
    for column, cell in enumerate(row):
        if own := _number(cell):
            values = np.array([found[0] for other in above if (found := _number(other[column]))])
            if len(values) < 2 or not any(
                math.isclose(own[0], s, abs_tol=own[1]) for s in statistics(values)
            ):
                return False
            fits.append(len(set(values)) > 1)
    return any(fits)


def _peers(block: RowBlock, row: int, keys: Collection[int], labelled: Collection[int]) -> list[list[int]]:
    """What a row may sum up among those that share its `keys`: the stretch above it, or all of them."""
    group = [other for other in range(len(block)) if other not in labelled]
    for cells in (block.columns[key] for key in keys):
        group = [other for other in group if cells[other] == cells[row]] if cells[row] else group
    last = max((other for other in group if other < row), default=-1)
    start = max((other for other in labelled if other < last), default=-1)
    above = [other for other in group if start < other < row]
    # A row in the midst of its group, as an `average` difficulty is, does not sum up the rows below it.
    return [above] if group and group[0] < row < group[-1] else [above, group]


def _totals(values: Floats) -> Sequence[float]:
    return [values.mean(), values.sum()]


def _any(values: Floats) -> Sequence[float]:
    return [
        *_totals(values),
        *(found for name in ("median", "min", "max", "sd") for found in _OTHERS[name](values)),
    ]


def _labels_in(cells: Column) -> dict[int, str]:
    """The rows whose cell names a statistic, with that word."""
    distinct = cells.distinct
    text = "\n".join(distinct).lower()
    if not any(word in text for word in (*_TOTALS, *_OTHERS)):
        return {}
    known = {cell.lower() for cell in distinct} | {"grand", "sub", "overall"}
    found = ((cell, _LABEL.fullmatch(cell.lower().strip("*"))) for cell in distinct)
    words = {cell: label[2] for cell, label in found if label and (not label[1] or label[1] in known)}
    return {row: words[cell] for row, cell in enumerate(cells) if cell in words} if words else {}


def _number(cell: str) -> tuple[float, float] | None:
    """A cell's finite number, and how far rounding may have moved it. A small whole number is taken as exact."""
    if (quantity := quantity_in(cell)) is None:
        return None
    text = quantity.number
    number = parse_number(text, "," if text.rfind(",") > text.rfind(".") else ".")
    if number is None or not math.isfinite(number):
        return None
    decimals = re.search(r"[.,](\d+)$", text)
    rounding = 0.51 * 10.0 ** -len(decimals[1]) if decimals else 0.51 * (abs(number) >= 20)
    return number, max(rounding, 1e-6 * abs(number))
