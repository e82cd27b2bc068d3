"""Which of a table's first rows names its columns, and what those names usually mean."""

import re
from collections import Counter
from collections.abc import Collection, Sequence

from agentgauge.formats.base import Role
from agentgauge.formats.cells import DASHES, is_number, is_value
from agentgauge.formats.tables.qualtrics import extra_rows
from agentgauge.formats.tables.quantities import quantity_in
from agentgauge.records.runs import plain_name

# For each role, the first of these names that a table has wins.
USUAL_NAMES: dict[Role, tuple[str, ...]] = {
    "variant": ("variant", "system", "algorithm", "experiment", "build", "config", "version"),
    "run": ("run", "run id", "seed", "trial", "replicate"),
    "step": (
        "step",
        "steps",
        "_step",
        "global_step",
        "time/total_timesteps",
        "timesteps_total",
        "tick",
        "frame",
        "epoch",
        "generation",
        "episode",
        "iteration",
    ),
    "time": ("time", "timestamp", "wall time"),
    "agent": ("agent", "agent id"),
    "scenario": ("scenario",),
    "name": ("metric",),
    "value": ("value",),
    "unit": ("unit",),
}

# In a plain table, an id comes before a task's wording or the name of its suite.
TASK_NAMES = (
    *(f"{noun} id" for noun in ("task", "sample", "instance", "question", "item", "problem")),
    *("task", "task name", "item", "question"),
)

_FAMILIAR = frozenset(plain_name(name) for names in (*USUAL_NAMES.values(), TASK_NAMES) for name in names)
_ROWS_SEARCHED = 50
_CELLS_JUDGED = 200
_UNIT = re.compile(r"[(\[](.*)[)\]]")


def find_header(rows: Sequence[list[str]], expected: Collection[str] = ()) -> int | None:
    """The index of the header among the first rows, below any title, export details or group names."""
    widths = Counter(len(cells) for cells in rows if any(cells))
    if not widths:
        return None
    if extra_rows(rows):
        return 0
    width = max(widths, key=lambda found: (widths[found], found))
    familiar = _FAMILIAR | {plain_name(name) for name in expected}
    wordy = [_is_wordy(cells[:_CELLS_JUDGED]) for cells in rows]

    def rank(index: int) -> tuple[bool, int, bool, int, bool, int]:
        names = [cell for cell in rows[index] if cell]
        known = len({plain_name(name) for name in names} & familiar)
        opens_data = _opens_data(rows, wordy, index)
        return known > 1 and wordy[index], min(len(names), width), wordy[index], known, opens_data, -index

    candidates = [
        index
        for index, cells in enumerate(rows[:_ROWS_SEARCHED])
        if any(cells)
        and not _is_comment(cells, width)
        and (wordy[index] or any(plain_name(cell) in familiar for cell in cells))
    ]
    return max(candidates, key=rank, default=None)


def find_units(body: Sequence[list[str]]) -> list[str] | None:
    """The units, if the first row under the header gives them rather than data."""
    if len(body) < 2:
        return None
    first = body[0]
    numeric = [
        any(is_number(cells[index]) for cells in body[1:20] if index < len(cells))
        for index in range(len(first))
    ]
    over_numbers = [cell for cell, number in zip(first, numeric, strict=True) if number and cell]
    over_words = [cell for cell, number in zip(first, numeric, strict=True) if not number and cell]
    if not over_numbers or any(
        (is_value(cell) and cell not in DASHES) or cell[0].isdigit() or quantity_in(cell)
        for cell in over_numbers
    ):
        return None
    if not all(cell == "-" or _UNIT.fullmatch(cell) for cell in over_words):
        return None
    # With no name beside it, a lone word among numbers is as likely a stray value as a unit.
    if all(numeric) and not all(map(_UNIT.fullmatch, over_numbers)) and len(over_numbers) < 2:
        return None
    return [_UNIT.sub(r"\1", cell).strip("- ") for cell in first]


def _is_wordy(cells: list[str]) -> bool:
    """Whether a row reads as column names.

    A few column names may look like quantities, as pandas' `25%` does, or be a dash. Any may be a size, as `8k`.
    """
    if any(is_value(cell) and cell not in DASHES for cell in cells):
        return False
    quantities = sum(quantity_in(cell) is not None and not cell.endswith(("k", "M")) for cell in cells)
    return 2 * quantities < max(len(cells), 1)


def _is_comment(cells: list[str], width: int) -> bool:
    return cells[0].startswith("#{") or (cells[0].startswith(("#", "//")) and len(cells) != width)


def _opens_data(rows: Sequence[list[str]], wordy: list[bool], index: int) -> bool:
    """Whether a row starts a paragraph of rows in which there are values."""
    if index and any(rows[index - 1]):
        return False
    for cells, words in zip(rows[index + 1 :], wordy[index + 1 :], strict=True):
        if not any(cells) or not words:
            return any(cells)
    return False
