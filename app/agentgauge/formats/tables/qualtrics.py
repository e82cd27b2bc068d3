"""Qualtrics' exports, which have each question's wording under the column names, and then a row of ids."""

import re
from collections import Counter
from collections.abc import Sequence

from agentgauge.records.runs import plain_name

_IMPORT_ID = re.compile(r"""\{ ?["']ImportId["'] ?:""")
_CODE = re.compile(r"(\d+_)?(Q|QID|V)\d[\w.#]*")
_ALWAYS_THERE = frozenset({"startdate", "enddate", "recordeddate", "responseid"})
# These hold small whole numbers, which would pass for answers on a scale.
_BOOKKEEPING = re.compile(
    r"Status|Progress|Finished|Duration \(in seconds\)|Location(Latitude|Longitude|Accuracy)|Q_\w+"
    r"|.+_(DO(_.+)?|First Click|Last Click|Page Submit|Click Count)"
)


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


def worded_names(header: Sequence[str], wording: Sequence[str]) -> list[str | None]:
    """Each column's name in a rating sheet, such as `Q2_1: The guards [Alert]`. Bookkeeping has None."""
    asked = [" ".join(text.split()).removesuffix(" - Selected Choice") for text in wording]
    grid_rows = Counter(text.rpartition(" - ")[2] for text in asked)
    names: list[str | None] = []
    for name, text in zip(header, asked, strict=True):
        heading, _, row = text.rpartition(" - ")
        if re.fullmatch(r"V\d+", name) and text:
            name = text
        if _BOOKKEEPING.fullmatch(name):
            names.append(None)
        elif _CODE.fullmatch(name) and text and not _IMPORT_ID.match(text):
            names.append(
                f"{name}: {heading} [{row}]" if heading and grid_rows[row] == 1 else f"{name}: {text}"
            )
        else:
            names.append(name)
    return names
