"""Finds the particulars behind the figures: which feature changed, what was not known, who talked to whom."""

from collections.abc import Callable

import numpy as np
from msgspec import Struct

from agentgauge.journal.analysis import Analysis
from agentgauge.journal.chronicle import PLACES, length
from agentgauge.journal.figures import relative_change
from agentgauge.journal.selection import EventSelection
from agentgauge.wording import count, number

KEPT = 200

# By topic: its criterion and its heading.
TOPICS = {
    "feature_changes": ("impact", "How features changed"),
    "first_actions": ("impact", "When each action was first seen"),
    "missing_knowledge": ("knowledge", "Needed but not known"),
    "missed_intentions": ("success", "Intended but not done next"),
    "missed_goals": ("success", "Goals not achieved"),
    "talks": ("interaction", "Who talks to whom"),
}


class JournalFinding(Struct, frozen=True):
    """Holds one finding. `value` is a feature's change, the time of a first action, or else a number of events.

    `text` is its `parts` joined. Every second one is a name from the journal, which a blind rater may not see.
    """

    agent: str
    name: str
    value: float
    text: str
    lines: EventSelection
    parts: tuple[str, ...]

    @classmethod
    def of(cls, agent: str, name: str, value: float, lines: EventSelection, *parts: str) -> "JournalFinding":
        return cls(agent, name, value, "".join(parts), lines, parts)


class JournalFindings(Struct, frozen=True):
    """Holds the `KEPT` highest-ranked of `total` findings."""

    total: int
    rows: list[JournalFinding]


def find(analysis: Analysis) -> dict[str, JournalFindings]:
    found = {
        "feature_changes": _feature_changes(analysis),
        "first_actions": _first_actions(analysis),
        "missing_knowledge": _misses(analysis, "needs"),
        "missed_intentions": _misses(analysis, "intention"),
        "missed_goals": _misses(analysis, "goal"),
        "talks": _talks(analysis),
    }
    return {topic: findings for topic, findings in found.items() if findings.total}


def _greatest(ranks: np.ndarray, finding: Callable[[int], JournalFinding]) -> JournalFindings:
    return JournalFindings(
        len(ranks), [finding(row) for row in np.argsort(-ranks, kind="stable")[:KEPT].tolist()]
    )


def _offset(analysis: Analysis, event: int) -> str:
    chronicle = analysis.chronicle
    if chronicle.events.clock == "none":
        return f"line {chronicle.lines[event]:,}"
    return length(chronicle.events.clock, float(chronicle.at[event]))


def _feature_changes(analysis: Analysis) -> JournalFindings:
    events, features = analysis.chronicle.events, analysis.features
    first, last = features.first[features.sizes > 1], features.last[features.sizes > 1]

    def finding(row: int) -> JournalFinding:
        agent, name, task = (events[column][first[row]] for column in ("agent", "name", "task"))
        before, after = float(events.values[first[row]]), float(events.values[last[row]])
        change = float(np.nan_to_num(after - before))
        moved = f" {number(before, 4)} → {number(after, 4)} ({'+' if change > 0 else ''}{number(change, 4)})"
        span = f", from {_offset(analysis, first[row])} to {_offset(analysis, last[row])}"
        lines = EventSelection(agent=agent, kind="feature", name=name, task=task)
        return JournalFinding.of(
            agent, name, change, lines, "", name, f"{moved} in " if task else moved, task, span
        )

    return _greatest(relative_change(events.values[first], events.values[last]), finding)


def _first_actions(analysis: Analysis) -> JournalFindings:
    chronicle = analysis.chronicle
    first = chronicle.groups(chronicle.of_kind("action"), "agent", "name").first

    def finding(row: int) -> JournalFinding:
        agent, name = chronicle.events["agent"][first[row]], chronicle.events["name"][first[row]]
        parts = ("", name or "an action without a name", f", first at {_offset(analysis, first[row])}")
        lines = EventSelection(agent=agent, kind="action", name=name)
        return JournalFinding.of(agent, name, round(float(chronicle.at[first[row]]), PLACES), lines, *parts)

    return _greatest(first, finding)


def _misses(analysis: Analysis, kind: str) -> JournalFindings:
    chronicle = analysis.chronicle
    events = chronicle.of_kind(kind)
    groups = chronicle.groups(events[analysis.outcomes[events] == 0], "agent", "name")
    first = groups.first

    def finding(row: int) -> JournalFinding:
        agent, name = chronicle.events["agent"][first[row]], chronicle.events["name"][first[row]]
        times = int(groups.sizes[row])
        lines = EventSelection(agent=agent, kind=kind, name=name, outcome="no")
        return JournalFinding.of(
            agent, name, times, lines, "", name or "without a name", f" ({count(times, 'time')})"
        )

    return _greatest(groups.sizes, finding)


def _talks(analysis: Analysis) -> JournalFindings:
    routes = analysis.interactions.routes
    message, recipient = routes.deliveries
    pairs, sent = np.unique(routes.senders[message] * len(routes.names) + recipient, return_counts=True)

    def finding(row: int) -> JournalFinding:
        sender, to = (routes.names[person] for person in divmod(pairs[row], len(routes.names)))
        messages, lines = int(sent[row]), EventSelection(agent=sender, to=to)
        return JournalFinding.of(sender, to, messages, lines, "to ", to, f" ({count(messages, 'message')})")

    return _greatest(sent, finding)
