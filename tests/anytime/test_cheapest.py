from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from agentgauge.anytime.analyses import advice, cheapest
from agentgauge.anytime.budget import Budget
from agentgauge.errors import BadInput

# Twenty repeats that leave a 95% interval of 0.005 either way.
WOBBLE = np.tile([0.01, -0.01], 10)
MEANS = [[0.1, 0.501, 0.6], [0.52, 0.6, 0.7]]


@pytest.fixture
def priced(surface_of):
    def make(target, means=MEANS, mode="direct", **costs):
        surface = surface_of(np.array(means)[..., None] + WOBBLE, budget=Budget(target, **costs))
        return replace(surface, panel=replace(surface.panel, mode=mode))

    return make


def test_the_cheapest_ranges_must_reach_the_target_with_their_lower_bound(priced):
    (choice,) = cheapest.choices(priced(0.5))
    assert (choice.observation, choice.communication, choice.cost) == (2, 1, 3)
    assert choice[-2:] == pytest.approx(stats.ttest_1samp(0.52 + WOBBLE, 0).confidence_interval())
    assert cheapest.choices(priced(0.5, observation_cost=5))[0][:2] == (1, 3)
    assert cheapest.choices(priced(0.5, observation_cost=2.2, cost_per="bit"))[0][:2] == (2, 1)
    with pytest.raises(BadInput, match="radio cost"):
        Budget(0.5, communication_cost=-1)


def test_of_equal_costs_the_surer_wins_whatever_the_rounding(priced):
    means = [[0, 0, 0, 0.7], [0, 0, 0.6, 0], [0, 0.6, 0, 0], [0.6, 0, 0, 0]]
    for cost in (0.1, 0.7, 1.1):
        assert cheapest.choices(priced(0.5, means, observation_cost=cost, communication_cost=cost))[0][
            :2
        ] == (1, 4)


def test_the_frontier_has_only_what_is_worth_its_cost(priced):
    assert [each[:2] for each in cheapest.frontier(priced(0.5, observation_cost=5))] == [
        (1, 1),
        (1, 2),
        (1, 3),
        (2, 3),
    ]


def test_the_sentence_says_whether_something_cheaper_may_yet_do(priced):
    assert advice.sentence([priced(0.5)]) == (
        "The cheapest way for 5 agents to score 0.5 is direct talk, with sensor range 2 and radio range 1, at a cost "
        "of 3: that scores 0.520 (95% interval 0.515 to 0.525), and nothing cheaper that was tried is enough."
    )
    assert advice.sentence([priced(0.5, observation_cost=5)]).endswith("1 cheaper choice may prove enough.")


def test_a_target_out_of_reach_says_what_to_try(priced):
    assert advice.sentence([priced(0.7)]).endswith("With more repeats 1 choice may prove enough.")
    assert "the best score is 0.700, with direct talk. Try a lower target" in advice.sentence([priced(0.8)])


def test_agents_without_a_radio_do_not_pay_for_one_and_the_oracle_is_not_for_sale(priced):
    alone, oracle = priced(0.5, [[0.1], [0.6]], "isolated"), priced(0.5, [[0.9]], "oracle")
    said = advice.sentence([priced(0.5), alone, oracle])
    assert "isolated agents, with sensor range 2 and no radio, at a cost of 2:" in said
    assert [row[:4] for row in advice.rows([priced(0.5, [[0.2]]), alone, oracle])] == [
        ("Isolated agents", "2", "none", "2"),
        ("Direct talk", "–", "–", "–"),
    ]


def test_where_an_all_knowing_leader_wins_the_cheapest_way_without_one_is_named_too(priced):
    led = priced(0.5, [[0.9]], "imitation")
    assert advice.sentence([led, priced(0.5)]).endswith(
        "Without such a leader it is direct talk, with sensor range 2 and radio range 1, at a cost of 3."
    )
    assert advice.sentence([led, priced(0.5, [[0.2]])]).endswith(
        "no way is sure to reach it at these ranges."
    )
    assert "Without" not in advice.sentence([priced(0.5, [[0.2]], "imitation"), priced(0.5)])


def test_a_policy_is_answered_first_and_then_set_beside_the_cheapest_built_in_way(priced):
    policy = priced(0.5, [[0.1, 0.2], [0.3, 0.6]], "policy")
    said = advice.sentence([policy, priced(0.5)])
    assert "with the policy is sensor range 2 and radio range 2, at a cost of 4:" in said
    assert said.endswith("the cheapest built-in way, direct talk, costs 3.")


def test_the_first_target_to_try_is_not_set_by_random_moves(priced):
    assert cheapest.suggested_target([priced(0), priced(0, [[0]], "random")]) == 0.56
