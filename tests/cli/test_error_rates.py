"""How often a verdict or a gate is wrong, on simulated files that are read as `evaluate` reads them."""

from functools import partial

import numpy as np
import pytest
from scipy.stats import ttest_ind, ttest_rel

from agentgauge.cli.evidence import evidence_of
from agentgauge.formats.base import ReadOptions
from agentgauge.formats.reading import read_files
from agentgauge.records.limits import Limits
from agentgauge.scoring.gates.gate import run_gate
from agentgauge.scoring.gates.options import GateOptions
from agentgauge.scoring.verdicts.verdict import judge
from tests.scoring.made import tree

pytestmark = pytest.mark.slow

TREE = tree("x")


@pytest.fixture
def share(tmp_path):
    """The share of trials in which `holds` is true. `draw` gives two arrays, whose axes are the `columns`."""

    def share(holds, columns, draw, trials):
        chance, path, found = np.random.default_rng(14), tmp_path / "results.csv", []
        for _ in range(trials):
            rows = [
                ",".join([variant, *map(cell, columns, place), str(value)])
                for variant, values in zip(("old", "new"), draw(chance), strict=True)
                for place, value in np.ndenumerate(values)
                if value is not None
            ]
            path.write_text("\n".join([",".join(["variant", *columns, "x"]), *rows]))
            found.append(holds(evidence_of(read_files([path], ReadOptions(), Limits()), TREE.metrics)[0]))
        return np.mean(found)

    return share


def cell(column, index):
    return f"{column}-{index}" if column in ("scenario", "level", "task") else str(index)


def has_winner(evidence):
    return judge(TREE, evidence).winner is not None


def new_wins(evidence):
    return judge(TREE, evidence).winner == "new"


def gate_fails(evidence):
    return run_gate(TREE, evidence, GateOptions("old")).outcome == "failed"


@pytest.mark.parametrize(
    ("columns", "within"),
    [(("seed", "level"), (10,)), (("seed", "note"), (20,))],
)
def test_equal_variants_seldom_get_a_winner_where_a_seed_has_many_rows(share, columns, within):
    def draw(chance):
        seeds = chance.normal(size=(2, 5, *[1] * len(within)))
        return seeds + chance.normal(0, 0.7, (2, 5, *within))

    assert share(has_winner, columns, draw, 150) <= 0.08


def test_copies_of_a_seed_are_one_runs_worth(share):
    def draw(chance):
        return chance.normal(size=(2, 5, 1)) + chance.normal(0, 0.3, (2, 5, 20))

    assert share(has_winner, ("seed", "run"), draw, 100) <= 0.08


def test_a_variant_does_not_win_because_its_worse_half_diverged(share):
    def draw(chance):
        old, new = chance.normal(size=(2, 20))
        return old, np.where(new < np.median(new), np.nan, new)

    assert share(new_wins, ("seed",), draw, 100) < 0.03


@pytest.mark.parametrize("runs", [2, 6])
def test_a_few_runs_of_0_or_1_seldom_give_equal_variants_a_winner(share, runs):
    assert share(has_winner, ("seed",), lambda chance: chance.integers(0, 2, (2, runs)), 150) < 0.05


def attempts(chance, tasks, trials, lead):
    """Tasks differ widely in how hard they are, and `new` solves about `lead` more of them."""
    ease = chance.uniform(0.2, 0.8, (tasks, 1)) + np.array([-lead / 2, lead / 2])[:, None, None]
    return (chance.random((2, tasks, trials)) < ease).astype(int)


def test_twenty_points_on_fifty_tasks_win(share):
    assert share(new_wins, ("task", "trial"), lambda chance: attempts(chance, 50, 4, 0.2), 80) > 0.9


def test_variants_that_differ_task_by_task_but_not_on_average_seldom_get_a_winner(share):
    def draw(chance):
        return (chance.random((2, 15, 8)) < chance.beta(0.5, 0.5, (2, 15, 1))).astype(int)

    assert share(has_winner, ("task", "trial"), draw, 150) <= 0.08


def test_the_gate_catches_twenty_points_on_two_hundred_single_attempts(share):
    assert share(gate_fails, ("task",), lambda chance: attempts(chance, 200, 1, -0.2)[..., 0], 80) > 0.95


def test_the_gate_catches_a_paired_drop_though_one_seed_is_missing(share):
    def draw(chance):
        old, new = chance.normal(0, 10, 10) + chance.normal(0, 0.5, (2, 10))
        return old, np.array([*(new - 2)[:-1], None])

    assert share(gate_fails, ("seed",), draw, 80) > 0.95


@pytest.mark.parametrize(("drop", "least", "most"), [(5, 0.96, 1), (0, 0, 0.08)])
def test_the_gate_catches_one_scenario_of_twenty_and_no_more(share, drop, least, most):
    def draw(chance):
        values = chance.normal(0, 5, (20, 1)) + chance.normal(size=(2, 20, 5))
        values[1, 7] -= drop
        return values

    assert least <= share(gate_fails, ("scenario", "seed"), draw, 50) <= most


@pytest.mark.parametrize("mean", [0.5, 3])
def test_the_gate_seldom_fails_an_unchanged_build_of_small_counts(share, mean):
    assert share(gate_fails, ("seed",), lambda chance: chance.poisson(mean, (2, 2)), 150) <= 0.07


@pytest.mark.parametrize(
    ("column", "test"), [("run", partial(ttest_ind, equal_var=False)), ("seed", ttest_rel)]
)
def test_a_plain_gap_of_one_deviation_is_found_with_seventeen_runs_as_often_as_by_scipy(share, column, test):
    by_scipy = []

    def draw(chance):
        old, new = chance.normal([[0], [1]], 1, (2, 17))
        by_scipy.append(test(new, old, alternative="greater").pvalue <= 0.025)
        return old, new

    assert share(new_wins, (column,), draw, 200) == np.mean(by_scipy) == pytest.approx(0.8, abs=0.07)


@pytest.mark.parametrize("column", ["session", "Match ID", "replication"])
def test_the_rows_of_one_session_are_one_run(share, column):
    def draw(chance):
        return chance.normal(size=(2, 4, 1)) + chance.normal(0, 0.3, (2, 4, 20))

    assert share(lambda evidence: len(evidence.runs) == 8, (column, "note"), draw, 1) == 1
