"""Defines what a sweep is to play: its cells, and how many repeats of each."""

from dataclasses import dataclass
from functools import cached_property
from itertools import product

import numpy as np

from agentgauge.anytime.budget import Budget
from agentgauge.anytime.world import (
    KERNEL_VERSION,
    RANGE_TITLES,
    TALKING_MODES,
    AnyMode,
    Cell,
    Leader,
    widest_radius,
)
from agentgauge.errors import NotFound
from agentgauge.records.arrays import Ints
from agentgauge.wording import quoted


@dataclass(frozen=True)
class Plan:
    """Says what a sweep is to play.

    `planning.make_plan` makes a checked one. Each side takes those of the radii that fit it. With `relay` None each
    mode has its own default. With a `target_se`, `repeats` is the most to play. `policy` is only a label for the
    two policy modes: nothing is ever imported by it. The `budget` changes nothing that is played, and only says
    which ranges to look for in the results.
    """

    modes: tuple[AnyMode, ...]
    sides: tuple[int, ...]
    agents: tuple[int, ...]
    observation: tuple[int, ...]
    communication: tuple[int, ...]
    iterations: int
    repeats: int
    target_se: float | None
    seed: int
    relay: bool | None
    leader: Leader
    kernel_version: int = KERNEL_VERSION
    policy: str | None = None
    budget: Budget | None = None

    @cached_property
    def panels(self) -> tuple["HeatmapPlan", ...]:
        panels, first = [], 0
        for side, agents, mode in product(self.sides, self.agents, self.modes):
            observation, communication = (
                tuple(radius for radius in radii if radius <= widest_radius(side))
                for radii in (self.observation, self.communication)
            )
            panels.append(HeatmapPlan(self, mode, side, agents, observation, communication, first))
            first = panels[-1].rows.stop
        return tuple(panels)

    @property
    def target_score(self) -> float | None:
        return self.budget.target_score if self.budget else None

    @property
    def rows(self) -> int:
        """How many cells have to be played."""
        return self.panels[-1].rows.stop

    def panel(self, mode: str, side: int | None = None, agents: int | None = None) -> "HeatmapPlan":
        """Return the panel of a mode; by default that of the first side and group."""
        wanted = (mode, self.sides[0] if side is None else side, self.agents[0] if agents is None else agents)
        for panel in self.panels:
            if (panel.mode, panel.side, panel.agents) == wanted:
                return panel
        size = "at side {} with {} agents".format(*wanted[1:])
        raise NotFound(f"This sweep did not try the mode {quoted(mode)} {size}.", field="mode")


@dataclass(frozen=True, eq=False)
class HeatmapPlan:
    """Describes one heatmap. A radius that its mode ignores is played once, so squares may share a row of results."""

    plan: Plan
    mode: AnyMode
    side: int
    agents: int
    observation: tuple[int, ...]
    communication: tuple[int, ...]
    first_row: int

    @property
    def sees(self) -> bool:
        return self.mode not in ("oracle", "random")

    @property
    def talks(self) -> bool:
        return self.mode in (*TALKING_MODES, "policy")

    @property
    def _played(self) -> tuple[int, int]:
        return len(self.observation) if self.sees else 1, len(self.communication) if self.talks else 1

    @property
    def rows(self) -> range:
        return range(self.first_row, self.first_row + self._played[0] * self._played[1])

    @property
    def grid(self) -> Ints:
        """Each square's row, as (observation, communication)."""
        shape = len(self.observation), len(self.communication)
        return np.broadcast_to(np.array(self.rows).reshape(self._played), shape)

    def row_at(self, observation: int, communication: int) -> int:
        for name, radius, radii in (
            ("observation", observation, self.observation),
            ("communication", communication, self.communication),
        ):
            if radius not in radii:
                raise NotFound(f"This sweep did not try the {RANGE_TITLES[name]} {radius}.", field=name)
        return int(self.grid[self.observation.index(observation), self.communication.index(communication)])

    def cell(self, observation: int, communication: int) -> Cell:
        plan = self.plan
        relay = self.mode == "imitation" if plan.relay is None else plan.relay
        sizes = self.side, self.agents, plan.iterations, observation, communication
        return Cell(self.mode, *sizes, relay, plan.leader)

    @cached_property
    def cells(self) -> tuple[Cell, ...]:
        seen, heard = self._played
        return tuple(
            self.cell(*radii) for radii in product(self.observation[:seen], self.communication[:heard])
        )
