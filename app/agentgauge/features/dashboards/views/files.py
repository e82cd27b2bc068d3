"""A dashboard as a file: JSON, a report, or its tables."""

from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Literal

from starlette.responses import Response

from agentgauge.features.dashboards.views.panels import Contents, for_outsiders
from agentgauge.formats.spreadsheet import Sheet
from agentgauge.web.downloads import XLSX_TYPE, answers_with, csv_download, download, xlsx_download
from agentgauge.web.reports import self_contained
from agentgauge.web.templating import json_text

FileName = Literal["report.html", "tables.xlsx", "tables.csv"]

FILE_RESPONSES = answers_with("text/html", "text/csv", XLSX_TYPE)


def as_json(contents: Contents) -> Response:
    return Response(json_text(contents), media_type="application/json")


def dashboard_file(contents: Contents, file: FileName) -> Response:
    if file == "report.html":
        page = self_contained(
            "dashboards/report.html",
            ("dashboards",),
            contents=for_outsiders(contents),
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


def _sheets(contents: Contents) -> Iterator[Sheet]:
    for panel in contents.panels:
        if panel.chart is not None:
            yield Sheet(panel.title, panel.chart.columns, panel.chart.rows)
        if (gist := panel.verdict) and gist.reasons:
            columns = ("Reason", f"Part of the gap: {gist.first} less {gist.second}")
            yield Sheet(f"Why: {panel.title}", columns, [(each.sentence, each.part) for each in gist.reasons])
        if panel.problem is not None:
            yield Sheet(panel.title, [panel.problem], [])
