"""Plays stigmergy, in which an agent that sees nothing positive picks among the marked cells in its view.

Most views miss the marks or lie wholly inside one, and either way the agent wanders as it would alone.
Those are told apart for all repeats at once. For the rest, one repeat's marks are painted on a grid of
bits, on which the marked cells in a view can be counted 64 at a time.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from agentgauge.anytime.kernel.compiling import inlined
from agentgauge.anytime.kernel.lanes import (
    BURST,
    WIDTH,
    Lanes,
    Table,
    load,
    ones,
    overlay,
    short,
    store,
    where,
    which,
)
from agentgauge.anytime.kernel.state import GOOD, Group, KernelRules, apart
from agentgauge.anytime.world import Cell
from agentgauge.records.arrays import Ints

_FAR = 16_000
# Numba would compile `_count` again for each plain integer constant.
_MARK, _BLOCK, _VIEW, _ABOVE, _NOT_BENEATH = np.arange(5)


class Canvas(NamedTuple):
    """Holds a grid of bits, with Good at (side // 2, side // 2). Each column's rows are packed into words.

    `marked` is (words, columns). It holds the grid three times over, so that no range of columns has to
    wrap, and column c stands at side + c - communication. `spans` is (kinds of span, words, side): for a
    body in each row, the rows of its mark, of its view and so on.
    """

    marked: Table
    spans: Table
    askers: Table

    @classmethod
    def of(cls, cell: Cell) -> "Canvas":
        sizes = cell.side, cell.observation, cell.communication
        side, sight, talk = sizes if cell.mode == "stigmergy" else (1, 1, 1)
        bounds = (-talk, talk), (-1, 1), (-sight, sight), (-sight, -1), (-sight, 0)
        spans = np.array([_span(side, first, last) for first, last in bounds])
        marked = np.zeros((spans.shape[1], 3 * side + BURST), dtype=np.int64)
        return cls(marked, spans, askers=np.zeros(cell.agents + 1, dtype=np.uint64))


@lru_cache(maxsize=128)
def _span(side: int, first: int, last: int) -> Ints:
    """For each row, return the bits of the rows from `first` to `last` past it, as (words, side)."""
    rows = np.arange(side, dtype=np.int16)
    flags = np.pad((rows - rows[:, None] - first) % side <= last - first, ((0, 0), (0, -side % 64)))
    return np.packbits(flags, axis=1, bitorder="little").view(np.int64).T.copy()


@inlined
def follow_marks(group: Group, canvas: Canvas, rules: KernelRules) -> None:
    """Change the moves of the agents that wander, where they see marks: the strong ones, else the weak."""
    blind = short(0)
    for agent in range(rules.agents):
        store(group.asking, agent, load(group.news, agent) == 0)
        blind |= load(group.asking, agent)
    if not which(blind):
        return
    for strength in (GOOD, ~GOOD):
        lanes = _sift(group, rules, strength)
        for lane in range(WIDTH):
            if lanes >> lane & 1:
                askers = canvas.askers[: _list_askers(group, canvas, rules, lane)]
                for word in range(len(canvas.marked)):
                    _paint(group, canvas, rules, lane, askers, word, strength)
                _answer(group, canvas, rules, lane, askers)


@inlined
def _sift(group: Group, rules: KernelRules, strength: int) -> int:
    """Flag in `untold` the asking agents whose view may be partly marked. Returns their lanes."""
    left = top = short(_FAR)
    right = bottom = short(-_FAR)
    some_x = some_y = short(0)
    for agent in range(rules.agents):
        marks, x, y = load(group.news, agent) & strength, load(group.x, agent), load(group.y, agent)
        left, right = where(marks, min(left, x), left), where(marks, max(right, x), right)
        top, bottom = where(marks, min(top, y), top), where(marks, max(bottom, y), bottom)
        some_x, some_y = where(marks, x, some_x), where(marks, y, some_y)
    any_marks = left <= right
    if not which(any_marks):
        return 0
    lanes, reach = short(0), rules.communication + rules.observation
    for agent in range(rules.agents):
        x, y = load(group.x, agent), load(group.y, agent)
        distance = max(apart(x - some_x, rules.side), apart(y - some_y, rules.side))
        covered = any_marks & (distance <= rules.communication - rules.observation)
        asking = load(group.asking, agent) & ~covered
        near = max(_gap(x, left, right, rules.side), _gap(y, top, bottom, rules.side)) <= reach
        store(group.asking, agent, asking)
        store(group.untold, agent, asking & any_marks & near)
        lanes |= asking & any_marks & near
    flagged: int = which(lanes)
    return flagged


@inlined
def _gap(point: Lanes, low: Lanes, high: Lanes, side: int) -> Lanes:
    """Return the distance from a point to an interval, on one axis."""
    return ((point < low) | (point > high)) & min(apart(point - low, side), apart(point - high, side))


@inlined
def _at(index: int) -> np.uint64:
    """Mark an index as never negative, which spares Numba the test for that."""
    return np.uint64(index)


@inlined
def _list_askers(group: Group, canvas: Canvas, rules: KernelRules, lane: int) -> int:
    found = 0
    for agent in range(rules.agents):
        canvas.askers[_at(found)] = agent
        found += group.untold[agent, _at(lane)] & 1
    return found


@inlined
def _paint(
    group: Group, canvas: Canvas, rules: KernelRules, lane: int, askers: Table, word: int, strength: int
) -> None:
    """Paint what the askers can see of one word's rows: each marker's own column, smeared sideways."""
    side, half, across = rules.side, rules.side >> 1, 2 * rules.communication + 1
    first, last, in_view = side, 0, 0
    for asker in range(len(askers)):
        at = askers[asker], _at(lane)
        column = half - group.x[at]
        first, last = column if column < first else first, column if column > last else last
        in_view |= canvas.spans[_VIEW, word, _at(half - group.y[at])]
    if not in_view:
        return
    columns, margin = canvas.marked[word], rules.communication + rules.observation
    first, stop = side + first - margin, side + last + margin + 1
    for column in range(first, stop):
        columns[_at(column)] = 0
    for agent in range(rules.agents):
        at = _at(agent), _at(lane)
        rows = canvas.spans[_MARK, word, _at(half - group.y[at])] & -((group.news[at] & strength) != 0)
        for copy in range(3):
            columns[_at(copy * side + half - group.x[at])] |= rows
    smeared = 1
    while smeared < across:
        shift = smeared if 2 * smeared <= across else across - smeared
        smeared += shift
        for column in range(first, stop + 1 - smeared, BURST):
            overlay(columns, column, column + shift)
    # Evil's block takes no marks. Nor does Good's, but no agent that asks can see it.
    harmless = ~canvas.spans[_BLOCK, word, _at(half + rules.evil_y - side * (half + rules.evil_y >= side))]
    for copy in range(3):
        for line in range(-1, 2):
            columns[_at(copy * side + half + rules.evil_x + line - rules.communication)] &= harmless


@inlined
def _answer(group: Group, canvas: Canvas, rules: KernelRules, lane: int, askers: Table) -> None:
    """Move each asker toward a marked cell in its view, if there is one."""
    half, sight = rules.side >> 1, rules.observation
    for asker in range(len(askers)):
        at = askers[asker], _at(lane)
        column, row = rules.side + half - group.x[at] - rules.communication, half - group.y[at]
        left = _count(canvas, column - sight, sight, _VIEW, row)
        level = _count(canvas, column, 1, _VIEW, row)
        total = left + level + _count(canvas, column + 1, sight, _VIEW, row)
        if total:
            rank = (group.dice[at] & 0xFFFFFFFF) * total >> 32
            back, forth = rank < left, rank >= left + level
            rank -= (not back) * left + forth * level
            first, columns = column + forth - back * sight, sight if back or forth else 1
            up = rank < _count(canvas, first, columns, _ABOVE, row)
            down = rank >= _count(canvas, first, columns, _NOT_BENEATH, row)
            group.move_x[at], group.move_y[at], group.asking[at] = forth - back, down - up, 0


@inlined
def _count(canvas: Canvas, first: int, columns: int, span: np.intp, row: int) -> int:
    """Count the marked cells in some columns that lie within a span of rows."""
    cells = 0
    for word in range(len(canvas.marked)):
        rows = canvas.spans[span, word, _at(row)]
        for column in range(first, first + columns) if rows else range(0):
            cells += ones(canvas.marked[word, _at(column)] & rows)
    return cells
