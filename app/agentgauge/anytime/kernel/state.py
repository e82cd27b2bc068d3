"""Defines the arrays that the kernel works in. Python allocates them, so compiled code never has to."""

from typing import NamedTuple, get_args

import numpy as np

from agentgauge.anytime.kernel.compiling import inlined
from agentgauge.anytime.kernel.lanes import WIDTH, Lanes, Table
from agentgauge.anytime.world import Cell, Leader, Mode, evil_offset

STIGMERGY, DIRECT, IMITATION, ISOLATED, ORACLE, RANDOM = range(len(get_args(Mode)))
ORACLE_LEADER, RANDOM_LEADER, ADVERSARY_LEADER = range(len(get_args(Leader)))

# A body's news has a bit for each cell of the 3 × 3 block around Good: bit 3 * column + row.
# Whoever knows the middle cell has no use for the others.
GOOD = 1 << 4
BLOCK_CELLS = 9


class KernelRules(NamedTuple):
    mode: int
    leader: int
    relay: bool
    side: int
    agents: int
    bodies: int
    iterations: int
    observation: int
    communication: int
    evil_x: int
    evil_y: int

    @classmethod
    def of(cls, cell: Cell) -> "KernelRules":
        mode, leader = get_args(Mode).index(cell.mode), get_args(Leader).index(cell.leader)
        sizes = cell.side, cell.agents, cell.bodies, cell.iterations, cell.observation, cell.communication
        return cls(mode, leader, cell.relay, *sizes, *evil_offset(cell.side))


class Group(NamedTuple):
    """Holds the bodies of WIDTH repeats, as (bodies, WIDTH) tables.

    `x` and `y` are the shorter way from a body to Good. With Good at the origin, the rewards never move.
    `untold` is news that a body has yet to pass on, and `asking` masks the agents that may see a mark.
    """

    x: Table
    y: Table
    move_x: Table
    move_y: Table
    news: Table
    untold: Table
    asking: Table
    dice: Table

    @classmethod
    def of(cls, cell: Cell) -> "Group":
        shape = (cell.bodies, WIDTH)
        return cls._make([*np.zeros((7, *shape), dtype=np.int16), np.zeros(shape, dtype=np.int32)])


# Measures ways and distances on the torus.


@inlined
def wrap(way: Lanes, side: int) -> Lanes:
    """Return the shorter way round, forwards on a tie, for a way of less than one and a half sides."""
    return way - ((way > side >> 1) & side) + ((way < -((side - 1) >> 1)) & side)


@inlined
def around(place: Lanes, side: int) -> Lanes:
    """Return `place % side`, for a place less than one side out of range."""
    return place + ((place < 0) & side) - ((place >= side) & side)


@inlined
def apart(way: Lanes, side: int) -> Lanes:
    """Return the distance that a way of at most one side covers."""
    return min(abs(way), side - abs(way))


@inlined
def sign(way: Lanes) -> Lanes:
    return min(max(way, -1), 1)
