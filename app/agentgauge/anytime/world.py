"""Defines the test's terms: a torus on which Good and Evil move, and the agents that are tried on it."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

Mode = Literal["stigmergy", "direct", "imitation", "isolated", "oracle", "random"]
# A user's policy plays as two more modes: as it is, and with its links cut.
AnyMode = Literal[Mode, "policy", "unlinked"]
Leader = Literal["oracle", "random", "adversary"]
# An episode's total is the reward of all its agents, counted in halves so that it is whole.
Totals = NDArray[np.int32]

# Raise this whenever a rule or a random stream changes: repeats of two versions must never be mixed.
KERNEL_VERSION = 1
SMALLEST_SIDE = 6
# Up to these, places fit in 16 bits and an episode's total in 32, whatever the settings allow.
LARGEST_SIDE, MOST_AGENTS, MOST_ITERATIONS = 5_000, 10_000, 100_000

MODE_TITLES: dict[AnyMode, str] = {
    "stigmergy": "stigmergy",
    "direct": "direct talk",
    "imitation": "imitation",
    "isolated": "isolated agents",
    "oracle": "the oracle",
    "random": "random moves",
    "policy": "the policy",
    "unlinked": "the policy with its links cut",
}
RANGE_TITLES = {"observation": "sensor range", "communication": "radio range"}
TALKING_MODES: tuple[Mode, ...] = ("stigmergy", "direct", "imitation")
POLICY_MODES: tuple[AnyMode, ...] = ("policy", "unlinked")


@dataclass(frozen=True, slots=True)
class Cell:
    """Describes one square of a heatmap: everything about an episode but its luck."""

    mode: AnyMode
    side: int
    agents: int
    iterations: int
    observation: int
    communication: int
    relay: bool = False
    leader: Leader = "oracle"

    @property
    def bodies(self) -> int:
        """The agents, and after them the leader if there is one."""
        return self.agents + (self.mode == "imitation")

    @property
    def agent_steps(self) -> int:
        return self.agents * self.iterations


def widest_radius(side: int) -> int:
    return (side - 1) // 2


def evil_offset(side: int) -> tuple[int, int]:
    """Return where Evil is, counted from Good."""
    return side // 3, side // 2
