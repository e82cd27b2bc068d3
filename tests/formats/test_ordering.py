"""What orders a run's rows, and which rows all count."""

import pytest

from agentgauge.scoring.series.reducers import reduce_series
from tests.formats.makers import ends, grid, places, table


def steps(read, metric):
    return [None if own.steps is None else own.steps.tolist() for own in read.series(metric).values()]


@pytest.mark.parametrize("column", ["timestep", "Timesteps", "env_steps", "total_steps", "t_env"])
def test_a_count_of_steps_that_orders_the_rows_is_the_step(read_saved, column):
    read = read_saved(grid(f"seed,{column},x", (0, 1), (10, 20, 30)))
    assert (steps(read, "x"), ends(read, "x"), read.warnings) == ([[10, 20, 30]] * 2, [2.5, 5.5], [])
    assert ends(read_saved(grid(f"{column},x", range(0, 80, 10))), "x") == [7.5]


@pytest.mark.parametrize(
    "text",
    [
        "seed,total_steps,x\n0,10,1\n1,20,2\n2,30,3\n",
        "build,total_steps,x\nP,10,1\nP,20,2\nQ,15,3\nQ,40,4\n",
        "seed,total_steps,x\n0,31,2\n0,12,4\n0,55,9\n1,40,0\n1,18,1\n1,22,2\n",
        "seed,map,total_steps,x\n0,den,10,1\n0,roof,20,2\n1,den,10,3\n1,roof,20,4\n",
        "seed,tick,total_steps,x\n0,1,10,1\n0,2,20,2\n1,1,10,3\n1,2,20,4\n",
        "seed,total_steps,x\n0,few,1\n0,many,2\n1,few,3\n1,many,4\n",
    ],
)
def test_a_count_of_steps_that_is_a_result_stays_a_metric(read_saved, text):
    assert "total_steps" in read_saved(text).metrics


def test_elapsed_time_is_the_step_of_the_other_metrics(read_saved):
    read = read_saved(grid("seed,time,x", [0], (5, 10, 20)))
    assert (steps(read, "x"), steps(read, "time"), ends(read, "time")) == ([[5, 10, 20]], [None], [20])
    assert steps(read_saved(grid("seed,time,x", [0], (1.8e9, 1.9e9))), "x") == [None]
    assert steps(read_saved("time,x\n5,1\n10,2\n20,3\n"), "x") == [None] * 3


@pytest.mark.parametrize("column", ["match_id", "Episode number", "battle"])
@pytest.mark.parametrize("clock", ["timestamp", "time"])
def test_matches_are_averaged_whenever_they_were_played(read_saved, column, clock):
    rows = [(seed, 10 * seed + n, 60 * n, x + seed) for seed in (0, 1) for n, x in enumerate((8, 3, 1))]
    assert ends(read_saved(table(f"seed,{column},{clock},x", *rows)), "x") == [4, 5]


def test_a_match_of_several_timed_rows_is_a_run_of_its_seed(read_saved):
    read = read_saved("seed,match_id,timestamp,x\n7,1,0,0\n7,1,9,5\n7,2,10,0\n7,2,19,3\n")
    assert (ends(read, "x"), places(read, "seed")) == ([5, 3], ["7"])


@pytest.mark.parametrize(("results", "rate"), [((1, 0.5, 1, 0), 0.625), ((1, 0, 1, -1), 0.25)])
def test_wins_draws_and_losses_over_episodes_are_a_rate(read_saved, results, rate):
    assert ends(read_saved(table("episode,x", *enumerate(results))), "x") == [rate]


def test_every_episodes_text_counts(read_saved):
    for column, counted in (("episode", ["win", "win", "loss"]), ("step", ["loss"])):
        (series,) = read_saved(table(f"{column},x", *enumerate(["win", "win", "loss"]))).series("x").values()
        assert reduce_series(series).last_texts() == [counted]
