import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agentgauge.records.series import Metric
from agentgauge.scoring.starter.building import first_tree
from agentgauge.scoring.starter.names import direction_in, short_names
from agentgauge.scoring.starter.observed import round_span
from agentgauge.scoring.starter.screening import non_results, repeats
from agentgauge.scoring.starter.suggestions import suggest
from agentgauge.scoring.verdicts.verdict import judge
from tests.scoring.made import evidence, runs, scores


def suggestions(found):
    metrics = list(dict.fromkeys(sample.metric for sample in found.samples))
    return {each.metric: each for each in suggest(metrics, found, {}, {})}


def reasons_against(metrics, parameters):
    reasons = non_results(metrics, parameters)
    return reasons | repeats([metric for metric in metrics if metric.name not in reasons])


@pytest.mark.parametrize(
    ("better", "names"),
    [
        ("higher", "eval/winRate ep_rew_mean survival_time success_per_episode time_alive score_per_token"),
        (
            "lower",
            "meanCollisions reward_loss time_to_win stuck_per_minute frame_ms error_score crashes lag_spikes",
        ),
        (None, "corridor-width MsPacman wealth доверие window_size play_time session_duration_s"),
    ],
)
def test_a_direction_is_only_taken_from_a_name_that_tells(better, names):
    assert {name: direction_in(Metric(name)) for name in names.split()} == dict.fromkeys(
        names.split(), better
    )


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


def test_metrics_that_would_leave_variants_unscored_or_never_vary_are_left_out():
    found = suggestions(
        evidence(
            runs("A", gain=[1, 2], flat=[5, 5], patchy=[1, 2], broken=[math.nan] * 2),
            runs("B", gain=[3, 4], flat=[5, 5], broken=[math.inf] * 2),
        )
    )
    assert {name: each.left_out for name, each in found.items()} == {
        "gain": None,
        "flat": "The same in every run",
        "patchy": "Missing for 1 variant",
        "broken": "Has no usable value",
    }


def test_a_metric_that_every_variant_has_beats_a_better_one_that_some_lack():
    both = {"maze/return": [1, 2], "maze/absolute/return": [2, 3]}
    whole = suggestions(evidence(runs("A", **both), runs("B", **both)))
    assert [name for name, each in whole.items() if not each.left_out] == ["maze/absolute/return"]
    joined = suggestions(evidence(runs("A", **both), runs("B", **both), runs("C", **{"maze/return": [4, 5]})))
    assert [name for name, each in joined.items() if not each.left_out] == ["maze/return"]


def test_one_quantity_starts_from_zero_on_every_task_if_it_does_on_one():
    found = suggestions(
        evidence(runs("A", **{"maze/gain": [2, 19], "dune/gain": [21, 32], "pace": [21, 32]}))
    )
    assert [(each.low, each.high) for each in found.values()] == [(0, 20), (0, 35), (20, 32)]


def test_a_first_tree_groups_like_names_and_lets_every_metric_count_alike():
    values = {"red.score": [0, 10], "red.cost": [100, 100, 0, 200], "won": [True, True]}
    found = evidence(runs("A", **values))
    tree = first_tree("First", list(suggestions(found).values()), "balanced")
    assert [(child.name, child.weight) for child in tree.root.children] == [("red", 2), ("won", 1)]
    assert scores(judge(tree, found)) == {"A": pytest.approx((0.5 + 0.5 + 1) / 3)}


def test_a_later_variant_beyond_todays_range_still_comes_out_ahead():
    tree = first_tree("First", list(suggestions(evidence(runs("A", cost=[60, 80]))).values()), "balanced")
    later = scores(judge(tree, evidence(runs("B", cost=[50]), runs("C", cost=[40]))))
    assert later["C"] > later["B"] > 1


@pytest.mark.parametrize(
    ("ends", "span"),
    [((543.2, 618.9), (540, 620)), ((3, 47), (0, 50)), ((-0.31, -0.12), (-0.32, -0.12)), ((0, 0), (0, 1))],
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
