"""Defines what a policy is told, and what it answers. Every array's first axis is the episodes of a batch."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from agentgauge.records.arrays import Bools, Floats

Singles = NDArray[np.float32]

# Action a moves by MOVES[a], as (x, y). Action 4 stays put.
MOVES = np.array([(x, y) for x in (-1, 0, 1) for y in (-1, 0, 1)], dtype=np.int16)
MOVES.setflags(write=False)


def step_toward(offsets: ArrayLike) -> NDArray[np.int64]:
    """Return the actions that step toward cells at these (..., 2) offsets."""
    signs = np.sign(offsets).astype(np.int64)
    return np.asarray(3 * signs[..., 0] + signs[..., 1] + 4)


@dataclass(frozen=True, slots=True, eq=False)
class Setting:
    """Tells a policy that it is number `agent` of `agents`, from 0, in `episodes` separate episodes at once.

    `observation` and `communication` are the radii. `rng` is the agent's own, and follows the sweep's seed.
    """

    agent: int
    agents: int
    episodes: int
    side: int
    iterations: int
    observation: int
    communication: int
    rng: np.random.Generator


@dataclass(frozen=True, slots=True, eq=False)
class Observation:
    """Holds what an agent sees in one step.

    `view[episode, r + x, r + y]` is the reward at offset (x, y), for the observation radius r. `dice` (episodes) is
    uniform in [0, 1). The built-in agents break their ties with the same numbers.
    """

    step: int
    view: Singles
    dice: Floats


@dataclass(frozen=True, slots=True, eq=False)
class Inbox:
    """Says who is `linked` to the agent (episodes, agents), and what they said. It is not linked to itself.

    `offsets` (episodes, agents, 2) lead to them the shorter way round. Those and `messages`
    (episodes, agents, message_size) are zero wherever there is no link.
    """

    linked: Bools
    offsets: NDArray[np.int16]
    messages: Singles


class Policy(ABC):
    """Controls one agent. Each step calls `observe`, `speak`, `act` and `learn`, in that order.

    Every agent gets a new object for every batch of episodes. Batches run on several threads at once,
    so keep what changes on `self`.
    """

    message_size: int = 0

    def __init__(self, setting: Setting) -> None:
        self.setting = setting

    def observe(self, observation: Observation) -> None:
        """Take in what the agent sees. By default this keeps what is seen as `self.observation`."""
        self.observation = observation

    def speak(self) -> ArrayLike | None:
        """Return what the linked agents hear in this same step, as (episodes, message_size). None says zeros."""
        return None

    @abstractmethod
    def act(self, inbox: Inbox) -> ArrayLike:
        """Return a whole number from 0 to 8 for each episode: see `MOVES`."""

    def learn(self, rewards: Singles) -> None:  # noqa: B027
        """Take in what that move earned in each episode."""
