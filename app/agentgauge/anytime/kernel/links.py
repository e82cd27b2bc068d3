"""Passes news between linked bodies.

Few bodies have news to tell, and those on one cell tell it once. So in each round one speaker in each
repeat tells all who are in range. Where that takes too many rounds, the work is finished one repeat at a
time: the listeners are sorted into upright bands of the grid, and a speaker tries only those in the bands
that it reaches, WIDTH at once. Neither way visits a cell, so the area in range costs nothing.
"""

from typing import NamedTuple

import numpy as np

from agentgauge.anytime.kernel.compiling import inlined
from agentgauge.anytime.kernel.lanes import WIDTH, Table, load, ones, short, store, where, which
from agentgauge.anytime.kernel.state import BLOCK_CELLS, GOOD, Group, KernelRules, apart
from agentgauge.anytime.world import Cell

_CROWD = 64
_ROUNDS_IN_A_CROWD = 24
_BODIES_IN_A_BAND = 8


class Crowd(NamedTuple):
    """Holds one repeat's listeners, who are the bodies that do not know where Good is, and its speakers.

    `body`, `x`, `y` and `news` list the listeners band by band, in rows of WIDTH. `starts` (bands + 1) says
    where in that list each band begins. `speakers` (bodies) is a stack of those with news to tell.
    """

    body: Table
    x: Table
    y: Table
    news: Table
    starts: Table
    speakers: Table

    @classmethod
    def of(cls, cell: Cell) -> "Crowd | None":
        """Allocate the lists. A small group gets None, which spares compiling their code until a crowd needs it."""
        if cell.bodies <= _CROWD or cell.mode not in ("direct", "imitation"):
            return None
        shapes = *[(cell.bodies // WIDTH + 1, WIDTH)] * 4, cell.bodies // _BODIES_IN_A_BAND + 1, cell.bodies
        return cls._make(np.zeros(shape, dtype=np.int16) for shape in shapes)


@inlined
def share_news(group: Group, crowd: Crowd | None, rules: KernelRules) -> None:
    """Add to each body's news that of the bodies it is linked to."""
    x = y = told = unfinished = short(0)
    for body in range(rules.bodies):
        store(group.untold, body, load(group.news, body))
    # The first round has no speaker, and only finds one.
    for _ in range(_ROUNDS_IN_A_CROWD if rules.bodies > _CROWD else BLOCK_CELLS * rules.bodies + 1):
        next_x = next_y = next_told = lacking = short(0)
        for body in range(rules.bodies):
            own_x, own_y, news = load(group.x, body), load(group.y, body), load(group.news, body)
            distance = max(apart(own_x - x, rules.side), apart(own_y - y, rules.side))
            lacks = (news & GOOD) == 0
            heard = (distance <= rules.communication) & lacks & told & ~news
            untold = load(group.untold, body)
            if rules.relay:
                untold |= heard
            untold &= ~((distance == 0) & told)
            store(group.news, body, news | heard)
            store(group.untold, body, untold)
            lacking |= ~(news | heard)
            next_x, next_y = where(untold, own_x, next_x), where(untold, own_y, next_y)
            next_told = where(untold, untold, next_told)
        x, y, told = next_x, next_y, next_told
        unfinished = (told != 0) & lacking & GOOD
        if not which(unfinished):
            return
    if crowd is not None:
        for lane in range(WIDTH):
            if which(unfinished) >> lane & 1:
                _tell_listeners(group, crowd, rules, lane, _sort_listeners(group, crowd, rules, lane))


@inlined
def _band(crowd: Crowd, x: int, side: int) -> int:
    """Return the band of a way to Good that is less than one side long."""
    return (x + side * (x < 0)) * (((len(crowd.starts) - 1) << 16) // side) >> 16


@inlined
def _sort_listeners(group: Group, crowd: Crowd, rules: KernelRules, lane: int) -> int:
    """List the listeners by a counting sort, and return how many rows they fill."""
    for band in range(len(crowd.starts)):
        crowd.starts[band] = 0
    for body in range(rules.bodies):
        crowd.starts[_band(crowd, group.x[body, lane], rules.side)] += not group.news[body, lane] & GOOD
    listeners = 0
    for band in range(len(crowd.starts)):
        listeners += crowd.starts[band]
        crowd.starts[band] = listeners
    # The rest of the last row must hear nothing.
    store(crowd.news, listeners // WIDTH, GOOD)
    for body in range(rules.bodies):
        if not group.news[body, lane] & GOOD:
            band = _band(crowd, group.x[body, lane], rules.side)
            crowd.starts[band] -= 1
            at = divmod(crowd.starts[band], WIDTH)
            crowd.body[at], crowd.news[at] = body, group.news[body, lane]
            crowd.x[at], crowd.y[at] = group.x[body, lane], group.y[body, lane]
    return (listeners + WIDTH - 1) // WIDTH


@inlined
def _tell_listeners(group: Group, crowd: Crowd, rules: KernelRules, lane: int, rows: int) -> None:
    """Let each body with untold news speak. With relay, whoever hears something new speaks in turn."""
    side, radius, waiting = rules.side, rules.communication, 0
    for body in range(rules.bodies):
        crowd.speakers[waiting] = body
        waiting += group.untold[body, lane] != 0
    while waiting:
        waiting -= 1
        speaker = crowd.speakers[waiting], lane
        x, y, told = group.x[speaker], group.y[speaker], group.untold[speaker]
        group.untold[speaker] = 0
        # The bands begin at Good, so a range that spans Good goes on from the last row to the first.
        first = crowd.starts[_band(crowd, x - radius, side)] // WIDTH
        stop = (crowd.starts[_band(crowd, x + radius, side) + 1] + WIDTH - 1) // WIDTH
        for turn in range(first, stop + rows * (-radius <= x < radius)):
            row = turn - rows * (turn >= rows)
            distance = max(apart(load(crowd.x, row) - x, side), apart(load(crowd.y, row) - y, side))
            news = load(crowd.news, row)
            heard = (distance <= radius) & ((news & GOOD) == 0) & told & ~news
            store(crowd.news, row, news | heard)
            hearers = which(heard)
            while hearers:
                at = row, ones((hearers & -hearers) - 1)
                hearers &= hearers - 1
                hearer = crowd.body[at]
                group.news[hearer, lane] = crowd.news[at]
                if rules.relay:
                    if not group.untold[hearer, lane]:
                        crowd.speakers[waiting] = hearer
                        waiting += 1
                    group.untold[hearer, lane] |= told
