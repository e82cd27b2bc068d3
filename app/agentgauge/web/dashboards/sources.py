"""Reading charts and verdicts off the project's own pages, which are rendered in this process."""

import asyncio
from contextlib import suppress
from dataclasses import replace
from urllib.parse import quote, unquote

from fastapi.exceptions import RequestValidationError
from fastapi.middleware.asyncexitstack import AsyncExitStackMiddleware
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.types import Message

from agentgauge.charts.frozen import Picture
from agentgauge.errors import BadInput
from agentgauge.services.access import Caller
from agentgauge.services.checks import LONGEST_NAME
from agentgauge.services.dashboards.pins import NewPin, Width
from agentgauge.web.pinning import Handed, ShownVerdict, page_in
from agentgauge.wording import listing, quoted


class _Answered(Exception):
    """The page has been rendered. Its body, which might be a long download, is not wanted."""


def read_page(request: Request, caller: Caller, project_id: int, address: str) -> Handed:
    """What the page shows to the caller, who for this can only read, and only this project.

    The page's own refusals are raised.
    """
    page_in(project_id, address)
    path, _, query = address.partition("#")[0].partition("?")
    handed = Handed()
    reader = replace(caller, only_project=project_id, read_only=True)
    scope = {
        **{
            key: request.scope.get(key) for key in ("type", "asgi", "http_version", "scheme", "server", "app")
        },
        "method": "GET",
        "path": unquote(path).rstrip("/"),
        "query_string": quote(query, safe="%&=+").encode(),
        "headers": [(name, value) for name, value in request.scope["headers"] if name == b"host"],
        "state": {"caller": reader, "handed": handed},
    }

    async def receive() -> Message:
        # A streamed reply listens for the client to leave. This one never does.
        return await asyncio.Future[Message]()

    async def send(_message: Message) -> None:
        raise _Answered

    # On an event loop of its own, the page does not queue for the threads that dashboards are holding.
    try:
        with suppress(_Answered):
            asyncio.run(AsyncExitStackMiddleware(request.app.router)(scope, receive, send))
    except (HTTPException, RequestValidationError):
        raise BadInput(f"There is no page at {quoted(address)}.", field="address") from None
    return handed


def picture_on(handed: Handed, chart: str) -> Picture:
    if chart not in handed.pictures:
        others = f" It has {listing(map(quoted, handed.pictures), 20)}." if handed.pictures else ""
        raise BadInput(f"That page has no chart {quoted(chart)} now.{others}", field="chart")
    return handed.pictures[chart]


def verdict_on(handed: Handed) -> ShownVerdict:
    if handed.verdict is None:
        raise BadInput("That page shows no verdict now.", field="address")
    return handed.verdict


def title_on(handed: Handed, chart: str | None) -> str:
    """What a pin is called, unless its maker says otherwise."""
    title = verdict_on(handed).title if chart is None else picture_on(handed, chart).chart.title
    return title[:LONGEST_NAME]


def new_pin(
    request: Request,
    caller: Caller,
    project_id: int,
    *,
    address: str,
    chart: str | None,
    frozen: bool,
    title: str,
    note: str,
    width: Width,
) -> NewPin:
    """The pin for a chart that the page shows now or, with no `chart`, for its verdict."""
    handed, page = read_page(request, caller, project_id, address), page_in(project_id, address)
    title = title.strip() or title_on(handed, chart)
    if chart is not None:
        picture = picture_on(handed, chart)
        return NewPin("chart", title, note, width, page, chart, picture=picture if frozen else None)
    origin = verdict_on(handed).origin
    kept = origin if frozen or isinstance(origin, int) else None
    return NewPin("verdict", title, note, width, page, verdict=kept)
