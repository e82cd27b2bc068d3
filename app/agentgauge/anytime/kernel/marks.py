"""Stigmergy: how an agent that sees nothing positive picks among the marked cells in its view.

Most views miss the marks or lie wholly inside one, and either way the agent wanders as it would alone.
Those are told apart for all repeats at once. For the rest, one repeat's marks are painted on a grid of
bits, on which the marked cells in a view can be counted 64 at a time.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from agentgauge.anytime.kernel.compiling import compiled, inlined
from agentgauge.anytime.kernel.geometry import apart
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
from agentgauge.anytime.kernel.state import GOOD, Group, Rules
from agentgauge.anytime.world import Cell, evil_offset
from agentgauge.records.arrays import Bools, Ints

_FAR = 16_000


class Canvas(NamedTuple):
    """A grid of bits, with Good at (side // 2, side // 2). Each column's rows are packed into words.

    `marked` and `harmless` are (words, columns), and hold the grid three times over so that no range of
    columns has to wrap. Column c stands at side + c - communication. `reach`, `above`, `level` and
    `beneath` are (words, side): for a body in each row, the rows of its mark and those of its view.
    """

    marked: Table
    harmless: Table
    reach: Table
    above: Table
    level: Table
    beneath: Table
    askers: Table

    @classmethod
    def of(cls, cell: Cell) -> "Canvas":
        sizes = cell.side, cell.observation, cell.communication
        side, sight, talk = sizes if cell.mode == "stigmergy" else (1, 1, 1)
        harmless = _harmless(side, talk)
        marked = np.zeros((len(harmless), 3 * side + BURST), dtype=np.int64)
        spans = (-talk, talk), (-sight, -1), (0, 0), (1, sight)
        askers = np.zeros(cell.agents + 1, dtype=np.uint64)
        return cls._make([marked, harmless, *(_rows(side, *span) for span in spans), askers])


def _packed(grid: Bools) -> Ints:
    """(lines, rows) of flags as (words, lines) of bits."""
    padded = np.pad(grid, ((0, 0), (0, -grid.shape[1] % 64)))
    return np.packbits(padded, axis=1, bitorder="little").view(np.int64).T.copy()


@lru_cache(maxsize=128)
def _rows(side: int, first: int, last: int) -> Ints:
    rows = np.arange(side, dtype=np.int16)
    return _packed((rows - rows[:, None] - first) % side <= last - first)


@lru_cache(maxsize=64)
def _harmless(side: int, shift: int) -> Ints:
    columns, rows = ((side // 2 + offset + np.arange(-1, 2)) % side for offset in evil_offset(side))
    grid = np.ones((side, side), dtype=np.bool_)
    grid[np.ix_(columns, rows)] = False
    return np.tile(np.roll(_packed(grid), -shift, axis=1), 3)


@compiled
def follow_marks(group: Group, canvas: Canvas, rules: Rules) -> None:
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
                _paint(group, canvas, rules, lane, strength)
                _answer(group, canvas, rules, lane)


@compiled
def _sift(group: Group, rules: Rules, strength: int) -> int:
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
    """The distance from a point to an interval, on one axis."""
    return ((point < low) | (point > high)) & min(apart(point - low, side), apart(point - high, side))


@inlined
def _at(index: int) -> np.uint64:
    """An index that is known not to be negative, which spares Numba the test for that."""
    return np.uint64(index)


@compiled
def _paint(group: Group, canvas: Canvas, rules: Rules, lane: int, strength: int) -> None:
    """Paint each marker's own column, then smear the columns sideways, twice as far with each pass."""
    side, half, across = rules.side, rules.side >> 1, 2 * rules.communication + 1
    margin = rules.communication + rules.observation
    for word in range(len(canvas.marked)):
        columns = canvas.marked[word]
        for column in range(len(columns)):
            columns[column] = 0
        for agent in range(rules.agents):
            marks = -((group.news[agent, _at(lane)] & strength) != 0)
            column, row = half - group.x[agent, _at(lane)], half - group.y[agent, _at(lane)]
            columns[_at(side + column)] |= canvas.reach[word, _at(row)] & marks
        for column in range(0, margin, BURST):
            overlay(columns, side - margin + column, 2 * side - margin + column)
            overlay(columns, 2 * side + column, side + column)
        smeared = 1
        while smeared < across:
            shift = smeared if 2 * smeared <= across else across - smeared
            smeared += shift
            for column in range(side - margin, 2 * side + margin + 1 - smeared, BURST):
                overlay(columns, column, column + shift)


@compiled
def _answer(group: Group, canvas: Canvas, rules: Rules, lane: int) -> None:
    """Move each flagged agent toward a marked cell in its view, if there is one."""
    half, sight, askers = rules.side >> 1, rules.observation, 0
    for body in range(rules.agents):
        canvas.askers[_at(askers)] = body
        askers += group.untold[body, _at(lane)] & 1
    for asker in range(askers):
        at = canvas.askers[asker], _at(lane)
        column, row = rules.side + half - group.x[at] - rules.communication, half - group.y[at]
        left = _count(canvas, column - sight, column, row)
        level = _count(canvas, column, column + 1, row)
        right = _count(canvas, column + 1, column + 1 + sight, row)
        total = left[2] + level[2] + right[2]
        if total:
            rank = (group.dice[at] & 0xFFFFFFFF) * total >> 32
            back, forth = rank < left[2], rank >= total - right[2]
            rank -= (not back) * left[2] + forth * level[2]
            above, not_beneath, _ = left if back else (right if forth else level)
            group.move_x[at], group.move_y[at] = forth - back, (rank >= not_beneath) - (rank < above)
            group.asking[at] = 0


@inlined
def _count(canvas: Canvas, first: int, stop: int, row: int) -> tuple[int, int, int]:
    """The marked cells in view in some columns: above `row`, not beneath it, and in all."""
    above = level = beneath = 0
    for word in range(len(canvas.marked)):
        for column in range(first, stop):
            cells = canvas.marked[word, _at(column)] & canvas.harmless[word, _at(column)]
            above += ones(cells & canvas.above[word, _at(row)])
            level += ones(cells & canvas.level[word, _at(row)])
            beneath += ones(cells & canvas.beneath[word, _at(row)])
    return above, above + level, above + level + beneath
