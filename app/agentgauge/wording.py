"""Numbers, counts and lists as they are written in messages, tables and pages."""

from __future__ import annotations

import difflib
import math
import re
from collections.abc import Iterable

# Control characters, line separators, and the marks that turn the direction of what follows.
CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")

_SECRET_KEY = r"[?&;\s][\w-]*(?:pass|pwd|secret|token)[\w-]*="
# A password may itself hold an @, so this reaches to the last one before any secret in the query.
_BEFORE_HOST = re.compile(rf"(?is)^(\s*(?:[\w+]+://|(?![\w+]+://))[^:?]*:)(?:(?!{_SECRET_KEY}).)*@")
_IN_QUERY = re.compile(rf"(?is)({_SECRET_KEY}).*")
_LONGEST_MISTYPED = 1_000


def number(value: float | None, digits: int = 3) -> str:
    """Round to `digits` significant figures, but never within the whole part: 0.409, 12,346, 1.1e-13."""
    if value is None:
        return "–"
    if not math.isfinite(value):
        return "NaN" if math.isnan(value) else ("∞" if value > 0 else "-∞")
    if 10**digits - 0.5 <= abs(value) < 1e15:
        return f"{value:,.0f}"
    return f"{value + 0.0:.{digits}g}"


def percent(share: float | None) -> str:
    """Write a share as a whole percentage that reads 0% or 100% only when it is exactly that."""
    if share is None:
        return "–"
    if 0 < share < 0.005:
        return "<1%"
    return ">99%" if 0.995 <= share < 1 else f"{share:.0%}"


def count(n: int, noun: str, plural: str | None = None) -> str:
    """Write a count with its noun: `1 run`, `1,200 runs`."""
    return f"{n:,} {noun if n == 1 else plural or noun + 's'}"


def quoted(text: object, most: int = 80) -> str:
    """A user's text in double quotes, cut short where it would swamp the message."""
    shown = str(text)
    return f'"{shown}"' if len(shown) <= most else f'"{shown[: most - 1]}…"'


def visible(text: str) -> str:
    """One line that is safe on a terminal: each control character becomes one sign, such as ␛ for escape."""
    return CONTROLS.sub(lambda found: chr(0x2400 + ord(found[0])) if found[0] < " " else "\ufffd", text)


def without_password(address: str) -> str:
    """An address that may be shown, even a malformed one: `***` stands for a password, wherever it is."""
    return _IN_QUERY.sub(r"\1***", _BEFORE_HOST.sub(r"\1***@", address))


def listing(items: Iterable[str], most: int = 8, last: str = "and") -> str:
    """Join items as `a, b and c`; past `most` items, as `a, b and 7 more`."""
    shown = list(items)
    if len(shown) > most:
        shown = [*shown[: most - 1], f"{len(shown) - most + 1:,} more"]
    return f"{', '.join(shown[:-1])} {last} {shown[-1]}" if len(shown) > 1 else "".join(shown)


def nearest(word: str, known: Iterable[str]) -> str:
    """Suggest the closest known word, as ` Did you mean "weight"?`, or return nothing where none is close."""
    close = difflib.get_close_matches(word[:_LONGEST_MISTYPED], list(known), n=1)
    return f" Did you mean {quoted(close[0])}?" if close else ""


def duration(seconds: float) -> str:
    """A length of time in its largest fitting unit: `40 s`, `3 min`, `2.5 h`, `4 days`."""
    if seconds < 90:
        return f"{number(seconds, 2)} s"
    if seconds < 90 * 60:
        return f"{seconds / 60:.0f} min"
    return f"{number(seconds / 3600, 2)} h" if seconds < 48 * 3600 else f"{seconds / 86400:,.0f} days"


def natural_order(name: str) -> list[tuple[str, int]]:
    """A sort key by which `night-9` comes before `night-10`."""
    return [
        (text, int(digits or -1)) for text, digits in re.findall(r"([^0-9]*)([0-9]{0,30})", name.casefold())
    ]
