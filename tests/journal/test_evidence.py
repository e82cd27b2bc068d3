import pytest

from agentgauge.errors import BadInput
from agentgauge.formats.journals.builder import journal_of
from agentgauge.journal.analysis import analyse
from agentgauge.journal.report import report
from agentgauge.journal.rules import JournalRules, Threshold
from tests.journal.makers import DOCK, event, judged, say


def findings(found, criterion, topic=0):
    return [(row.agent, row.text) for row in found.criteria[criterion].topics[topic].findings.rows]


def test_a_feature_changes_from_its_first_reading_in_a_task_to_its_last():
    found = judged(
        event(0, "Ann", "feature", "energy", value=20, task="row"),
        event(5, "Ann", "feature", "energy", value=99, task="row"),
        event(9, "Ann", "feature", "energy", value=25, task="row"),
        event(10, "Ann", "feature", "energy", value=0, task="rest"),
        event(20, "Ann", "feature", "energy", value=7, task="rest"),
        event(21, "Bo", "feature", "energy", value=3),
    )
    assert findings(found, "impact") == [
        ("Ann", "energy 0 → 7 (+7) in rest, from 10 s to 20 s"),
        ("Ann", "energy 20 → 25 (+5) in row, from 0 s to 9 s"),
    ]
    assert found.figures["feature_change"] == pytest.approx((0.25 + 1) / 2)


def test_an_action_is_new_once_for_each_agent():
    actions = [(0, "Ann", "row"), (1, "Ann", "row"), (2, "Bo", "row"), (9, "Ann", "bail"), (10, "Bo", "row")]
    found = judged(*(event(time, agent, "action", name) for time, agent, name in actions))
    assert (found.figures["new_actions"], found.lines["new_actions"].first) == (3, [1, 3, 4])
    assert found.figures["late_action_share"] == pytest.approx(1 / 3)


def test_a_need_is_met_only_by_what_that_agent_knew_by_then():
    found = judged(
        event(1, "Ann", "needs", "chart"),
        event(1, "Ann", "knows", "chart"),
        event(2, "Ann", "needs", "tide"),
        event(3, "Ann", "knows", "tide"),
        event(4, "Bo", "needs", "chart"),
    )
    assert found.figures["knowledge_share"] == pytest.approx(1 / 3)
    assert findings(found, "knowledge") == [("Ann", "tide (1 time)"), ("Bo", "chart (1 time)")]
    assert found.criteria["knowledge"].by_agent["Ann"]["knowledge_share"].value == 0.5


def test_an_intention_with_no_action_after_it_is_a_miss():
    found = judged(
        event(0, "Ann", "action", "row"),
        event(1, "Ann", "intention", "row"),
        event(2, "Bo", "intention", "row"),
        event(3, "Bo", "action", "row"),
    )
    assert found.figures["intention_share"] == 0.5
    assert findings(found, "success") == [("Ann", "row (1 time)")]


def test_goals_count_by_scope_once_they_are_settled():
    goals = [("local", True), ("local", "no"), ("Global", "TRUE"), ("global", None)]
    found = judged(*(event(0, "Ann", "goal", "land", scope=scope, achieved=done) for scope, done in goals))
    shares = [found.figures[f"{scope}goal_share"] for scope in ("", "local_", "global_")]
    assert shares == pytest.approx([2 / 3, 0.5, 1])


def test_without_decisions_deliberation_is_messages_after_a_real_change():
    talk = [
        say(0, "Ann"),
        event(1, "Ann", "emotion", "joy", value=0.4),
        say(2, "Bo"),
        say(3, "Ann"),
        event(4, "Ann", "emotion", "joy", value=0.4),
        say(5, "Ann"),
    ]
    assert judged(*talk).figures["deliberation_share"] == 0.25
    assert (
        judged(*talk, event(6, "Bo", "decision", mental_states=["fear"])).figures["deliberation_share"] == 1
    )
    assert judged(say(0, "Ann"), say(1, "Bo")).figures["deliberation_share"] is None


def test_events_are_judged_in_order_of_time_whatever_their_order_in_the_file():
    assert judged(*sorted(DOCK, key=lambda each: -each["time"])).figures == judged(*DOCK).figures


def test_a_suggestion_gives_its_reason_and_follows_the_thresholds():
    suggestion = judged(*DOCK).criteria["knowledge"].suggestion
    assert (suggestion.level, suggestion.label) == (2, "Medium")
    assert "1 of 2 needs" in suggestion.reason
    assert "from 50% up to 90%" in suggestion.reason
    levels = [
        judged(*DOCK, thresholds={"knowledge": Threshold(*bounds)}).criteria["knowledge"].suggestion.level
        for bounds in ((0.6, 0.9), (0.2, 0.5))
    ]
    assert levels == [1, 3]


def test_a_followed_plan_that_misses_its_goal_is_half_a_success():
    found = judged(
        event(0, "Ann", "intention", "row"),
        event(1, "Ann", "action", "row"),
        event(2, "Ann", "goal", "land", achieved=False),
    )
    assert found.criteria["success"].suggestion.level == 2
    assert "50% on average" in found.criteria["success"].suggestion.reason


def test_with_no_evidence_it_names_the_events_that_would_give_some():
    criteria = judged(event(0, "Ann", "spawn")).criteria
    wanted = ("feature", "needs", "intention", "message", "decision")
    for found, kind in zip(criteria.values(), wanted, strict=True):
        assert (found.suggestion.level, found.figures) == (None, {})
        assert f"{kind} events" in found.suggestion.reason


def test_journals_are_pooled_by_their_counts_and_only_like_with_like():
    journals = {
        "one": [event(0, "Ann", "needs", "x"), event(0, "Ann", "decision", mental_states="fear")],
        "two": [event(0, "Ann", "knows", "x"), *[event(1, "Ann", "needs", "x")] * 3],
        "three": [say(0, "Ann"), event(1, "Ann", "emotion")],
    }
    found = report(
        {title: analyse([journal_of(events)]) for title, events in journals.items()}, JournalRules(), []
    )
    assert (found.figures["knowledge_share"], found.figures["deliberation_share"]) == (0.75, 1)


@pytest.mark.parametrize(
    ("rules", "named"),
    [
        (JournalRules(gap=-1), "gap"),
        (JournalRules(thresholds={"charm": Threshold(0, 1)}), "charm"),
        (JournalRules(thresholds={"impact": Threshold(0.8, 0.2)}), "lower one first"),
    ],
)
def test_senseless_rules_are_refused(rules, named):
    with pytest.raises(BadInput, match=named):
        rules.check()
