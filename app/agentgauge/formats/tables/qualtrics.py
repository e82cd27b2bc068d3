"""Qualtrics' exports, which have each question's wording under the column names, and then a row of ids."""

import re
from collections.abc import Sequence

from agentgauge.records.runs import plain_name

_IMPORT_ID = re.compile(r"""\{ ?["']ImportId["'] ?:""")
_ALWAYS_THERE = frozenset({"startdate", "enddate", "recordeddate", "responseid"})


def extra_rows(rows: Sequence[list[str]]) -> int:
    """How many rows under the first are further headers. A workbook has the wording, but not the ids."""
    for index, cells in enumerate(rows[1:3], 1):
        if cells and _IMPORT_ID.match(cells[0]):
            return index
    pairs = zip(rows[0], rows[1], strict=False) if len(rows) > 1 and rows[0] != rows[1] else ()
    return int(
        any(
            plain_name(wording) in _ALWAYS_THERE and (plain_name(name) == plain_name(wording) or name == "V1")
            for name, wording in pairs
        )
    )
