"""A dashboard written out: as a page's panels, JSON, a report, or its tables."""

import secrets
from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC, datetime
from typing import Literal

from markupsafe import Markup, escape
from starlette.responses import Response

from agentgauge.features.dashboards.views.panels import DashboardPanels, Reading
from agentgauge.formats.spreadsheet import Worksheet
from agentgauge.web.assets import self_contained
from agentgauge.web.downloads import XLSX_TYPE, answers_with, csv_download, download, xlsx_download
from agentgauge.web.templating import environment, json_text

FileName = Literal["report.html", "tables.xlsx", "tables.csv"]

FILE_RESPONSES = answers_with("text/html", "text/csv", XLSX_TYPE)

# Each link has its own address, which takes this one's place in the panels that all its readers share.
_FILES = f"/{secrets.token_hex(16)}"


def as_json(reading: Reading) -> Response:
    return Response(reading.written(json_text), media_type="application/json")


def board_html(reading: Reading, files: str) -> Markup:
    """Write the panels for a page. `files` is the address of the dashboard's downloads."""
    return Markup(str.replace(reading.written(_board_of_page), _FILES, escape(files)))


def dashboard_file(reading: Reading, file: FileName) -> Response:
    """Write a dashboard as a download. A report is made to be passed on, so it is always for outsiders."""
    if file == "report.html":
        name, board = reading.board.name, replace(reading, for_outsiders=True).written(_board)
        page = self_contained(
            "dashboards/report.html",
            ("dashboards",),
            name=name,
            panels=Markup(board),
            made_at=datetime.now(UTC),
        )
        return download(page, f"{name}.html", "text/html")
    contents = reading.contents()
    if file == "tables.xlsx":
        return xlsx_download(list(_sheets(contents)), contents.name)
    match contents.panels:
        case [only] if only.chart is not None:
            return csv_download(only.chart.columns, only.chart.rows, only.title)
    rows = (row for each in _sheets(contents) for row in ([], [each.title], each.columns, *each.rows))
    return csv_download([contents.name], rows, contents.name)


def _board(contents: DashboardPanels, files: str | None = None) -> str:
    return environment().get_template("dashboards/board.html").render(contents=contents, files=files)


def _board_of_page(contents: DashboardPanels) -> str:
    return _board(contents, _FILES)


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
