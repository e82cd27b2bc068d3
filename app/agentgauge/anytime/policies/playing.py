"""Puts a policy through episodes, and says where it went wrong if it does."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from agentgauge.anytime.policies.arena import Arena
from agentgauge.anytime.policies.checks import BadAnswer, checked_actions, checked_messages
from agentgauge.anytime.policies.interface import Observation, Policy, Setting, Singles
from agentgauge.anytime.policies.loading import describe_error
from agentgauge.anytime.world import Cell, Totals
from agentgauge.errors import BadInput
from agentgauge.records.arrays import Bools


@dataclass(slots=True)
class _Turn:
    """Tracks whose code is running."""

    method: str = "__init__"
    agent: int = 0
    step: int = 0

    def of_each(self, method: str, agents: list[Policy]) -> Iterator[tuple[int, Policy]]:
        self.method = method
        for self.agent, policy in enumerate(agents):
            yield self.agent, policy


def totals(policy: type[Policy], cell: Cell, seed: int, repeats: range, halt: Bools | None = None) -> Totals:
    """Return each episode's summed reward in halves. Once `halt[0]` is set it soon returns, with nothing of use."""
    turn, summed = _Turn(), np.zeros(len(repeats), dtype=np.int32)
    try:
        for rewards in _steps(policy, Arena(cell, seed, repeats), turn):
            summed += (2 * rewards.sum(axis=0)).astype(np.int32)
            if halt is not None and halt[0]:
                break
    except (Exception, SystemExit) as error:
        raise BadInput(_blame(policy, cell, repeats, turn, error)) from error
    return summed


def _steps(policy: type[Policy], arena: Arena, turn: _Turn) -> Iterator[Singles]:
    """Yield each step's rewards, as (agents, episodes)."""
    cell, episodes, size = arena.cell, len(arena.keys), policy.message_size
    sizes = cell.agents, episodes, cell.side, cell.iterations, cell.observation, cell.communication
    agents = []
    for turn.agent, rng in enumerate(np.random.default_rng(arena.keys).spawn(cell.agents)):
        agents.append(policy(Setting(turn.agent, *sizes, rng)))
    messages = np.zeros((size, cell.agents, episodes), dtype=np.float32)
    actions = np.zeros((cell.agents, episodes), dtype=np.int64)
    for turn.step in range(cell.iterations):
        dice = arena.dice()
        for index, agent in turn.of_each("observe", agents):
            agent.observe(Observation(turn.step, arena.view(index), dice[index]))
        for index, agent in turn.of_each("speak", agents):
            messages[:, index] = checked_messages(agent.speak(), (episodes, size)).T
        inboxes = arena.inboxes(messages)
        for index, agent in turn.of_each("act", agents):
            actions[index] = checked_actions(agent.act(next(inboxes)), (episodes,))
        rewards = arena.move(actions)
        for index, agent in turn.of_each("learn", agents):
            # A copy, so that nothing a policy does to it can change the score.
            agent.learn(rewards[index].copy())
        yield rewards


def _blame(policy: type[Policy], cell: Cell, repeats: range, turn: _Turn, error: BaseException) -> str:
    if isinstance(error, BadAnswer) and error.episode is not None:
        repeats = repeats[error.episode : error.episode + 1]
    fault = f"gave {error}" if isinstance(error, BadAnswer) else f"raised {describe_error(error)}"
    which = f"repeat {repeats[0]}" if len(repeats) == 1 else f"repeats {repeats[0]} to {repeats[-1]}"
    links = "links cut" if cell.mode == "unlinked" else f"radio range {cell.communication}"
    return (
        f"{policy.__name__}.{turn.method}() failed for agent {turn.agent} at step {turn.step} "
        f"({which}, side {cell.side}, sensor range {cell.observation}, {links}). It {fault.rstrip('.')}."
    )
