"""Measures ways and distances on the torus."""

from agentgauge.anytime.kernel.compiling import inlined
from agentgauge.anytime.kernel.lanes import Lanes


@inlined
def wrap(way: Lanes, side: int) -> Lanes:
    """Return the shorter way round, forwards on a tie, for a way of less than one and a half sides."""
    return way - ((way > side >> 1) & side) + ((way < -((side - 1) >> 1)) & side)


@inlined
def apart(way: Lanes, side: int) -> Lanes:
    """Return the distance that a way of at most one side covers."""
    return min(abs(way), side - abs(way))


@inlined
def sign(way: Lanes) -> Lanes:
    return min(max(way, -1), 1)
