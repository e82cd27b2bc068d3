"""Which events to show. Every figure leads to its lines through a selection."""

from collections.abc import Mapping
from typing import Literal

import msgspec
import numpy as np

from agentgauge.errors import BadInput
from agentgauge.journal.analysis import Analysis
from agentgauge.records.arrays import Bools, Ints
from agentgauge.records.journals import EVERYONE, Journal, Labels
from agentgauge.wording import quoted

_BY_LABEL = ("agent", "kind", "name", "task", "scope")


class Selection(msgspec.Struct, frozen=True, omit_defaults=True):
    """The events that meet every condition given.

    `party`, `goal`, `player` and `interaction` select the messages of whole interactions: those in
    which an agent takes part, with a goal, with the player, and the one that holds a line.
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
    def of(cls, query: Mapping[str, str]) -> "Selection":
        """The selection in a URL's query, whose other keys are ignored."""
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
    def needs_analysis(self) -> bool:
        return bool(self.outcome or self.to or self.party or self.goal or self.player or self.interaction)


def by_labels(part: Journal, selection: Selection) -> Bools:
    """Which events meet the conditions that each event settles by itself."""
    chosen = np.ones(len(part), bool)
    for column in _BY_LABEL:
        if label := getattr(selection, column):
            chosen &= part[column].among(label)
    for word in selection.search.casefold().split():
        found = np.zeros(len(part), bool)
        for labels in part.labels.values():
            found |= _containing(labels, word)
        chosen &= found
    return chosen


def by_analysis(analysis: Analysis, selection: Selection) -> Ints:
    """The lines, ascending, that meet the conditions which depend on the rest of the journal."""
    chosen = np.ones(len(analysis.outcomes), bool)
    if selection.outcome:
        chosen &= analysis.outcomes == (selection.outcome == "yes")
    if msgspec.structs.replace(selection, outcome="").needs_analysis:
        in_interactions = np.zeros_like(chosen)
        in_interactions[analysis.interactions.messages] = _messages(analysis, selection)
        chosen &= in_interactions
    return np.sort(analysis.chronicle.lines[chosen])


def _containing(labels: Labels, word: str) -> Bools:
    return np.array([*(word in name.casefold() for name in labels.names), False])[labels.codes]


def _messages(analysis: Analysis, selection: Selection) -> Bools:
    found, routes = analysis.interactions, analysis.interactions.routes
    chosen = np.ones(len(found.messages), bool)
    if selection.party:
        chosen &= np.isin(found.of_message, found.with_any({selection.party}))
    if selection.player:
        chosen &= np.isin(found.of_message, analysis.with_player)
    if selection.goal:
        chosen &= found.goals.among(selection.goal)[found.of_message]
    if selection.interaction:
        holds_line = analysis.chronicle.lines[found.messages] == selection.interaction
        chosen &= np.isin(found.of_message, found.of_message[holds_line])
    if selection.to:
        heard = [[routes.names[one] for one in named] or [EVERYONE] for named in routes.recipients]
        chosen &= np.array([selection.to in names for names in heard], bool)[routes.of_message]
    return chosen
