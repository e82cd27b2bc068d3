"""What counts as a unit, what is paired, and how the design is told."""

import numpy as np
import pytest
from scipy import stats

from agentgauge.scoring.verdicts.verdict import judge
from tests.scoring.made import crossed, evidence, leaf, named, runs, tree

TREE = tree("x")


@pytest.fixture
def chance():
    return np.random.default_rng(14)


def verdict_on(values, *axes):
    return judge(TREE, evidence(*(crossed(name, own, *axes) for name, own in zip("AB", values, strict=True))))


@pytest.mark.parametrize(
    ("axes", "shape"),
    [(("seed", "scenario"), (6, 4)), (("task", "trial"), (12, 3)), (("seed", "trial"), (5, 7))],
)
def test_the_test_is_the_paired_t_on_each_units_mean(chance, axes, shape):
    values = chance.normal(size=(2, *shape))
    expected = stats.ttest_rel(*values.mean(axis=2))
    assert verdict_on(values, *axes).differences[0].p == pytest.approx(expected.pvalue)


def test_one_run_in_each_of_many_scenarios_is_paired_across_them(chance):
    values = chance.normal(0, 10, 12) + chance.normal([[1], [0]], 0.5, (2, 12))
    verdict = verdict_on(values, "scenario")
    assert (verdict.winner, verdict.differences[0].p) == ("A", pytest.approx(stats.ttest_rel(*values).pvalue))


@pytest.mark.parametrize("unit", ["seed", "task"])
def test_a_variant_gains_nothing_by_lacking_the_hardest_unit(chance, unit):
    hard = np.array([*chance.normal(0, 1, 9), -100])
    better, worse = hard + chance.normal([[1], [0]], 0.2, (2, 10))
    verdict = verdict_on((better, worse[:9]), unit)
    assert verdict.winner == "A"
    assert verdict.differences[0].p == pytest.approx(stats.ttest_rel(better[:9], worse[:9]).pvalue)
    assert f"on the {unit}s that they share" in verdict.headline


@pytest.mark.parametrize("varying", [(2, 30, 1), (2, 1, 5)])
@pytest.mark.parametrize("axes", [("task", "seed"), ("task", "run"), ("seed", "run")])
@pytest.mark.slow
def test_where_units_cross_both_count(chance, axes, varying):
    verdicts = [
        verdict_on(chance.normal(size=varying) + chance.normal(0, 0.5, (2, 30, 5)), *axes) for _ in range(80)
    ]
    assert np.mean([verdict.winner is not None for verdict in verdicts]) <= 0.08


@pytest.mark.parametrize("n", [2, 5, 6, 9])
def test_whole_differences_that_all_agree_are_as_likely_as_so_many_coins(n):
    verdict = verdict_on((np.arange(n) + 1.0, np.arange(n) + 0.0), "seed")
    assert verdict.differences[0].p == pytest.approx(2.0 ** (1 - n), rel=1e-4)
    assert verdict.winner == ("A" if n > 5 else None)


def test_variants_with_other_tasks_are_compared_on_those_that_they_share(chance):
    shared = chance.normal(size=20)
    own = np.array([*(shared + 1), *chance.normal(size=20), *[None] * 20])
    easier = np.array([*(shared + chance.normal(0, 0.3, 20)), *[None] * 20, *chance.normal(9, 1, 20)])
    verdict = verdict_on((own, easier), "task")
    assert (verdict.winner, verdict.design) == ("A", "2 variants × 40 tasks × 1 trial; they share 20 tasks")


def test_more_is_asked_of_the_unit_that_holds_the_noise(chance):
    values = chance.normal(0, 5, (300, 1)) + chance.normal(size=(2, 1, 3)) + chance.normal(size=(2, 300, 3))
    assert "seeds each" in verdict_on(values, "task", "seed").headline


def test_0_and_1_are_as_false_and_true():
    wins = np.array([[1, 1, 1, 0, 1, 1], [0, 0, 1, 0, 0, 0]])
    numbers, booleans = verdict_on(wins + 0.0, "run"), verdict_on(wins > 0, "run")
    assert [v.interval for v in numbers.variants] == [v.interval for v in booleans.variants]
    assert numbers.differences == booleans.differences


@pytest.mark.parametrize("mean", [0.2, 0.6, 2])
@pytest.mark.slow
def test_five_runs_of_a_rare_count_cover_its_mean(chance, mean):
    counts = chance.poisson(mean, (200, 5)) + 0.0
    verdicts = (judge(TREE, evidence(runs("A", x=own))) for own in counts)
    spans = [verdict.variants[0].interval or (np.nan, np.nan) for verdict in verdicts]
    assert np.mean([low <= mean <= high for low, high in spans]) >= 0.91


def test_a_fault_that_nobody_has_had_leaves_the_whole_scores_interval_alone(chance):
    values = chance.normal(0.8, 0.01, (2, 5))
    both = evidence(*(runs(name, x=own, crashes=[0] * 5) for name, own in zip("AB", values, strict=True)))
    verdict = judge(tree("x", leaf("crashes", scale={"worst": 1, "best": 0})), both)
    low, high = named(verdict, "A").interval
    assert high - low == pytest.approx(np.ptp(stats.ttest_1samp(values[0], 0).confidence_interval()) / 2)


def test_the_design_is_told_in_a_sentence():
    values = np.ones((50, 4))
    failing = np.where(np.arange(50)[:, None] < 3, np.nan, values)
    parts = (crossed(name, failing if name == "B" else values, "task", "trial") for name in "ABC")
    assert judge(TREE, evidence(*parts)).design == "3 variants × 50 tasks × 4 trials; 12 attempts of B failed"
    assert verdict_on(np.ones((2, 3, 5)), "scenario", "seed").design == "2 variants × 3 scenarios × 5 seeds"
    assert verdict_on((np.ones(3), np.ones(5)), "run").design == "2 variants × 3 to 5 runs"
