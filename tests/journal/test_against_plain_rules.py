"""The array code, held against the rules written out one event at a time."""

from itertools import product

from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from agentgauge.formats.journals.builder import journal_of
from agentgauge.journal.analysis import analyse
from agentgauge.journal.report import report
from agentgauge.journal.rules import JournalRules

AGENTS = ("Ann", "Bo", "Cy")
AUDIENCES = [None, *([agent] for agent in AGENTS), *map(list, product(AGENTS, repeat=2))]
KINDS = ("message", "message", "knows", "needs", "intention", "action", "emotion")
# Drawing from a list is several times quicker than drawing field by field.
EVENTS = st.sampled_from(
    [
        {"time": time, "agent": agent, "kind": kind, "name": name, "to": to}
        for time, agent, kind, name, to in product(
            range(0, 201, 5), AGENTS, KINDS, ("row", "bail"), AUDIENCES
        )
    ]
)


def share(answers):
    return sum(answers) / len(answers) if answers else None


def own(events, of, *kinds):
    return [event for event in events if event["agent"] == of["agent"] and event["kind"] in kinds]


def plain_interactions(messages):
    speakers = {message["agent"] for message in messages}
    latest, count, time = {}, 0, 0
    for message in messages:
        implied = speakers if len(speakers) == 2 else ()
        party = frozenset({message["agent"], *message["to"]} if message["to"] else implied)
        silence = message["time"] - latest.get(party, -999)
        count, time = (count + 1, time) if silence > 30 else (count, time + silence)
        latest[party] = message["time"]
    return count, time


def plain_figures(unordered):
    events = sorted(unordered, key=lambda event: event["time"])
    known, followed, moved = [], [], []
    for place, event in enumerate(events):
        if event["kind"] == "needs":
            learnt = [e["name"] for e in own(events, event, "knows") if e["time"] <= event["time"]]
            known.append(event["name"] in learnt)
        if event["kind"] == "intention":
            followed.append([e["name"] for e in own(events[place:], event, "action")[:1]] == [event["name"]])
        if event["kind"] == "message" and any(e["kind"] == "emotion" for e in events):
            moved.append(
                [e["kind"] for e in own(events[:place], event, "message", "emotion")[-1:]] == ["emotion"]
            )
    count, time = plain_interactions([event for event in events if event["kind"] == "message"])
    return {
        "knowledge_share": share(known),
        "intention_share": share(followed),
        "deliberation_share": share(moved),
        "interactions": count,
        "interaction_time": time,
    }


@given(st.lists(EVENTS, min_size=10, max_size=40), st.integers(0, 10))
def test_figures_match_the_plain_rules_however_the_journal_is_split(events, cut):
    analysis = analyse([journal_of(events[:cut]), journal_of(events[cut:])])
    figures, expected = report({"dock": analysis}, JournalRules(), []).figures, plain_figures(events)
    assert {key: figures[key] for key in expected} == approx(expected)
