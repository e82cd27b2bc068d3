import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from agentgauge.records.series import Metric, Series
from agentgauge.scoring.series.curves import BUCKETS, band, sketch


def series(values, steps=None, agents=None):
    names = tuple(dict.fromkeys(agents or ()))
    return Series(
        Metric("depth"),
        np.array(values, float),
        steps=None if steps is None else np.array(steps, float),
        agent_codes=None if agents is None else np.array([names.index(a) for a in agents], np.int32),
        agents=names,
    )


def band_of(sketches):
    return band(sketches, np.zeros(len(sketches), int), np.arange(len(sketches)))


def sketch_of(points):
    return sketch(points)[0]


def line(*arguments, **keywords):
    return [column.tolist() for column in sketch_of(series(*arguments, **keywords)).line()]


def test_a_short_series_is_drawn_whole_and_by_step():
    assert line([3, 1, 2], steps=[30, 10, 25]) == [[10, 25, 30], [1, 2, 3]]


def test_agents_are_averaged_at_each_step_that_they_reached():
    assert line([1, 3, 10], steps=[1, 1, 2], agents="abb") == [[1, 2], [2, 10]]


def test_without_steps_each_agents_values_are_numbered():
    assert line([5, 5, 7]) == [[1, 2, 3], [5, 5, 7]]
    assert line([1, 2, 5, 8], agents="aabb") == [[1, 2], [3, 5]]


def test_points_without_a_step_have_no_place_among_steps():
    assert line([1, 2, 3], steps=[5, np.nan, 6]) == [[5, 6], [1, 3]]


def test_a_value_that_is_not_finite_leaves_a_gap_and_is_counted():
    drawn, summary = sketch(series([1, np.inf, 3, np.nan], steps=[1, 2, 3, 4]))
    np.testing.assert_array_equal(drawn.line(), [[1, 2, 3, 4], [1, np.nan, 3, np.nan]])
    assert (summary.not_finite, summary.first_gap) == (2, 2) and np.isnan(summary.last)
    assert len(band_of([sketch_of(series([np.nan]))]).steps) == 0


@given(st.integers(BUCKETS + 1, 20_000), st.randoms(use_true_random=False))
def test_thinning_keeps_the_spikes_at_their_own_steps_and_invents_no_point(length, random):
    values = np.random.default_rng(length).normal(size=length)
    up, down = random.sample(range(length), 2)
    values[up], values[down] = 1e6, -1e6
    long = sketch_of(series(values, steps=np.arange(length)))
    steps, kept = long.line()
    assert len(steps) <= 2 * BUCKETS and {up, down} <= set(steps)
    np.testing.assert_array_equal(kept, values[steps.astype(int)])
    both = band_of([long, sketch_of(series([0, 0], steps=[0.5, length]))])
    assert (both.least.min(), both.most.max()) == (-1e6, 1e6)


def test_a_band_is_students_interval_of_the_runs_mean():
    runs = [[1, 10], [2, 14], [6, 15]]
    found = band_of([sketch_of(series(values, steps=[0, 1])) for values in runs])
    low, high = stats.t.interval(0.95, 2, np.mean(runs, axis=0), stats.sem(runs))
    assert found.mean.tolist() == [3, 13]
    assert (found.low, found.high) == (pytest.approx(low), pytest.approx(high))


def test_runs_meet_between_their_steps_and_a_short_run_is_not_padded():
    found = band_of(
        [sketch_of(series([0, 10], steps=[0, 10])), sketch_of(series([2, 2, 2], steps=[0, 4, 20]))]
    )
    assert found.steps.tolist() == [0, 4, 10, 20]
    assert (found.mean.tolist(), found.runs.tolist()) == ([1, 3, 6, 2], [2, 2, 2, 1])
    assert np.isnan(found.low[-1])


def test_a_seed_is_one_unit_of_a_band_across_its_scenarios():
    chance = np.random.default_rng(0)
    values = chance.normal(size=(1, 5)) + chance.normal([[0], [50], [9]], 0.1, (3, 5))
    scenarios, seeds = np.indices(values.shape).reshape(2, -1)
    found = band([sketch_of(series([value] * 2, steps=[0, 1])) for value in values.flat], scenarios, seeds)
    expected = stats.ttest_1samp(values.mean(axis=0), 0).confidence_interval()
    assert (found.low[0], found.high[0]) == pytest.approx(expected)
