import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import trim_mean

from agentgauge.records.samples import COLUMNS
from agentgauge.records.series import Metric, Series
from agentgauge.scoring.segments import Segments
from agentgauge.scoring.series.curves import sketch
from agentgauge.scoring.series.order import in_order
from agentgauge.scoring.series.reducers import OVER_AGENTS, over_runs, reduce_each, reduce_series

NAN = float("nan")
numbers = st.integers(-40, 40).map(lambda n: n / 4)


def series(values, steps=None, times=None, agents=None, averaging="none"):
    names = tuple(dict.fromkeys(agents or ()))
    return Series(
        Metric("fuel"),
        *(None if column is None else np.array(column, float) for column in (values, steps, times)),
        agent_codes=None if agents is None else np.array([names.index(a) for a in agents], np.int32),
        agents=names,
        averaging=averaging,
    )


def reduced(*columns, **more):
    reduction = reduce_series(series(*columns, **more))
    return {
        agent: dict(zip(COLUMNS, row, strict=True))
        for agent, row in zip(reduction.agents, reduction.table, strict=True)
    }


def test_points_go_by_step_and_a_repeat_counts_once_but_a_second_value_stays():
    ordered = in_order(series([7, 1, 7, 3, NAN, NAN], steps=[5, 0, 5, 5, 9, 9]))
    np.testing.assert_array_equal(ordered.steps, [0, 5, 5, 9])
    np.testing.assert_array_equal(ordered.values, [1, 7, 3, NAN])


def test_two_agents_may_report_the_same_value_at_one_step():
    assert len(in_order(series([4, 4, 4], steps=[1, 1, 1], agents=["b", "a", "b"]))) == 2


@pytest.mark.parametrize("steps", [None, [0, 0, 0], [NAN] * 3])
def test_without_steps_every_value_counts_in_order_of_time(steps):
    row = reduced([2, 8, 2], steps, times=[30, 40, 10])[None]
    assert (row["last"], row["mean"], row["points"]) == (8, 4, 3)


def test_the_later_of_two_values_at_a_step_counts_and_the_step_is_named():
    points = series([1, 9, 3], steps=[4, 2, 2])
    assert reduce_series(points).clash == 2
    assert reduced([1, 9, 3], [4, 2, 2])[None]["sum"] == 4


@pytest.mark.parametrize("values", [[NAN], [1, NAN, 3]])
def test_nan_never_turns_into_a_number(values):
    row = reduced(values)[None]
    assert all(np.isnan(row[name]) for name in ("mean", "min", "max", "sum", "auc", "slope"))


def test_nan_before_an_agents_first_value_is_no_divergence():
    rows = reduced([NAN, 2, NAN, NAN, 4, NAN, 6], [1, 1, 1, 2, 2, 2, 3], agents="abcbaca")
    assert (rows["a"]["mean"], rows["a"]["min"], rows["a"]["auc"]) == (5, 4, 5)
    assert np.isnan([rows["b"]["last"], rows["c"]["last"]]).all()
    assert np.isinf(reduced([np.inf, 1], [1, 2])[None]["mean"])
    assert sketch(series([NAN, 1, 2], [1, 2, 3]))[1].not_finite == 0
    assert sketch(series([NAN, 3], [1, NAN]))[1].last == 3


def test_repeated_measurements_are_averaged_for_each_agent_at_each_step():
    points = ([1, 1, 4, 10, 0, 6], [1, 1, 1, 1, 2, 2])
    rows = reduced(*points, agents="aaabaa", averaging="ties")
    assert (rows["a"]["last"], rows["a"]["min"], rows["a"]["slope"], rows["b"]["last"]) == (3, 2, 1, 10)
    assert reduce_series(series(*points, averaging="ties")).clash is None


def test_unordered_points_give_their_mean_and_keep_their_sum_and_ends():
    row = reduced([1, 1, 7], averaging="ties")[None]
    assert [row[name] for name in ("last", "tail", "sum", "max")] == [3, 3, 9, 7]


def test_a_rate_is_over_all_episodes_and_its_tail_over_the_last():
    wins = series([0, 0, 0, 1], [1, 2, 3, 4], averaging="all")
    row = dict(zip(COLUMNS, reduce_series(wins).table[0], strict=True))
    assert (row["last"], row["tail"], sketch(wins)[1].last) == (0.25, 1, 0.25)


@given(st.lists(st.tuples(st.sampled_from("abc"), st.integers(0, 30), numbers), min_size=1, max_size=80))
def test_each_agent_is_reduced_as_plain_numpy_would(points):
    agents, steps, values = zip(*points, strict=True)
    for agent, row in reduced(values, steps, agents=agents).items():
        x, y = np.array(sorted({s: v for a, s, v in points if a == agent}.items())).T
        expected = {
            "last": y[-1],
            "mean": y.mean(),
            "min": y.min(),
            "max": y.max(),
            "sum": y.sum(),
            "auc": np.trapezoid(y, x),
            "slope": np.polyfit(x, y, 1)[0] if len(x) > 1 else NAN,
            "tail": y[-int(np.ceil(len(y) / 10)) :].mean(),
            "last_step": x[-1],
            "points": len(x),
        }
        assert row == pytest.approx(expected, abs=1e-9, nan_ok=True)


def gini(values):
    return np.abs(np.subtract.outer(values, values)).mean() / (2 * np.abs(values).mean() or 1)


@given(st.lists(st.lists(numbers, min_size=1, max_size=7), min_size=1, max_size=4))
def test_agents_combine_as_plain_numpy_would(groups):
    runs = Segments.of(np.repeat(range(len(groups)), list(map(len, groups))))
    for name, combine in OVER_AGENTS.items():
        plain = gini if name == "gini" else getattr(np, name)
        with np.errstate(invalid="ignore"):
            assert combine(runs, np.concatenate(groups)) == pytest.approx([plain(g) for g in groups])


@given(
    st.lists(st.lists(st.tuples(numbers, st.integers(1, 3)), min_size=1, max_size=9), min_size=1, max_size=3)
)
def test_a_run_that_is_drawn_twice_counts_as_two_runs(cells):
    cells = [sorted(cell) for cell in cells]
    scores, counts = np.concatenate(cells).T
    segments = Segments.of(np.repeat(range(len(cells)), list(map(len, cells))))
    drawn = [[score for score, times in cell for _ in range(times)] for cell in cells]
    plain = {"mean": np.mean, "median": np.median, "min": np.min, "iqm": lambda x: trim_mean(x, 0.25)}
    for how, reduce in plain.items():
        assert over_runs(how, segments, scores, counts[:, None])[:, 0] == pytest.approx(
            list(map(reduce, drawn))
        )


def test_series_that_are_reduced_together_give_what_each_gives_alone():
    draw = np.random.default_rng(0)
    many = [
        series(
            draw.choice([1, 2, 5, NAN], 4, p=[0.3, 0.3, 0.3, 0.1]),
            steps=[None, [0, 1, 2, 3], [0, 0, 1, 1], [3, 1, NAN, 2]][draw.integers(4)],
            agents=[None, "abab", "baba", "aabb"][draw.integers(4)],
            averaging=draw.choice(["none", "ties"]),
        )
        for _ in range(300)
    ]
    many.sort(key=lambda it: repr(it.steps))
    for together, alone in zip(reduce_each(many), map(reduce_series, many), strict=True):
        np.testing.assert_array_equal(together.table, alone.table)
        assert (together.agents, together.clash) == (alone.agents, alone.clash)
