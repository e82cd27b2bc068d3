"""Plays stigmergy, in which an agent that sees nothing positive picks among the marked cells in its view.

Most views miss the marks or lie wholly inside one, and either way the agent wanders as it would alone.
For the rest, the marked cells in view are counted from the marks' outline, so their area costs nothing.
"""

from agentgauge.anytime.kernel.choices import step_by_rank
from agentgauge.anytime.kernel.compiling import inlined
from agentgauge.anytime.kernel.lanes import Lanes, below, load, long, short, store, where, which
from agentgauge.anytime.kernel.outline import Outline, columns_past, on_evil, rows_of, trace_outline
from agentgauge.anytime.kernel.state import GOOD, Group, KernelRules, apart, around

_FAR = 16_000


@inlined
def follow_marks(group: Group, outline: Outline, rules: KernelRules) -> None:
    """Change the moves of the agents that wander, where they see marks: the strong ones, else the weak."""
    blind = short(0)
    for agent in range(rules.agents):
        store(group.asking, agent, load(group.news, agent) == 0)
        blind |= load(group.asking, agent)
    if not which(blind):
        return
    for strength in (GOOD, ~GOOD):
        lanes = _sift(group, rules, strength)
        if which(lanes):
            edges, spoiled = trace_outline(group, outline, rules, lanes & strength)
            for agent in range(rules.agents):
                if which(load(group.untold, agent)):
                    _answer(group, outline, rules, agent, edges, spoiled)


@inlined
def _sift(group: Group, rules: KernelRules, strength: int) -> Lanes:
    """Flag in `untold` the asking agents whose view may be partly marked. Returns a mask of their lanes."""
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
        return any_marks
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
    return lanes


@inlined
def _gap(point: Lanes, low: Lanes, high: Lanes, side: int) -> Lanes:
    """Return the distance from a point to an interval, on one axis."""
    return ((point < low) | (point > high)) & min(apart(point - low, side), apart(point - high, side))


@inlined
def _answer(
    group: Group, outline: Outline, rules: KernelRules, agent: int, edges: int, spoiled: Lanes
) -> None:
    """Move a flagged agent toward a marked cell in its view, if there is one."""
    side, sight, across = rules.side, rules.observation, 2 * rules.observation + 1
    column, row = (side >> 1) - load(group.x, agent), (side >> 1) - load(group.y, agent)
    first, after, top = around(column - sight, side), around(column + 1, side), around(row - sight, side)

    left = right = long(0)
    level = short(0)
    for edge in range(edges):
        rows = rows_of(outline, edge, top, across, side)
        left += long(rows) * columns_past(outline, edge, first, sight, side)
        right += long(rows) * columns_past(outline, edge, after, sight, side)
        level += rows & (column >= load(outline.column, edge))
    if which(spoiled):
        left -= on_evil(spoiled, first, short(sight), top, across, rules)
        level -= on_evil(spoiled, column, short(1), top, across, rules)
        right -= on_evil(spoiled, after, short(sight), top, across, rules)
    total = left + level + right
    found = load(group.untold, agent) & (total > 0)
    if not which(found):
        return
    move_x, rank = step_by_rank(below(load(group.dice, agent), total), left, left + level)

    first, width = where(move_x < 0, first, where(move_x, after, column)), where(move_x, sight, 1)
    above = not_beneath = long(0)
    for edge in range(edges):
        columns = long(columns_past(outline, edge, first, width, side))
        above += columns * rows_of(outline, edge, top, sight, side)
        not_beneath += columns * rows_of(outline, edge, top, sight + 1, side)
    if which(spoiled):
        above -= on_evil(spoiled, first, width, top, sight, rules)
        not_beneath -= on_evil(spoiled, first, width, top, sight + 1, rules)
    move_y, _ = step_by_rank(rank, above, not_beneath)

    store(group.move_x, agent, where(found, move_x, load(group.move_x, agent)))
    store(group.move_y, agent, where(found, move_y, load(group.move_y, agent)))
    store(group.asking, agent, load(group.asking, agent) & ~found)
