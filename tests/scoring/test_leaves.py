from dataclasses import replace

import numpy as np
import pytest
from msgspec import structs

from agentgauge.errors import BadInput
from agentgauge.records.samples import Reduction, Samples, Unit
from agentgauge.records.series import Metric, Series
from agentgauge.scoring.scores.readings import unit_values
from agentgauge.scoring.scores.scored import score_tree
from agentgauge.scoring.series.reducers import reduce_series
from agentgauge.scoring.verdicts.verdict import judge
from tests.scoring.made import evidence, group, leaf, named, runs, scores, tree

NAN = float("nan")


def score(samples, **keys):
    return judge(tree(leaf("x", **keys)), evidence(samples)).variants[0].score


def described(samples, **traits):
    return [structs.replace(sample, metric=replace(sample.metric, **traits)) for sample in samples]


def curve(run, *points):
    """`points` are (agent, step, value)."""
    agents, steps, values = zip(*points, strict=True)
    names = tuple(dict.fromkeys(agents))
    codes = np.array([names.index(agent) for agent in agents], np.int32)
    series = Series(Metric("x"), np.array(values, float), np.array(steps, float), None, codes, names)
    return [Samples(Unit("A", "run", run, run), series.metric, reduce_series(series))]


def texts(*words):
    return [
        Samples(
            Unit("A", "run", str(n), str(n)),
            Metric("x", "category"),
            structs.replace(Reduction.of({None: 0}), categories=(word,)),
        )
        for n, word in enumerate(words)
    ]


@pytest.mark.parametrize(
    ("scale", "values", "expected"),
    [
        ({"worst": 10, "best": 0}, [2, 30], 0.4),
        ({"worst": 10, "best": 0, "clamp": False}, [2, 30], -0.6),
        ({"target": 10, "tolerance": 4}, [0, 20, 9], 0.25),
        ({"points": [[0, 0], [1, 1], [3, 0.5]]}, [-5, 2, 99], 1.25 / 3),
        ({"relative": "lower"}, [1, 2, 5], 1.75 / 3),
        ({"relative": "higher"}, [3, 3], 0.5),
        ("reciprocal", [2, 4], 0.375),
    ],
)
def test_each_run_is_scaled_before_the_runs_are_averaged(scale, values, expected):
    assert score(runs("A", x=values), scale=scale) == pytest.approx(expected)


def test_categories_are_scored_by_their_text():
    calm = {"categories": {"calm": 1, "panic": 0}}
    (variant,) = judge(tree(leaf("x", scale=calm)), evidence(texts("calm", "panic", "calm", "calm"))).variants
    assert (variant.score, variant.nodes["x"].text) == (0.75, "calm")
    with pytest.raises(BadInput, match=r'"clam".*mean "calm"'):
        score(texts("clam"), scale=calm)


def test_agents_are_chosen_by_glob_or_by_their_very_name():
    crew = runs("A", x=[{"tug-1": 2, "tug-2": 4, "bot[1]": 30, None: 100}])
    assert score(crew, agents="tug-*") == 3
    assert score(crew, agents=["tug-2", "bot[1]"], over_agents="sum") == 34


def test_only_those_present_at_the_end_are_final_and_none_left_sums_to_zero():
    run = curve("r", ("hare", 0, 9), ("fox", 0, 4), ("fox", 7, 2))
    assert score(run) == 5.5
    assert score(run, over_steps="final") == 2
    assert score(run, over_steps="final", agents="hare", over_agents="sum") == 0


def test_a_journals_pooled_figure_does_not_count_beside_its_agents():
    figure = described(runs("A", x=[{"a": 0.0, "b": 1.0, None: 0.2}]), source="journal")
    assert (score(figure), score(figure, over_agents="median"), score(figure, agents="b")) == (0.2, 0.5, 1)


@pytest.mark.parametrize(
    ("samples", "keys", "words"),
    [
        (texts("calm"), {}, "is a category.*expects a number"),
        (runs("A", x=[3]), {"type": "boolean"}, "is a number.*expects a boolean"),
        (runs("A", x=[True]), {"type": "number"}, "is a boolean.*expects a number"),
        (described(runs("A", x=[3]), unit="ms"), {"unit": "s"}, '"ms".*"s"'),
        (
            described(runs("A", x=[3]), unit="ms") + described(runs("B", x=[3]), unit="s"),
            {},
            '"ms".*"A".*"s".*"B"',
        ),
        (texts("calm") + runs("B", x=[3]), {}, '"category".*"number"'),
        (described(texts("12 kJ"), misfit="a.csv, line 4: not a number."), {}, "a.csv, line 4"),
        (runs("A", x=[3]) + described(runs("A", x=[3]), source="journal"), {}, "source: journal"),
    ],
)
def test_another_type_or_unit_is_refused_naming_both(samples, keys, words):
    with pytest.raises(BadInput, match=words):
        score(samples, **keys)


def test_a_source_settles_a_name_that_two_share():
    assert score(runs("A", x=[3]) + described(runs("A", x=[8]), source="journal"), source="journal") == 8


def test_diverged_and_crashed_runs_are_left_out_counted_and_named():
    data = evidence(
        runs("A", x=[9, NAN, 9.2, np.inf, 9.1]), runs("A", x=[0], state="crashed"), runs("B", x=[1, 2, 1])
    )
    made = tree(leaf("x", scale={"worst": 0, "best": 10}))
    verdict = judge(made, data)
    at_leaf = named(verdict, "A").nodes["x"]
    assert (at_leaf.raw, at_leaf.used, at_leaf.total) == (pytest.approx(9.1), 3, 6)
    assert '"r1" and "r3"' in verdict.warnings[0]
    assert (verdict.winner, verdict.withheld) == (None, "failed_runs")
    assert "3 of its 6 runs failed" in verdict.headline
    fates = [
        value.left_out for value in unit_values(score_tree(made, data), "x") if value.unit.variant == "A"
    ]
    assert sorted(filter(None, fates)) == ["crashed", "diverged", "diverged"]


def test_running_runs_count_only_when_asked_for_and_make_it_provisional():
    data = evidence(runs("A", x=[1]), runs("A", x=[3], state="running"))
    settled, early = judge(tree("x"), data), judge(tree("x"), data, running=True)
    assert (scores(settled), settled.provisional) == ({"A": 1}, False)
    assert (scores(early), early.provisional) == ({"A": 2}, True)
    assert early.headline.startswith("Provisional")


def test_a_missing_leaf_is_not_zero_and_leaves_a_possible_range():
    unit = {"worst": 0, "best": 1}
    made = tree(
        group("Known", leaf("x", scale=unit)), leaf("y", scale=unit, weight=-3), aggregate="weighted_sum"
    )
    verdict = judge(made, evidence(runs("A", x=[0.5], y=[0]), runs("B", x=[0.8]), variants=("C", "B", "A")))
    assert [(v.name, v.status) for v in verdict.variants] == [
        ("A", "AGGREGATED"),
        ("C", "EMPTY"),
        ("B", "PARTIALLY_BOUND"),
    ]
    partial = named(verdict, "B")
    assert (partial.score, partial.nodes["Known"].score, partial.missing) == (None, 0.8, ("y",))
    assert partial.possible == pytest.approx((-2.2, 0.8))


def test_a_sub_tree_or_chosen_leaves_are_scored_alone():
    made = tree(group("Left", "a", "b"), group("Right", "c", "d", weight=3))
    data = evidence(runs("A", a=[1], b=[3], c=[5]))
    assert scores(judge(made, data, node="Left")) == {"A": 2}
    assert scores(judge(made, data, leaves=["a", "c"])) == {"A": 4}
    with pytest.raises(BadInput, match=r'mean "Left".*"Right"'):
        judge(made, data, node="Lefty")


def test_scenarios_weigh_alike_and_only_the_shared_ones_count():
    old = runs("old", x=[10], scenario="bay") + runs("old", x=[4], scenario="fog")
    new = (
        runs("new", x=[10], scenario="bay")
        + runs("new", x=[4] * 5, scenario="fog")
        + runs("new", x=[0], scenario="ice")
    )
    verdict = judge(tree("x"), evidence(old, new))
    assert scores(verdict) == {"old": 7, "new": 7}
    assert '"ice"' in verdict.warnings[0]
    assert scores(judge(tree(leaf("x", scenario="f*")), evidence(old, new))) == {"old": 4, "new": 4}


@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        ({}, 3),
        ({"aggregate": "owa", "positions": [0, 0, 1]}, 2),
        (
            {
                "aggregate": "choquet",
                "capacity": [
                    {"of": list(m), "value": len(m) / 3} for m in ("a", "b", "c", "ab", "ac", "bc", "abc")
                ],
            },
            3,
        ),
    ],
)
def test_an_optional_node_that_one_variant_lacks_is_dropped_for_all(keys, expected):
    made = tree("a", "b", leaf("c", optional=True), **keys)
    verdict = judge(made, evidence(runs("A", a=[2], b=[4], c=[99]), runs("B", a=[2], b=[4])))
    assert scores(verdict) == pytest.approx({"A": expected, "B": expected})
    assert '"c"' in verdict.warnings[0]


def test_an_optional_node_stays_while_only_a_variant_with_no_data_lacks_it():
    data = evidence(runs("A", a=[2], c=[4]), variants=("A", "B"))
    assert scores(judge(tree("a", leaf("c", optional=True)), data)) == {"A": 3, "B": None}


@pytest.mark.parametrize(
    ("made", "samples", "words"),
    [
        (tree("enrgy"), runs("A", energy=[1]), 'mean "energy"'),
        (tree(leaf("x", agents="cat*")), runs("A", x=[{"dog": 1}]), 'The agents are "dog"'),
        (tree("x"), curve("1", ("a", 100, 1)) + curve("2", ("a", 900, 1)), "from 100 to 900"),
        (tree("x"), curve("1", ("a", 5, 1), ("a", 5, 2)), "two values at step 5"),
        (
            tree("x", "y"),
            described(runs("A", x=[1]), unit="s") + described(runs("A", y=[1]), unit="kg"),
            "different units",
        ),
        (tree("x", "y"), runs("A", x=[1, 2]) + runs("A", y=[1], kind="rater"), "one rater"),
    ],
)
def test_what_may_mislead_gets_one_warning(made, samples, words):
    (warning,) = judge(made, evidence(samples)).warnings
    assert words in warning
