"""How often History is wrong, on simulated nights. A run's own noise has a deviation of 1."""

from collections import Counter

import numpy as np
import pytest

from agentgauge.scoring.builds.history import score_history
from tests.scoring.made import crossed, evidence, runs, tree
from tests.scoring.nights import FAULTS, blamed, false_alarm, history_of, noisy_nights, planted, skewed_alarm

pytestmark = pytest.mark.slow


@pytest.fixture
def chance():
    return np.random.default_rng(5)


def test_a_drop_of_five_deviations_is_laid_on_its_own_build(chance):
    found = [Counter(planted(chance, *fault) for _ in range(10)) for fault in FAULTS.values()]
    assert min(fault["named"] for fault in found) >= 9
    assert sum(fault["wrong"] for fault in found) <= 3


def test_a_drop_in_a_level_that_the_build_before_lacks_is_laid_on_either(chance):
    values = chance.normal(0, 1, (16, 3, 1, 4))
    values[8:, 1] -= 5
    values[7, 1] = np.nan
    history = history_of(values)
    assert [drop.suspects for drop in history.drops] == [("n7", "n8")]
    assert history.headline.startswith("All first dropped in n7 or n8, from ")


def test_a_faint_drop_is_laid_on_a_few_builds_rather_than_the_wrong_one(chance):
    found = Counter(planted(chance, np.s_[15:], shape=(30, 1, 1, 4), size=1.2) for _ in range(60))
    assert found["wrong"] <= 3
    assert found["missed"] <= 6
    assert found["among"] >= 20


def test_nightly_noise_is_no_drop(chance):
    shapes = [(60, 1, 1, 3)] * 20 + [(60, 1, 1, 10)] * 20 + [(60, 1, 1, 30)] * 5 + [(60, 3, 2, 3)] * 5
    assert sum(false_alarm(chance, shape, seeded) for shape in shapes for seeded in (False, True)) <= 7


def test_the_long_tail_of_a_lone_runs_cost_is_seldom_a_drop(chance):
    assert sum(skewed_alarm(chance, (60, 1, 1, 1)) for _ in range(50)) <= 10


def test_rises_and_recoveries_do_not_hide_the_drops_among_them(chance):
    means = np.repeat([0, 40, 35, 60, 10, 60, 55], [6, 3, 6, 5, 1, 2, 7])[:, None, None, None]
    histories = (history_of(means + noisy_nights(chance, (30, 1, 1, 5))) for _ in range(30))
    found = [[drop.variant for drop in history.drops] for history in histories]
    assert found.count(["n9", "n20", "n23"]) >= 27


@pytest.mark.parametrize(("builds", "size"), [(2, 2), (5, 2), (30, 1), (30, 3)])
def test_counts_and_wins_that_agree_by_luck_are_no_drop(chance, builds, size):
    shape = (builds, 1, 1, size)
    draws = [chance.random(shape) < rate for rate in (0.1, 0.5, 0.9) for _ in range(8)]
    draws += [-chance.poisson(rate, shape) for rate in (0.1, 1) for _ in range(8)]
    assert np.mean([bool(history_of(values * 1.0).drops) for values in draws]) <= 0.05


def test_wins_that_turn_to_losses_for_a_night_are_a_drop():
    values = np.ones((20, 1, 1, 5))
    values[12] = 0
    assert blamed(history_of(values), 12) == "named"


def on_tasks(chance, fall, axis="task"):
    """Tasks or seeds decide far more than noise does. n6 lacks the easiest, n9 the hardest, and others any."""
    values = np.sort(chance.normal(0, 20, 12)) + chance.normal(0, 1, (16, 12))
    values[9:] -= fall
    values = np.where(chance.random(values.shape) < 0.05 * (np.arange(16) < 15)[:, None], None, values)
    values[6, -3:] = values[9, :3] = None
    return score_history(tree("x"), evidence(*(crossed(f"n{n}", row, axis) for n, row in enumerate(values))))


@pytest.mark.parametrize("axis", ["task", "seed"])
def test_lacking_easy_tasks_or_seeds_is_no_drop_and_lacking_hard_ones_hides_none(chance, axis):
    unchanged = [on_tasks(chance, 0, axis) for _ in range(20)]
    assert sum(bool(history.drops) for history in unchanged) <= 1
    assert max(np.ptp([point.score for point in history.line]) for history in unchanged) < 2.5
    fallen = [on_tasks(chance, 2, axis) for _ in range(20)]
    assert [blamed(history, 9) for history in fallen].count("named") >= 19
    assert all("down from" in history.drops[0].reading for history in fallen if history.drops)


def test_a_new_set_of_seeds_is_no_drop_and_hides_no_later_one(chance):
    def history():
        values = chance.normal(0, 10, 12) + chance.normal(0, 1, (24, 12))
        values[:8, 6:] = values[8:, :6] = values[3, 0] = np.nan
        values[16:] -= 4
        return history_of(values[:, None, None], seeded=True)

    assert [blamed(history(), 16) for _ in range(20)].count("named") >= 19


def test_seeds_that_move_on_by_one_each_night_do_not_drift_into_a_drop(chance):
    def history(fall):
        night, seed = np.indices((40, 48))
        values = chance.normal(0, 5, 48) + chance.normal(-fall * (night >= 20), 1)
        values[(seed < night) | (seed >= night + 8)] = np.nan
        return history_of(values[:, None, None], seeded=True)

    assert sum(bool(history(0).drops) for _ in range(20)) <= 1
    assert [blamed(history(5), 20) for _ in range(10)].count("named") >= 9


def test_a_night_whose_worst_runs_diverged_does_not_make_the_next_a_drop(chance):
    def history():
        values = np.sort(chance.normal(0, 1, (16, 30)))
        values[8, :14] = np.nan
        return score_history(tree("x"), evidence(*(runs(f"n{n}", x=row) for n, row in enumerate(values))))

    assert sum(bool(history().drops) for _ in range(40)) <= 2
