"""A dashboard as a file: JSON, a report, or its tables."""

from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from typing import Any, Literal

from starlette.responses import Response

from agentgauge.access.roles import Caller
from agentgauge.features.dashboards import links
from agentgauge.features.dashboards.views.panels import DashboardPanels, contents_of
from agentgauge.formats.spreadsheet import Worksheet
from agentgauge.store.database import Database
from agentgauge.web.assets import self_contained
from agentgauge.web.downloads import XLSX_TYPE, answers_with, csv_download, download, xlsx_download
from agentgauge.web.templating import json_text
from agentgauge.web.views import View

FileName = Literal["report.html", "tables.xlsx", "tables.csv"]

FILE_RESPONSES = answers_with("text/html", "text/csv", XLSX_TYPE)


def as_json(contents: DashboardPanels) -> Response:
    return Response(json_text(contents), media_type="application/json")


def dashboard_file(
    db: Database,
    caller: Caller,
    views: Sequence[View[Any]],
    dashboard_id: int,
    file: FileName,
    only_pin: int | None,
    *,
    for_outsiders: bool = False,
) -> Response:
    """Write a dashboard as a download. A report is made to be passed on, so it is always for outsiders."""
    for_outsiders = for_outsiders or file == "report.html"
    contents = contents_of(db, caller, views, dashboard_id, only_pin, for_outsiders=for_outsiders)
    if file == "report.html":
        page = self_contained(
            "dashboards/report.html",
            ("dashboards",),
            contents=contents,
            made_at=datetime.now(UTC),
        )
        return download(page, f"{contents.name}.html", "text/html")
    if file == "tables.xlsx":
        return xlsx_download(list(_sheets(contents)), contents.name)
    match contents.panels:
        case [only] if only.chart is not None:
            return csv_download(only.chart.columns, only.chart.rows, only.title)
    rows = (row for each in _sheets(contents) for row in ([], [each.title], each.columns, *each.rows))
    return csv_download([contents.name], rows, contents.name)


def shared_file(
    db: Database, guest: Caller, views: Sequence[View[Any]], file: FileName, only_pin: int | None
) -> Response:
    """Write the dashboard of a read-only link as a download."""
    admission = links.admit(db, guest)
    return dashboard_file(
        db, admission.reader, views, admission.dashboard_id, file, only_pin, for_outsiders=True
    )


def _sheets(contents: DashboardPanels) -> Iterator[Worksheet]:
    for panel in contents.panels:
        if panel.chart is not None:
            yield Worksheet(panel.title, panel.chart.columns, panel.chart.rows)
        if (brief := panel.verdict) and brief.reasons:
            columns = ("Reason", f"Part of the gap: {brief.first} less {brief.second}")
            yield Worksheet(
                f"Why: {panel.title}", columns, [(each.sentence, each.part) for each in brief.reasons]
            )
        if panel.problem is not None:
            yield Worksheet(panel.title, [panel.problem], [])
