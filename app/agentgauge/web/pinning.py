"""How whatever a page draws can be pinned, with no code in that page.

A pin is a page's address and a chart's id. For a reader, the `chart` macro adds a link to pin it. For a
dashboard, which has the page rendered in this process, the macro hands the chart over instead of drawing it.
"""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from urllib.parse import unquote, urlencode

from starlette.requests import Request

from agentgauge.charts.base import Chart
from agentgauge.charts.frozen import Picture
from agentgauge.errors import BadInput
from agentgauge.features.projects.projects import Project
from agentgauge.features.verdicts.verdicts import Answer, Question
from agentgauge.wording import quoted

_LONGEST_ADDRESS = 8000


@dataclass(frozen=True, slots=True)
class ShownVerdict:
    """`origin` is the question that was asked, or the id of a saved verdict."""

    title: str
    answer: Answer
    ranking: Chart | None
    origin: Question | int


@dataclass(frozen=True, slots=True)
class Finding:
    """The answer of a page that shows no verdict, which goes wherever the `chart` of that id is pinned.

    `verdict_address` is a Verdict page that gives the reasons for it.
    """

    sentence: str
    chart: str
    details: Sequence[str] = ()
    verdict_address: str | None = None


@dataclass(slots=True)
class Handed:
    """What one page showed."""

    pictures: dict[str, Picture] = field(default_factory=dict)
    verdict: ShownVerdict | None = None
    finding: Finding | None = None


@dataclass(frozen=True, slots=True)
class _Rendering:
    """`address` is None unless the reader may pin from this page."""

    handed: Handed | None = None
    dashboards: str = ""
    address: str | None = None

    def form(self, name: str, **query: str) -> str | None:
        return self.address and f"{self.dashboards}/{name}?{urlencode({'address': self.address, **query})}"


# Macros are imported without their page's context, so this is how they know of it.
_RENDERING: ContextVar[_Rendering] = ContextVar("rendering")
_NO_PAGE = _Rendering()


@contextmanager
def rendering(request: Request, project: object, address: object = None) -> Iterator[None]:
    """While a page's template runs. `address` is the one to pin, where that is not the request's own."""
    page = _Rendering(_handed(request))
    if isinstance(project, Project) and project.allows("write") and request.method == "GET":
        own = str(address or f"{request.url.path}?{request.url.query}".rstrip("?"))
        if _page_in(project.id, own) is not None:
            page = _Rendering(page.handed, f"/projects/{project.id}/dashboards", own)
    token = _RENDERING.set(page)
    try:
        yield
    finally:
        _RENDERING.reset(token)


def pin_link(chart_id: str | None = None) -> str | None:
    """Where to pin this chart or, with no id, this page's verdict. None if the reader cannot."""
    page = _RENDERING.get(_NO_PAGE)
    return page.form("pin") if chart_id is None else page.form("pin", chart=chart_id)


def share_link() -> str | None:
    """Where to make a read-only link to what this page shows. None if the reader cannot."""
    return _RENDERING.get(_NO_PAGE).form("share")


def hand_over(chart_id: str, chart: Chart, caption: str | None) -> bool:
    """Whether a dashboard took the chart, in which case nobody will read its HTML."""
    handed = _RENDERING.get(_NO_PAGE).handed
    if handed is not None:
        handed.pictures[chart_id] = Picture(chart, str(caption or ""))
    return handed is not None


def hand_over_verdict(request: Request, verdict: ShownVerdict) -> None:
    if handed := _handed(request):
        handed.verdict = verdict


def hand_over_finding(request: Request, finding: Finding) -> None:
    if handed := _handed(request):
        handed.finding = finding


def _handed(request: Request) -> Handed | None:
    return getattr(request.state, "handed", None)


def page_in(project_id: int, address: str) -> str:
    """What follows the project's own address in `address`. Any other address is refused."""
    page = _page_in(project_id, address)
    if page is None:
        raise BadInput(
            f"{quoted(address)} is not a page of this project that can be pinned from. "
            f'Give a path such as "/projects/{project_id}/history".',
            field="address",
        )
    return page


def _page_in(project_id: int, address: str) -> str | None:
    """A dashboard is no source, since it could then hold itself."""
    found = re.fullmatch(rf"/projects/{project_id}(?:/|(?=\?)|$)([^#]*)(?:#.*)?", address)
    if found is None or len(address) > _LONGEST_ADDRESS or not address.isprintable():
        return None
    steps = unquote(found[1].partition("?")[0]).split("/")
    return None if steps[0] == "dashboards" or ".." in steps else found[1]
