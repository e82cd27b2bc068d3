"""Tables whose rows are scenarios, tasks, trials or episodes: each row counts, in its own place."""

import math

import numpy as np
import pytest

from agentgauge.formats import points
from agentgauge.scoring.series.reducers import reduce_series
from tests.formats.makers import ends, grid, places, table


@pytest.mark.parametrize("column", ["Level", "map", "arena", "env_id", "game", "World name"])
@pytest.mark.parametrize("names", [("cellar", "roof"), ("1", "2")])
def test_a_place_that_tells_a_seeds_rows_apart_is_the_scenario(read_saved, column, names):
    read = read_saved(grid(f"build,{column},seed,loot", "PQ", names, range(3)))
    assert (places(read, "scenario"), len(read.runs), read.warnings) == (list(names), 12, [])
    assert list(read.metrics) == ["loot"]


@pytest.mark.parametrize(
    "text",
    [
        "build,seed,level,loot\nP,0,3,1\nP,1,7,2\nQ,0,3,3\nQ,1,7,4\n",
        "build,level,loot\nP,3,1\nP,7,2\nQ,3,3\nQ,7,4\n",
        "seed,tick,level,loot\n0,0,1,1\n0,1,2,2\n1,0,1,3\n1,1,2,4\n",
        "seed,level,loot\n0,3,1\n0,8,2\n1,5,3\n1,2,4\n2,4,5\n2,4,6\n",
        "seed,level,loot\n0,3,1\n1,DNF,2\n2,5,3\n",
    ],
)
def test_the_level_reached_stays_a_metric(read_saved, text):
    read = read_saved(text)
    assert "level" in read.metrics and places(read, "scenario") == [None]


def test_a_logs_level_does_not_split_its_run(read_saved):
    assert ends(read_saved("level,step,x\nINFO,1,2\nWARN,2,3\nINFO,3,4\n"), "x") == [4]


def test_levels_and_tasks_that_pandas_wrote_with_a_point_keep_their_names(read_saved):
    read = read_saved(grid("level,task,seed,x", ["1.0", "2.0"], ["7.0"], range(2)))
    assert (places(read, "scenario"), places(read, "task")) == (["1", "2"], ["7"])
    assert places(read_saved("scenario,seed,x\n1.0,0,3\n"), "scenario") == ["1.0"]


def test_several_places_make_one_scenario(read_saved):
    read = read_saved(grid("env,map,seed,loot", ["ice"], ["cellar", "roof"], range(2)))
    assert places(read, "scenario") == ["ice, cellar", "ice, roof"]
    ragged = [(seed, world, level, 9) for seed in (0, 1) for world, level in ((1, 1), (1, 2), (2, 1))]
    assert places(read_saved(table("seed,world,level,loot", *ragged)), "scenario") == ["1, 1", "1, 2", "2, 1"]


def test_a_scenario_keeps_its_name_unless_a_place_divides_it(read_saved):
    assert places(read_saved("scenario,map,seed,loot\nraid,roof,0,1\nraid,roof,1,2\n"), "scenario") == [
        "raid"
    ]
    read = read_saved(grid("scenario,map,seed,loot", ["raid"], ["cellar", "roof"], range(2)))
    assert places(read, "scenario") == ["raid, cellar", "raid, roof"]


def test_a_games_own_id_is_no_scenario(read_saved):
    rows = [("PQ"[n % 2], f"g{n}", n) for n in range(8)]
    assert places(read_saved(table("build,game,loot", *rows)), "scenario") == [None]
    assert places(read_saved(table("build,game,loot", *rows[::2])), "scenario") == [None]
    curves = read_saved(table("build,game,tick,loot", *((b, g, t, n) for b, g, n in rows for t in (0, 1))))
    assert (places(curves, "scenario"), len(curves.runs)) == ([None], 8)


def test_one_variants_file_may_list_each_scenario_once(read_saved):
    assert places(read_saved("map,loot\ncellar,1\nroof,2\n"), "scenario") == ["cellar", "roof"]


def test_variants_that_played_different_maps_are_not_taken_to_share_one(read_saved):
    read = read_saved("build,map,seed,loot\nP,cellar,0,1\nP,cellar,1,2\nQ,roof,0,3\nQ,roof,1,4\n")
    assert places(read, "scenario") == ["cellar", "roof"]


@pytest.mark.parametrize("column", ["task", "Task ID", "item", "sample_id", "instance-id", "question"])
def test_each_trial_of_a_task_is_a_run_without_a_seed(read_saved, column):
    read = read_saved(grid(f"variant,{column},trial,x", "P", (7, 8), range(2)))
    assert [(run.task, run.name, run.seed) for run in read.runs] == [
        (task, f"{task}, {trial}", None) for task in "78" for trial in "01"
    ]
    assert read.warnings == []


def test_a_task_beside_a_seed_and_a_trial_keeps_the_seed(read_saved):
    read = read_saved(grid("task,seed,trial,x", ["sort"], (4, 5), range(2)))
    assert [(run.name, run.seed) for run in read.runs] == [
        ("4, 0", "4"),
        ("4, 1", "4"),
        ("5, 0", "5"),
        ("5, 1", "5"),
    ]


def test_rows_that_repeat_a_task_are_its_trials_and_their_steps_a_result(read_saved):
    rows = [("sort", 9, 1), ("sort", 4, 0), ("sort", 6, 1), ("fold", 3, 0), ("fold", 12, 1), ("fold", 5, 0)]
    read = read_saved(table("task,steps,solved", *rows))
    assert [(run.task, run.name) for run in read.runs] == [
        (row[0], f"trial {n}") for n, row in enumerate(rows, 1)
    ]
    assert (ends(read, "steps"), read.warnings) == ([9, 4, 6, 3, 12, 5], [])


def test_trials_that_are_really_models_are_pointed_out(read_saved):
    (warning,) = read_saved(grid("brain,task,x", ["big", "small"], ["sort", "fold"])).warnings
    assert '"brain"' in warning and "name it with --variant-by" in warning


def test_ids_that_start_afresh_in_each_suite_are_different_tasks(read_saved):
    read = read_saved(grid("task,sample id,x", ["sums", "maps"], (1, 2)))
    assert places(read, "task") == ["sums, 1", "sums, 2", "maps, 1", "maps, 2"]


@pytest.mark.parametrize("column", ["id", "sample id"])
def test_an_id_over_epochs_is_a_task_and_its_trial(read_saved, column):
    read = read_saved(grid(f"{column},epoch,x", ["sort", "fold"], (1, 2, 3)))
    assert [(run.task, run.name) for run in read.runs] == [
        (t, f"{t}, {e}") for t in ("sort", "fold") for e in "123"
    ]


def test_a_few_ids_over_many_epochs_are_trainings(read_saved):
    read = read_saved(grid("id,epoch,loss", "ab", range(50)))
    assert (places(read, "name"), places(read, "task"), ends(read, "loss")) == (
        ["a", "b"],
        [None],
        [49.5, 99.5],
    )


@pytest.mark.parametrize("step", ["step", "steps", "epoch"])
def test_curves_by_task_stay_curves(read_saved, step):
    read = read_saved(grid(f"task,seed,{step},gain", ["lift", "push"], (0, 1), (10, 20, 30)))
    assert (places(read, "task"), ends(read, "gain"), read.warnings) == (
        ["lift", "push"],
        [2.5, 5.5, 8.5, 11.5],
        [],
    )


def test_curves_by_task_need_not_share_their_steps(read_saved):
    read = read_saved("task,step,gain\nlift,10,1\nlift,21,2\npush,12,3\npush,19,4\n")
    assert ends(read, "gain") == [2, 4]


@pytest.mark.parametrize(
    "text",
    ["run,tick,task,x\n1,0,patrol,1\n1,1,chase,2\n1,2,patrol,3\n", "seed,task,x\n0,0.25,1\n1,0.75,2\n"],
)
def test_what_an_agent_is_busy_with_and_a_score_named_task_stay_metrics(read_saved, text):
    read = read_saved(text)
    assert "task" in read.metrics and places(read, "task") == [None]


def test_the_user_names_any_column_as_the_task(read_saved):
    read = read_saved(grid("riddle,item,x", "ab", ["key"]), roles={"riddle": "task"})
    assert places(read, "task") == ["a", "b"] and "item" in read.metrics


def test_steps_that_go_up_and_down_without_runs_are_what_each_attempt_took(read_saved):
    attempts = read_saved("variant,x,steps\na,0,30\na,1,10\na,1,17\na,0,30\na,1,11\n")
    assert attempts.values("steps") == {"a": [[30], [10], [17], [30], [11]]}
    assert len(read_saved("variant,x,steps\na,3,30\na,1,10\na,4,40\na,2,20\n").runs) == 1


def test_version_names_a_variant_or_divides_one(read_saved):
    assert read_saved(grid("version,seed,x", ["1.9", "1.10"], range(2))).variants == ["1.9", "1.10"]
    assert read_saved("build,version,seed,x\nP,1,0,1\nQ,2,0,2\n").variants == ["P", "Q"]
    both = ["build=P, version=1", "build=P, version=2"]
    assert read_saved(grid("build,version,seed,x", "P", (1, 2), range(2))).variants == both
    assert read_saved("build,version,run,x\nP,1,a,1\nP,2,b,2\n").variants == both


@pytest.mark.parametrize(
    "text",
    [
        "build,seed,step,version,x\nP,0,10,1,1\nP,0,20,2,2\n",
        "build,task,version,x\nP,sort,1,1\nP,fold,3,2\n",
    ],
)
def test_the_version_of_a_checkpoint_or_a_task_divides_no_variant(read_saved, text):
    assert read_saved(text).variants == ["P"]


def test_each_run_has_its_seed(read_saved):
    assert [(r.name, r.seed) for r in read_saved("run,seed,x\na,4,1\nb,4,2\nc,5,3\n").runs] == [
        ("a", "4"),
        ("b", "4"),
        ("c", "5"),
    ]
    read = read_saved(grid("seed,run,x", (4, 5), range(2)))
    assert ([run.seed for run in read.runs], read.warnings) == (["4", "4", "5", "5"], [])


def test_seeds_within_a_run_do_not_multiply_the_runs(read_saved):
    assert ends(read_saved("run,seed,x\na,1,2\na,2,4\nb,3,6\nb,4,10\n"), "x") == [3, 8]


@pytest.mark.parametrize(
    ("header", "values", "advice"),
    [
        (
            "brain,seed,x",
            ("bold", "shy"),
            '"brain" seems to tell them apart. If it is the variant, name it with --variant-by',
        ),
        ("round,seed,x", (1, 2), "name it with --step-by"),
        ("player,seed,x", ("Ann", "Bo"), "name it with --agent-by"),
        ("fold,seed,x", (1, 2), 'name "seed" and "fold" with --run-by'),
    ],
)
def test_rows_that_nothing_orders_are_averaged_and_the_telling_column_is_named(
    read_saved, header, values, advice
):
    read = read_saved(grid(header, values, (0, 1)))
    (warning,) = read.warnings
    assert ends(read, "x") == [1.5, 2.5]
    assert "averaged" in warning and advice in warning


def test_averaged_rows_all_stay_for_a_sum_or_a_maximum(read_saved):
    read = read_saved("seed,won\n0,1\n0,1\n0,1\n0,0\n")
    assert (ends(read, "won"), read.values("won")) == ([0.75], {"trial": [[1, 1, 1, 0]]})
    assert "add a column" in read.warnings[0]


def test_rows_at_one_step_are_averaged_equal_or_not(read_saved):
    read = read_saved(
        table("seed,step,won", *((0, step, won) for step in (5, 9) for won in (1, 1, step // 9, 0)))
    )
    assert ends(read, "won") == [0.75] and "at step 5" in read.warnings[0]


def test_rows_at_one_step_are_averaged_however_far_apart_they_lie(read_saved, monkeypatch):
    monkeypatch.setattr(points, "HELD_POINTS", 1000)
    read = read_saved(grid("side,step,x", ["left", "right"], range(20_000)))
    assert ends(read, "x") == [29_999.5] and '"side"' in read.warnings[0]


def test_a_step_that_is_logged_again_after_a_restart_is_a_correction(read_saved):
    assert ends(read_saved("step,x,y\n1,1,5\n2,2,5\n3,9,6\n3,4,7\n"), "x") == [4]


def test_rows_that_fill_different_columns_of_one_step_need_no_warning(read_saved):
    read = read_saved("step,loss,gain\n1,5,\n1,,2\n2,4,\n2,,3\n")
    assert (ends(read, "loss"), ends(read, "gain"), read.warnings) == ([4], [3], [])


def test_a_clock_orders_rows_but_the_time_each_took_does_not(read_saved):
    assert ends(read_saved("seed,time,x\n0,1,2\n0,2,4\n0,3,9\n1,1.5,0\n1,2.5,1\n"), "x") == [9, 1]
    taken = "seed,time,x\n0,31,2\n0,12,4\n0,55,9\n1,40,0\n1,18,1\n1,22,2\n"
    assert ends(read_saved(taken), "x") == [5, 1]
    assert ends(read_saved("seed,timestamp,x\n0,2031-01-05,2\n0,2031-01-05,4\n"), "x") == [3]


@pytest.mark.parametrize(("yes", "no"), [("true", "FALSE"), (1, 0), ("1.0", "0.0")])
def test_wins_over_episodes_are_a_rate_and_other_numbers_a_curve(read_saved, yes, no):
    rows = [(0, 0, yes, 0), (0, 1, yes, 0), (0, 2, yes, 0), (0, 3, no, 1), (1, 0, no, 0), (1, 1, yes, 2)]
    read = read_saved(table("seed,episode,won,kills", *rows))
    assert (ends(read, "won"), ends(read, "kills"), read.warnings) == ([0.75, 0.5], [1, 2], [])
    assert ends(read_saved(table("seed,step,won,kills", *rows)), "won") == [0, 1]


@pytest.mark.parametrize("steps", [(40, 15, 90, 22), (40, 55, 145, 167)])
def test_episodes_are_a_rate_beside_their_lengths_or_their_running_total(read_saved, steps):
    rows = [(seed, n, steps[n] + seed, int(n != 2)) for seed in (0, 1) for n in range(4)]
    assert ends(read_saved(table("seed,episode,steps,won", *rows)), "won") == [0.75, 0.75]


def test_a_monitor_files_successes_are_a_rate(read_saved):
    read = read_saved("r,l,t,is_success\n2,5,0.1,True\n3,5,0.2,False\n")
    assert (ends(read, "is_success"), ends(read, "episode_reward")) == ([0.5], [3])


def test_episodes_with_steps_of_their_own_are_runs_of_their_seed(read_saved):
    read = read_saved("seed,episode,step,x\n7,0,0,0\n7,0,1,5\n7,1,0,0\n7,1,1,1\n7,1,2,2\n")
    assert (ends(read, "x"), places(read, "seed")) == ([5, 2], ["7"])


def test_episodes_at_each_checkpoint_are_averaged_at_the_last(read_saved):
    assert ends(read_saved(grid("seed,step,episode,x", [0], (10, 20), range(3))), "x") == [4.5]


def test_a_status_column_gives_each_run_its_state(read_saved):
    words = ["FINISHED", "Killed", "failed (exit 9)", "running", "", "timed out"]
    read = read_saved(table("seed,Status,x", *((n, word, n) for n, word in enumerate(words))))
    assert [run.state for run in read.runs] == [
        "finished",
        "crashed",
        "crashed",
        "running",
        "finished",
        "crashed",
    ]
    assert list(read.metrics) == ["x"]


def test_a_curve_ends_in_the_state_of_its_last_rows(read_saved):
    rows = [
        (run, step, word, 1)
        for run, end in enumerate(["done", "crashed", "running"])
        for step, word in enumerate(["running", end])
    ]
    assert places(read_saved(table("run,step,state,x", *rows)), "state") == ["finished", "crashed", "running"]


@pytest.mark.parametrize(
    "text",
    [
        "seed,state,x\n0,idle,1\n1,running,2\n",
        "seed,state,x\n0,passed,1\n1,failed,2\n",
        "seed,state\n0,success\n1,failed\n",
        "seed,agent,state,x\n0,a,running,1\n0,b,killed,2\n",
        "seed,episode,state,x\n0,0,success,1\n0,1,failed,2\n",
    ],
)
def test_states_that_are_results_stay_a_metric(read_saved, text):
    read = read_saved(text)
    assert "state" in read.metrics and places(read, "state") == ["finished"]


def test_a_blank_row_is_still_a_run(read_saved):
    for text in ("build,seed,x\nP,0,1\nP,1,\n", "build,task,x\nP,sort,1\nP,fold,\n", "build,x\nP,1\nP,\n"):
        assert [len(run.series) for run in read_saved(text).runs] == [1, 0]


def test_nan_among_unordered_rows_is_a_divergence_wherever_it_stands(read_saved):
    assert math.isnan(ends(read_saved("seed,x\n0,NaN\n0,1\n0,3\n"), "x")[0])


def test_the_order_of_the_rows_changes_nothing(read_saved):
    header, *rows = grid("build,level,task,seed,side,x", "PQ", (1, 2), "abc", range(3), "lr").splitlines()

    def by_run(lines):
        series = read_saved("\n".join([header, *lines])).series("x")
        return {run: reduce_series(own).table[0, 0] for run, own in series.items()}

    assert len(by_run(rows)) == 36
    assert by_run(np.random.default_rng(3).permutation(rows)) == by_run(rows)


@pytest.mark.parametrize("header", ["build,run,difficulty,x", "build,y,stage,x"])
def test_a_difficulty_that_differs_between_a_variants_runs_is_the_scenario(read_saved, header):
    rows = [("P", 1, "easy", 9), ("P", 2, "hard", 1), ("P", 3, "hard", 2), ("Q", 4, "easy", 8)]
    assert places(read_saved(table(header, *rows)), "scenario") == ["easy", "hard"]


@pytest.mark.parametrize(
    "text",
    [
        "task,difficulty,x\nsort,easy,1\nfold,hard,2\n",
        "seed,step,difficulty,x\n0,1,easy,1\n0,2,hard,2\n1,1,easy,3\n1,2,easy,4\n",
        "build,seed,difficulty,x\nP,0,easy,1\nP,1,easy,2\n",
    ],
)
def test_the_difficulty_of_a_task_or_a_curriculum_is_no_scenario(read_saved, text):
    assert places(read_saved(text), "scenario") == [None]
