"""Jinja's environment, its filters, and rendering a page."""

from collections.abc import Iterable
from datetime import UTC, datetime
from functools import cache
from typing import Any
from urllib.parse import quote, urlencode, urlsplit

import msgspec
import numpy as np
from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup
from starlette.requests import Request
from starlette.responses import HTMLResponse

from agentgauge import bundled, wording
from agentgauge.charts.base import Chart
from agentgauge.formats.spreadsheet import csv_pieces
from agentgauge.web import cookies, stamps
from agentgauge.web.downloads import BYTE_ORDER_MARK, file_name


@cache
def environment() -> Environment:
    """Make Jinja's environment, which escapes everything and fails on an undefined name."""
    jinja = Environment(
        loader=FileSystemLoader(bundled.folder("templates")),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    jinja.filters.update(
        number=wording.number,
        percent=wording.percent,
        counted=wording.count,
        listing=wording.listing,
        duration=wording.duration,
        day=_day,
        moment=_moment,
        zip=zip,
        cell=_cell,
        json=_json,
        csv_url=_csv_url,
        file_name=file_name,
    )
    jinja.tests.update(local=_is_local)
    jinja.globals.update(url=url, url_with=url_with, saved_mark=stamps.mark, refill=stamps.refill)
    return jinja


def render(request: Request, template: str, *, status: int = 200, **values: object) -> HTMLResponse:
    # A part of a page that refreshes itself must not use up the notice meant for the next page.
    notice = "" if "x-refresh" in request.headers else cookies.notice(request)
    state = {name: getattr(request.state, name, None) for name in ("caller", "refusal", "typed")}
    page = (
        environment().get_template(template).render({"request": request, "notice": notice, **state, **values})
    )
    response = HTMLResponse(stamps.stamped(page), status)
    if notice:
        cookies.clear_notice(response)
    return response


def url(path: str, **query: object) -> str:
    """Add a query to a path. None is left out, and a list repeats its key."""
    return _with_query(path, query.items())


def url_with(request: Request, **changes: object) -> str:
    """This page's address, with some of its query changed. None removes a key."""
    kept = [(key, value) for key, value in request.query_params.multi_items() if key not in changes]
    return _with_query(request.url.path, [*kept, *changes.items()])


def json_text(document: object) -> str:
    """JSON of a document that may hold arrays. A value that is not finite becomes null."""
    return msgspec.json.encode(document, enc_hook=_plain).decode()


def _with_query(path: str, query: Iterable[tuple[str, object]]) -> str:
    text = urlencode([(key, value) for key, value in query if value is not None], doseq=True)
    return f"{path}?{text}" if text else path


def _is_local(link: str) -> bool:
    host = urlsplit(link).hostname or ""
    return host in ("localhost", "::1", "0.0.0.0") or host.startswith("127.") or host.endswith(".localhost")


def _day(moment: datetime) -> str:
    return f"{moment.day} {moment:%b %Y}"


def _moment(moment: datetime) -> Markup:
    """Write a moment in UTC, until the page's script rewrites it in the reader's zone."""
    utc = moment.astimezone(UTC)
    return Markup('<time datetime="{}">{}, {} UTC</time>').format(utc.isoformat(), _day(utc), f"{utc:%H:%M}")


def _cell(value: object) -> object:
    return wording.number(value, 4) if value is None or isinstance(value, float) else value


def _plain(value: object) -> Any:
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    raise NotImplementedError(f"{type(value).__name__} cannot be written as JSON")


def _json(document: object) -> Markup:
    """JSON that is safe inside a script element."""
    return Markup(json_text(document).replace("<", "\\u003c"))


def _csv_url(chart: Chart) -> str:
    text = BYTE_ORDER_MARK + "".join(csv_pieces(chart.columns, chart.rows))
    return f"data:text/csv;charset=utf-8,{quote(text, safe=',')}"
