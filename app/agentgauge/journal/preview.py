"""Previews a journal before it is stored."""

from collections import Counter

import numpy as np
from msgspec import Struct

from agentgauge.journal.events import Event, event_at
from agentgauge.records.journals import Clock, Journal, Unread

_EVENTS_SHOWN = 8
_NAMES_SHOWN = 20


class JournalPreview(Struct, frozen=True):
    """Holds a journal's preview. `agents` and `kinds` are the commonest, with their numbers of events."""

    events: int
    clock: Clock
    agent_count: int
    agents: dict[str, int]
    kinds: dict[str, int]
    first: list[Event]
    unread: Unread


class JournalPreviewer:
    """Builds a preview from a file's parts, one by one, and keeps none of them."""

    def __init__(self) -> None:
        self._clock: Clock = "none"
        self._counts: dict[str, Counter[str]] = {"agent": Counter(), "kind": Counter()}
        self._first: list[Event] = []
        self._unread = Unread()

    def add(self, part: Journal) -> None:
        self._clock = part.clock if self._clock == "none" else self._clock
        self._unread += part.unread
        for row in range(min(len(part), _EVENTS_SHOWN - len(self._first))):
            self._first.append(event_at(part, row, len(self._first) + 1))
        for column, counts in self._counts.items():
            names = part[column].names
            events = np.bincount(part[column].codes + 1, minlength=len(names) + 1)[1:]
            counts.update(dict(zip(names, events.tolist(), strict=True)))

    def result(self) -> JournalPreview:
        agents, kinds = self._counts.values()
        return JournalPreview(
            events=kinds.total(),
            clock=self._clock,
            agent_count=len(agents),
            agents=dict(agents.most_common(_NAMES_SHOWN)),
            kinds=dict(kinds.most_common(_NAMES_SHOWN)),
            first=self._first,
            unread=self._unread,
        )
