import numpy as np
import pytest

from agentgauge.scoring.builds.history import score_history
from agentgauge.scoring.builds.inspection import inspect
from tests.scoring.made import evidence, leaf, runs, tree


@pytest.fixture
def chance():
    return np.random.default_rng(3)


def nights(draw, count=30, **keys):
    return [sample for n in range(count) for sample in runs(f"n{n}", x=draw(n), **keys)]


def drops(*parts, made=None):
    return [drop.variant for drop in score_history(made or tree("x"), evidence(*parts)).drops]


def test_a_lasting_drop_of_two_deviations_is_found_in_its_own_build(chance):
    found = [drops(nights(lambda n: chance.normal(-2 * (n >= 12), 1, 5)))[:1] for _ in range(50)]
    assert found.count(["n12"]) >= 44


@pytest.mark.parametrize(("count", "size", "trials"), [(30, 4, 150), (300, 3, 20), (30, 1, 100)])
@pytest.mark.slow
def test_noise_alone_rarely_shows_a_drop_however_long_the_history(chance, count, size, trials):
    assert (
        np.mean([bool(drops(nights(lambda _: chance.normal(0, 1, size), count))) for _ in range(trials)])
        <= 0.05
    )


def test_ten_identical_nights_on_fixed_seeds_are_not_ten_times_the_evidence(chance):
    def history():
        luck = chance.normal(0, 1, (3, 6))
        return nights(lambda n: luck[n // 10], seeded=True)

    assert np.mean([bool(drops(history())) for _ in range(60)]) <= 0.05


def test_fixed_seeds_show_a_drop_far_smaller_than_the_spread_between_them(chance):
    seeds = chance.normal(0, 10, 8)
    assert drops(nights(lambda n: seeds + chance.normal(-(n >= 20), 0.3, 8), seeded=True)) == ["n20"]


def test_the_first_drop_comes_first_though_a_later_one_is_larger(chance):
    assert drops(nights(lambda n: chance.normal(-4 * (n >= 8) - 30 * (n >= 14), 1, 8))) == ["n8", "n14"]


def test_one_bad_night_is_a_drop_but_a_rise_is_not(chance):
    assert drops(nights(lambda n: chance.normal(-6 * (n == 9), 1, 8))) == ["n9"]
    assert drops(nights(lambda n: chance.normal(6 * (n >= 9), 1, 8))) == []


def test_a_drop_that_the_node_allows_is_passed_over(chance):
    data = nights(lambda n: chance.normal(-(n >= 9), 0.1, 5))
    assert (drops(data), drops(data, made=tree("x", ignore_below=1.5))) == (["n9"], [])


def test_with_one_run_a_build_noise_comes_from_the_builds_own_scatter(chance):
    history = score_history(tree("x"), evidence(nights(lambda n: chance.normal(-9 * (n >= 17), 1, 1))))
    assert [drop.variant for drop in history.drops] == ["n17"]
    assert "one run" in history.warnings[0]
    assert "takes 8 builds" in score_history(tree("x"), evidence(nights(lambda n: [-n], 4))).headline


def test_a_leaf_that_falls_is_found_though_the_root_holds(chance):
    data = [
        runs(f"n{n}", x=chance.normal(-5 * (n >= 6), 1, 5), y=chance.normal(5 * (n >= 6), 1, 5))
        for n in range(12)
    ]
    assert score_history(tree("x", "y"), evidence(*data)).headline.startswith("x first dropped in n6")


def test_a_subtracted_cost_gets_worse_by_rising(chance):
    made = tree(leaf("x", weight=-1), aggregate="weighted_sum")
    history = score_history(made, evidence(nights(lambda n: chance.normal(6 * (n >= 9), 1, 8))), node="x")
    assert history.headline.startswith("x first got worse in n9")


def test_a_new_hard_level_is_not_blamed_but_a_later_fault_in_it_is_found(chance):
    bay = nights(lambda _: chance.normal(9, 0.3, 4), scenario="bay")
    ice = nights(lambda n: chance.normal(3 - 2 * (n >= 22), 0.3, 4) if n >= 10 else [], scenario="ice")
    history = score_history(tree("x"), evidence(bay, ice))
    assert [(drop.variant, drop.scenario) for drop in history.drops] == [("n22", "ice")]
    assert min(point.score for point in history.line) > 8
    assert [point.score is not None for point in history.grid["ice"]] == [n >= 10 for n in range(30)]


def test_one_broken_night_is_a_gap_and_takes_nothing_from_the_others():
    bay = nights(lambda _: [8], 4, scenario="bay")
    fog = nights(lambda n: [] if n == 1 else [2], 4, scenario="fog")
    assert [point.score for point in score_history(tree("x"), evidence(bay, fog)).line] == [5, None, 5, 5]


def test_a_rating_counts_in_every_scenarios_cell_and_another_levels_leaf_in_none():
    data = evidence(
        runs("n", x=[2], scenario="bay"),
        runs("n", x=[4], ice=[9], scenario="ice"),
        runs("n", fun=[8], kind="rater"),
    )
    grid = score_history(tree("x", "ice", "fun"), data).grid
    assert {name: row[0].score for name, row in grid.items()} == {"bay": 5, "ice": 7}


def test_a_cell_opens_on_the_costliest_leaf_with_its_worst_runs_even_where_the_scale_clamps():
    made = tree("y", leaf("x", scale={"worst": 5, "best": 0}, over_agents="max"))
    old = runs("old", x=[0, 0], y=[0, 0], scenario="bay") + runs("old", x=[0], y=[0], scenario="fog")
    new = runs("new", x=[{"p": 6, "q": 1}, {"p": 7, "q": 9}], y=[0, 0], scenario="bay")
    found = inspect(made, evidence(old, new), "new", "old", None, "bay")
    assert [(run.name, run.agent) for run in found.leaves[0].worst] == [("r1", "q"), ("r0", "p")]
    assert found.headline == "All scores 0 for new in bay, against 0.5 for old. Mostly: x is 7.5, up from 0."
    assert found.warnings == ()
