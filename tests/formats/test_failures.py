"""Runs that failed, as a state column or a curve that goes blank tells of them."""

import math

import pytest

from agentgauge.formats import points
from agentgauge.formats.tables import delimited
from tests.formats.makers import ends, table


def states(read):
    return [run.state for run in read.runs]


@pytest.mark.parametrize(
    ("good", "bad"),
    [
        ("converged", "failed"),
        ("solved", "killed"),
        ("max_steps", "diverged"),
        ("COMPLETED", "NODE_FAIL"),
        ("early stop", "OUT_OF_ME+"),
        ("no error", "RuntimeError: CUDA"),
        ("completed with errors", "CANCELLED by 501"),
    ],
)
@pytest.mark.parametrize("column", ["Status", "job_status"])
def test_a_failure_counts_whatever_the_good_runs_say(read_saved, column, good, bad):
    assert states(read_saved(table(f"seed,{column},x", (0, good, 3), (1, bad, 4)))) == ["finished", "crashed"]


def test_of_two_state_columns_the_one_with_a_failure_counts(read_saved):
    assert states(read_saved("seed,status,job_state,x\n0,done,COMPLETED,3\n1,done,OOM,4\n"))[1] == "crashed"


@pytest.mark.parametrize(
    "text",
    [
        "task,status,won\na,success,1\nb,failed,0\n",
        "task,status,won\na,solved,True\nb,timeout,False\n",
        "task,status,metric,value\na,success,won,1\na,success,cost,3\nb,failed,won,0\nb,failed,cost,9\n",
    ],
)
def test_a_status_that_repeats_a_result_tells_of_no_crash(read_saved, text):
    assert states(read_saved(text)) == ["finished", "finished"]


def test_a_breakdown_among_outcomes_is_still_a_crash(read_saved):
    read = read_saved("task,status,won\na,success,1\nb,failed,0\nc,crashed,0\n")
    assert states(read) == ["finished", "finished", "crashed"]


@pytest.mark.parametrize("flags", [(0, 0, 1), (1, 0, 0), (1, 1, "")])
def test_a_status_that_says_more_than_a_flag_beside_it_tells_of_crashes(read_saved, flags):
    rows = zip("abc", ("success", "success", "failed"), flags, strict=True)
    assert states(read_saved(table("task,status,flag", *rows))) == ["finished", "finished", "crashed"]


def curves(header, *runs):
    """Each run is a string with a digit or a space for each step."""
    cells = ((seed, step, cell.strip()) for seed, run in enumerate(runs) for step, cell in enumerate(run))
    return table(header, *cells)


@pytest.mark.parametrize("axis", ["step", "time", "timestamp"])
@pytest.mark.parametrize("broken", ["98   ", " 98  ", "9876 "])
def test_a_curve_that_goes_blank_to_its_end_has_diverged(read_saved, axis, broken):
    read = read_saved(curves(f"seed,{axis},x", "98765", broken))
    whole, ended = ends(read, "x")
    assert whole == 5 and math.isnan(ended) and "diverged" in read.warnings[0]


def test_a_divergence_is_found_in_a_long_table_that_is_read_in_parts(read_saved, monkeypatch):
    monkeypatch.setattr(points, "HELD_POINTS", 2)
    monkeypatch.setattr(delimited, "PIECE_BYTES", 2)
    runs = enumerate(["987  ", "98765"])
    rows = [(seed, step, '"x"', cell) for seed, run in runs for step, cell in enumerate(run)]
    ended, whole = ends(read_saved(table("seed,step,metric,value", *rows)), "x")
    assert whole == 5 and math.isnan(ended)


@pytest.mark.parametrize(
    ("runs", "lasts"),
    [
        (("9 7 5", "9 7 "), [5, 7]),
        (("9 7 5", "9   "), [5, 9]),
        (("987  ", "98   "), [7, 8]),
        (("98765", "987"), [5, 7]),
        (("98", "9876 "), [8, 6]),
    ],
)
def test_sparse_or_short_curves_have_not_diverged(read_saved, runs, lasts):
    assert ends(read_saved(curves("seed,step,x", *runs)), "x") == lasts


@pytest.mark.parametrize(
    "text",
    [
        "seed,step,agent,x1\n0,0,a,9\n0,1,a,8\n1,0,a,7\n1,1,a,\n",
        "seed,step,x1,x2\n0,0,9,1\n0,1,8,1\n1,0,7,1\n1,1,,1\n",
        "seed,step,state,x1\n0,0,done,9\n0,1,done,8\n1,0,running,7\n1,1,running,\n",
    ],
)
def test_an_agent_that_dies_or_a_run_that_goes_on_has_not_diverged(read_saved, text):
    assert ends(read_saved(text), "x1") == [8, 7]
