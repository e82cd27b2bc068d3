"""What a dashboard shows: a panel for each pin, drawn from its view or from what was frozen."""

import logging
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any, TypeVar

from agentgauge.access import credentials
from agentgauge.access.roles import Caller
from agentgauge.access.sharing import shared_result
from agentgauge.charts.base import Chart
from agentgauge.charts.frozen import Picture, detached
from agentgauge.errors import Forbidden, NotFound, Refusal, Unavailable
from agentgauge.features.dashboards import boards, links, pins
from agentgauge.features.dashboards.boards import Dashboard
from agentgauge.features.dashboards.pins import Kind, StoredPin, Width
from agentgauge.features.dashboards.subjects import PinSubject
from agentgauge.features.dashboards.views.sources import SUMMING_UP, PinSource, ProjectViews
from agentgauge.features.ratings.blindness import WITHHELD
from agentgauge.features.verdicts.verdicts import VerdictAnswer
from agentgauge.store.database import Database
from agentgauge.store.memo import do_not_keep, stop_if_abandoned
from agentgauge.web.views import View

_log = logging.getLogger(__name__)

_MAIN_REASONS = 5
_GONE = "What was pinned here has gone."
_FAILED = "This cannot be shown now."

T = TypeVar("T")


@dataclass(frozen=True, slots=True)
class Reason:
    """One reason for a gap between two variants. `part` is how much of the gap it accounts for."""

    part: float
    sentence: str


@dataclass(frozen=True, slots=True)
class BriefVerdict:
    """A verdict in brief. Its `reasons` explain the score of `first` less that of `second`."""

    headline: str
    first: str | None
    second: str | None
    reasons: list[Reason]
    warnings: list[str]


@dataclass(frozen=True, slots=True)
class Panel:
    """A pin with what it shows. A verdict's `chart` is its ranking.

    `finding` is the sentence that a chart bears out, where its view gives one, and `details` add to it.
    Where there is nothing to show, `problem` says so.
    """

    id: int
    kind: Kind
    title: str
    note: str
    width: Width
    frozen_at: datetime | None
    address: str | None = None
    chart: Chart | None = None
    caption: str = ""
    verdict: BriefVerdict | None = None
    problem: str | None = None
    finding: str = ""
    details: Sequence[str] = ()


@dataclass(frozen=True, slots=True)
class DashboardPanels:
    name: str
    panels: list[Panel]


@dataclass(frozen=True, slots=True)
class Reading:
    """A dashboard's pins, as one reader has been let in to see them.

    Outsiders get nothing that leads into the project, or tells of what else it holds.
    """

    db: Database
    caller: Caller
    views: Sequence[View[Any]]
    board: Dashboard
    pins: Sequence[StoredPin]
    for_outsiders: bool

    def contents(self) -> DashboardPanels:
        return self.written(_as_it_is)

    def written(self, write: Callable[[DashboardPanels], T]) -> T:
        """Draw the dashboard and write it out, once for all readers who see the same and pass the same function."""
        key = (write, self.board.name, repr(self.pins), self.for_outsiders, *self.views)
        return shared_result(
            self.db,
            self.caller,
            self.board.project_id,
            key,
            lambda reader: write(self._drawn(reader)),
            # Each view takes its own turn, so that others can go between the pins.
            heavy=False,
        )

    def _drawn(self, reader: Caller) -> DashboardPanels:
        project, panels = ProjectViews(self.db, reader, self.board.project_id, self.views), []
        for pin in self.pins:
            stop_if_abandoned()
            panels.append(_panel(self.db, reader, project, pin, self.for_outsiders))
        return DashboardPanels(self.board.name, panels)


def reading_of(
    db: Database,
    caller: Caller,
    views: Sequence[View[Any]],
    dashboard_id: int,
    only_pin: int | None = None,
    *,
    for_outsiders: bool = False,
) -> Reading:
    board = boards.get(db, caller, dashboard_id=dashboard_id)
    standing = pins.list_pins(db, caller, dashboard_id=dashboard_id).items
    chosen = [pin for pin in standing if only_pin in (None, pin.id)]
    if only_pin is not None and not chosen:
        raise NotFound(f"This dashboard has no pin {only_pin}.")
    return Reading(db, caller, views, board, chosen, for_outsiders)


def guests_reading(
    db: Database, guest: Caller, views: Sequence[View[Any]], only_pin: int | None = None
) -> Reading:
    """Let the holder of a link in."""
    admission = links.admit(db, guest)
    return reading_of(db, admission.reader, views, admission.dashboard_id, only_pin, for_outsiders=True)


def _as_it_is(contents: DashboardPanels) -> DashboardPanels:
    return contents


def preview(sources: Sequence[PinSource], *, for_outsiders: bool = False) -> list[Panel]:
    """Draw them as they would look if they were pinned."""
    panels = (
        Panel(place, each.pin().kind, each.title, "", "full", None) for place, each in enumerate(sources)
    )
    return [_filled(panel, each, for_outsiders) for panel, each in zip(panels, sources, strict=True)]


def resolve_old_pins(db: Database, views: Sequence[View[Any]]) -> None:
    """Fix the subjects of pins that came from an earlier release as addresses, before new data can change them."""
    for pin in pins.unresolved(db):
        try:
            _resolved(db, ProjectViews(db, credentials.administrator(db), pin.project_id, views), pin)
        except Refusal:
            continue
        except Exception:
            _log.exception("Pin %d could not be resolved", pin.id)


def _resolved(db: Database, project: ProjectViews, pin: StoredPin) -> PinSubject:
    """Settle an old pin's subject. One that has gone keeps its blanks, so that no later default can fill them."""
    assert pin.subject is not None
    if pin.resolved:
        return pin.subject
    source = project.resolved(pin.subject, pin.title)
    subject, is_default = (source.subject, source.title == pin.title) if source else (pin.subject, False)
    with suppress(Unavailable):
        pins.resolve(db, pin_id=pin.id, subject=subject, default_title=is_default)
    return subject


def _panel(db: Database, caller: Caller, project: ProjectViews, pin: StoredPin, for_outsiders: bool) -> Panel:
    address = None if for_outsiders else project.address(pin.subject)
    panel = Panel(pin.id, pin.kind, pin.title, pin.note, pin.width, pin.frozen_at, address)
    if pin.subject is None:
        return panel
    try:
        if pin.kind == "chart" and pin.frozen_at is not None:
            return _with_picture(panel, pins.picture(db, caller, pin_id=pin.id), for_outsiders)
        source = project.pinned(_resolved(db, project, pin))
        if pin.default_title and source.title != pin.title:
            panel = replace(panel, title=source.title)
            with suppress(Unavailable):
                pins.retitle(db, pin_id=pin.id, title=source.title)
        return _filled(panel, source, for_outsiders)
    except Refusal as refusal:
        if isinstance(refusal, Unavailable):
            do_not_keep()
        # To a blind rater, ratings that are still hidden would seem to have gone.
        if isinstance(refusal, Forbidden) or pins.is_withheld(db, caller, pin_id=pin.id):
            return replace(panel, problem=WITHHELD)
        problem, cause = _GONE if isinstance(refusal, NotFound) else _FAILED, refusal.message
    except Exception:
        do_not_keep()
        _log.exception("The view of pin %d failed", pin.id)
        problem, cause = _FAILED, "The server's log has the details."
    return replace(panel, problem=problem if for_outsiders else f"{problem} {cause}")


def _filled(panel: Panel, source: PinSource, for_outsiders: bool) -> Panel:
    if source.verdict:
        panel = replace(panel, verdict=_brief(source.verdict.answer, for_outsiders))
    if source.picture:
        panel = _with_picture(panel, source.picture, for_outsiders)
    # A sentence says for itself what it covers.
    if source.result.provisional and not (panel.verdict or panel.finding):
        panel = replace(panel, details=[*panel.details, f"{SUMMING_UP}, so this may still change."])
    return panel


def _brief(answer: VerdictAnswer, for_outsiders: bool) -> BriefVerdict:
    """A hint about a mistyped name would give away other names of the project, so outsiders get none."""
    verdict, gap = answer.verdict, answer.gap
    parts = gap.parts[:_MAIN_REASONS] if gap else ()
    return BriefVerdict(
        verdict.headline,
        gap.first if gap else None,
        gap.second if gap else None,
        [Reason(part.part, part.sentence) for part in parts if part.part],
        [str(each.without_hint() if for_outsiders else each) for each in verdict.diagnostics],
    )


def _with_picture(panel: Panel, picture: Picture, for_outsiders: bool) -> Panel:
    shown = detached(picture) if for_outsiders else picture
    caption = f"{shown.caption} {shown.hint}".strip()
    return replace(panel, chart=shown.chart, caption=caption, finding=shown.finding, details=shown.details)
