"""A number with something around it: `59%`, `$1.01`, `185 ms`, `1.2k`, `12.5 ± 0.4`, `**12.5**` or `0:01:30`."""

import re
import unicodedata
from typing import NamedTuple

from agentgauge.formats.cells import Text, is_number, parse_number
from agentgauge.formats.dates import Dates, UnclearDate, seconds_since_1970

_LONGEST = 80
_CURRENCY = r"(?:[A-Z]{1,2}(?=\$))?[$€£¥₹₩₽]"
_NUMBER = r"[.,]?\d(?:[\d.,'’]| (?=\d{3}))*+(?:[eE][-+]?\d+)?+"
# Any word after a space is a unit. Joined to its number it must be a usual one, since `3v3` and `2D` are names.
_UNIT = (
    rf"(?: ?(?:%|{_CURRENCY}|°[CF]?|[nμum]?s|secs?|min|h|[kKMGT]i?B|[ck]m|mm|kg|px|fps|k?Hz)(?:/\w{{1,10}})?"
    r"| [^\W\d_][\w/]{0,15})"
)
_QUANTITY = re.compile(
    rf"(?P<sign>[-+]?)(?:(?P<currency>{_CURRENCY}) ?)?(?P<number>[-+]?{_NUMBER})"
    rf"(?:(?P<scale>[kM])\b)?(?P<unit>{_UNIT})?"
    rf"(?P<spread> ?\(?(?:±|\+/?-|\$?\\pm\$?) ?(?:{_CURRENCY})?(?:{_NUMBER}[kM]?|nan)(?P<after>{_UNIT})?\)?)?"
)
_DEBT = re.compile(rf"\(({_CURRENCY} ?{_NUMBER}[kM]?|{_NUMBER} ?{_CURRENCY})\)")
_SCALES = {"k": "e3", "M": "e6", None: ""}
_DURATION = re.compile(r"(?:(\d+) days?,? )?(?:(\d+):|(?=\d+:\d\d[.,]))(\d\d?):([0-5]\d)(?:[.,](\d+))?")
_SPELLINGS = {**dict.fromkeys(("sec", "secs", "second", "seconds"), "s"), "us": "μs", "mins": "min"}


class Quantity(NamedTuple):
    """A cell's number and unit.

    `number` is still text, since only its whole column tells the decimal mark. `unit` may be empty.
    """

    number: str
    unit: str = ""
    has_spread: bool = False


def quantity_in(cell: str) -> Quantity | None:
    """The cell's number and unit, or None if it is text. A duration is given in seconds."""
    if len(cell) > _LONGEST:
        return None
    text = cell if cell.isascii() else unicodedata.normalize("NFKC", cell).replace("−", "-")
    text = text.replace("**", "")
    if debt := _DEBT.fullmatch(text):
        text = f"-{debt[1]}"
    if found := _QUANTITY.fullmatch(text):
        number = found["sign"] + found["number"] + _SCALES[found["scale"]]
        unit = (found["currency"] or "") + (found["unit"] or found["after"] or "")
        number = Text(number) if isinstance(cell, Text) else number
        unit = _SPELLINGS.get(unit.strip(), unit.strip())
        return Quantity(number, unit, bool(found["spread"])) if is_number(number) else None
    return None if (seconds := duration_in(text)) is None else Quantity(repr(seconds), "s")


def duration_in(cell: str) -> float | None:
    """The seconds in `1:02:03` or `02:03.5`. `1:30` could be hours, minutes or a score, so it is no duration."""
    if ":" not in cell or not (found := _DURATION.fullmatch(cell)):
        return None
    days, hours, minutes, seconds, fraction = found.groups("0")
    return ((float(days) * 24 + float(hours)) * 60 + int(minutes)) * 60 + float(f"{seconds}.{fraction}")


def time_in(cell: str, dates: Dates | None = None) -> float | None:
    """A cell of a time column as a number: a count, a duration, or a date's seconds since 1970.

    Given the column's `dates`, it raises `UnclearDate`. Without them, such a date is no number.
    """
    try:
        moment = (dates or Dates()).read(cell)
    except UnclearDate:
        if dates:
            raise
        return None
    if moment:
        return seconds_since_1970(moment)
    number, unit, _ = quantity_in(cell) or Quantity(cell)
    found = parse_number(number, "," if number.rfind(",") > number.rfind(".") else ".")
    per_second = {"": 1, "s": 1, "ms": 1000}.get(unit)
    return None if found is None or per_second is None else found / per_second
