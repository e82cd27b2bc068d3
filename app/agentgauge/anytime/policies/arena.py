"""Simulates the world of `anytime.rules` in NumPy, for many episodes at once, with the moves left to the caller.

Episodes are the last axis of its own arrays, so that NumPy's inner loops are long.
"""

from collections.abc import Iterator
from functools import lru_cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from agentgauge.anytime.policies.interface import MOVES, Inbox, Singles
from agentgauge.anytime.rules import Torus
from agentgauge.anytime.tasks import Places, draw_tasks, rolls
from agentgauge.anytime.world import Cell
from agentgauge.records.arrays import Bools, Floats


class Arena:
    """Simulates some repeats of a cell, on the tasks that every cell meets. `places` is (2, agents, episodes)."""

    def __init__(self, cell: Cell, seed: int, repeats: range) -> None:
        tasks = draw_tasks(seed, repeats, cell.side, cell.agents)
        self.cell, self.keys, self.step = cell, tasks.keys, 0
        self.places: Places = np.ascontiguousarray(tasks.starts[:, : cell.agents].T)
        self._goods = tasks.goods(cell.iterations).T % cell.side
        self._views = _views_around_good(cell.side, cell.observation)
        self._from_good = (self.places - self.good[:, None]) % cell.side

    @property
    def good(self) -> Places:
        """Where Good is, as (2, episodes)."""
        return self._goods[:, self.step]

    def view(self, agent: int) -> Singles:
        return np.asarray(self._views[self._from_good[0, agent], self._from_good[1, agent]])

    def dice(self) -> Floats:
        """Return this step's tie-breaks, as (agents, episodes)."""
        turns = self.step * (self.cell.agents + 1) + np.arange(self.cell.agents, dtype=np.uint32)
        return rolls(self.keys, turns[:, None]) / 2**32

    def inboxes(self, messages: Singles) -> Iterator[Inbox]:
        """Yield what each agent in turn hears of the finite `messages` (message_size, agents, episodes)."""
        side = np.int16(self.cell.side)
        ways = self.places[:, None] - self.places[:, :, None]
        ways += side * (ways <= side // 2 - side)
        ways -= side * (ways > side // 2)
        for agent, linked in enumerate(self._links(ways)):
            yield Inbox(linked.copy().T, (ways[:, agent] * linked).T, (messages * linked).T)

    def move(self, actions: NDArray[np.int64]) -> Singles:
        """Take the (agents, episodes) actions, let Good move, and return what each agent earns."""
        side, centre = self.cell.side, self.cell.observation
        self.places = (self.places + MOVES.T.take(actions, axis=1)) % side
        self.step += 1
        self._from_good = (self.places - self.good[:, None]) % side
        return np.asarray(self._views[self._from_good[0], self._from_good[1], centre, centre])

    def _links(self, ways: Places) -> Bools:
        """Return who is linked to whom, as (listener, speaker, episodes)."""
        if self.cell.mode == "unlinked":
            return np.zeros(ways.shape[1:], dtype=np.bool_)
        linked: Bools = np.abs(ways).max(axis=0) <= self.cell.communication
        everyone = range(self.cell.agents)
        # Warshall's closure: after each turn, a chain may also pass through that agent.
        for through in everyone if self.cell.relay else ():
            linked |= linked[:, through, None] & linked[through]
        linked[everyone, everyone] = False
        return linked


@lru_cache(maxsize=8)
def _views_around_good(side: int, radius: int) -> Singles:
    """Return the view from each offset to Good, as (x, y, width, width). Evil keeps its offset, so none changes."""
    grid = np.zeros((side, side), dtype=np.float32)
    for place, reward in Torus(side).rewards((0, 0)).items():
        grid[place] = reward
    return sliding_window_view(np.pad(grid, radius, mode="wrap"), (2 * radius + 1, 2 * radius + 1))
