"""What a refused form shows in each field, where somebody else may have saved the same thing meanwhile.

A form with a revision brings along a mark of each value that was saved when it was opened (`web/stamps.py`). It is
shown again under the newest revision, so a field that its sender left alone must show the newest value too.
"""

import hashlib
from dataclasses import dataclass

from starlette.datastructures import FormData

from agentgauge.web.stamps import SAVED


@dataclass(frozen=True, slots=True)
class Refill:
    """What one field of a refused form shows.

    `is_changed` says that somebody else saved another value, and `clashes` that `shown` would replace it.
    """

    shown: object
    is_changed: bool = False
    clashes: bool = False


def mark(name: str, value: object) -> str:
    return hashlib.blake2s(ascii((name, _as_sent(value))).encode(), digest_size=6).hexdigest()


def refill(form: FormData, name: str, typed: object, saved: object) -> Refill:
    marks = str(form.get(SAVED, "")).split()
    if not marks or mark(name, saved) in marks or _as_sent(typed) == _as_sent(saved):
        return Refill(typed)
    if mark(name, typed) in marks:
        return Refill(saved, is_changed=True)
    return Refill(typed, is_changed=True, clashes=True)


def _as_sent(value: object) -> str:
    return "" if value is None else str(value).replace("\r\n", "\n").strip()
