import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from agentgauge.records.series import Metric
from agentgauge.scoring.starter.building import first_tree
from agentgauge.scoring.starter.names import short_names
from agentgauge.scoring.starter.ranges import round_span
from agentgauge.scoring.starter.screening import non_results, repeats
from agentgauge.scoring.starter.suggestions import suggest
from agentgauge.scoring.verdicts.verdict import judge
from tests.scoring.made import evidence, runs, scores


def suggestions(found):
    metrics = list(dict.fromkeys(sample.metric for sample in found.samples))
    return {each.metric: each for each in suggest(metrics, found, {}, {})}


def tree_of(found):
    return first_tree("First", [each for each in suggestions(found).values() if not each.left_out])


def reasons_against(metrics, parameters):
    reasons = non_results(metrics, parameters)
    return reasons | repeats([metric for metric in metrics if metric.name not in reasons])


@pytest.mark.parametrize(
    ("results", "others"),
    [
        (
            "maze/absolute/return dunes/absolute/return",
            "maze/return dunes/return maze/elapsed_time maze/absolute/steps_per_second maze/absolute/scout_return",
        ),
        (
            "eval/reward/episode_reward_mean eval/success_rate",
            "collection/reward/reward_mean eval/reward/episode_reward_max train/entropy timers/update _runtime "
            "counters/frames rollout/ep_len_mean train/learning_rate time/fps",
        ),
        (
            "completion_time latency steps_to_goal fps min_gap max_gap",
            "seed RunId agent_id ticks total_timesteps episode time timestamp Density Playtest",
        ),
        (
            "score rounds x_error fairness_index finish_position win_loss_ratio reward packet_loss level",
            "game Game# match_no round serial exit_code player_index x pos_y deathZ latitude heading",
        ),
        ("val/loss val/accuracy", "train/loss train/accuracy lr grad_norm epoch"),
    ],
)
def test_results_are_told_from_bookkeeping_and_from_their_twins(results, others):
    metrics = [Metric(name) for name in f"{others} {results}".split()]
    assert set(reasons_against(metrics, parameters=["density"])) == set(others.split())


def test_of_a_journal_the_shares_and_the_rates_of_telling_events_are_suggested():
    results = ["goal_share", "rate.stuck", "count.crash"]
    others = ["local_goal_share", "count.stuck", "rate.message", "interaction_time", "late_action_share"]
    metrics = [Metric(f"journal.{key}", source="journal") for key in (*results, *others)]
    assert set(reasons_against(metrics, parameters=())) == {f"journal.{key}" for key in others}


def test_metrics_that_have_no_value_or_are_fixed_settings_are_left_out():
    found = suggestions(
        evidence(
            runs("A", gain=[1, 2], flat=[5, 5], bugs=[2, 2], patchy=[1, 2], broken=[math.nan] * 2),
            runs("B", gain=[3, 4], flat=[5, 5], bugs=[2, 2], broken=[math.inf] * 2),
        )
    )
    assert {name: each.left_out for name, each in found.items()} == {
        "gain": None,
        "flat": "The same in every run",
        "bugs": None,
        "patchy": None,
        "broken": "Has no usable value",
    }


def test_a_metric_that_every_variant_has_beats_a_better_one_that_some_lack():
    both = {"maze/return": [1, 2], "maze/absolute/return": [2, 3]}
    whole = suggestions(evidence(runs("A", **both), runs("B", **both)))
    assert [name for name, each in whole.items() if not each.left_out] == ["maze/absolute/return"]
    joined = suggestions(evidence(runs("A", **both), runs("B", **both), runs("C", **{"maze/return": [4, 5]})))
    assert [name for name, each in joined.items() if not each.left_out] == ["maze/return"]


def test_a_result_that_most_variants_have_is_not_given_up_for_the_one_that_lacks_it():
    found = evidence(
        runs("A", success=[0.9, 0.8], latency=[50, 51]),
        runs("B", success=[0.2, 0.3], latency=[45, 47]),
        runs("C", latency=[40, 43]),
    )
    ranked = scores(judge(tree_of(found), found))
    assert ranked["A"] > ranked["B"] and ranked["C"] is None


@pytest.mark.parametrize(
    ("name", "values", "ends"),
    [
        ("latency", [100.0, 100.4], (0, 120)),
        ("lag_ms", [0.1, 0.5], (0, 0.5)),
        ("success_rate", [3, 9], (0, 100)),
        ("reward", [18, 19, 20, 20, 9000], (0, 2000)),
        ("error_rate", [0.001, 0.002], (0, 1)),
        ("collisions", [0.01, 0.02], (0, 1)),
        ("Errors (%)", [2, 3], (0, 100)),
        ("cost", [0.002, 0.004], (0, 0.004)),
        ("return", [-290, -210], (-300, 0)),
        ("return", [-3, 17], (-5, 20)),
        ("elo", [1480, 1520], (1100, 1900)),
    ],
)
def test_a_range_reaches_to_zero_and_holds_a_whole_share(name, values, ends):
    found = suggestions(evidence(runs("A", **{name: values})))[name]
    assert (found.low, found.high) == ends


def noisy(seed, **levels):
    random = np.random.default_rng(seed)
    return {name: level * random.normal(1, 0.05, 8) for name, level in levels.items()}


def weighed(*variants):
    found = evidence(*(runs(f"V{place}", **values) for place, values in enumerate(variants)))
    return {leaf.metric for leaf in tree_of(found).root.leaves() if leaf.weight}


@pytest.mark.parametrize(
    ("name", "copy"),
    [
        ("cost", lambda latency: (0.37 * latency).round(2)),
        ("fps", lambda latency: 1000 / latency),
        ("quality", lambda latency: 300 - latency),
        ("zork", lambda latency: latency),
        ("latency_p95", lambda latency: latency + np.arange(8) % 3 * 20),
        ("latency_s", lambda latency: (latency / 1000).round(1)),
    ],
)
def test_copies_of_a_metric_count_once(name, copy):
    variants = noisy(1, score=5, latency=100), noisy(2, score=9, latency=160)
    counted = weighed(*(each | {name: copy(each["latency"])} for each in variants))
    assert len(counted) == 2 and "score" in counted


def test_the_kinds_of_token_count_as_their_total():
    kinds = [noisy(seed, prompt_tokens=900 * seed, completion_tokens=50 * seed**2) for seed in (1, 2)]
    assert weighed(*(each | {"total_tokens": sum(each.values())} for each in kinds)) == {"total_tokens"}


def test_metrics_that_only_differ_alike_or_that_trade_off_are_no_copies():
    apart = noisy(1, score=1, accuracy=1), noisy(2, score=1000, accuracy=1000)
    assert weighed(*apart) == {"score", "accuracy"}
    assert weighed(*({"score": each["score"], "cost": each["score"]} for each in apart)) == {"score", "cost"}
    assert weighed({"score": [1], "accuracy": [0.5]}, {"score": [2], "accuracy": [0.7]}) == {
        "score",
        "accuracy",
    }


def test_a_penalty_below_zero_may_be_part_of_a_reward_and_waits():
    found = evidence(runs("A", collision_penalty=[-4, -1], time_penalty=[3, 2]))
    assert tree_of(found).waiting == ["collision_penalty"]


def test_a_journals_count_is_used_where_some_runs_have_no_rate():
    def used(rates):
        made = runs("A", **{"journal.count.stuck": [1, 2, 3], "journal.rate.stuck": rates})
        found = evidence([replace(each, metric=Metric(each.metric.name, source="journal")) for each in made])
        return tree_of(found).metrics

    assert (used([1, 4, 5]), used([1, None, 5])) == ({"journal.rate.stuck"}, {"journal.count.stuck"})


def test_a_first_tree_groups_like_names_and_lets_every_result_count_alike():
    values = {"crew.reward": [0, 10], "crew.cost": [100, 100, 0, 200], "won": [True, True]}
    found = evidence(runs("A", **values))
    tree = first_tree("First", list(suggestions(found).values()))
    assert [(child.name, child.weight) for child in tree.root.children] == [("crew", 1.1), ("won", 1)]
    assert scores(judge(tree, found)) == {"A": pytest.approx((0.5 + 0.1 * 0.5 + 1) / 2.1)}


def test_a_later_variant_beyond_todays_range_still_ranks_rightly():
    tree = first_tree("First", list(suggestions(evidence(runs("A", cost=[60, 80]))).values()))
    later = scores(judge(tree, evidence(runs("B", cost=[150]), runs("C", cost=[140]))))
    assert 0 > later["C"] > later["B"]


@pytest.mark.parametrize(
    ("ends", "span"),
    [((543.2, 618.9), (540, 620)), ((0, 47), (0, 50)), ((-0.31, -0.12), (-0.32, -0.12)), ((0, 0), (0, 1))],
)
def test_a_span_has_round_ends(ends, span):
    assert round_span(*ends) == span


@given(st.lists(st.floats(-1e200, 1e200), min_size=2, max_size=2))
def test_a_span_holds_the_values_and_is_never_empty(ends):
    low, high = round_span(*sorted(ends))
    slack = 1e-6 * (high - low) + 1e-13 * max(map(abs, ends))
    assert low < high
    assert low - slack <= min(ends) <= max(ends) <= high + slack


def test_derived_metrics_get_plain_names():
    derived = ["journal.rate.path_failed", "journal.count.alarm", "anytime.score", "prey.e"]
    assert list(short_names(derived).values()) == [
        "Path failed rate",
        "Alarm",
        "Anytime score",
        "prey.e",
    ]
