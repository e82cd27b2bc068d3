"""Works out what the Journal page draws, at a size that does not grow with the journal."""

from collections.abc import Iterator

import numpy as np
from msgspec import Struct

from agentgauge.journal.analysis import Analysis
from agentgauge.journal.chronicle import PLACES, Chronicle
from agentgauge.records.arrays import Codes, Floats, Ints
from agentgauge.records.journals import BLANK

LANES = 12
CURVES = 8
INTERACTIONS_A_PAGE = 20
PERIODS_OF_A_LONG_JOURNAL = 60
OTHER_KINDS = "other kinds"
CURVED_KINDS = ("feature", "emotion", "affection")

_KINDS = 7
_CURVE_BUCKETS = 50
_FEW_EVENTS = 1_000


class TimelineMarks(Struct, frozen=True):
    """Holds one kind's events on the timeline. Close neighbours in a lane share a mark, placed at the first."""

    kind: str
    lanes: list[int]
    at: list[float]
    counts: list[int]
    lines: list[int]


class EventCurve(Struct, frozen=True):
    agent: str
    kind: str
    name: str
    to: str
    at: list[float]
    values: list[float]


class GoalTime(Struct, frozen=True):
    agent: str
    goal: str
    time: float
    messages: int


class Interaction(Struct, frozen=True):
    """Describes one interaction. `line` is its first message's. Without a clock, `at` and `duration` are None."""

    line: int
    at: float | None
    duration: float | None
    members: list[str]
    messages: int
    goal: str


class Overview(Struct, frozen=True):
    """Holds what the Journal page draws. `lanes` are the busiest agents, and one lane more holds all other events.

    In a journal that `is_long`, a mark stands for all of its lane's events in one of the equal periods.
    """

    lanes: list[str]
    marks: list[TimelineMarks]
    is_long: bool
    span: float
    curves: list[EventCurve]
    goal_times: list[GoalTime]
    interactions: list[Interaction]


def overview_of(analysis: Analysis) -> Overview:
    chronicle = analysis.chronicle
    busiest = _commonest(chronicle.actors, LANES)
    return Overview(
        lanes=[chronicle.agents[agent] for agent in busiest],
        marks=list(_marks(chronicle, busiest)),
        is_long=len(chronicle.at) > _FEW_EVENTS,
        span=chronicle.span,
        curves=[curve for kind in CURVED_KINDS for curve in _curves(chronicle, kind)],
        goal_times=list(_goal_times(analysis)),
        interactions=list_interactions(analysis, 0, INTERACTIONS_A_PAGE),
    )


def list_interactions(analysis: Analysis, offset: int, limit: int) -> list[Interaction]:
    chronicle, found = analysis.chronicle, analysis.interactions
    timed = chronicle.events.clock != "none"
    sizes = np.bincount(found.of_message)
    listed = []
    for row in range(offset, min(offset + limit, len(found))):
        start, end = np.searchsorted(found.members[0], [row, row + 1])
        listed.append(
            Interaction(
                line=int(chronicle.lines[found.first[row]]),
                at=float(chronicle.at[found.first[row]]) if timed else None,
                duration=float(found.durations[row]) if timed else None,
                members=[found.routes.names[member] for member in found.members[1, start:end]],
                messages=int(sizes[row]),
                goal=found.goals[row],
            )
        )
    return listed


def _commonest(codes: np.ndarray, most: int) -> Ints:
    counts = np.bincount(codes[codes != BLANK])
    return np.argsort(-counts, kind="stable")[: min(most, np.count_nonzero(counts))]


def _places(codes: Codes, chosen: Ints, size: int) -> Ints:
    """Return each code's place among `chosen`; for any other, the place after them."""
    places = np.full(size + 1, len(chosen))
    places[chosen] = np.arange(len(chosen))
    return places[codes]


def _marks(chronicle: Chronicle, busiest: Ints) -> Iterator[TimelineMarks]:
    kinds = chronicle.events["kind"]
    # A lone kind that is left over takes the place of the others, under its own name.
    common = _commonest(kinds.codes, _KINDS + (len(kinds.names) == _KINDS + 1))
    of_kind = _places(kinds.codes, common, len(kinds.names))
    lanes = _places(chronicle.actors, busiest, len(chronicle.agents))
    slots = 1_000 if len(lanes) <= _FEW_EVENTS else PERIODS_OF_A_LONG_JOURNAL
    slot = np.minimum(chronicle.at / (chronicle.span or 1) * slots, slots - 1).astype(np.int64)
    for place, kind in enumerate([*(kinds.names[code] for code in common), OTHER_KINDS]):
        if len(events := np.flatnonzero(of_kind == place)):
            cells = lanes[events] * slots + slot[events]
            _, first, counts = np.unique(cells, return_index=True, return_counts=True)
            shown = events[first]
            at, lines = chronicle.at[shown].tolist(), chronicle.lines[shown].tolist()
            yield TimelineMarks(kind, lanes[shown].tolist(), at, counts.tolist(), lines)


def _curves(chronicle: Chronicle, kind: str) -> Iterator[EventCurve]:
    """Yield the curves with most points, for the agents that have most of these events."""
    events = chronicle.of_kind(kind)
    events = events[np.isfinite(chronicle.events.values[events])]
    columns = ("agent", "name", "to")
    groups = chronicle.groups(events, *columns)
    owners = chronicle.actors[groups.first]
    for owner in _commonest(chronicle.actors[events] - BLANK, LANES) + BLANK:
        own = np.flatnonzero(owners == owner)
        for group in np.sort(own[np.argsort(-groups.sizes[own], kind="stable")[:CURVES]]):
            points = groups.events[groups.starts[group] :][: groups.sizes[group]]
            points = points[_outline(chronicle.events.values[points])]
            agent, name, to = (chronicle.events[column][points[0]] for column in columns)
            yield EventCurve(
                agent, kind, name, to, chronicle.at[points].tolist(), chronicle.events.values[points].tolist()
            )


def _outline(values: Floats) -> Ints:
    """Return the ends, and the lowest and highest point of each bucket, so that no spike is lost."""
    if len(values) <= 2 * _CURVE_BUCKETS:
        return np.arange(len(values))
    buckets = np.array_split(np.arange(len(values)), _CURVE_BUCKETS)
    extremes = [bucket[pick(values[bucket])] for bucket in buckets for pick in (np.argmin, np.argmax)]
    return np.unique([0, *extremes, len(values) - 1])


def _goal_times(analysis: Analysis) -> Iterator[GoalTime]:
    found = analysis.interactions
    goals = found.message_goals
    for member in _commonest(found.members[1], LANES):
        name = found.routes.names[member]
        own = np.isin(found.of_message, found.with_any({name}))
        for goal in _commonest(goals.codes[own] - BLANK, _KINDS) + BLANK:
            chosen = np.flatnonzero(own & (goals.codes == goal))
            yield GoalTime(
                name, goals[chosen[0]], round(float(found.holds[chosen].sum()), PLACES), len(chosen)
            )
