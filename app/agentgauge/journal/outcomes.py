"""Answers the yes-or-no question that the criteria ask of each kind of event."""

import numpy as np
from numpy.typing import NDArray

from agentgauge.journal.chronicle import Chronicle
from agentgauge.records.arrays import Bools, Ints
from agentgauge.records.journals import BLANK

Outcomes = NDArray[np.int8]
UNJUDGED = -1

# By kind, what "no" and "yes" mean.
MEANINGS = {
    "needs": ("not known by then", "known by then"),
    "intention": ("not followed", "followed"),
    "action": ("seen before", "seen for the first time"),
    "goal": ("not achieved", "achieved"),
    "decision": ("without a mental state", "with a mental state"),
    "message": ("after no change of mental state", "after a change of mental state"),
}


def judge(chronicle: Chronicle) -> Outcomes:
    """Return 1, 0 or `UNJUDGED` for each event."""
    outcomes = np.full(len(chronicle.at), UNJUDGED, np.int8)
    for question in (_known, _followed, _first_seen, _achieved, _deliberated, _after_a_change):
        events, answers = question(chronicle)
        outcomes[events] = answers
    return outcomes


def _known(chronicle: Chronicle) -> tuple[Ints, Bools]:
    groups = chronicle.groups(chronicle.of_kind("knows", "needs"), "agent", "name")
    is_need = chronicle.events["kind"].among("needs")[groups.events]
    at = chronicle.at[groups.events]
    learnt = np.minimum.reduceat(np.where(is_need, np.inf, at), groups.starts)
    return groups.events[is_need], (np.repeat(learnt, groups.sizes) <= at)[is_need]


def _followed(chronicle: Chronicle) -> tuple[Ints, Bools]:
    events = chronicle.groups(chronicle.of_kind("intention", "action"), "agent").events
    is_action = chronicle.events["kind"].among("action")[events]
    intentions, actions = events[~is_action], events[is_action]
    if not len(actions):
        return intentions, np.zeros(len(intentions), bool)
    actions_before = np.cumsum(is_action)[~is_action]
    following = actions[np.minimum(actions_before, len(actions) - 1)]
    alike = chronicle.keys(following, "agent", "name") == chronicle.keys(intentions, "agent", "name")
    return intentions, alike & (following > intentions)


def _first_seen(chronicle: Chronicle) -> tuple[Ints, Bools]:
    groups = chronicle.groups(chronicle.of_kind("action"), "agent", "name")
    return groups.events, groups.events == np.repeat(groups.first, groups.sizes)


def _achieved(chronicle: Chronicle) -> tuple[Ints, Bools]:
    """Say which goals were achieved. A goal that does not say so either way has only been set."""
    goals = chronicle.of_kind("goal")
    settled = goals[~np.isnan(chronicle.events.values[goals])]
    return settled, chronicle.events.values[settled] != 0


def _deliberated(chronicle: Chronicle) -> tuple[Ints, Bools]:
    decisions = chronicle.of_kind("decision")
    return decisions, chronicle.events["mental_states"].codes[decisions] != BLANK


def _after_a_change(chronicle: Chronicle) -> tuple[Ints, Bools]:
    changes = _changes_of_state(chronicle)
    if not len(changes):
        return changes, np.zeros(0, bool)
    events = chronicle.groups(np.sort(np.append(changes, chronicle.of_kind("message"))), "agent").events
    is_message = chronicle.events["kind"].among("message")[events]
    actors = chronicle.actors[events]
    follows_a_change = np.append(False, ~is_message[:-1] & (actors[:-1] == actors[1:]))
    return events[is_message], follows_a_change[is_message]


def _changes_of_state(chronicle: Chronicle) -> Ints:
    """Return the emotion and affection events, less those that repeat a value, as games that log each frame do."""
    groups = chronicle.groups(chronicle.of_kind("emotion", "affection"), "agent", "kind", "name", "to")
    values = chronicle.events.values[groups.events]
    changed: Bools = values != np.roll(values, 1)
    changed[groups.starts] = True
    return groups.events[changed]
