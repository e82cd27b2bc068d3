"""Selects the events to show. Every figure leads to its lines through a selection."""

from collections.abc import Callable, Mapping
from typing import Literal

import msgspec
import numpy as np

from agentgauge.errors import BadInput
from agentgauge.journal.analysis import Analysis
from agentgauge.journal.outcomes import MEANINGS, Outcomes
from agentgauge.records.arrays import Bools, Ints
from agentgauge.records.journals import Journal, Labels
from agentgauge.wording import quoted

_BY_LABEL = ("agent", "kind", "name", "task", "scope")
_MOST_WORDS = 12

# What a reader sees in place of a text. Filters and searches go by that, or they would give away what is masked.
ReadAs = Callable[[str], str]


class EventSelection(msgspec.Struct, frozen=True, omit_defaults=True):
    """Selects the events that meet every condition given.

    `party`, `player` and `interaction` select the messages of whole interactions: those in which an
    agent takes part, those with the player, and the one that holds a line.
    """

    agent: str = ""
    kind: str = ""
    name: str = ""
    task: str = ""
    scope: str = ""
    search: str = ""
    outcome: Literal["", "yes", "no"] = ""
    to: str = ""
    party: str = ""
    goal: str = ""
    player: Literal["", "yes"] = ""
    interaction: int = 0

    @classmethod
    def of(cls, query: Mapping[str, str]) -> "EventSelection":
        """Return the selection in a URL's query, whose other keys are ignored."""
        given = {key: query[key] for key in cls.__struct_fields__ if query.get(key)}
        for key, value in given.items():
            try:
                msgspec.convert({key: value}, cls, strict=False)
            except msgspec.ValidationError:
                allowed = {"outcome": "yes or no", "player": "yes"}.get(key, "the number of a line")
                raise BadInput(f"The filter {key} is {quoted(value)}. Use {allowed}.", field=key) from None
        return msgspec.convert(given, cls, strict=False)

    @property
    def query(self) -> dict[str, str]:
        return {key: str(value) for key, value in msgspec.to_builtins(self).items()}

    @property
    def of_interactions(self) -> bool:
        return bool(self.to or self.party or self.goal or self.player or self.interaction)

    @property
    def described(self) -> str:
        """The conditions in words, such as `of Guard, of the kind needs`; empty where there are none."""
        meanings = MEANINGS.get(self.kind, ("that fall short", "that pass"))
        conditions = (
            (self.agent, "of {}"),
            (self.kind, "of the kind {}"),
            (self.name, "named {}"),
            (self.task, "in the task {}"),
            (self.scope, "of {} scope"),
            (self.outcome and meanings[self.outcome == "yes"], "{}"),
            (self.to, "to {}"),
            (self.party, "in interactions of {}"),
            (self.goal, "with the goal {}"),
            (self.player, "with the player"),
            (self.interaction, "in the interaction of line {}"),
            (self.search and quoted(self.search), "containing {}"),
        )
        return ", ".join(words.format(value) for value, words in conditions if value)


def matching(part: Journal, outcomes: Outcomes, selection: EventSelection, read_as: ReadAs = str) -> Bools:
    """Return which events meet the conditions other than those `of_interactions`."""
    chosen: Bools = (
        outcomes == (selection.outcome == "yes") if selection.outcome else np.ones(len(part), bool)
    )
    for column in _BY_LABEL:
        if label := getattr(selection, column):
            chosen &= _labelled(part[column], label, read_as)
    for word in selection.search.casefold().split()[:_MOST_WORDS]:
        found = np.zeros(len(part), bool)
        for labels in part.labels.values():
            found |= _containing(labels, word, read_as)
        chosen &= found
    return chosen


def in_interactions(analysis: Analysis, selection: EventSelection, read_as: ReadAs = str) -> Ints:
    """Return the chronicle's messages that meet the conditions `of_interactions`."""
    return analysis.interactions.messages[_messages(analysis, selection, read_as)]


def _labelled(labels: Labels, label: str, read_as: ReadAs) -> Bools:
    return np.array([*(read_as(name) == label for name in labels.names), False])[labels.codes]


def _containing(labels: Labels, word: str, read_as: ReadAs) -> Bools:
    # Masking is slow, so it waits for a hit, unless the word has the bracket of a blank.
    may_be_blank = "[" in word or "]" in word
    hits = (
        (may_be_blank or word in name.casefold()) and word in read_as(name).casefold()
        for name in labels.names
    )
    return np.array([*hits, False])[labels.codes]


def _messages(analysis: Analysis, selection: EventSelection, read_as: ReadAs) -> Bools:
    found, routes = analysis.interactions, analysis.interactions.routes
    chosen = np.ones(len(found.messages), bool)
    if selection.party:
        party = {name for name in routes.names if read_as(name) == selection.party}
        chosen &= np.isin(found.of_message, found.with_any(party))
    if selection.player:
        chosen &= np.isin(found.of_message, analysis.with_player)
    if selection.goal:
        chosen &= _labelled(found.message_goals, selection.goal, read_as)
    if selection.interaction:
        holds_line = analysis.chronicle.lines[found.messages] == selection.interaction
        chosen &= np.isin(found.of_message, found.of_message[holds_line])
    if selection.to:
        message, recipient = routes.deliveries
        named = np.array([read_as(name) == selection.to for name in routes.names])
        chosen &= np.isin(np.arange(len(chosen)), message[named[recipient]])
    return chosen
