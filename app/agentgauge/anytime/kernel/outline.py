"""Describes the cells that stigmergy's marks cover by the upright edges of their outline.

Columns and rows count from 0, with Good at (side // 2, side // 2). An edge is a run of rows at one column,
with a sign. It adds its sign to those rows, from its column to the last, and all edges together leave 1 on
a marked cell and 0 on any other.

Marks are squares of one size, so another mark can hide only the top or the bottom of a mark's side. What
is left of each side is therefore one edge, whatever the overlaps. A mark that runs past the last column
starts again at the seam, in column 0, with a third edge.
"""

from typing import NamedTuple

import numpy as np

from agentgauge.anytime.kernel.choices import COLUMN, ROW
from agentgauge.anytime.kernel.compiling import inlined
from agentgauge.anytime.kernel.lanes import WIDTH, Lanes, Table, load, long, ones, short, store, where, which
from agentgauge.anytime.kernel.state import Group, KernelRules, around
from agentgauge.anytime.world import Cell

# A mark's corner is packed as column * 2 ** 16 + row, and this is above every corner.
_NO_CORNER = 2**30
_LEFT, _RIGHT, _SEAM = range(3)


class Outline(NamedTuple):
    """Holds the marks and the edges of WIDTH repeats, as tables of WIDTH columns.

    `corners` has a row for each agent. `mark_column` and `mark_row` list the top left cells of the distinct
    marks, and `marked` masks the lanes whose list is that long. The other four list the edges.
    """

    corners: Table
    mark_column: Table
    mark_row: Table
    marked: Table
    column: Table
    top: Table
    height: Table
    sign: Table

    @classmethod
    def of(cls, cell: Cell) -> "Outline":
        marks = cell.agents if cell.mode == "stigmergy" else 0
        lists = np.zeros((7, 3 * marks + 1, WIDTH), dtype=np.int16)
        return cls._make([np.zeros((marks, WIDTH), dtype=np.int32), *lists])


@inlined
def trace_outline(group: Group, outline: Outline, rules: KernelRules, strength: Lanes) -> tuple[int, Lanes]:
    """List the edges of the marks of the agents whose news has a bit of `strength`.

    Returns the length of the longest list, and a bit for each cell of Evil's block that the marks cover.
    """
    side, across = rules.side, 2 * rules.communication + 1
    marks = _list_marks(group, outline, rules, strength)
    edges, counts, spoiled = 0, short(0), short(0)
    for mark in range(marks):
        marked = load(outline.marked, mark)
        column, row = load(outline.mark_column, mark), load(outline.mark_row, mark)
        spoiled |= marked & _evil_within(column, short(across), row, across, rules)
        wraps = marked & (column > side - across)
        columns = column, column + across - (wraps & side), short(0)
        for kind in range(3 if which(wraps) else 2):
            top, bottom = _exposed(outline, rules, marks, mark, kind)
            height = (wraps if kind == _SEAM else marked) & max(bottom - top, 0)
            if which(height):
                edge = columns[kind], around(row + top, side), height, -1 if kind == _RIGHT else 1
                _append(outline, edges, counts, edge)
                counts += (height > 0) & 1
                edges += which(counts > edges) != 0
    return edges, spoiled


@inlined
def _list_marks(group: Group, outline: Outline, rules: KernelRules, strength: Lanes) -> int:
    """List each lane's distinct marks by column. They are few, because agents that meet stay together."""
    side, to_corner = rules.side, (rules.side >> 1) - rules.communication
    markers, least = 0, long(_NO_CORNER)
    for agent in range(rules.agents):
        marks = load(group.news, agent) & strength
        if which(marks):
            column = around(to_corner - load(group.x, agent), side)
            row = around(to_corner - load(group.y, agent), side)
            corner = where(marks, long(column) * 2**16 + row, _NO_CORNER)
            store(outline.corners, markers, corner)
            markers, least = markers + 1, min(least, corner)
    listed = 0
    while which(least < _NO_CORNER):
        store(outline.mark_column, listed, least >> 16)
        store(outline.mark_row, listed, least)
        store(outline.marked, listed, least < _NO_CORNER)
        listed, last, least = listed + 1, least, long(_NO_CORNER)
        for marker in range(markers):
            corner = load(outline.corners, marker)
            least = min(least, where(corner > last, corner, _NO_CORNER))
    return listed


@inlined
def _exposed(outline: Outline, rules: KernelRules, marks: int, mark: int, kind: int) -> tuple[Lanes, Lanes]:
    """Return the first row of a mark's side that no other mark hides, and the row past the last.

    Marks are listed by column, so those that can hide a left side come just before it, around the torus,
    and those that can hide a right side just after. That order also settles ties within a column.
    """
    side, across = rules.side, 2 * rules.communication + 1
    column, row = load(outline.mark_column, mark), load(outline.mark_row, mark)
    top, bottom = short(0), load(outline.marked, mark) & across
    direction = 1 if kind == _RIGHT else -1
    for steps in range(1, mark + 1 if kind == _SEAM else marks):
        other = mark + direction * steps
        laps = (other >= marks) - (other < 0)
        other -= laps * marks
        other_column, marked = load(outline.mark_column, other), load(outline.marked, other)
        near = (
            other_column > side - across
            if kind == _SEAM
            else abs(other_column + laps * side - column) < across
        )
        if not which((near | ~marked) & (top < bottom)):
            break
        hides, drop = near & marked, load(outline.mark_row, other) - row
        drop += (drop < 0) & side
        top, bottom = max(top, hides & (drop + (across - side))), min(bottom, where(hides, drop, across))
    return top, bottom


@inlined
def _append(outline: Outline, edges: int, counts: Lanes, edge: tuple[Lanes, Lanes, Lanes, int]) -> None:
    """Write an edge at the end of each lane's list. An edge of no height adds nothing, so it pads a list."""
    column, top, height, sign = edge
    store(outline.height, edges, 0)
    for place in range(edges, -1, -1):
        here = counts == place
        store(outline.column, place, where(here, column, load(outline.column, place)))
        store(outline.top, place, where(here, top, load(outline.top, place)))
        store(outline.height, place, where(here, height, load(outline.height, place)))
        store(outline.sign, place, where(here, sign, load(outline.sign, place)))
        if not which((counts < place) & height):
            return


@inlined
def rows_of(outline: Outline, edge: int, first: Lanes, rows: int, side: int) -> Lanes:
    """Return how many of the `rows` rows from `first` on an edge has, with its sign."""
    top = load(outline.top, edge) - first
    top += (top < 0) & side
    bottom = top + load(outline.height, edge)
    return (max(min(bottom, rows) - top, 0) + min(max(bottom - side, 0), rows)) * load(outline.sign, edge)


@inlined
def columns_past(outline: Outline, edge: int, first: Lanes, columns: Lanes, side: int) -> Lanes:
    """Return how many of the `columns` columns from `first` on are an edge's own or a later one."""
    column, stop = load(outline.column, edge), first + columns
    return max(min(stop, side) - max(first, column), 0) + max(stop - side - column, 0)


@inlined
def on_evil(
    spoiled: Lanes, column: Lanes, width: Lanes, row: Lanes, height: int, rules: KernelRules
) -> Lanes:
    """Return how many cells of a rectangle the outline counts though they are Evil's, which take no mark."""
    return ones(spoiled & _evil_within(column, width, row, height, rules))


@inlined
def _evil_within(column: Lanes, width: Lanes, row: Lanes, height: int, rules: KernelRules) -> Lanes:
    """Return a bit for each cell of Evil's block that lies in a rectangle."""
    side, columns, rows = rules.side, short(0), short(0)
    for line in range(3):
        before = (side >> 1) + line - 1
        columns |= (around(before + rules.evil_x - column, side) < width) & (COLUMN << 3 * line)
        rows |= (around(before + rules.evil_y - row, side) < height) & (ROW << line)
    return columns & rows
