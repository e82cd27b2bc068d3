from agentgauge.formats.journals.builder import journal_of
from agentgauge.journal.samples import journal_samples
from agentgauge.records.samples import Unit
from tests.journal.makers import DOCK, event


def values(events, *wanted):
    found = journal_samples(Unit("v1", "run", "1", "dock"), [journal_of(events)], wanted or None)
    return {
        each.metric.name.removeprefix("journal."): dict(
            zip(each.reduction.agents, each.reduction.table[:, 0], strict=True)
        )
        for each in found
    }


def test_every_agent_has_a_count_and_a_rate_even_of_a_kind_that_never_occurs():
    assert values(DOCK, "journal.count.Stuck", "journal.rate.stuck", "journal.count.sunk", "energy") == {
        "count.Stuck": {"Pilot": 0, "Clerk": 1},
        "rate.stuck": {"Pilot": 0, "Clerk": 0.5},
        "count.sunk": {"Pilot": 0, "Clerk": 0},
    }


def test_a_rate_needs_a_clock():
    for clock in ({}, {"tick": 1}):
        events = [{"agent": "Ann", "kind": "stuck", **dict.fromkeys(clock, n)} for n in (0, 60)]
        assert values(events, "journal.rate.stuck", "journal.count.stuck") == {"count.stuck": {"Ann": 2}}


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


def test_with_nothing_named_it_gives_what_the_journal_has():
    assert set(values([event(0, "Ann", "stuck"), event(6, "Ann", "stuck")])) == {"count.stuck", "rate.stuck"}
