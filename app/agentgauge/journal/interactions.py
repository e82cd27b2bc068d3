"""Finds interactions, which are stretches of messages between the same parties."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from agentgauge.journal.chronicle import PLACES, Chronicle
from agentgauge.journal.routes import Routes, find_routes
from agentgauge.journal.rules import Tags
from agentgauge.records.arrays import Floats, Ints
from agentgauge.records.journals import BLANK, Labels


@dataclass(frozen=True, slots=True, eq=False)
class Interactions:
    """Holds a journal's interactions, numbered from 0 as they begin.

    `messages` are events, and `of_message` their interactions. `first` and `last` are each
    interaction's events. `members` is (2, n): an interaction, and an index into `routes.names`. Of an
    interaction that is open to everyone, the members are those who spoke in it. A message
    `holds` the floor until the next of its interaction, and that time goes to its `message_goals`.
    """

    messages: Ints
    of_message: Ints
    routes: Routes
    first: Ints
    last: Ints
    durations: Floats
    goals: Labels
    holds: Floats
    message_goals: Labels
    members: Ints

    def __len__(self) -> int:
        return len(self.first)

    def time_on(self, goal: str) -> Floats:
        """Return how much of each interaction's time went to a goal."""
        holds = self.holds * self.message_goals.among(goal)
        return np.bincount(self.of_message, holds, len(self)).astype(float)

    def with_any(self, names: Collection[str]) -> Ints:
        """Return the interactions in which one of these takes part."""
        named = np.array([name in names for name in self.routes.names], bool)
        return np.unique(self.members[0, named[self.members[1]]])


def find_interactions(chronicle: Chronicle, gap: float, tags: Tags) -> Interactions:
    messages = chronicle.of_kind("message")
    messages = messages[chronicle.actors[messages] != BLANK]
    routes = find_routes(chronicle, messages)
    parties = routes.parties()
    order = np.argsort(parties, kind="stable")
    silence = np.round(np.diff(chronicle.at[messages[order]], prepend=0), PLACES)
    begins = (np.diff(parties[order], prepend=-1) != 0) | (silence > gap)
    first, last = messages[order[begins]], messages[order[np.roll(begins, -1)]]
    by_start = np.argsort(first)
    of_message = np.empty(len(messages), np.int64)
    of_message[order] = np.argsort(by_start)[np.cumsum(begins) - 1]
    first, last = first[by_start], last[by_start]
    holds = np.empty(len(messages))
    holds[order] = np.roll(np.where(begins, 0, silence), -1)
    goals, message_goals = _goals(chronicle, messages, of_message, tags)
    return Interactions(
        messages=messages,
        of_message=of_message,
        routes=routes,
        first=first,
        last=last,
        durations=np.round(chronicle.at[last] - chronicle.at[first], PLACES),
        goals=goals,
        holds=holds,
        message_goals=message_goals,
        members=_members(routes, of_message),
    )


def _members(routes: Routes, of_message: Ints) -> Ints:
    message, recipient = routes.deliveries[:, routes.deliveries[1] != routes.everyone]
    size = len(routes.names)
    pairs = np.sort(np.append(of_message * size + routes.senders, of_message[message] * size + recipient))
    # `np.unique` hashes integers, which for millions is far slower than this.
    return np.array(np.divmod(pairs[np.diff(pairs, prepend=-1) > 0], size))


def _goals(chronicle: Chronicle, messages: Ints, of_message: Ints, tags: Tags) -> tuple[Labels, Labels]:
    """Return the goals of the interactions, and those of the messages.

    An interaction has the goal that most of its messages give, and lends it to those that give none.
    A person's tag overrules them all.
    """
    names = tuple(dict.fromkeys([*chronicle.events["goal"].names, *tags.values()]))
    given = chronicle.events["goal"].codes[messages]
    votes = (of_message * len(names) + given)[given != BLANK]
    choices, earliest, support = np.unique(votes, return_index=True, return_counts=True)
    interaction, goal = np.divmod(choices[np.lexsort((earliest, -support))], max(len(names), 1))
    decided, winners = np.unique(interaction, return_index=True)
    goals = np.full(of_message.max(initial=-1) + 1, BLANK, np.int32)
    goals[decided] = goal[winners]
    lines = chronicle.lines[messages]
    tagged = np.flatnonzero(np.isin(lines, list(tags)))
    goals[of_message[tagged]] = [names.index(tags[line]) for line in lines[tagged].tolist()]
    lent = (given == BLANK) | np.isin(of_message, of_message[tagged])
    return Labels(goals, names), Labels(np.where(lent, goals[of_message], given), names)
