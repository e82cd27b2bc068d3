import io

import openpyxl
import pytest

from agentgauge.errors import BadInput, TooLarge
from agentgauge.records.limits import Limits

TABLE = [["variant", "seed", "reach"], ["old", 1, 1.125], ["old", 2, 2], ["new", 1, 3.5]]
EXPECTED = {"old": [[1.125], [2]], "new": [[3.5]]}


def workbook(change=lambda book: None, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    change(book)
    saved = io.BytesIO()
    book.save(saved)
    return {"trial.xlsx": saved.getvalue()}


def test_the_table_is_found_past_notes_a_title_and_a_margin(read_saved):
    offset = [[], [None, "Night run"], [], *([None, *row] for row in TABLE)]
    read = read_saved(workbook(Notes=[["Ask before editing"]], Data=offset))
    assert read.values("reach") == EXPECTED
    assert ([run.seed for run in read.runs], read.warnings) == (["1", "2", "1"], [])


def test_a_second_table_is_named_and_can_be_chosen(read_saved):
    saved = workbook(Monday=TABLE, Tuesday=[["variant", "reach"], ["late", 9]])
    assert 'not "Tuesday"' in read_saved(saved).warnings[0]
    assert read_saved(saved, sheet="tuesday").values("reach") == {"late": [[9]]}
    with pytest.raises(BadInput, match='It has "Monday" and "Tuesday"'):
        read_saved(saved, sheet="Friday")


def test_a_name_merged_down_its_runs_holds_for_each(read_saved):
    assert (
        read_saved(workbook(lambda book: book["Data"].merge_cells("A2:A3"), Data=TABLE)).values("reach")
        == EXPECTED
    )


def test_true_numbers_keep_their_point_beside_text_with_decimal_commas(read_saved):
    read = read_saved(workbook(Data=[["step", "reach", "cost"], [1, 1.125, "1.200"], [2, "2,5", "3"]]))
    assert read.values("reach") == {"trial": [[1.125, 2.5]]}
    assert read.values("cost") == {"trial": [[1200, 3]]}


def test_an_error_cell_is_not_taken_for_an_empty_one(read_saved):
    read = read_saved(workbook(Data=[[], *([None, *row] for row in [*TABLE, ["new", 2, "#DIV/0!"]])]))
    assert 'line 6, column "reach": "#DIV/0!"' in read.metrics["reach"].misfit


def test_limits_count_the_unpacked_size_and_the_grid(read_saved):
    packed = workbook(Data=[["variant", "reach"], *[["old", 1]] * 3000])
    with pytest.raises(TooLarge, match="unpacks to"):
        read_saved(packed, limits=Limits(upload_bytes=2 * len(packed["trial.xlsx"])))
    with pytest.raises(TooLarge, match="spans 1,000,000 rows and 16,000 columns"):
        read_saved(workbook(lambda book: book["Data"].cell(1_000_000, 16_000, "stray"), Data=TABLE))


def test_a_damaged_workbook_is_refused(read_saved):
    with pytest.raises(BadInput, match="damaged"):
        read_saved({"trial.xlsx": workbook(Data=TABLE)["trial.xlsx"][:900]})
