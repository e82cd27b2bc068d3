"""A verdict's numbers as a download."""

from typing import Literal

from starlette.responses import Response

from agentgauge.charts import tree as tree_charts
from agentgauge.charts.ranking import ranking
from agentgauge.charts.reasons import waterfall
from agentgauge.formats.spreadsheet import Sheet
from agentgauge.services.verdicts import Answer
from agentgauge.web.downloads import csv_download, xlsx_download

TableFormat = Literal["csv", "xlsx"]


def verdict_download(answer: Answer, table_format: TableFormat) -> Response:
    """Every variant at every node. A workbook also has the ranking, the reasons and the sentence."""
    verdict, gap = answer.verdict, answer.gap
    rows = list(tree_charts.table_rows(verdict))
    if table_format == "csv":
        return csv_download(tree_charts.TABLE_COLUMNS, rows, verdict.tree)
    ranked = ranking(verdict, {})
    sheets = [Sheet("Ranking", ranked.columns, ranked.rows), Sheet("Nodes", tree_charts.TABLE_COLUMNS, rows)]
    if gap is not None:
        why = waterfall(gap, {})
        sheets.append(Sheet("Why", why.columns, why.rows))
    sheets.append(
        Sheet(
            "In words",
            ["Verdict"],
            [[text] for text in (verdict.headline, verdict.design, *verdict.warnings) if text],
        )
    )
    return xlsx_download(sheets, verdict.tree)
