import csv
import io
import math

import numpy as np
import openpyxl
import pytest

from agentgauge.errors import TooLarge
from agentgauge.formats.spreadsheet import Worksheet, csv_pieces, workbook


def read_back(columns, rows):
    return list(csv.reader(io.StringIO("".join(csv_pieces(columns, rows)), newline="")))


def test_text_never_becomes_a_formula_and_numbers_stay_numbers():
    rows = [["@SUM(A1)", -1.1e-13], [" +1", None], ['a,"b"\nc', 2**63]]
    assert read_back(["=name", "value"], rows) == [
        ["'=name", "value"],
        ["'@SUM(A1)", "-1.1e-13"],
        ["' +1", ""],
        ['a,"b"\nc', str(2**63)],
    ]


def test_a_long_table_loses_no_row_between_pieces():
    assert read_back(["n"], ([n] for n in range(50_000)))[1:] == [[str(n)] for n in range(50_000)]


def test_a_workbook_keeps_text_exactly_and_numbers_as_numbers():
    texts = ["=1+1", "{=A1}", "<r><t>rich</t></r>", "mailto:x", "007", " lead", "two\nlines"]
    others = [-1.1e-13, np.int64(3), True, None, math.nan, -math.inf, 2**63]
    sheet = openpyxl.load_workbook(io.BytesIO(workbook([Worksheet("Odd", texts, [texts, others])]))).active
    assert list(sheet.values) == [
        tuple(texts),
        tuple(texts),
        (-1.1e-13, 3, True, None, "NaN", "-∞", str(2**63)),
    ]
    assert {(cell.data_type, cell.hyperlink) for cell in sheet[2]} == {("s", None)}


def test_any_titles_make_sheet_names_that_excel_takes():
    titles = ["History", "history", "a/b:[c]?*\\\x01", "'quoted'", "", "x" * 40, "🙂" * 40]
    book = openpyxl.load_workbook(io.BytesIO(workbook([Worksheet(title, ["n"], []) for title in titles])))
    assert book.sheetnames == ["1 History", "2 history", "3 a b c", "4 'quoted", "5", f"6 {'x' * 29}", "7"]


def test_a_table_too_long_for_excel_is_refused_rather_than_cut():
    with pytest.raises(TooLarge, match="as CSV"):
        workbook([Worksheet("Points", ["n"], [[0]] * 1_048_576)])
