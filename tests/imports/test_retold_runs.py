"""The same runs under other labels, and files that are added again to settle what they mean."""

import numpy as np
import pytest

from agentgauge.cli.evidence import evidence_of
from agentgauge.errors import BadInput
from agentgauge.features.imports import history
from agentgauge.features.samples import samples
from agentgauge.formats.reading import read_files
from tests.imports.tables import METRICS, scores, seen, table

X = np.random.default_rng(15).normal(50, 10, 20).round(3).tolist()
WINS = np.random.default_rng(15).integers(0, 2, (3, 60)).tolist()


def by(column, *labels):
    """Three seeds for each label."""
    rows = (("A", seed, label, X[3 * at + seed]) for at, label in enumerate(labels) for seed in range(3))
    return table(f"variant,seed,{column},x", *rows)


def trial(at):
    return table("variant,task,x", *(("A", f"t{task}", won) for task, won in enumerate(WINS[at])))


TRIALS = table(
    "variant,task,trial,x", *(("A", f"t{task}", at, WINS[at][task]) for task in range(60) for at in (0, 1))
)
CASES = {
    "a second difficulty": ([by("difficulty", "easy"), by("difficulty", "easy", "hard")], X[:6]),
    "a second level, and then the older file": ([by("level", 1, 2), by("level", 1)], X[:6]),
    "a second trial": ([by("trial", 1), by("trial", 1, 2)], X[:6]),
    "a second version": ([by("version", 1), by("version", 1, 2)], X[:6]),
    "a column of maps": ([scores(X[:3], first=0), by("map", "ice", "mud")], X[:6]),
    "a column of seeds": ([scores(X[:4], ""), scores(X[:4], first=7)], X[:4]),
    "batches put together": ([scores(X[:5], "run"), scores(X[5:9], "run"), scores(X[:9], "run")], X[:9]),
    "trials put together": ([trial(0), trial(1), TRIALS], WINS[0] + WINS[1]),
    "a third trial": ([TRIALS, trial(2)], WINS[0] + WINS[1] + WINS[2]),
    "the latest rows": ([scores(X[:10], ""), scores(X[4:14], "")], X[:14]),
    "the latest rows, newest first": ([scores(X[4:14], ""), scores(X[:10], "")], X[:14]),
    "wins that overlap by chance": ([scores(row[:12], "") for row in WINS[:2]], WINS[0][:12] + WINS[1][:12]),
    "coarse scores within more": (
        [scores([7.1, 6.4, 8.2, 7.7, 6.9, 7.4, 8.0, 7.3], ""), scores([7.4, 8.2, 6.9], "")],
        [7.1, 6.4, 8.2, 7.7, 6.9, 7.4, 8.0, 7.3, 7.4, 8.2, 6.9],
    ),
    "a share that recurs": ([scores([1 / 3, 2 / 3, 1], ""), scores([2 / 3], "")], [1 / 3, 2 / 3, 1, 2 / 3]),
    "a curve and its final value": (
        [scores(X[1:2]), table("variant,seed,step,x", ("A", 1, 0, X[0]), ("A", 1, 9, X[1]))],
        X[1:2],
    ),
    "a copy with Excel's digits": ([scores([x / 7 for x in X]), scores([f"{x / 7:.10g}" for x in X])], None),
    "dates spelt otherwise": (
        [table("variant,seed,ended,x", ("A", 1, f"2026-03-01{gap}10:00:00", X[0])) for gap in " T"],
        X[:1],
    ),
}


def placed(evidence):
    return sorted((unit.variant, unit.scenario or "") for unit in evidence.runs)


@pytest.mark.parametrize("case", CASES)
def test_values_give_away_the_runs_that_labels_do_not(case, db, caller, project, add, tmp_path):
    texts, expected = CASES[case]
    paths = [tmp_path / f"batch{number}.txt" for number in range(len(texts))]
    for path, text in zip(paths, texts, strict=True):
        path.write_text(text)
        add(path.name, text)
    stored = samples.gather(db, caller, project_id=project, metrics=METRICS)
    read = evidence_of(read_files(paths), METRICS)[0]
    assert seen(stored) == seen(read) == pytest.approx(sorted(expected or [x / 7 for x in X]))
    assert placed(stored) == placed(read)


@pytest.mark.parametrize(
    ("column", "finer"),
    [
        ("level", {("A", "1"), ("A", "2")}),
        ("version", {("A", None), ("variant=A, version=2", None)}),
    ],
)
def test_a_run_takes_the_finer_labels_until_they_are_undone(db, caller, add, listed, column, finer):
    add("r.csv", by(column, 1))
    before = [(run.id, run.variant, run.scenario) for run in listed()]
    grown = add("r.csv", by(column, 1, 2))
    assert str(grown.summary.counts) == "3 known, 3 new, 0 replaced"
    assert {(run.variant, run.scenario) for run in listed()} == finer
    history.undo(db, caller, import_id=grown.id)
    assert [(run.id, run.variant, run.scenario) for run in listed()] == before


@pytest.mark.parametrize("column", ["version", "build"])
def test_a_new_version_in_a_file_of_its_own_is_neither_a_rerun_nor_pooled(add, listed, tmp_path, column):
    def night(*versions):
        return table(
            f"system,{column},seed,x", *(("P", it, seed, X[seed]) for it in versions for seed in (1, 2))
        )

    expected = ["P", "P", f"system=P, {column}=2", f"system=P, {column}=2"]
    add("r.csv", night(1))
    assert add("r.csv", night(2)).summary.renamed == {"P": expected[-1]}
    assert [run.variant for run in listed()] == expected
    assert str(add("r.csv", night(1, 2)).summary.counts) == "4 known, 0 new, 0 replaced"
    for version in (1, 2):
        (tmp_path / f"{version}.csv").write_text(night(version))
    assert [run.variant for run in read_files(sorted(tmp_path.glob("?.csv")))] == expected


def test_a_sweep_that_gains_a_setting_moves_its_runs_to_the_finer_variants(db, caller, add, listed):
    def sweep(sizes):
        rows = [(3 * at + n, n, 10, size, X[3 * at + n]) for at, size in enumerate(sizes) for n in range(3)]
        return table("RunId,iteration,Step,size,x", *rows)

    add("b.csv", sweep([10]))
    grown = add("b.csv", sweep([10, 20]))
    assert [run.variant for run in listed()] == ["size=10"] * 3 + ["size=20"] * 3
    history.undo(db, caller, import_id=grown.id)
    assert [run.variant for run in listed()] == ["b"] * 3


def test_an_unchanged_build_under_the_same_file_name_is_still_a_new_variant(add, listed):
    for builds in (["12"], ["13", "14"]):
        add("r.csv", table("build,seed,x", *((build, n, X[n]) for build in builds for n in range(3))))
    assert len(listed()) == 9


def test_another_dataset_under_the_same_name_is_no_rerun(add, held):
    for name, values in (("sums", X[:3]), ("proofs", X[3:6])):
        add("r.csv", table("variant,seed,dataset,x", *(("A", n, name, x) for n, x in enumerate(values))))
    assert held() == sorted(X[:6])


def test_keeping_both_afterwards_brings_back_what_was_replaced(add, held):
    add("a.csv", scores([5, 6]))
    add("a.csv", scores([7, 8]))
    add("a.csv", scores([7, 8]), overlap="keep_both")
    assert held() == [5, 6, 7, 8]


def test_keeping_both_of_only_some_files_of_a_rerun_is_refused(add, held):
    add("a.csv", scores([5, 6]))
    add("a.csv", scores([7, 8]), more=[("b.csv", scores([9], first=3))])
    with pytest.raises(BadInput, match="undo it first"):
        add("a.csv", scores([7, 8]), overlap="keep_both")
    assert held() == [7, 8, 9]


def test_replacing_afterwards_takes_out_the_earlier_runs(db, caller, add, held):
    add("a.csv", scores([5, 6]))
    add("b.csv", scores([7, 8]))
    again = add("b.csv", scores([7, 8]), overlap="replace")
    assert held() == [7, 8]
    history.undo(db, caller, import_id=again.id)
    assert held() == [5, 6, 7, 8]


def test_a_value_that_was_blanked_is_gone(add, held):
    add("a.csv", table("variant,seed,x,y", ("A", 1, 5, 1), ("A", 2, 9999, 2)))
    add("a.csv", table("variant,seed,x,y", ("A", 1, 5, 1), ("A", 2, "", 2)))
    assert held() == [2, (5, 1)]


@pytest.mark.parametrize(("overlap", "last"), [(None, 9), ("replace", 3)])
def test_a_shorter_curve_replaces_only_when_asked(add, held, overlap, last):
    rows = [("A", 1, step, x) for step, x in enumerate([2, 3, 9])]
    add("a.csv", table("variant,seed,step,x", *rows))
    add("a.csv", table("variant,seed,step,x", *rows[:2]), overlap=overlap)
    assert held() == [last]


def test_namesakes_that_come_together_are_all_meant(add, held):
    ice, mud = ("ice/out.csv", scores([5, 6])), ("mud/out.csv", scores([7, 8]))
    add(*ice)
    add(*mud)
    add(*ice, more=[mud])
    assert held() == [5, 6, 7, 8]
    add("ice/out.csv", scores([1, 2]))
    add("sand/out.csv", scores([3, 4]))
    assert held() == [1, 2, 3, 4, 7, 8]


def test_a_further_option_does_not_forget_the_remembered_roles(add, listed):
    add("a.csv", table("brain,seed,x,y", ("old", 1, 5, 0)), roles={"brain": "variant"})
    add("b.csv", table("brain,seed,x,y", ("new", 1, 6, 0)), roles={"y": "ignore"})
    assert [run.variant for run in listed()] == ["old", "new"]
