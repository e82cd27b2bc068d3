"""What one cell says: nothing, a number, true or false, or text."""

import re
import unicodedata
from decimal import Decimal
from typing import Literal

Mark = Literal[".", ","]

MISSING = frozenset({"", "NA", "N/A", "None", "null"})
BOOLEANS = {"true": 1.0, "false": 0.0}
DASHES = frozenset({"-", "--", "---", "–", "—", "−"})

_MISSING_AMONG_NUMBERS = frozenset({*map(str.lower, MISSING), *DASHES, "#n/a", "<na>"})
_SPELLINGS = {"∞": "inf", "+∞": "inf", "-∞": "-inf", "nan(ind)": "nan", "-nan(ind)": "nan"}
_NOT_FINITE = re.compile(r"[+-]?(nan|inf|infinity)")
_NUMBER = {
    mark: re.compile(
        rf"[+-]?(?=[{mark}]?\d)(\d*|[1-9]\d{{0,2}}([{group} '’]\d{{3}})+)([{mark}]\d*)?(e[+-]?\d+)?", re.ASCII
    )
    for mark, group in (".,", ",.")
}
_TO_PLAIN = {".": str.maketrans("", "", ", '’"), ",": str.maketrans(",", ".", ". '’")}


class Text(str):
    """A workbook's cell that was stored as text, so that its "1.200" may well be twelve hundred.

    It serves only to read numbers. Make it a plain `str` before keeping it, since msgspec encodes no subclass.
    """


class Percent(str):
    """A workbook's number that is shown as a percentage. Its text is the fraction that the cell stores."""

    def shown(self) -> str:
        return f"{Decimal(self).scaleb(2):f}%"


def is_missing(cell: str) -> bool:
    """Whether a cell among numbers holds nothing. Among names, only `MISSING` as spelt does."""
    return cell.lower() in _MISSING_AMONG_NUMBERS


def parse_number(cell: str, mark: Mark = ".") -> float | None:
    """The number in a cell whose decimal mark is `mark`, or None. Thousands may be grouped."""
    text = cell if cell.isascii() else unicodedata.normalize("NFKC", cell).replace("−", "-")
    text = text.strip().lower()
    text = _SPELLINGS.get(text, text)
    if _NUMBER[mark].fullmatch(text):
        return float(text.translate(_TO_PLAIN[mark]))
    return float(text) if _NOT_FINITE.fullmatch(text) else None


def is_number(cell: str) -> bool:
    return parse_number(cell, ".") is not None or parse_number(cell, ",") is not None


def is_value(cell: str) -> bool:
    """Whether a cell that is not empty holds something other than a word."""
    return bool(cell) and (is_missing(cell) or cell.lower() in BOOLEANS or is_number(cell))
