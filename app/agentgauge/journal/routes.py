"""Works out who sent each message, and to whom."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

from agentgauge.journal.chronicle import Chronicle
from agentgauge.records.arrays import Ints
from agentgauge.records.journals import BLANK, EVERYONE, SEPARATOR

_WORDS_FOR_EVERYONE = frozenset({EVERYONE, "all", "*", "broadcast"})


@dataclass(frozen=True, slots=True, eq=False)
class Routes:
    """Holds each message's sender and recipients.

    People are indices into `names`: the journal's agents, those who were only spoken to, and last everyone.
    `senders` has one for each message. `deliveries` is (2, n): a message and one of its recipients, by message.
    """

    names: tuple[str, ...]
    senders: Ints
    deliveries: Ints

    @property
    def everyone(self) -> int:
        return len(self.names) - 1

    def parties(self) -> Ints:
        """Number the messages, alike where the same people are involved. All that are for everyone share one."""
        message, recipient = self.deliveries
        starts = np.searchsorted(message, np.arange(len(self.senders) + 1))
        first = recipient[starts[:-1]]
        pairs = np.minimum(self.senders, first) * len(self.names) + np.maximum(self.senders, first)
        parties = np.where(first == self.everyone, self.everyone * len(self.names), pairs)
        groups: dict[frozenset[int], int] = {}
        for row in np.flatnonzero(np.diff(starts) > 1).tolist():
            group = frozenset([int(self.senders[row]), *recipient[starts[row] : starts[row + 1]].tolist()])
            if len(group) == 2:
                parties[row] = min(group) * len(self.names) + max(group)
            else:
                parties[row] = groups.setdefault(group, len(self.names) ** 2 + len(groups))
        return parties


def find_routes(chronicle: Chronicle, messages: Ints) -> Routes:
    """Find who each message is for. Without a `to`, that is the other of two speakers, or else everyone."""
    senders = chronicle.actors[messages].astype(np.int64)
    to = chronicle.events["to"]
    used, audience_of = np.unique(to.codes[messages], return_inverse=True)
    agents = frozenset(chronicle.agents)
    people = {name: code for code, name in enumerate(chronicle.agents)}
    audiences = [
        [
            people.setdefault(name, len(people))
            for name in _addressed("" if code == BLANK else to.names[code], agents)
        ]
        for code in used.tolist()
    ]
    audiences = [audience or [len(people)] for audience in audiences]
    sizes = np.array([len(audience) for audience in audiences], np.int64)
    message = np.repeat(np.arange(len(messages)), sizes[audience_of])
    places = (np.cumsum(sizes)[audience_of] - np.cumsum(sizes[audience_of]))[message] + np.arange(
        len(message)
    )
    recipient = np.array([person for audience in audiences for person in audience], np.int64)[places]
    if len(speakers := np.unique(senders)) == 2:
        implied = to.codes[messages[message]] == BLANK
        recipient[implied] = speakers.sum() - senders[message[implied]]
    return Routes((*people, EVERYONE), senders, np.array([message, recipient]))


def _addressed(to: str, agents: Collection[str]) -> Sequence[str]:
    """Return the names in a `to`, or none for everyone. Commas and semicolons part it only where that gives agents."""
    if to in agents:
        return [to]
    if to.casefold() in _WORDS_FOR_EVERYONE:
        return []
    listed = [name.strip() for name in to.replace(";", ",").split(",")]
    names = listed if any(name in agents for name in listed) else to.split(SEPARATOR)
    return list(dict.fromkeys(filter(None, names)))
