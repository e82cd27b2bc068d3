"""The hidden fields that a rendered page's forms are given, so that no template can forget them."""

import re

from agentgauge.access.secrets import new_secret

# Tells this copy of the form from every other.
KEY = "_once"
# Marks a form with a password, which is never kept or shown again.
PRIVATE = "_private"
# The names of the fields that people write in.
WRITTEN = "_written"
NAMES = (KEY, PRIVATE, WRITTEN)
# In a form with a revision, the marks of its fields' saved values. See `web/refilling.py`.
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
