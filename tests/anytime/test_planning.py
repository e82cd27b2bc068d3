from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agentgauge.anytime import chunks
from agentgauge.anytime.planning import SweepRequest, agent_steps, make_plan, spelled, with_goal
from agentgauge.errors import BadInput, Conflict
from agentgauge.records.limits import Limits
from tests.support.sweeps import plan_of


def test_with_no_options_it_is_the_papers_experiment():
    plan = make_plan(SweepRequest(), Limits())
    assert (plan.rows, agent_steps(plan, plan.repeats)) == (3 * 576, 6_912_000_000)
    assert [panel.cells[0].relay for panel in plan.panels] == [False, False, True]


def test_radii_may_overlap_and_come_in_any_order():
    assert plan_of(observation=" 5, 1 - 3,2–3,1").observation == (1, 2, 3, 5)


@given(st.sets(st.integers(1, 24), min_size=1))
def test_spelled_radii_read_back(radii):
    assert plan_of(side=50, observation=spelled(sorted(radii))).observation == tuple(sorted(radii))


def test_each_side_takes_the_radii_that_fit_it():
    plan = plan_of(modes=["direct"], side="8,20", observation="1,3,9", communication=None)
    assert [(panel.observation, panel.communication[-1]) for panel in plan.panels] == [
        ((1, 3), 3),
        ((1, 3, 9), 9),
    ]


def test_a_radius_that_a_mode_ignores_is_played_once():
    isolated, oracle = plan_of(modes=["isolated", "oracle"]).panels
    assert isolated.grid.tolist() == [[0] * 3, [1] * 3, [2] * 3]
    assert oracle.grid.tolist() == [[3] * 3] * 3


@pytest.mark.parametrize(
    ("changes", "field", "words"),
    [
        ({"modes": []}, "modes", "at least one"),
        ({"modes": ["stigmegy"]}, "modes", 'Did you mean "stigmergy"'),
        ({"leader": "boss"}, "leader", "oracle, random or adversary"),
        ({"side": 5}, "side", "from 6 to 1,000, not 5"),
        ({"side": "6-999999999"}, "side", "not 999,999,999"),
        ({"side": "6-200"}, "side", "585 heatmaps"),
        ({"agents": []}, "agents", "at least one"),
        ({"agents": 1001}, "agents", "from 1 to 1,000"),
        ({"observation": "6"}, "observation", "from 1 to 5 at side 12"),
        ({"observation": "1,,2"}, "observation", "whole numbers"),
        ({"observation": "²"}, "observation", "whole numbers"),
        ({"communication": "3-1"}, "communication", "Write 1-3"),
        ({"side": "6,50", "communication": "9"}, "communication", "from 1 to 2 at side 6"),
        ({"side": 1000, "observation": None, "communication": None}, "observation", "747,003 cells"),
        ({"iterations": 0}, "iterations", "not 0"),
        ({"repeats": 0}, "repeats", "not 0"),
        ({"seed": -1}, "seed", "not -1"),
        ({"target_se": float("nan")}, "target_se", "above 0"),
        ({"agents": 1000, "iterations": 100_000, "repeats": 9999}, "repeats", "allow 3,703 repeats"),
    ],
)
def test_an_impossible_or_oversized_sweep_is_refused_with_the_reason(changes, field, words):
    with pytest.raises(BadInput, match=words) as refused:
        plan_of(**changes)
    assert refused.value.field == field


def test_a_target_may_use_as_many_repeats_as_the_limits_leave():
    plan = plan_of(repeats=None, target_se=0.01)
    assert plan.repeats == 100_000
    assert with_goal(plan, None, 0.01, Limits(sweep_agent_steps=agent_steps(plan, 77))).repeats == 77


def test_a_sweep_is_never_extended_by_another_version_of_the_kernel():
    with pytest.raises(Conflict, match="version 0 of the kernel"):
        with_goal(replace(plan_of(), kernel_version=0), 500, None, Limits())


def test_the_estimate_follows_the_work_that_is_left_and_the_threads():
    plan = plan_of(repeats=1600)
    assert chunks.estimated_seconds(plan, threads=1) == pytest.approx(
        8 * chunks.estimated_seconds(plan, threads=2, played=1200)
    )


def test_the_estimate_does_not_follow_the_area_in_range():
    def seconds(times):
        plan = plan_of(
            side=50 * times, agents=20, iterations=200, observation=4 * times, communication=8 * times
        )
        return chunks.estimated_seconds(plan, threads=1)

    assert seconds(1) < seconds(20) < 3 * seconds(1)
