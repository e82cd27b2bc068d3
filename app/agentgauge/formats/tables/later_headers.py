"""Refuses files that were joined end to end although their columns differ."""

from collections.abc import Sequence

import numpy as np

from agentgauge.formats.base import InputFile
from agentgauge.formats.cells import is_number
from agentgauge.formats.tables.columns import Column

_WATCHED = 3


def watched_columns(first_row: Sequence[str]) -> list[int]:
    """A few columns of numbers, in which a name is quick to find."""
    return [at for at, cell in enumerate(first_row) if is_number(cell)][:_WATCHED]


def check_headers(
    file: InputFile, names: list[str], watched: list[int], lines: Sequence[int], columns: Sequence[Column]
) -> None:
    """Refuse a row that has most of the columns' names, and no number. Exact repeats must be gone already."""
    words = {name for name in names if name and not is_number(name)}
    for row in sorted({int(row) for at in watched for row in np.flatnonzero(columns[at].among(words))}):
        cells = [column[row] for column in columns]
        if 2 * len(words.intersection(cells)) > max(len(words), 2) and not any(map(is_number, cells)):
            raise file.refusal(
                "this row is another header, whose columns are not those of the first. "
                "Save the rows from here on as a file of their own.",
                lines[row],
            )
