"""Replies that a browser saves as files."""

import re
from collections.abc import Iterable, Sequence
from itertools import chain
from typing import Any
from urllib.parse import quote

from starlette.responses import Response, StreamingResponse

from agentgauge.formats.spreadsheet import Worksheet, csv_pieces, workbook

# Without it, Excel reads UTF-8 as the machine's legacy encoding.
BYTE_ORDER_MARK = "\ufeff"
XLSX_TYPE = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"


def answers_with(*media_types: str) -> dict[int | str, dict[str, Any]]:
    """The `responses` that tell the API's schema of a route's other types than JSON."""
    return {200: {"content": {media_type: {} for media_type in media_types}}}


def download(content: str | bytes, name: str, media_type: str) -> Response:
    return Response(content, media_type=media_type, headers=_saved_as(name))


def csv_download(columns: Sequence[str], rows: Iterable[Sequence[object]], name: str) -> Response:
    """Reply with a CSV file. `name` is without `.csv`. The rows are streamed."""
    pieces = chain([BYTE_ORDER_MARK], csv_pieces(columns, rows))
    return StreamingResponse(pieces, media_type="text/csv", headers=_saved_as(f"{name}.csv"))


def xlsx_download(sheets: Sequence[Worksheet], name: str) -> Response:
    """Reply with a workbook. `name` is without `.xlsx`."""
    return download(workbook(sheets), f"{name}.xlsx", XLSX_TYPE)


def file_name(name: str) -> str:
    """A user's text as a name that every system can save."""
    return re.sub(r'[\x00-\x1f\x7f/\\:*?"<>|]+', "-", name)[-150:]


def _saved_as(name: str) -> dict[str, str]:
    return {"Content-Disposition": f"attachment; filename*=UTF-8''{quote(file_name(name), safe='')}"}
