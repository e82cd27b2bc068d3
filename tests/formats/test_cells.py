"""Numbers as people write them in tables, and the rows and columns that they add around them."""

import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agentgauge.errors import BadInput
from agentgauge.formats.tables.quantities import quantity_in
from tests.formats.makers import ends, table
from tests.formats.test_workbook import workbook


def column(*cells):
    return "seed\tx\n" + "".join(f"{seed}\t{cell}\n" for seed, cell in enumerate(cells))


@pytest.mark.parametrize(
    ("cells", "values", "unit"),
    [
        (["59%", "7.5 %", "0"], [59, 7.5, 0], "%"),
        (["$1,200.50", "-$3", "$-0.25"], [1200.5, -3, -0.25], "$"),
        (["1.200,50\xa0€", "3 €"], [1200.5, 3], "€"),
        (["185 ms", "–", "1e3ms", "N/A"], [185, 1000], "ms"),
        (["2 sec", "1.5s"], [2, 1.5], "s"),
        (["12 tokens/s", "9 tokens/s"], [12, 9], "tokens/s"),
        (["12.5 ± 0.4", "**9.25 +/- 1**", "−3±nan", "4", "5 (± 2)"], [12.5, 9.25, -3, 4, 5], None),
        (["59.5 ± 2%", "61% ± 1%"], [59.5, 61], "%"),
        (["0:01:30", "02:03.125", "1 day, 0:00:01"], [90, 123.125, 86_401], "s"),
        (["2", "-", "—", "4"], [2, 4], None),
        (["1,200 ms", "950 ms"], [1200, 950], "ms"),
        (["$1,100.00", "($16.00)"], [1100, -16], "$"),
        (["1.2k", "900", "3M"], [1200, 900, 3e6], None),
        (["2km", "1.5km"], [2, 1.5], "km"),
    ],
)
def test_a_column_in_one_unit_is_numbers(read_saved, cells, values, unit):
    read = read_saved(column(*cells))
    assert (ends(read, "x"), read.metrics["x"].unit) == (values, unit)


@pytest.mark.parametrize(
    "cells",
    [
        ("850 ms", "1.2 s"),
        ("59%", "0.61"),
        ("0.61", "59%"),
        ("$3", "€3"),
        ("185 ms", "timeout"),
        ("1:02:03", "1:30"),
        ("$1.50", "$1,50"),
    ],
)
def test_a_column_of_mixed_units_is_no_number(read_saved, cells):
    assert f'line 3, column "x": "{cells[1]}"' in read_saved(column(*cells)).metrics["x"].misfit


def test_a_bare_number_is_noticed_far_from_the_units(read_saved):
    text = "step,x\n" + "".join(f"{step},0.5\n" for step in range(30_000)) + "30000,59%\n"
    assert "line 30002" in read_saved(text).metrics["x"].misfit


@pytest.mark.parametrize("cells", [("3v3", "5v5"), ("2D", "3D"), ("+", "-"), ("7B", "13B")])
def test_names_that_start_with_a_digit_stay_names(read_saved, cells):
    assert read_saved(column(*cells)).values("x") == {"trial": [[cell] for cell in cells]}


@given(st.floats(-1e9, 1e9), st.sampled_from(["{}%", "{} ms", "${}", "{} ± 0.5", "{} kJ +/- 2 kJ"]))
def test_a_number_comes_back_from_what_is_written_around_it(number, shape):
    assert float(quantity_in(shape.format(number)).number) == number


def test_a_header_is_found_above_nothing_but_quantities(read_saved):
    read = read_saved(",won,cost\nold,59%,$1\nnew,61%,$2\n")
    assert ends(read, "won") == [59, 61]


def test_a_workbooks_percentages_and_times_are_read_as_shown(read_saved):
    def style(book):
        for cell, shape in {"B2": "0%", "B3": "0.0%", "D2": '0"%"', "D3": '0"%"', "E2": "0%"}.items():
            book["Data"][cell].number_format = shape

    rows = [[1, 0.59, datetime.time(0, 1, 30), 59, 0.5], [2, 0.07125, datetime.time(1, 0, 0, 500_000), 7, 50]]
    read = read_saved(workbook(style, Data=[["seed", "won", "took", "signed", "mixed"], *rows]))
    assert [ends(read, name) for name in ("won", "took", "signed")] == [[59, 7.125], [90, 3600.5], [59, 7]]
    assert (read.metrics["won"].unit, '"50%"' in read.metrics["mixed"].misfit) == ("%", True)


@pytest.mark.parametrize(
    "text",
    [
        "build,run,x\nA,1,2\nA,2,5\nA,Average,3.5\nA,Std dev,2.1\nB,1,6\nB,2,9\nB,Average,7.5\nB,Std dev,2.1\n",
        "build,run,x\nA,a,2\nA,b,5\nA,Mean,3.5\nA,Max,5\nB,a,6\nB,b,9\nB,Mean,7.5\nB,Max,9\n",
        "build,run,x\nA,1,2\nA,2,5\nA Average,,3.5\nB,1,6\nB,2,9\nB Average,,7.5\nGrand Average,,5.5\n",
        "build,run,x\nA,1,2\nA,2,5\n,avg,3.5\nB,1,6\nB,2,9\n,avg,7.5\n",
        "build,run,x\nA,1,2\nA,2,5\nA,Mean ± SD,3.5 ± 2\nB,1,6\nB,2,9\nB,Mean ± SD,7.5 ± 2\n",
        "build,run,x\nA,1,2\nA,2,5\nA,Best,5\nA,Worst,2\nB,1,6\nB,2,9\nB,Best,9\nB,Worst,6\n",
        "build,seed,x\nA,1,2\nB,1,6\nA,2,5\nB,2,9\nA,平均,3.5\nB,平均,7.5\n",
        "build,run,x\nA,1,2\nA,2,5\nA,95% CI,19\nA,P90,4.7\nB,3,6\nB,4,9\nB,95% CI,19\nB,P90,8.7\n",
        "method,run,x\nA,run 1,2\nA,run 2,5\nA,Spread,3\nB,run 1,6\nB,run 2,9\nB,Spread,3\n",
        "build,run,x\nA,1,2\nA,2,5\nB,1,6\nB,2,9\n,Range,7\n",
        "build,run,x\nA,1,2\nA,2,5\nB,1,6\nB,2,9\nB,Best,9\n",
        "build,run,metric,value\nA,1,x,2\nA,2,x,5\nA,Ø,x,3.5\nA,1,y,0\nA,Ø,y,0\nB,1,x,6\nB,2,x,9\nB,Ø,x,7.5\n",
        "build,seed,x\nA,1,2\nA,2,5\nB,1,6\nB,2,9\nTotal,6,22\n",
        "build,seed,x\nA,1,2\nA,3,5\nB,1,6\nB,7,9\nAverage,3,5.5\n",
        "build,x\nA,2\nA,5\nAverage,3.5\nB,6\nB,9\nAverage,7.5\n",
        "build,x\nA,2%\nA,5%\nTotal,7%\nB,6%\nB,9%\nTotal,15%\n",
        "build,map,x\nA,den,2\nA,roof,5\nB,den,6\nB,roof,9\nA,Overall,3.5\nB,Overall,7.5\n",
        "build,run,metric,value\nA,a,x,2\nA,a,y,0\nA,b,x,5\nA,mean,x,3.5\nB,a,x,6\nB,b,x,9\nB,mean,x,7.5\n",
    ],
)
def test_rows_that_sum_up_a_group_are_no_runs(read_saved, text):
    read = read_saved(text)
    assert read.values("x") == {"A": [[2], [5]], "B": [[6], [9]]}
    assert sum("sums up" in warning for warning in read.warnings) == 1


@pytest.mark.parametrize(
    "text",
    [
        "variant,seed,x\nsum,1,2\nmax,1,4\nmean,1,3\nsum,2,5\nmax,2,1\nmean,2,9\nsum,3,5\nmax,3,1\nmean,3,4\n",
        "build,run,x\nA,Average,3\nB,Average,6\n",
        "build,run,x\nA,1,3\nA,2,6\nA,2b,6\nA,rerun,4\nB,1,3\nB,2,6\nB,2b,6\nB,rerun,4\n",
        "build,run,x\nA,1,3\nA,2,6\nB,1,3\nB,2,6\nB,Ann,4\n",
        "build,run,x\nA,1,3\nA,2,6\nhuman,expert,6\n",
        "build,run,x\nA,1,3\nA,Ann,6\nA,2,6\nB,1,3\nB,Ann,6\nB,2,6\n",
        "build,place,x\nA,1,9\nA,2,6\nA,3,4\nA,DNF,4\n",
        "build,run,x\nA,Ann,3\nA,Bo,6\nA,Max,6\n",
        "build,difficulty,x\nA,easy,9\nA,average,4\nA,hard,2\nB,easy,8\nB,average,7\nB,hard,1\n",
    ],
)
def test_a_name_that_only_sounds_like_a_summary_is_kept(read_saved, text):
    assert len(ends(read_saved(text), "x")) == text.count("\n") - 1


def test_every_label_that_is_left_out_is_named(read_saved):
    read = read_saved("seed,x\n1,2\n2,5\nrerun,4\nMean,3.7\nBest,5\nIQR,1.5\n")
    assert ends(read, "x") == [2, 5, 4]
    assert all(f'"{label}"' in read.warnings[0] for label in ("Mean", "Best", "IQR"))


def test_a_word_under_any_count_of_the_rows_is_a_summary_if_its_numbers_fit(read_saved):
    assert ends(read_saved("build,回,x\nA,1,2\nA,2,3\nA,3,7\nA,平均,4\nA,最大,7\n"), "x") == [2, 3, 7]


@pytest.mark.parametrize(
    "text",
    [
        "variant,seed,x,,variant,seed,x\na,1,9,,b,1,14\n",
        "variant,seed,x,variant.1,seed.1,x.1\na,1,9,b,1,14\n",
        "method,x,,method,x\na,9,,b,14\nc,7,,d,3\n",
        "step,x,step,y\n1,9,5,14\n2,7,10,3\n",
    ],
)
def test_tables_side_by_side_are_refused(read_saved, text):
    with pytest.raises(BadInput, match=r"line 2.*side by side\. Put one under the other"):
        read_saved(text)


def test_a_repeated_column_that_agrees_is_one_table(read_saved):
    assert ends(read_saved("seed,x,,seed,y\n1,9,,1,14\n2,7,,,\n"), "x") == [9, 7]


def test_columns_of_one_name_are_told_apart_unless_they_are_copies(read_saved):
    read = read_saved("seed,x,y,x,y\n1,2,7,3,7\n2,4,8,4,8\n")
    assert {name: ends(read, name) for name in read.metrics} == {
        "x (column 2)": [2, 4],
        "y": [7, 8],
        "x (column 4)": [3, 4],
    }
    assert '2 columns are named "x"' in read.warnings[0]


SURVEY = [
    ["StartDate", "ResponseId", "build", "Q4"],
    ["Start Date", "Response ID", "build", "How sly\nwas the fox?"],
    ['{"ImportId":"startDate"}', '{"ImportId":"_recordId"}', '{"ImportId":"build"}', '{"ImportId":"QID4"}'],
    ["2026-01-05 09:00:00", "R_a", "old", "2"],
    ["2026-01-05 09:10:00", "R_b", "new", "5"],
]


@pytest.mark.parametrize("rows", [SURVEY, SURVEY[:2] + SURVEY[3:], SURVEY[:1] + SURVEY[2:]])
def test_a_surveys_further_headers_are_no_answers(read_saved, rows):
    text = "".join(",".join('"{}"'.format(cell.replace('"', '""')) for cell in row) + "\n" for row in rows)
    for saved in (text, workbook(Data=rows)):
        assert read_saved(saved).values("Q4") == {"old": [[2]], "new": [[5]]}


@pytest.mark.parametrize(
    ("name", "times"),
    [
        ("cycle", [5, 10, 15]),
        ("time", [0, 0.4, 3]),
        ("time", [round(50 + 0.1 * n, 1) for n in range(8)]),
        ("time", [f"0:00:{n:02}" for n in range(8)]),
        ("Time (s)", [1, 2, 4, 5, 9, 11, 20]),
        ("timestamp", [1_800_000_000_000 + 16 * n for n in range(30)]),
    ],
)
def test_a_clock_alone_makes_the_rows_one_run(read_saved, name, times):
    read = read_saved(table(f"{name},x", *((time, 10 + n) for n, time in enumerate(times))))
    assert (ends(read, "x"), read.warnings) == ([9 + len(times)], [])


@pytest.mark.parametrize(
    ("name", "times"),
    [
        ("time", [41, 41.5, 47, 48, 55, 55.2, 63, 80]),
        ("time", [0, 9, 4, 7, 12, 3, 8, 20]),
        ("timestamp", [1_800_000_000 + 600 * n for n in range(30)]),
    ],
)
def test_runs_with_a_time_each_stay_runs(read_saved, name, times):
    assert len(read_saved(table(f"{name},x", *((time, 3) for time in times))).runs) == len(times)


def test_a_name_in_bold_is_the_same_name(read_saved):
    read = read_saved("| variant | seed | **x** |\n|-|-|-|\n| **Oak** | 1 | **5** |\n| Oak | 2 | 3 |\n")
    assert read.values("x") == {"Oak": [[5], [3]]}


def test_variants_that_are_spelt_nearly_alike_are_pointed_out(read_saved):
    (warning,) = read_saved("variant,seed,x\nOak,1,5\nOAK,2,3\n").warnings
    assert '"Oak" and "OAK" were read as two variants' in warning
