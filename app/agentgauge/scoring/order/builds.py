"""Puts builds in order, for the server and for files alike.

Each build starts at its stated date, or else at its arrival. One that arrived after a later build of its
own sequence goes just before that build, so that nothing else moves. An order set by hand overrides both.
"""

import math
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from agentgauge.records.grouping import grouped
from agentgauge.scoring.order.names import Clue, clues_in

# A moment, and the order of arrival within it.
_Slot = tuple[datetime, float]


@dataclass(frozen=True, slots=True)
class BuildArrival:
    """Describes a build to be ordered. `date` was `stated` by a user or is its arrival; `place` was given by hand."""

    name: str
    date: datetime
    stated: bool = False
    place: int | None = None


def order_builds(builds: Sequence[BuildArrival]) -> dict[str, datetime]:
    """Return the builds' names, oldest first, each with the date to show. Give them in order of arrival."""
    clues = clues_in([build.name for build in builds])
    sequences = grouped(sorted(clues, key=lambda at: builds[at].date), lambda at: clues[at].sequence)
    slots: list[_Slot] = [(build.date, at) for at, build in enumerate(builds)]
    stated = sorted(build.date for build in builds if build.stated)
    ranks, dates = [0] * len(builds), [build.date for build in builds]
    for members in sequences.values():
        began = builds[members[0]].date
        members.sort(key=lambda at: clues[at].key)
        _fill_gaps(builds, [at for at in members if clues[at].date is None], slots)
        latest: _Slot | None = None
        for rank, at in reversed(list(enumerate(members))):
            if not builds[at].stated:
                slot = _by_named_date(slots[at], clues[at], began, stated)
                slots[at] = latest = min(slot, latest or slot)
                ranks[at], dates[at] = rank, clues[at].date or dates[at]
    order = sorted(range(len(builds)), key=lambda at: (slots[at], ranks[at]))
    return {builds[at].name: dates[at] for at in _by_hand(builds, order)}


def order_names(names: Iterable[str]) -> tuple[str, ...]:
    """Order builds that arrive together, as those in files do. A name may come many times."""
    now = datetime.now(UTC)
    return tuple(order_builds([BuildArrival(name, now) for name in dict.fromkeys(names)]))


def _by_named_date(slot: _Slot, clue: Clue, began: datetime, stated: Sequence[datetime]) -> _Slot:
    """Place a build by the date in its name, among all stated dates and the arrivals since such names `began`.

    It is not set against earlier arrivals: a baseline stays before the old nights that are uploaded after it.
    """
    if clue.date is None:
        return slot
    if began < (day_after := clue.date + timedelta(days=1)):
        slot = min(slot, (day_after, slot[1]))
    later = bisect_right(stated, clue.date)
    if later > 0:
        slot = max(slot, (stated[later - 1], math.inf))
    return min(slot, (stated[later], -math.inf)) if later < len(stated) else slot


def _fill_gaps(builds: Sequence[BuildArrival], members: Sequence[int], slots: list[_Slot]) -> None:
    """Put a number that arrives after both its neighbours between them, if their stated dates agree."""
    before, gap = None, list[int]()
    for at in members:
        if not builds[at].stated:
            gap.append(at)
            continue
        if before is not None and slots[before] < slots[at]:
            for late in gap:
                if late > max(before, at):
                    slots[late] = min(slots[late], (builds[at].date, at - 0.5))
        before, gap = at, []


def _by_hand(builds: Sequence[BuildArrival], order: Sequence[int]) -> list[int]:
    """Apply the places given by hand. Any other build follows the one that it follows in `order`, or comes last."""
    last = max((rank for rank, at in enumerate(order) if builds[at].place is not None), default=-1)
    places, place = {}, -math.inf
    for rank, at in enumerate(order):
        if (own := builds[at].place) is not None:
            place = own
        places[at] = math.inf if rank > last else place
    return sorted(order, key=places.__getitem__)
