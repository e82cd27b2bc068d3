import numpy as np
import pytest

from agentgauge.journal.lengths import Timing, seconds_in, timing_of
from agentgauge.journal.samples import JournalMetrics
from agentgauge.records.series import Metric, Series
from tests.journal.makers import DOCK, event, logged

SNAGS = [event(200, "Ann", "stuck"), event(205, "Ann", "stuck")]


def values(events, *wanted, **known):
    return {
        each.metric.name.removeprefix("journal."): dict(
            zip(each.reduction.agents, each.reduction.table[:, 0], strict=True)
        )
        for each in JournalMetrics([logged(events, **known)]).samples(wanted)
    }


def totals(key, *runs):
    return [sum(found.values()) if found else None for found in JournalMetrics(runs).values(key)]


def offered(*runs):
    return {metric.name.removeprefix("journal.") for metric in JournalMetrics(runs).metrics()}


def footsteps(events, first=0, last=600):
    return [event(time, "Bo", "step") for time in np.linspace(first, last, events).tolist()]


def test_every_agent_has_a_count_and_a_rate_even_of_a_kind_that_never_occurs():
    wanted = ("journal.count.Stuck", "journal.rate.stuck", "journal.count.sunk", "energy")
    assert values(DOCK, *wanted, duration=120) == {
        "count.Stuck": {"Pilot": 0, "Clerk": 1},
        "rate.stuck": {"Pilot": 0, "Clerk": 0.5},
        "count.sunk": {"Pilot": 0, "Clerk": 0},
    }


@pytest.mark.parametrize(
    ("others", "known", "rate"),
    [
        ([], {}, None),
        ([], {"duration": 600}, 0.2),
        ([], {"timing": Timing(stated=240)}, 0.5),
        ([event(0, "Ann", "start"), event(600, "Ann", "end")], {}, 0.2),
        ([event(0, None, "Session Started"), event(600, None, "game_over")], {}, 0.2),
        ([event(0, "Ann", "start"), event(600, "Ann", "end")], {"duration": 900}, 0.2),
        ([event(0, "Ann", "start")], {}, None),
        ([event(199, "Ann", "dialog_start"), event(206, "Ann", "dialog_end")], {}, None),
        ([event(0, "Ann", "start"), event(20, "Ann", "end")], {}, None),
        ([], {"timing": Timing(span=(0, 600))}, 0.2),
        (footsteps(30), {}, 0.2),
        (footsteps(29), {}, None),
        (footsteps(50, last=1), {}, None),
        # The simulation ran faster than the clock by which it was timed.
        ([], {"duration": 2}, None),
        ([], {"timing": Timing(span=(1.7e9, 1.7e9 + 600))}, None),
    ],
)
def test_a_rate_needs_the_runs_length_on_the_journals_clock(others, known, rate):
    run = logged([*others, *SNAGS], **known)
    assert totals("rate.stuck", run) == [pytest.approx(rate)]
    assert offered(run) & {"count.stuck", "rate.stuck"} == {"count.stuck", *(["rate.stuck"] if rate else [])}


def test_seconds_are_never_divided_into_ticks_but_need_no_times():
    ticks = [{"agent": "Ann", "kind": "stuck", "tick": tick} for tick in (0, 60)]
    assert totals("rate.stuck", logged(ticks, duration=60)) == [None]
    assert totals("rate.stuck", logged([{"agent": "Ann", "kind": "stuck"}], duration=30)) == [2]


def test_one_run_that_outlasts_its_stated_length_discredits_its_variants_others():
    short = logged(SNAGS[:1], duration=2)
    assert totals("rate.stuck", short, logged(SNAGS, duration=2)) == [None, None]


def test_a_variant_is_not_rated_on_just_those_runs_that_have_a_length():
    patchy = [logged(None, "patchy"), logged(SNAGS[:1], "patchy", duration=600), logged(SNAGS, "patchy")]
    whole = [logged(None, "whole"), logged(SNAGS, "whole", duration=600)]
    assert totals("rate.stuck", *patchy, *whole) == [None, None, None, 0, 0.2]
    assert "rate.stuck" in offered(*whole) - offered(*patchy, *whole)
    assert totals("rate.stuck", logged(None, "quiet"), logged(SNAGS, "untimed")) == [None, None]


def test_a_run_that_has_not_ended_costs_its_variant_no_rate():
    assert totals("rate.stuck", logged(SNAGS, duration=600), logged(SNAGS, state="running")) == [0.2, None]


def test_a_run_without_events_has_0_for_totals_and_for_each_agent_but_no_share():
    found = JournalMetrics([logged(DOCK, duration=120), logged(None)])
    for key in ("count.stuck", "rate.stuck", "interactions", "interaction_time", "new_actions"):
        assert found.values(key)[1] == {"Pilot": 0, "Clerk": 0, None: 0}
    assert found.values("goal_share")[1] == {}


@pytest.mark.parametrize("key", ["count.stcuk", "count.stucks", "rate.stuk", "interactons", "count"])
def test_a_mistyped_name_gives_no_zeros(key):
    assert totals(key, logged(DOCK, duration=120), logged(None)) == [None, None]


def test_a_kind_counts_however_a_build_spaces_it():
    runs = [logged([event(0, "Ann", kind)]) for kind in ("path_failed", "PathFailed", "path failed")]
    assert totals("count.path_failed", *runs) == [1, 1, 1]


def test_in_a_sparse_journal_an_agent_of_the_runs_fellows_counts_0():
    def fell(*agents):
        return [event(0, agent, "fell") for agent in agents]

    runs = [logged(fell("Ann", "Bo", "Guest 1")), logged(fell("Ann", "Ann")), logged(footsteps(30))]
    found = JournalMetrics([*runs, logged(fell("Ann"), "solo")]).values("count.fell")
    assert found[1:] == [{"Ann": 2, "Bo": 0}, {"Bo": 0}, {"Ann": 1}]


def test_a_kind_that_only_resembles_another_counts_0():
    run = logged([event(0, "Ann", "stuck"), event(1, "Ann", "wave_1")])
    assert totals("count.unstuck", run) == totals("count.wave_2", run) == [0]


@pytest.mark.parametrize(
    ("name", "unit", "seconds"),
    [
        ("duration", None, 1),
        ("Duration", "ms", 0.001),
        ("Session duration (min)", None, 60),
        ("duration_ms", None, 0.001),
        ("playtime", None, 1),
        ("run_length_s", None, 1),
        ("minutes", None, 60),
        ("duration", "steps", None),
        ("episode_length", None, None),
        ("stun_duration", None, None),
        ("wall_time", None, None),
        ("runs", None, None),
        ("games", "s", None),
    ],
)
def test_only_a_plain_name_states_a_length(name, unit, seconds):
    assert seconds_in(name, unit) == seconds


def test_measurements_state_a_length_that_does_not_change_and_span_a_time_that_only_rises():
    def timing(name, *numbers):
        return timing_of(Series(Metric(name), np.array(numbers, float)))

    assert timing("duration", 90, 90) == Timing(stated=90)
    assert timing("time", 0, 40, 80) == Timing(span=(0, 80))
    assert timing("duration", 3, 90) == timing("time", 5, 2, 9) == timing("duration", np.nan) == Timing()


def test_events_of_no_agent_are_still_counted():
    events = [event(0, None, "storm"), event(1, None, "stuck"), event(2, "Ann", "stuck")]
    assert values(events, "journal.count.storm", "journal.count.stuck") == {
        "count.storm": {None: 1},
        "count.stuck": {"Ann": 1, "(no agent)": 1},
    }


def test_a_figure_comes_pooled_and_by_agent_and_is_missing_without_evidence():
    assert values(DOCK, "journal.interactions", "journal.knowledge_share", "journal.global_goal_share") == {
        "interactions": {"Pilot": 2, "Clerk": 1, None: 2},
        "knowledge_share": {"Pilot": 0.5, None: 0.5},
    }


def test_the_start_and_the_end_are_not_offered_as_results():
    run = logged([event(0, None, "start"), *SNAGS, event(600, None, "end")])
    assert offered(run) == {"count.stuck", "rate.stuck"}
