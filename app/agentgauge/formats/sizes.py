"""The limits on what a file holds. Each is checked before that much is built in memory."""

import zipfile

import numpy as np

from agentgauge.errors import BadInput, Place, TooLarge
from agentgauge.formats.base import InputFile
from agentgauge.records.limits import LARGEST_STEP, MEGABYTE, Limits
from agentgauge.records.runs import Run
from agentgauge.wording import number, quoted

MOST_COLUMNS = 100_000
# A nested object's keys each repeat the path to it, so one with a longer path stays a single value.
LONGEST_PATH = 500
INEXACT_STEP = "a step reaches ±2⁵³, past which it would lose its last digits. Count from the run's start."

_BYTES_A_VALUE = 20
_SPLIT_IT = "Split it, or raise AGENTGAUGE_MAX_UPLOAD_MB."
# A cell of a row, or a value of JSON, comes after one of these. Counting them needs no parsing.
_MARKS = ",;|\t\n[{"


class RowSize:
    """The size of one line, row or JSON value, as its text is drawn. `add` refuses it past the limit."""

    def __init__(self, file: InputFile, line: int, advice: str = "Split it") -> None:
        self._file, self._line, self._advice = file, line, advice
        self._letters = self._values = 0

    def add(self, text: str) -> None:
        self._letters += len(text)
        self._values += sum(map(text.count, _MARKS))
        limits = self._file.limits
        if self._letters > limits.row_bytes or self._values > most_values(limits):
            raise too_long(self._file, self._line, self._advice)


def most_values(limits: Limits) -> int:
    """How many cells or values one row may have."""
    return limits.row_bytes // _BYTES_A_VALUE


def too_long(file: InputFile, line: int | None, advice: str = "Split it") -> TooLarge:
    size = f"{number(file.limits.row_bytes / MEGABYTE)} MB or {most_values(file.limits):,} values"
    return TooLarge(
        f"a row, line or value here is past the limit of {size}.",
        place=Place(file.name, line),
        hint=f"{advice}, or raise AGENTGAUGE_MAX_ROW_MB.",
    )


def check_unpacked(name: str, size: int, limits: Limits) -> None:
    """Refuse a file that unpacks to too much.

    `size` is what a file comes to with all that is packed, shared or left out written in full.
    """
    if size > limits.upload_bytes:
        raise TooLarge(
            f"this unpacks to more than the limit of {number(limits.upload_bytes / MEGABYTE)} MB.",
            place=Place(name),
            hint=_SPLIT_IT,
        )


def check_table(file: InputFile, columns: int, rows: int = 1) -> None:
    """Refuse a table with too many cells.

    A cell that a row leaves out is worked on like any other, so it counts as the byte that it takes in CSV.
    """
    if columns > MOST_COLUMNS:
        raise TooLarge(
            f"this has more than {MOST_COLUMNS:,} columns, or keys in an object.",
            place=Place(file.name),
            hint="Give each agent or step a row instead.",
        )
    if rows * columns > file.limits.upload_bytes:
        raise TooLarge(
            f"this spans {rows:,} rows and {columns:,} columns, which is too many, even if most cells are empty.",
            place=Place(file.name),
            hint=_SPLIT_IT,
        )


def check_packing(name: str, archive: zipfile.ZipFile) -> None:
    """Refuse a zip file that is neither stored nor deflated.

    Python unpacks the other methods without a bound, so that a kilobyte of bzip2 takes gigabytes at once.
    """
    if any(it.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for it in archive.infolist()):
        raise BadInput(
            "this is packed in an unusual way. Zip it with Deflate, or add it unpacked.", place=Place(name)
        )


def check_steps(file: InputFile, run: Run) -> None:
    for series in run.series:
        if series.steps is not None and (np.abs(series.steps) >= LARGEST_STEP).any():
            raise file.refusal(f"in {quoted(series.metric.name)}, {INEXACT_STEP}")
