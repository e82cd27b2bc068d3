"""Reading charts and verdicts off the project's own pages, which are rendered in this process."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass, replace
from urllib.parse import quote, unquote

from fastapi.exceptions import RequestValidationError
from fastapi.middleware.asyncexitstack import AsyncExitStackMiddleware
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.types import Message

from agentgauge.access.roles import Caller
from agentgauge.charts.frozen import Picture
from agentgauge.errors import BadInput
from agentgauge.features.dashboards.pins import NewPin, Width
from agentgauge.store.checks import LONGEST_NAME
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


@dataclass(frozen=True, slots=True)
class Source:
    """The chart of that id on a page or, with no `chart`, its verdict. `page` follows the project's address."""

    page: str
    handed: Handed
    chart: str | None

    @property
    def title(self) -> str:
        """What its pin is called, unless the maker says otherwise."""
        shown = verdict_on(self.handed) if self.chart is None else picture_on(self.handed, self.chart).chart
        return shown.title[:LONGEST_NAME]

    @property
    def is_saved(self) -> bool:
        return self.handed.verdict is not None and isinstance(self.handed.verdict.origin, int)

    def pin(self, *, frozen: bool, title: str = "", note: str = "", width: Width = "full") -> NewPin:
        title = title.strip() or self.title
        if self.chart is not None:
            picture = picture_on(self.handed, self.chart)
            return NewPin("chart", title, note, width, self.page, self.chart, picture if frozen else None)
        origin = verdict_on(self.handed).origin
        kept = origin if frozen or self.is_saved else None
        return NewPin("verdict", title, note, width, self.page, verdict=kept)


def source_at(request: Request, caller: Caller, project_id: int, address: str, chart: str | None) -> Source:
    return Source(page_in(project_id, address), read_page(request, caller, project_id, address), chart)


def picture_on(handed: Handed, chart: str) -> Picture:
    if chart not in handed.pictures:
        others = f" It has {listing(map(quoted, handed.pictures), 20)}." if handed.pictures else ""
        raise BadInput(f"That page has no chart {quoted(chart)} now.{others}", field="chart")
    picture, finding = handed.pictures[chart], handed.finding
    if finding is None or finding.chart != chart:
        return picture
    return replace(picture, finding=finding.sentence, details=list(finding.details))


def verdict_on(handed: Handed) -> ShownVerdict:
    if handed.verdict is None:
        raise BadInput("That page shows no verdict now.", field="address")
    return handed.verdict
