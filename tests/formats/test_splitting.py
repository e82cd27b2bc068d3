"""Text split into cells, held against Python's `csv`; and columns, held against lists of the same cells."""

import csv
import random
import subprocess
import sys

import numpy as np
import pytest

from agentgauge.errors import BadInput
from agentgauge.formats import points
from agentgauge.formats.base import InputFile, ReadOptions
from agentgauge.formats.cells import MISSING
from agentgauge.formats.tables import delimited, rows
from agentgauge.formats.tables.arrow import split_columns
from agentgauge.formats.tables.columns import CodedColumn, Column
from agentgauge.records.runs import Run
from agentgauge.records.series import NO_AGENT, Metric

CELLS = [
    *("", "NA", "None", "null", "n/a", "-", "7", "-0", "+3", ".5", "5.", "1.250", "1,5", "1e-3", "1e999"),
    *("nan", "-inf", "Infinity", "nan(x)", "0x10", "1_0", "٣", "1e", "+-1", "é", "true"),
]


def saved(tmp_path, text, separator=","):
    (tmp_path / "a.csv").write_text(text, encoding="utf-8")
    return InputFile(
        tmp_path / "a.csv", "a.csv", "a", options=ReadOptions(delimiter=separator, encoding="utf-8")
    )


def by_python(text, separator):
    """Each row with its first line, and whether the last one's quote is never closed."""
    reader = csv.reader(
        f"{text}end{separator}end\n".splitlines(True), delimiter=separator, skipinitialspace=True
    )
    found, line = [], 1
    for cells in reader:
        found.append((line, [cell.strip() for cell in cells or [""]]))
        line = reader.line_num + 1
    return found[:-1], found[-1][1] != ["end", "end"]


@pytest.mark.parametrize("separator", [",", "\t", " ", "§", "^"])
def test_any_text_splits_as_python_splits_it_wherever_it_is_cut(tmp_path, monkeypatch, separator):
    draw = random.Random(0)
    for _ in range(60):
        letters = draw.choices(["a", "é", " ", '"', '"', separator, separator, "\n"], k=draw.randint(1, 40))
        text = "x" + "".join(letters) + "\n"
        monkeypatch.setattr(delimited, "PIECE_BYTES", draw.choice([2, 7, 1000]))
        # A line that is all in quotes is taken to be a whole row that a spreadsheet has wrapped.
        if delimited.dialect_of(file := saved(tmp_path, text, separator)).wrapped:
            continue
        expected, is_unclosed = by_python(text, separator)
        found = []
        try:
            found.extend(delimited.delimited_rows(file))
        except BadInput as refusal:
            assert is_unclosed and "never closed" in refusal.message, text
        else:
            assert is_unclosed == any(it.code == "cut_off" for it in file.warnings), text
        assert found == expected, text


def test_rows_keep_their_lines_past_empty_ones_and_repeated_headers(tmp_path, monkeypatch):
    draw = random.Random(1)
    lines = [
        "1,a",
        " 2 , b\u2003",
        '3,"c,d"',
        '4, "e"',
        "",
        " , ",
        "step,note",
        '"step",note',
        '5,"f\ng"',
        "6",
    ]
    for _ in range(60):
        text = "step,note\n0,z\n" + "".join(f"{line}\n" for line in draw.choices(lines, k=8))
        monkeypatch.setattr(delimited, "PIECE_BYTES", draw.choice([1, 1000]))
        expected = [
            (line, (*cells, "")[:2])
            for line, cells in by_python(text, ",")[0]
            if any(cells) and cells != ["step", "note"]
        ]
        assert list(rows.table_under(saved(tmp_path, text), 0).rows()) == expected, text


def test_every_kind_of_column_gives_the_same_answers():
    def answers(column):
        numbers = [column.numbers(mark) for mark in ".,"]
        return (
            list(column),
            [column[0], column[-1], list(column[:2])],
            [column.coded()[0].tolist(), list(column.distinct)],
            [it and (repr((it.values + 0.0).tolist()), repr(it.filled)) for it in numbers],
            [list(column.without(MISSING)[0]), list(column.unlike("[0-9]")), column.holds(".")],
        )

    draw = random.Random(2)
    for _ in range(120):
        cells = draw.choices(draw.sample(CELLS, 2), k=4)
        _, (_, column) = split_columns(1, "".join(f"x;{cell}\n" for cell in cells), ";", 2)
        assert answers(column) == answers(Column(cells)) == answers(CodedColumn(column)), cells
        assert answers(column.take(np.array([3, 1]))) == answers(Column([cells[3], cells[1]])), cells


@pytest.mark.parametrize(("last", "passes"), [("2.5", 1), ("", 1), ("2,5", 2), ("late", 2)])
def test_a_table_is_split_once_unless_its_numbers_turn_out_to_be_otherwise(
    read_saved, monkeypatch, last, passes
):
    monkeypatch.setattr(delimited, "PIECE_BYTES", 64)
    made, stretches = [], delimited.stretches
    monkeypatch.setattr(delimited, "stretches", lambda *given: made.append(1) or stretches(*given))
    read = read_saved("run;step;gain\n" + "".join(f"1;{n};1.250\n" for n in range(300)) + f"1;300;{last}\n")
    first, ending = {"2.5": (1.25, [2.5]), "": (1.25, []), "2,5": (1250, [2.5]), "late": ("1.250", ["late"])}[
        last
    ]
    assert read.values("gain") == {"trial": [[first] * 300 + ending]}
    assert len(made) == passes


def test_a_runs_metrics_share_only_the_steps_and_agents_that_are_equal(tmp_path):
    buffer = points.PointBuffer(saved(tmp_path, ""))
    runs = np.full(2, buffer.new_run(Run(variant="v", name="1")), np.int32)
    given = {
        "a": ([1, 2], "xy"),
        "b": ([1, 2], "xy"),
        "c": ([1, 3], "yx"),
        "d": (None, None),
        "e": ([1, 3], ["", "y"]),
    }
    for name, (steps, agents) in given.items():
        codes = agents and buffer.agent_codes(agents)
        buffer.add(Metric(name), runs, np.zeros(2), steps and np.array(steps, float), agents=codes)
    [run] = buffer.parts()
    a, b, c, d, e = run.series
    assert a.steps is b.steps and a.agent_codes is b.agent_codes
    assert (c.steps.tolist(), [c.agents[code] for code in c.agent_codes]) == ([1, 3], ["y", "x"])
    assert d.steps is None and d.agent_codes is None
    assert (e.steps.tolist(), e.agents, e.agent_codes.tolist()) == ([1, 3], ("y",), [NO_AGENT, 0])


@pytest.mark.slow
def test_evaluating_a_plain_table_loads_nothing_that_it_does_not_need(tmp_path):
    (tmp_path / "tree.yaml").write_text("name: T\nroot: {name: Gain, metric: gain}\n")
    lines = "".join(f"v{n % 2},{n % 3},{n},{n}.5\n" for n in range(12))
    (tmp_path / "a.csv").write_text(f"variant,seed,step,gain\n{lines}")
    program = "import atexit, sys; atexit.register(lambda: print(*sys.modules)); import agentgauge.__main__"
    command = [sys.executable, "-c", program, "evaluate", "tree.yaml", "a.csv"]
    loaded = set(subprocess.check_output(command, cwd=tmp_path, text=True).split())
    assert "pyarrow" in loaded
    assert not loaded & {
        "pandas",
        "clevercsv",
        "pydantic_settings",
        "sqlalchemy",
        "plotly",
        "numba",
        "httpx",
        "fastapi",
    }
