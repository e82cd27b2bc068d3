"""Runs share a name where they share an origin, such as a trained policy, and mere repeats never do."""

import pytest

from agentgauge.cli.evidence import evidence_of
from tests.formats.makers import grid, places, table


def named(read):
    return [(run.name, run.seed) for run in read.runs]


def falls(read):
    """Each run's name, seed and task, with the falls that its journal counts."""
    evidence, _ = evidence_of(read.parts, ["journal.count.fall"])
    return {(s.unit.name, s.unit.pairing, s.unit.task): s.reduction.table[0, 0] for s in evidence.samples}


def test_a_run_keeps_its_name_across_tasks_and_their_trials(read_saved):
    assert named(read_saved(grid("run,task,x", "ab", "st"))) == [(name, None) for name in "aabb"]
    read = read_saved(grid("run,task,attempt,x", "ab", "st", range(2)))
    assert named(read) == [(name, None) for name in "aaaabbbb"]


@pytest.mark.parametrize("header", ["task,trial,x", "task,attempt,x", "item,epoch,x", "seed,trial,x"])
def test_repeats_share_no_name(read_saved, header):
    assert len(places(read_saved(grid(header, (5, 6, 7), range(2))), "name")) == 6


@pytest.mark.parametrize("place", ["task", "map"])
def test_unnamed_repeats_share_no_name_even_across_files(read_saved, place):
    files = {f"p/{name}.csv": grid(f"build,{place},x", "P", [name, name, "yard"]) for name in ("den", "roof")}
    files |= {name.replace("p/", "q/"): text.replace("P", "Q") for name, text in files.items()}
    assert len(places(read_saved(files), "name")) == 12
    long = read_saved(grid(f"{place},metric,value", ["den", "roof"], "xyxy"))
    assert len(places(long, "name")) == len(long.runs) == 4


@pytest.mark.parametrize(
    "header", ["run,seed,x", "run,env_seed,x", "train_seed,seed,x", "Training seed,eval_seed,x"]
)
def test_a_run_keeps_its_name_across_evaluation_seeds(read_saved, header):
    read = read_saved(grid(header, (1, 2), (7, 8, 9)))
    assert (named(read), read.warnings) == ([(run, seed) for run in "12" for seed in "789"], [])
    assert named(read_saved(grid(header, [1], (7, 8)))) == [("1", "7"), ("1", "8")]


@pytest.mark.parametrize("column", ["train_seed", "model_seed", "env_seed", "seed_id", "random_state"])
def test_the_usual_names_of_a_seed_are_seeds(read_saved, column):
    assert named(read_saved(grid(f"{column},x", (3, 4)))) == [("3", "3"), ("4", "4")]
    rows = [(f"{place}{seed}", seed, place, 1) for seed in (3, 4) for place in ("den", "roof")]
    assert [run.seed for run in read_saved(table(f"run_id,{column},map,x", *rows)).runs] == list("3344")


def test_the_training_is_the_seed_beside_tasks_or_with_evaluation_seeds_of_its_own(read_saved):
    assert places(read_saved(grid("train_seed,eval_seed,task,x", (1, 2), (7, 8), "st")), "seed") == ["1", "2"]
    rows = [(1, 10, 0), (1, 11, 0), (2, 20, 0), (2, 21, 0)]
    for header in ("train_seed,seed,x", "train_seed,eval_seed,x"):
        assert places(read_saved(table(header, *rows)), "seed") == ["1", "2"]


def test_an_evaluation_seed_that_all_runs_share_does_not_make_them_one(read_saved):
    assert named(read_saved(grid("run,eval_seed,x", "ab", [99]))) == [("a", None), ("b", None)]


@pytest.mark.parametrize("place", ["map", "task"])
@pytest.mark.parametrize("steps", [(), (range(3),)])
def test_a_file_with_each_place_once_is_one_run(read_saved, place, steps):
    header = f"algorithm,{place},{'step,' * len(steps)}x"
    files = {f"{v}/s{n}.csv": grid(header, v, ["den", "roof"], *steps) for v in "pq" for n in (0, 1)}
    names = [run.name for run in read_saved(files).runs]
    assert names == [name for name in ("p/s0", "p/s1", "q/s0", "q/s1") for _ in range(2)]


def test_a_journal_joins_the_trials_of_its_tasks(read_saved):
    journal = "build,task_id,trial,agent,kind\nP,t,0,Ann,fall\nP,t,0,Ann,fall\nP,s,1,Ann,fall\n"
    read = read_saved({"j.csv": journal, "t.csv": grid("build,task_id,trial,x", "P", "st", range(2))})
    assert {name: n for (name, *_), n in falls(read).items()} == {"s, 0": 0, "s, 1": 1, "t, 0": 2, "t, 1": 0}


def test_a_journal_that_knows_only_the_trials_id_joins_it(read_saved):
    listed = "build,task_id,trial,x\nP,s,1,0\nP,s,2,0\nP,t,3,0\n"
    read = read_saved({"j.csv": "build,trial,agent,kind\nP,3,Ann,fall\n", "t.csv": listed})
    assert falls(read) == {("s, 1", None, "s"): 0, ("s, 2", None, "s"): 0, ("t, 3", None, "t"): 1}


def test_a_journal_joins_one_name_under_the_right_seed(read_saved):
    listed = grid("build,run,seed,x", "P", "ab", (7, 8))
    read = read_saved({"j.csv": "build,run,seed,agent,kind\nP,b,8,Ann,fall\n", "t.csv": listed})
    assert falls(read) == {(run, seed, None): run + seed == "b8" for run in "ab" for seed in "78"}
    unseeded = read_saved({"j.csv": "build,run,agent,kind\nP,b,Ann,fall\n", "t.csv": listed})
    assert falls(unseeded) == {("b", None, None): 1}
