"""Plays one episode of a sweep again, to be watched. It is the very episode that was scored."""

from dataclasses import dataclass, replace

import numpy as np

from agentgauge.anytime.chunks import POLICY_STAYS_HOME
from agentgauge.anytime.tasks import complexity, draw_tasks
from agentgauge.anytime.world import POLICY_MODES, Cell, evil_offset
from agentgauge.errors import Conflict

MOST_PLACES = 250_000


@dataclass(frozen=True, slots=True)
class Episode:
    """Holds the world at each time from 0, as [x, y] places. `bodies` has the agents, then the leader if any.

    `rewards` has the agents' mean reward in each iteration. An episode too long to send is cut short,
    and then has no `score`.
    """

    cell: Cell
    repeat: int
    complexity: int
    score: float | None
    good: list[list[int]]
    evil: list[list[int]]
    bodies: list[list[list[int]]]
    rewards: list[float]


def replay(cell: Cell, seed: int, repeat: int) -> Episode:
    if cell.mode in POLICY_MODES:
        raise Conflict(POLICY_STAYS_HOME)
    from agentgauge.anytime import kernel

    shown = min(cell.iterations, MOST_PLACES // (cell.bodies + 2))
    good, bodies = kernel.trace(replace(cell, iterations=shown), seed, repeat)
    evil = (good + evil_offset(cell.side)) % cell.side
    ways = np.abs(bodies[1:, : cell.agents] - np.stack([good, evil])[:, 1:, None])
    near_good, near_evil = np.maximum(2 - np.minimum(ways, cell.side - ways).max(axis=-1), 0)
    halves = near_good - near_evil
    return Episode(
        cell=cell,
        repeat=repeat,
        complexity=complexity(draw_tasks(seed, range(repeat, repeat + 1), cell.side, 1).path(0)),
        score=float(halves.mean() / 2) if shown == cell.iterations else None,
        good=good.tolist(),
        evil=evil.tolist(),
        bodies=bodies.tolist(),
        rewards=(halves.mean(axis=1) / 2).tolist(),
    )
