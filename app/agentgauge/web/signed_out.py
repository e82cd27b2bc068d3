"""The reply to a form whose sender is no longer signed in: the page to sign in, which carries the form along.

Nothing is stored for a stranger. The guard has refused other sites' forms before it comes to this.
"""

from contextlib import suppress
from urllib.parse import urlsplit

from starlette.concurrency import run_in_threadpool
from starlette.datastructures import FormData
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.types import Receive, Scope, Send

from agentgauge.errors import Refusal
from agentgauge.web import once, stamps
from agentgauge.web.templating import render
from agentgauge.web.unsent import MOST_BYTES, MOST_FIELDS, UnsentForm


class SignInFirst(Response):
    """The reply that asks a form's sender to sign in.

    It reads the form as it is sent, since the guard refuses a request before its body has been read.
    """

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request, unsent, response = Request(scope, receive), None, None
        size = request.headers.get("content-length", "")
        if size.isdecimal() and int(size) <= MOST_BYTES:
            with suppress(HTTPException, ClientDisconnect, Refusal):
                async with request.form(max_fields=MOST_FIELDS) as data:
                    unsent, response = UnsentForm.of(request, data), await _of_first_click(request, data)
        response = response or await run_in_threadpool(_page, request, unsent)
        await response(scope, receive, send)


async def _of_first_click(request: Request, data: FormData) -> Response | None:
    """Find the reply to the first click of a double click.

    A new password ends the session, so the second half of a double click on it comes here.
    """
    return await once.earlier_reply(request, data) if stamps.KEY in data and stamps.PRIVATE in data else None


def _page(request: Request, unsent: UnsentForm | None) -> Response:
    back = "/"
    with suppress(ValueError):
        back = urlsplit(request.headers.get("referer", "/"))._replace(scheme="", netloc="").geturl()
    return render(
        request,
        "people/sign_in.html",
        status=401,
        problem="You are no longer signed in, so nothing was changed yet.",
        back=back,
        unsent=None if unsent is None or unsent.is_bare else unsent,
        is_dropped=unsent is None,
    )
