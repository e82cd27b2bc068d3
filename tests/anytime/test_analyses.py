import numpy as np
import pytest
from scipy import stats

from agentgauge.anytime.analyses import answers, balance, cells, difficulty, gains, readings, tables
from agentgauge.anytime.analyses.surface import bits, surfaces_of
from agentgauge.anytime.budget import Budget
from agentgauge.anytime.tasks import complexity, draw_tasks
from agentgauge.charts.sweeps.tabs import TabInput, tabs_for
from tests.support.sweeps import plan_of, played

WOBBLE = np.tile([0.01, -0.01], 10)


def steady(means):
    """Twenty repeats of each mean, in which all cells share their luck."""
    return np.array(means)[..., None] + WOBBLE


def plane(seeing, talking, size=4):
    return steady(np.add.outer(seeing * np.arange(size), talking * np.arange(size)))


def test_the_entropy_axis_has_the_papers_values_or_those_of_its_text():
    assert bits([1, 24], 50, "share").round(2).tolist() == [0.04, 10.84]
    assert bits([1, 24], 50, "log").round(2).tolist() == [3.17, 11.23]


def test_a_cell_has_its_error_and_coefficient_of_variation(surface_of):
    (row,) = cells.scores(surface_of([[[-0.1, -0.3]]]))
    assert (row.score, row.se, row.cv, row.repeats) == pytest.approx((-0.2, 0.1, 0.5, 2))
    assert cells.scores(surface_of([[[0.3]]]))[0].se is None


def test_up_to_32_repeats_a_pair_is_the_paired_t_test(surface_of):
    scores = np.random.default_rng(1).integers(0, 900, (2, 2, 25)) / 1000
    (pair,) = balance.pairs(surface_of(scores))
    assert pair.gain / pair.se == pytest.approx(stats.ttest_rel(scores[0, 1], scores[1, 0]).statistic)


def test_with_many_repeats_equal_cells_are_told_apart_one_time_in_twenty(surface_of):
    generator = np.random.default_rng(2)
    scores = generator.normal(0.4, 0.1, 333) + generator.normal(0, 0.03, (24, 24, 333))
    pairs = balance.pairs(surface_of(scores))
    assert np.mean([pair.se for pair in pairs]) == pytest.approx(0.03 * np.sqrt(2 / 333), rel=0.04)
    assert 5 <= sum(pair.outcome != "undecided" for pair in pairs) <= 25


def test_phi_counts_wins_losses_ties_and_undecided_pairs(surface_of):
    scores = steady(np.full((4, 4), 0.5))
    scores[0, 1] += 0.002
    scores[0, 2] += 0.2
    scores[3, 0] += 0.1
    scores[1, 2] += 0.001 - 9 * WOBBLE
    assert balance.phi(surface_of(scores)) == [(0.5, 3, 6, 2, 1, 2, 1)]


def test_phi_takes_only_the_radii_that_both_axes_have(surface_of):
    surface = surface_of(steady([[0, 0.7, 0], [0, 0, 0], [0.2, 0, 0]]), [2, 3, 8], [2, 8, 9])
    assert [pair[:3] for pair in balance.pairs(surface)] == [(8, 2, 0.5)]
    assert balance.phi(surface_of(steady([[0.1, 0.2]]))) == []


def test_alpha_is_at_the_best_radius_with_those_that_cannot_be_told_from_it(surface_of):
    scores = steady([[0.1, 0.499, 0.5, 0.5, 0.49]])
    scores[0, 1] += 5 * WOBBLE
    (row,) = balance.alphas(surface_of(scores, communication=[1, 3, 4, 7, 9]))
    assert (row.communication, row.plateau) == (4, "3 to 4, 7")
    assert (row.alpha, row.least_alpha, row.most_alpha) == pytest.approx((9, 49 / 9, 25))


def test_the_gradient_is_per_bit_on_the_uneven_axis(surface_of):
    radii = [4, 9, 11, 24]
    entropy = bits(radii, 50, "share")
    rows = cells.gradients(surface_of(steady(np.add.outer(0.02 * entropy, -0.05 * entropy)), radii, radii))
    assert [row[4:] for row in rows] == [pytest.approx((0.02, -0.05, 0.03), abs=0.001)] * 16


def test_whiskers_span_the_other_axis(surface_of):
    rows = cells.whiskers(surface_of(steady([[0.0, 0.1, 0.2, 0.3, 0.9], [0.4] * 5])))
    assert rows[0][3:] == pytest.approx((0, 0.1, 0.2, 0.3, 0.9, 0.3))
    assert (rows[-1].fixed, rows[-1].radius, rows[-1].least, rows[-1].most) == ("communication", 5, 0.4, 0.9)


@pytest.mark.parametrize(
    ("seeing", "talking", "better"),
    [(0.01, 0.05, "talking"), (0.05, -0.08, "seeing"), (0.05, 0.051, "alike"), (0, -0.02, "neither")],
)
def test_advice_rests_on_the_size_of_the_gains(surface_of, seeing, talking, better):
    whole = gains.overall(surface_of(plane(seeing, talking)))
    assert (whole.seeing, whole.talking, whole.better) == (
        pytest.approx(seeing),
        pytest.approx(talking),
        better,
    )


def test_a_lead_that_may_be_noise_is_not_advice(surface_of):
    scores = plane(0.02, 0.03)
    scores[:, -1] += 30 * WOBBLE
    assert "it takes more repeats" in answers.headline([surface_of(scores)])
    assert gains.overall(surface_of(plane(0.01, 0.05)[..., :1])).better == "unclear"


def test_the_answer_names_the_modes_and_the_region_that_goes_against_it(surface_of):
    scores = plane(0.02, 0.05)
    scores[:, 3] = scores[:, 2]
    talker, seer = surface_of(scores), surface_of(plane(0.05, 0), mode="stigmergy")
    assert answers.headline([talker]) == "Here, talking further gains more than seeing further."
    assert answers.finding(talker).endswith("and radio ranges 3 to 4, seeing further gains more.")
    assert answers.headline([seer, talker]) == (
        "With direct talk, talking further gains more than seeing further. "
        "With stigmergy, seeing further gains more than talking further."
    )
    assert "depends on the size" in answers.headline([talker, surface_of(plane(0.05, 0))])


def test_scores_are_grouped_by_the_complexity_of_their_own_tasks(surface_of):
    tasks = draw_tasks(0, range(130), 50, 1)
    surface = surface_of([[[0.9 - complexity(tasks.path(index)) / 100 for index in range(130)]]])
    levels = difficulty.levels(surface)
    assert [level.score for level in levels] == pytest.approx(
        [0.9 - level.complexity / 100 for level in levels]
    )
    assert sum(level.tasks for level in levels) == 130
    assert readings.complexity(surface).endswith("lower the score by 0.1.")


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "changes",
    [
        {"repeats": 1},
        {"repeats": 2, "agents": 1, "iterations": 1},
        {"observation": 2},
        {"communication": 2},
        {"observation": 1, "communication": 1},
        {"observation": "1,2", "communication": "3,4"},
        {"side": "6,12", "agents": "1,3", "observation": "2,4"},
    ],
)
def test_every_analysis_and_view_copes_with_a_thin_sweep(changes):
    plan = plan_of(modes=["direct", "isolated", "random"], budget=Budget(0.1), **changes)
    surfaces = surfaces_of(plan, played(plan))
    document = tables.document(surfaces)
    assert len(document["cells"]) == sum(surface.score.size for surface in surfaces)
    said = [text for view in tabs_for(plan) for text in view.show(TabInput(surfaces, surfaces)).findings]
    assert "nan" not in f"{document} {said}".lower()
