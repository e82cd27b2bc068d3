"""Passes news between linked bodies.

Few bodies have news to tell, and those on one cell tell it once. So in each round one speaker in each
repeat tells all who are in range. Where that takes too many rounds, a line swept across the grid
finishes the work one repeat at a time. Either way, a body's cost does not grow with the group.
"""

from typing import NamedTuple

import numpy as np

from agentgauge.anytime.kernel.compiling import inlined
from agentgauge.anytime.kernel.lanes import WIDTH, Table, load, short, store, where, which
from agentgauge.anytime.kernel.state import BLOCK_CELLS, GOOD, Group, KernelRules, apart
from agentgauge.anytime.world import Cell

_CROWD = 64
_LONG_AGO = -30_000


class SweepLine(NamedTuple):
    """Holds the state of the line that is swept across the grid.

    `first` (side) and `following` (bodies) chain the bodies of each column. `stamps` (BLOCK_CELLS, side)
    holds the last column at which something happened in a row, and `latest` (side) the body that it
    happened to. `parents` (bodies) is a forest of the bodies that are linked through any chain.
    """

    first: Table
    following: Table
    stamps: Table
    latest: Table
    parents: Table

    @classmethod
    def of(cls, cell: Cell) -> "SweepLine | None":
        """Allocate the line. A small group gets None, which spares compiling the sweep until a crowd needs it."""
        if cell.bodies <= _CROWD or cell.mode not in ("direct", "imitation"):
            return None
        shapes = cell.side, cell.bodies, (BLOCK_CELLS, cell.side), cell.side, cell.bodies
        return cls._make(np.zeros(shape, dtype=np.int16) for shape in shapes)


@inlined
def share_news(group: Group, line: SweepLine | None, rules: KernelRules) -> None:
    """Add to each body's news that of the bodies it is linked to."""
    x = y = told = unfinished = short(0)
    for body in range(rules.bodies):
        store(group.untold, body, load(group.news, body))
    # The first round has no speaker, and only finds one.
    for _ in range(_CROWD if rules.bodies > _CROWD else BLOCK_CELLS * rules.bodies + 1):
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
    if line is not None:
        _sweep(group, line, rules, which(unfinished))


@inlined
def _sweep(group: Group, line: SweepLine, rules: KernelRules, lanes: int) -> None:
    for lane in range(WIDTH):
        if lanes >> lane & 1:
            _chain_columns(group, line, rules, lane)
            if rules.relay:
                _sweep_chains(group, line, rules, lane)
            else:
                _sweep_neighbours(group, line, rules, lane)


@inlined
def _around(index: int, side: int) -> int:
    """Return `index % side`, for an index less than one side out of range."""
    return index + side * ((index < 0) - (index >= side))


@inlined
def _chain_columns(group: Group, line: SweepLine, rules: KernelRules, lane: int) -> None:
    for column in range(rules.side):
        line.first[column] = -1
    for body in range(rules.bodies):
        column = _around(group.x[body, lane], rules.side)
        line.following[body], line.first[column] = line.first[column], body
        line.parents[body] = body
    for bit in range(BLOCK_CELLS):
        for row in range(rules.side):
            line.stamps[bit, row] = _LONG_AGO


@inlined
def _sweep_neighbours(group: Group, line: SweepLine, rules: KernelRules, lane: int) -> None:
    """Pass news one hop. Speakers on the line stamp the rows in range; listeners a radius behind read their own."""
    side, radius = rules.side, rules.communication
    for column in range(-radius, side + radius):
        body = line.first[_around(column, side)]
        while body >= 0:
            for bit in range(BLOCK_CELLS if group.untold[body, lane] else 0):
                if group.untold[body, lane] >> bit & 1:
                    top = _around(group.y[body, lane] - radius, side)
                    overhang = top + 2 * radius + 1 - side
                    for row in range(np.uint64(top), np.uint64(side + overhang * (overhang < 0))):
                        line.stamps[bit, row] = column
                    for row in range(overhang):
                        line.stamps[bit, row] = column
            body = line.following[body]
        body = line.first[column - radius] if column >= radius else -1
        while body >= 0:
            row, heard = _around(group.y[body, lane], side), 0
            for bit in range(BLOCK_CELLS):
                heard |= (line.stamps[bit, row] >= column - 2 * radius) << bit
            group.news[body, lane] |= heard
            body = line.following[body]


@inlined
def _sweep_chains(group: Group, line: SweepLine, rules: KernelRules, lane: int) -> None:
    """Join each body to the nearest in range on either side of it, among those the line just passed.

    Any other in range is within range of one of those two, and so was joined to it before.
    """
    side, radius = rules.side, rules.communication
    for column in range(side + radius):
        body = line.first[_around(column, side)]
        while body >= 0:
            own_row = _around(group.y[body, lane], side)
            for direction in range(-1, 2, 2):
                for gap in range(radius + 1):
                    row = _around(own_row + direction * gap, side)
                    if line.stamps[0, row] >= column - radius:
                        line.parents[_root(line.parents, body)] = _root(line.parents, line.latest[row])
                        break
            line.stamps[0, own_row], line.latest[own_row] = column, body
            body = line.following[body]
    for member in range(rules.bodies):
        group.news[_root(line.parents, member), lane] |= group.news[member, lane]
    for member in range(rules.bodies):
        group.news[member, lane] = group.news[_root(line.parents, member), lane]


@inlined
def _root(parents: Table, body: int) -> int:
    while parents[body] != body:
        parents[body] = parents[parents[body]]
        body = parents[body]
    return body
