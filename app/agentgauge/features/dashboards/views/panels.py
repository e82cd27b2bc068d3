"""A dashboard as it looks now: each pin with what it shows."""

import logging
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cache

from starlette.requests import Request

from agentgauge.access.roles import Caller
from agentgauge.charts.base import Chart
from agentgauge.charts.frozen import Picture, detached
from agentgauge.errors import Forbidden, NotFound, Refusal
from agentgauge.features.dashboards import boards, links, pins
from agentgauge.features.dashboards.pins import Kind, Pin, Width
from agentgauge.features.dashboards.views.sources import Source, picture_on, read_page, verdict_on
from agentgauge.store.database import Database
from agentgauge.web.pinning import Handed

_log = logging.getLogger(__name__)

_MAIN_REASONS = 5
_GONE = "This cannot be shown now."
# A hint about a mistyped name gives away other names of the project.
_HINT = re.compile(r" Did you mean .*\?", re.DOTALL)


@dataclass(frozen=True, slots=True)
class Reason:
    """`part` is how much of the gap this accounts for."""

    part: float
    sentence: str


@dataclass(frozen=True, slots=True)
class Gist:
    """A verdict in brief. Its `reasons` explain the score of `first` less that of `second`."""

    headline: str
    first: str | None
    second: str | None
    reasons: list[Reason]
    warnings: list[str]


@dataclass(frozen=True, slots=True)
class Panel:
    """A verdict's `chart` is its ranking. Where the source has gone, `problem` says so.

    `finding` is the sentence that a chart bears out, where its page gives one, and `details` add to it.
    """

    id: int
    kind: Kind
    title: str
    note: str
    width: Width
    frozen_at: datetime | None
    address: str | None
    chart: Chart | None = None
    caption: str = ""
    verdict: Gist | None = None
    problem: str | None = None
    finding: str = ""
    details: Sequence[str] = ()


@dataclass(frozen=True, slots=True)
class Contents:
    name: str
    panels: list[Panel]


def contents_of(
    request: Request, db: Database, caller: Caller, dashboard_id: int, only_pin: int | None = None
) -> Contents:
    """Each source page is rendered once, however many pins come from it."""
    board = boards.get(db, caller, dashboard_id=dashboard_id)
    standing = pins.list_pins(db, caller, dashboard_id=dashboard_id).items
    chosen = [pin for pin in standing if only_pin in (None, pin.id)]
    if only_pin is not None and not chosen:
        raise NotFound(f"This dashboard has no pin {only_pin}.")

    @cache
    def page(address: str) -> Handed | Refusal:
        try:
            return read_page(request, caller, board.project_id, address)
        except Refusal as refusal:
            return refusal
        except Exception:
            _log.exception("The pinned page %r failed", address)
            return Refusal("Its page failed. The server's log has the details.")

    return Contents(board.name, [_panel(db, caller, pin, page) for pin in chosen])


def shared_contents(request: Request, db: Database, guest: Caller, only_pin: int | None = None) -> Contents:
    """What the holder of a link may see."""
    admission = links.admit(db, guest)
    return for_outsiders(contents_of(request, db, admission.reader, admission.dashboard_id, only_pin))


def for_outsiders(contents: Contents) -> Contents:
    """With nothing that leads into the project, or tells of what else it holds."""
    return Contents(contents.name, [_for_outsiders(panel) for panel in contents.panels])


def preview(sources: Sequence[Source]) -> list[Panel]:
    """How they would look, were they pinned."""
    return [
        filled(
            Panel(place, "verdict" if each.chart is None else "chart", each.title, "", "full", None, None),
            each.handed,
            each.chart,
        )
        for place, each in enumerate(sources)
    ]


def filled(panel: Panel, handed: Handed, chart: str | None) -> Panel:
    """The panel with that chart of a page or, with no `chart`, its verdict."""
    if chart is not None:
        return _with_picture(panel, picture_on(handed, chart))
    shown = verdict_on(handed)
    verdict, gap = shown.answer.verdict, shown.answer.gap
    parts = gap.parts[:_MAIN_REASONS] if gap else ()
    gist = Gist(
        verdict.headline,
        gap.first if gap else None,
        gap.second if gap else None,
        [Reason(part.part, part.sentence) for part in parts if part.part],
        list(verdict.warnings),
    )
    return replace(panel, chart=shown.ranking, verdict=gist)


def _panel(db: Database, caller: Caller, pin: Pin, page: Callable[[str], Handed | Refusal]) -> Panel:
    panel = Panel(pin.id, pin.kind, pin.title, pin.note, pin.width, pin.frozen_at, pin.address)
    if pin.address is None:
        return panel
    if pin.kind == "chart" and pin.frozen_at is not None:
        try:
            return _with_picture(panel, pins.picture(db, caller, pin_id=pin.id))
        except Forbidden as refusal:
            return replace(panel, problem=refusal.message)
    found = page(pin.address)
    if isinstance(found, Refusal):
        return replace(panel, problem=f"{_GONE} {found.message}")
    try:
        return filled(panel, found, pin.chart)
    except Refusal:
        return replace(panel, problem=f"{_GONE} Its page no longer has this {pin.kind}.")


def _with_picture(panel: Panel, picture: Picture) -> Panel:
    return replace(
        panel, chart=picture.chart, caption=picture.caption, finding=picture.finding, details=picture.details
    )


def _for_outsiders(panel: Panel) -> Panel:
    if panel.chart is not None:
        panel = _with_picture(
            panel, detached(Picture(panel.chart, panel.caption, panel.finding, panel.details))
        )
    if panel.verdict is not None:
        warnings = [_HINT.sub("", warning) for warning in panel.verdict.warnings]
        panel = replace(panel, verdict=replace(panel.verdict, warnings=warnings))
    return replace(panel, address=None, problem=panel.problem and _GONE)
