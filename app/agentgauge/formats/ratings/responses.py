"""What a survey's row is known by in a later export: its id, and when it was sent."""

import re
from collections.abc import Mapping, Sequence

from agentgauge.formats.base import find_column
from agentgauge.records.runs import plain_name

# The tool's id of a response under `ID`, and each of its times under the plain name of its column.
Response = Mapping[str, str]

ID = "id"
TIMESTAMPS = ("timestamp", "completion time", "submitted at", "recorded date", "end date", "start time")

_MOMENT = re.compile(
    r"(?P<date>\d{1,4}[./-] ?\w{1,3}[./-] ?\d{1,4}\.?|[^\W\d]{3,9}\.? \d{1,2},? \d{4}|\d{1,2} [^\W\d]{3,9} \d{4})?"
    r"[ T,]*(?P<hour>\d{1,2}):(?P<minute>\d\d)(?::(?P<second>\d\d))?(?!\d)"
)
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_QUALTRICS_ID = re.compile(r"R_\w{10,20}")
_SURVEYMONKEY_ID = re.compile(r"\d{9,15}")
_MOST_TIMES = 4


def time_columns(columns: Mapping[str, Sequence[str]]) -> list[str]:
    """The columns that say when a row was sent: by their names, or in any language by their cells."""
    return [
        name
        for name, cells in columns.items()
        if find_column([name], *TIMESTAMPS) is not None
        or ("modified" not in name.lower() and _are_times(cells))
    ]


def responses_in(columns: Mapping[str, Sequence[str]], rows: int) -> list[Response]:
    parts = {
        plain_name(name): list(map(moment, columns[name])) for name in time_columns(columns)[:_MOST_TIMES]
    }
    names = list(columns)
    # Other ids count from 1 in every survey, or lose digits in a spreadsheet.
    for name, shape in (("response id", _QUALTRICS_ID), ("respondent id", _SURVEYMONKEY_ID)):
        cells = () if (at := find_column(names, name)) is None else columns[names[at]]
        if cells and all(map(shape.fullmatch, cells)) and len(set(cells)) == len(cells):
            parts[ID] = list(cells)
    return [{name: cells[row] for name, cells in parts.items() if cells[row]} for row in range(rows)]


def moment(cell: str) -> str:
    """A time in a form that outlasts another export or a spreadsheet, or nothing if the cell has no time of day.

    The date's parts are sorted and the hour is one of twelve, so that no locale needs to be known.
    """
    if not (found := _MOMENT.match(cell)):
        return ""
    parts = re.findall(r"[^\W_]+", (found["date"] or "").lower())
    date = sorted(
        _MONTHS.index(p[:3]) + 1 if p[:3] in _MONTHS else int(p) % 100 if p.isdecimal() else 0 for p in parts
    )
    return f"{'-'.join(map(str, date))} {int(found['hour']) % 12}:{found['minute']}:{found['second'] or '00'}"


def _are_times(cells: Sequence[str]) -> bool:
    dated = all((found := _MOMENT.match(cell)) and found["date"] for cell in cells)
    return dated and 2 * len(set(cells)) > len(cells)
