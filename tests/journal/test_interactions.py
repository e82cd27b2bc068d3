import pytest

from agentgauge.formats.journals.builder import journal_of
from agentgauge.journal.analysis import analyse
from agentgauge.journal.overview import LANES, PERIODS_OF_A_LONG_JOURNAL, overview_of
from tests.journal.makers import event, judged, say


def talks(found):
    return {(row.agent, row.name): row.value for row in found.criteria["interaction"].topics[0].findings.rows}


@pytest.mark.parametrize("start", [0, 1_700_000_000.1])
def test_a_silence_of_exactly_the_gap_does_not_end_an_interaction(start):
    talk = [say(start + time, "Ann", "Bo") for time in (0.2, 30.2, 60.3)]
    assert (judged(*talk).figures["interactions"], judged(*talk).figures["interaction_time"]) == (2, 30)
    assert judged(*talk, gap=31).figures["interactions"] == 1


def test_other_parties_have_their_own_interaction():
    found = judged(say(0, "Ann", "Bo"), say(1, "Cy", "Ann"), say(2, "Bo", "Ann"), say(3, "Ann", ["Bo", "Cy"]))
    counts = {name: own["interactions"].value for name, own in found.criteria["interaction"].by_agent.items()}
    assert (found.figures["interactions"], counts) == (3, {"Ann": 3, "Bo": 2, "Cy": 2})


def test_no_recipient_means_the_other_of_two_speakers_and_else_everyone():
    assert talks(judged(say(0, "Ann"), say(1, "Bo"), event(2, "Cy", "spawn"))) == {
        ("Ann", "Bo"): 1,
        ("Bo", "Ann"): 1,
    }
    crowd = judged(say(0, "Ann"), say(1, "Bo", "ALL"), say(2, "Cy"))
    assert ({to for _, to in talks(crowd)}, crowd.figures["interactions"]) == ({"everyone"}, 1)


def test_a_comma_parts_recipients_only_where_that_gives_agents():
    found = judged(say(0, "Ann", "Bo, Cy"), say(1, "Bo", "Smith, J."))
    assert set(talks(found)) == {("Ann", "Bo"), ("Ann", "Cy"), ("Bo", "Smith, J.")}


def test_time_goes_to_each_messages_goal_until_a_person_tags_the_interaction():
    talk = [
        say(0, "Ann", goal="conversation"),
        say(4, "Bo", goal="Conflict"),
        say(10, "Ann"),
        say(11, "Bo", goal="conflict"),
        say(100, "Ann"),
        say(103, "Bo"),
    ]

    def times(tags):
        figures = judged(*talk, tags=tags).figures
        return [figures[f"{goal}_time"] for goal in ("conversation", "conflict", "information")]

    assert times({}) == [4, 7, 0]
    assert times({6: "information"}) == [4, 7, 3]
    assert times({3: "information"}) == [0, 0, 11]


def test_the_player_is_counted_apart_even_if_only_spoken_to():
    talk = [say(0, "Ann", "PLAYER"), say(1, "Ann", "Bo"), say(2, "Ann", "Hero")]
    assert judged(*talk).lines["player_interactions"].first == [1]
    assert judged(*talk, players=("hero", "bo")).lines["player_interactions"].first == [2, 3]


def test_interaction_is_regular_when_it_fills_half_of_the_periods():
    def coverage(times):
        found = judged(
            event(0, "Ann", "spawn"), *(say(t, "Ann", "Bo") for t in times), event(1000, "Ann", "quit")
        )
        return found.criteria["interaction"].figures["interaction_coverage"].detail

    assert coverage([50, 60, 70]) == "occasional: 1 of 10 periods"
    assert coverage([50, 250, 450, 650, 1000]) == "regular: 5 of 10 periods"


def test_without_times_order_stands_in_and_nothing_has_a_duration():
    found = judged(say(None, "Ann"), say(None, "Bo"))
    assert (found.duration, found.figures["interactions"], found.figures["interaction_time"]) == (
        None,
        1,
        None,
    )


def test_the_overview_of_a_long_journal_is_small_but_counts_every_event_and_keeps_spikes():
    events = [event(n, f"Gull {n % 20}", "feature", "height", value=n % 7) for n in range(8_000)]
    events[4_020]["value"] = 900
    overview = overview_of(analyse([journal_of(events)]))
    (marks,) = overview.marks
    assert (len(overview.lanes), sum(marks.counts)) == (LANES, 8_000)
    assert len(marks.counts) <= (LANES + 1) * PERIODS_OF_A_LONG_JOURNAL
    assert (max(overview.curves[0].values), overview.curves[0].at[-1]) == (900, 7_980)
    assert len(overview.curves[0].values) < 110
