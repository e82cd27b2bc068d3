import pytest

from agentgauge.formats.base import InputFile
from agentgauge.formats.ratings.plan import SheetOptions, plan_sheet
from agentgauge.formats.ratings.table import read_sheet
from agentgauge.formats.ratings.wide import by_variant
from agentgauge.formats.spreadsheet import csv_pieces


@pytest.fixture
def warnings():
    """What the last sheet of `plan_of` warned of."""
    return []


@pytest.fixture
def plan_of(tmp_path, warnings):
    """Plans a sheet. The header is a list of names, or one text with commas between them."""

    def plan(header, rows, rubric=None, scales=None, **columns):
        path = tmp_path / "panel.csv"
        names = header.split(",") if isinstance(header, str) else header
        path.write_text("".join(csv_pieces(names, rows)), encoding="utf-8", newline="")
        sheet = by_variant(read_sheet(InputFile(path, path.name, path.stem)), settled=columns)
        found = plan_sheet(sheet, rubric, SheetOptions(columns=columns, scales=scales or {}))
        warnings[:] = map(str, sheet.file.warnings)
        return found

    return plan
