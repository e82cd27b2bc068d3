import csv
import io

from agentgauge.formats.spreadsheet import csv_pieces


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
