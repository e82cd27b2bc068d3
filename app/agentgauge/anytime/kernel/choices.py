"""Picks a body's move, without ever scanning its view.

The rules sort the steps toward all the best cells and take one at random. Only nine steps exist, so it
is enough to count the best cells that lie behind the body, level with it and ahead of it on each axis.
"""

from agentgauge.anytime.kernel.compiling import inlined
from agentgauge.anytime.kernel.lanes import Lanes, below, long, ones, short, where, which
from agentgauge.anytime.kernel.state import GOOD, KernelRules, apart, wrap
from agentgauge.anytime.tasks import SCRAMBLERS

# The bits of news for the first column of Good's block and for its first row.
COLUMN, ROW = 0b000_000_111, 0b001_001_001


@inlined
def roll(keys: Lanes, turn: int) -> Lanes:
    return _scramble(keys ^ _scramble(long(turn)))


@inlined
def _scramble(word: Lanes) -> Lanes:
    word = (word ^ word >> 16) * SCRAMBLERS[0]
    word = (word ^ word >> 13) * SCRAMBLERS[1]
    return word ^ word >> 16


@inlined
def look(x: Lanes, y: Lanes, side: int, radius: int) -> Lanes:
    """Return the news in a body's own view."""
    distance = max(abs(x), abs(y))
    news = (distance <= radius) & GOOD
    at_the_edge = distance == radius + 1
    if which(at_the_edge):
        columns = rows = short(0)
        for line in range(3):
            columns |= (apart(x + (line - 1), side) <= radius) & (COLUMN << 3 * line)
            rows |= (apart(y + (line - 1), side) <= radius) & (ROW << line)
        news |= at_the_edge & columns & rows
    return news


@inlined
def step_by_rank(rank: Lanes, behind: Lanes, not_ahead: Lanes) -> tuple[Lanes, Lanes]:
    """Return the step on one axis toward the cell of this rank, and its rank among cells with the same step."""
    back, forth = rank < behind, rank >= not_ahead
    return back - forth, rank - where(forth, not_ahead, ~back & behind)


@inlined
def toward_news(x: Lanes, y: Lanes, news: Lanes, dice: Lanes, side: int) -> tuple[Lanes, Lanes]:
    """Return a step toward one of the cells in `news`."""
    left = right = up = down = short(0)
    for line in range(3):
        way_x, way_y = wrap(x + (line - 1), side), wrap(y + (line - 1), side)
        left |= (way_x < 0) & (COLUMN << 3 * line)
        right |= (way_x > 0) & (COLUMN << 3 * line)
        up |= (way_y < 0) & (ROW << line)
        down |= (way_y > 0) & (ROW << line)
    move_x, rank = step_by_rank(short(below(dice, ones(news))), ones(news & left), ones(news & ~right))
    news &= where(move_x < 0, left, where(move_x > 0, right, ~(left | right)))
    move_y, _ = step_by_rank(rank, ones(news & up), ones(news & ~down))
    return move_x, move_y


@inlined
def _lines_in_view(way: Lanes, side: int, radius: int) -> tuple[Lanes, Lanes, Lanes]:
    """Return how many of a block's three lines are in view: behind, level, and in all."""
    behind = level = seen = short(0)
    for line in range(3):
        to_line = wrap(way + (line - 1), side)
        in_view = (abs(to_line) <= radius) & 1
        behind += (to_line < 0) & in_view
        level += (to_line == 0) & 1
        seen += in_view
    return behind, level, seen


@inlined
def wander(x: Lanes, y: Lanes, dice: Lanes, rules: KernelRules) -> tuple[Lanes, Lanes]:
    """Return a step toward any cell in view outside Evil's block, for a body that sees nothing positive."""
    radius, across = rules.observation, 2 * rules.observation + 1
    left, level_x, columns = _lines_in_view(x + rules.evil_x, rules.side, radius)
    up, level_y, rows = _lines_in_view(y + rules.evil_y, rules.side, radius)
    if radius == 1:
        # Standing on Evil, it sees nothing but the block, of which only the middle is worse than the rest.
        trapped = columns * rows == 9
        left, columns = ~trapped & left, where(trapped, 1, columns)
        up, rows = ~trapped & up, where(trapped, 1, rows)
    behind = radius * across - long(left * rows)
    rank = below(dice, across * across - long(columns * rows))
    move_x, rank = step_by_rank(rank, behind, behind + (across - level_x * rows))
    width = where(move_x, radius, 1)
    blocked = where(move_x < 0, left, where(move_x > 0, columns - left - level_x, level_x))
    behind = where(move_x, long(radius * radius), radius) - blocked * up
    move_y, _ = step_by_rank(rank, behind, behind + (width - blocked * level_y))
    return move_x, move_y


@inlined
def any_move(dice: Lanes) -> tuple[Lanes, Lanes]:
    move_x, rank = step_by_rank(short(below(dice, 9)), short(3), short(6))
    return move_x, rank - 1
