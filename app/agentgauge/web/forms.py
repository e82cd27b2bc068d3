"""Reading a submitted form, and answering it."""

import math
import re
from collections.abc import AsyncIterator, Callable
from contextlib import AbstractAsyncContextManager
from typing import Annotated
from urllib.parse import quote

from fastapi import Depends, Request
from starlette.datastructures import FormData, UploadFile
from starlette.responses import RedirectResponse, Response

from agentgauge.errors import BadInput, Conflict
from agentgauge.web import stamps
from agentgauge.web.cookies import set_notice
from agentgauge.wording import quoted

_MOST_FIELDS = 100_000
_OWN_PATH = re.compile(r"/(?![/\\])[^\x00-\x1f]*")


class SentBefore(Conflict):
    """The refusal of a form that was sent before, and whose reply is not to be had."""


class Form:
    """The fields of a form. Each reader refuses a bad value by its field's name."""

    def __init__(self, request: Request, data: FormData) -> None:
        self.request = request
        self.data = data

    def __contains__(self, name: str) -> bool:
        """Whether the field was sent: a box that is ticked, or the button that was pressed."""
        return name in self.data

    def shown_by(self, page: Callable[[], Response]) -> None:
        """If the form is refused from here on, show `page` again, with what was typed and the reason."""
        self.request.state.form_page = page
        self.request.state.typed = self.data

    def text(self, name: str) -> str:
        value = self.data.get(name, "")
        return value.replace("\r\n", "\n").strip() if isinstance(value, str) else ""

    def secret(self, name: str) -> str:
        """A password, exactly as it was typed."""
        return next(iter(self.texts(name)), "")

    def texts(self, name: str) -> list[str]:
        return [value for value in self.data.getlist(name) if isinstance(value, str)]

    def files(self, name: str) -> list[UploadFile]:
        return [
            value for value in self.data.getlist(name) if isinstance(value, UploadFile) and value.filename
        ]

    def number(self, name: str, what: str) -> float:
        """Read a field as a number. `what` names it in a refusal, as in "The weight"."""
        text = self.text(name)
        try:
            if math.isfinite(value := float(text)):
                return value
        except ValueError:
            pass
        raise BadInput(
            f"{what} must be a number, such as 0.5{f', not {quoted(text)}' if text else ''}.", field=name
        )

    def integer(self, name: str, what: str) -> int:
        text = self.text(name)
        try:
            return int(text)
        except ValueError:
            raise BadInput(
                f"{what} must be a whole number{f', not {quoted(text)}' if text else ''}.", field=name
            ) from None


def read_form(request: Request) -> AbstractAsyncContextManager[FormData]:
    largest = request.app.state.settings.limits.body_bytes
    return request.form(max_files=_MOST_FIELDS, max_fields=_MOST_FIELDS, max_part_size=largest)


def address_of(request: Request) -> str:
    """The path and query that were asked for."""
    return f"{quote(request.scope['path'])}?{request.scope['query_string'].decode('latin-1')}".rstrip("?")


def is_own_path(address: str) -> bool:
    """Whether a browser that is sent there stays on this server."""
    return _OWN_PATH.fullmatch(address) is not None


async def _form(request: Request) -> AsyncIterator[Form]:
    """Get the request's form, which for a page `web/once.py` has already read."""
    if (sent := getattr(request.state, "form", None)) is not None:
        yield Form(request, FormData([item for item in sent.multi_items() if item[0] not in stamps.NAMES]))
    else:
        async with read_form(request) as data:
            yield Form(request, data)


Submitted = Annotated[Form, Depends(_form)]


def redirect(url: str, notice: str = "") -> Response:
    """Send the browser on after a form, with a sentence that the next page shows once."""
    response = RedirectResponse(url, status_code=303)
    if notice:
        set_notice(response, notice)
    return response
