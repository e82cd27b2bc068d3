import random

import numpy as np
import pytest
from scipy import stats

from agentgauge.scoring.intervals.noise import Noise
from agentgauge.scoring.scores.scored import score_tree
from agentgauge.scoring.verdicts.comparison import holm
from agentgauge.scoring.verdicts.verdict import compare, judge
from tests.scoring.made import evidence, group, leaf, named, runs, tree

A, B = [5.1, 6.3, 4.8, 7.4, 5.9], [4.7, 5.8, 4.5, 6.8, 5.6]


@pytest.fixture
def chance():
    return np.random.default_rng(12)


def coverage(made, draw, truth, variants=1500):
    """The share of intervals that hold the truth, for each node in `truth`."""
    scored = score_tree(made, evidence(*(draw(str(n)) for n in range(variants))))
    noise = Noise(scored)
    ends = {name: noise.intervals(made.find(name)) for name in truth}
    return [np.mean((ends[name][0] <= true) & (true <= ends[name][1])) for name, true in truth.items()]


def test_five_runs_cover_the_truth_at_every_linear_node_though_their_metrics_are_correlated(chance):
    def draw(name):
        luck = chance.normal(0, 1, 5)
        return runs(name, a=1 + luck, b=2 + luck + chance.normal(0, 0.5, 5), c=chance.normal(6, 2, 5))

    made = tree(group("Pair", "a", leaf("b", weight=3)), "c")
    assert all(0.93 < share < 0.97 for share in coverage(made, draw, {"a": 1, "Pair": 1.75, "All": 3.875}))


def test_coverage_holds_with_few_runs_in_each_of_many_scenarios(chance):
    def draw(name):
        return [
            s for level in range(6) for s in runs(name, scenario=f"s{level}", a=chance.normal(level, 1, 2))
        ]

    assert 0.92 < coverage(tree("a"), draw, {"All": 2.5}, 800)[0] < 0.98


@pytest.mark.slow
def test_many_steady_runs_do_not_make_three_raters_look_sure(chance):
    def draw(name):
        return runs(name, a=chance.normal(0, 0.1, 20)) + runs(name, kind="rater", b=chance.normal(0, 1, 3))

    assert 0.92 < coverage(tree("a", "b"), draw, {"All": 0}, 800)[0] < 0.98


def test_coverage_holds_when_each_run_lacks_another_metric(chance):
    def draw(name):
        values = chance.normal(0, 1, (5, 5)) + chance.normal(0, 1, 5)
        np.fill_diagonal(values, np.nan)
        return runs(name, **dict(zip("abcde", values, strict=True)))

    assert 0.92 < coverage(tree(*"abcde"), draw, {"All": 0}, 600)[0] < 0.98


def test_resampled_nodes_cover_nearly_as_well(chance):
    def draw(name):
        return runs(name, a=chance.normal(10, 1, 5), b=chance.normal(10, 1, 5), c=chance.normal(10, 1, 5))

    made = tree(group("Strict", "a", "b", aggregate="geometric_mean"), leaf("c", over_runs="iqm"))
    assert all(0.92 < share < 0.99 for share in coverage(made, draw, {"Strict": 10, "c": 10, "All": 10}, 500))


def test_a_leafs_interval_is_students_and_resampling_comes_close_to_it():
    expected = stats.ttest_1samp(A, 0).confidence_interval()
    (variant,) = judge(tree("x", aggregate="max"), evidence(runs("A", x=A))).variants
    assert (variant.nodes["x"].interval, variant.nodes["x"].interval_kind) == (
        pytest.approx(expected),
        "exact",
    )
    assert (variant.interval, variant.interval_kind) == (pytest.approx(expected, abs=0.08), "approximate")


def test_five_wins_of_five_get_wilsons_bound():
    wilson = stats.binomtest(5, 5).proportion_ci(method="wilson")
    for made, wins in ((tree("won"), [True] * 5), (tree(leaf("won", type="boolean")), [1] * 5)):
        assert judge(made, evidence(runs("A", won=wins))).variants[0].interval == pytest.approx(wilson)
    (mixed,) = judge(tree("won", "x"), evidence(runs("A", won=[True] * 5, x=[1] * 5))).variants
    assert mixed.interval[0] < 0.8


def test_two_wins_against_two_losses_settle_nothing_but_ten_do():
    def outcome(n):
        return judge(tree("won"), evidence(runs("A", won=[True] * n), runs("B", won=[False] * n))).outcome

    assert (outcome(2), outcome(10)) == ("too_close", "winner")


@pytest.mark.parametrize(("values", "kind"), [([0.1] * 3, "no_variation"), ([0.1], "fixed")])
@pytest.mark.parametrize("aggregate", ["weighted_mean", "geometric_mean"])
def test_there_is_never_an_interval_of_no_width(values, kind, aggregate):
    (variant,) = judge(tree("x", aggregate=aggregate), evidence(runs("A", x=values))).variants
    assert (variant.interval, variant.interval_kind) == (None, kind)


def test_an_interval_stays_within_the_scale():
    made = tree(leaf("x", scale={"worst": 0, "best": 10}))
    assert judge(made, evidence(runs("A", x=[1, 9]))).variants[0].interval == (0, 1)


@pytest.mark.parametrize(
    ("seeded", "others", "test"),
    [
        (True, B, stats.ttest_rel),
        (False, B, lambda a, b: stats.ttest_ind(a, b, equal_var=False)),
        (True, B[:4], lambda a, b: stats.ttest_rel(a[:4], b)),
    ],
)
def test_runs_are_paired_on_the_seeds_that_both_sides_have(seeded, others, test):
    data = evidence(runs("A", x=A, seeded=seeded), runs("B", x=others, seeded=seeded))
    difference, expected = compare(score_tree(tree("x"), data), "A", "B")[1], test(A, others)
    assert difference.p == pytest.approx(expected.pvalue)
    assert difference.interval == pytest.approx(expected.confidence_interval())
    assert difference.paired == seeded


@pytest.mark.parametrize("aggregate", ["weighted_mean", "geometric_mean"])
def test_shared_seeds_settle_what_the_same_numbers_unpaired_cannot(aggregate):
    paired, unpaired = (
        judge(
            tree("x", aggregate=aggregate),
            evidence(runs("A", x=A, seeded=seeded), runs("B", x=B, seeded=seeded)),
        )
        for seeded in (True, False)
    )
    assert (paired.winner, unpaired.winner) == ("A", None)
    assert paired.variants[0].chance_best > 0.99
    assert 0.6 < unpaired.variants[0].chance_best < 0.8


def test_the_chance_of_being_best_allows_for_few_runs():
    verdict = judge(
        tree("x"), evidence(runs("A", x=A, seeded=True), runs("B", x=[4, 6, 3, 8, 4], seeded=True))
    )
    expected = stats.ttest_rel(A, [4, 6, 3, 8, 4], alternative="less").pvalue
    assert named(verdict, "A").chance_best == pytest.approx(expected, abs=0.015)
    assert sum(variant.chance_best for variant in verdict.variants) == pytest.approx(1)


@pytest.mark.parametrize(("variants", "trials", "most"), [(2, 400, 0.07), (50, 30, 0.0)])
@pytest.mark.slow
def test_identical_variants_are_rarely_given_a_winner(chance, variants, trials, most):
    def verdict():
        data = evidence(
            *(runs(str(n), a=chance.normal(0, 1, 5), b=chance.normal(0, 1, 5)) for n in range(variants))
        )
        return judge(tree("a", "b"), data)

    verdicts = [verdict() for _ in range(trials)]
    assert np.mean([v.winner is not None for v in verdicts]) <= most
    assert np.mean([any(d.clear for d in v.differences) for v in verdicts]) <= 0.07


def test_the_runs_still_needed_would_show_the_same_gap_four_times_in_five():
    verdict = judge(tree("x"), evidence(runs("A", x=A), runs("B", x=B)))
    n = verdict.runs_needed
    shift = (np.mean(A) - np.mean(B)) / np.sqrt((np.var(A, ddof=1) + np.var(B, ddof=1)) / n)
    assert stats.nct.sf(stats.t.ppf(0.975, 2 * n - 2), 2 * n - 2, shift) == pytest.approx(0.8, abs=0.01)
    assert verdict.headline.startswith("Too close to call")
    fewest, most = verdict.runs_needed_range
    assert len(A) < fewest < n < most
    assert f"{fewest} to over 10,000 runs" in verdict.headline


def test_one_run_never_makes_a_winner():
    verdict = judge(tree("x"), evidence(runs("A", x=[99]), runs("B", x=B)))
    assert (verdict.outcome, verdict.winner, verdict.variants[0].chance_best) == ("noise_unknown", None, None)


@pytest.mark.parametrize(
    ("ahead", "said"), [(0, "with only one rater to go on"), (50, "that is unlikely to be noise")]
)
def test_a_lead_that_a_single_rater_makes_is_not_called_sure(ahead, said):
    measured = runs("A", x=[ahead + value for value in B]) + runs("B", x=B)
    rated = runs("A", kind="rater", fun=[30]) + runs("B", kind="rater", fun=[1])
    assert said in judge(tree("x", "fun"), evidence(measured, rated)).headline


def test_holms_adjustment():
    assert holm(np.array([0.04, 0.01, 0.03])) == pytest.approx([0.06, 0.03, 0.06])


def test_the_same_data_in_any_order_gives_the_same_verdict():
    samples = runs("A", x=A, y=B) + runs("B", x=B, y=B[::-1])
    made = tree(leaf("x", over_runs="median"), "y", aggregate="harmonic_mean")
    shuffled = random.Random(1).sample(samples, len(samples))
    assert judge(made, evidence(samples)) == judge(made, evidence(shuffled, variants=("A", "B")))
