"""Gives a rendered page's forms their hidden fields, and fills a refused form in again."""

import hashlib
import re
from dataclasses import dataclass

from starlette.datastructures import FormData

from agentgauge.access.credentials import new_secret

# Tells this copy of the form from every other.
KEY = "_once"
# Marks a form with a password, which is never kept or shown again.
PRIVATE = "_private"
# The names of the fields that people write in.
WRITTEN = "_written"
NAMES = (KEY, PRIVATE, WRITTEN)
# In a form with a revision, the marks of its fields' saved values. See `refill`.
SAVED = "_saved"

# Users' text is escaped, so it can neither begin nor end a tag.
_FORM = re.compile(r'(<form\b[^>]*\smethod="post"[^>]*>)(.*?</form>)', re.DOTALL)
_REVISION = re.compile(r'<input type="hidden" name="(?:revision|seen)"')
_SAVED_MARK = re.compile(r' data-saved="(\w+)"')
_WRITTEN_NAME = re.compile(r'<(?:textarea|input(?![^>]*\stype="(?!text")))[^>]*?\sname="([^"]+)"')


def stamped(page: str) -> str:
    return _FORM.sub(_stamped_form, page)


def _stamped_form(form: re.Match[str]) -> str:
    tag, inside = form.groups()
    if f'<input type="hidden" name="{KEY}"' in inside:
        return form[0]
    stamps = {
        KEY: new_secret(),
        PRIVATE: "yes" if re.search(r'<input\b[^>]*\stype="password"', inside) else "",
        WRITTEN: " ".join(dict.fromkeys(_WRITTEN_NAME.findall(inside))),
        SAVED: " ".join(_SAVED_MARK.findall(inside)) if _REVISION.search(inside) else "",
    }
    hidden = (
        f'<input type="hidden" name="{name}" value="{value}">' for name, value in stamps.items() if value
    )
    return tag + "".join(hidden) + inside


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
    """Choose what a refused form shows in a field, where somebody else may have saved the same thing meanwhile.

    A form with a revision brings along a mark of each value that was saved when it was opened. It is shown again
    under the newest revision, so a field that its sender left alone must show the newest value too.
    """
    marks = str(form.get(SAVED, "")).split()
    if not marks or mark(name, saved) in marks or _as_sent(typed) == _as_sent(saved):
        return Refill(typed)
    if mark(name, typed) in marks:
        return Refill(saved, is_changed=True)
    return Refill(typed, is_changed=True, clashes=True)


def _as_sent(value: object) -> str:
    return "" if value is None else str(value).replace("\r\n", "\n").strip()
