"""Runs the anytime test: will a group of agents gain more from seeing further or from talking further?

`rules` says what happens in an episode, and `kernel` plays the same episodes fast. A `plan` names
the cells of a sweep, `running` plays its `chunks` on one of the `engines` and adds them to a
`tally`, and `analyses` reads the tally. `policies` puts users' own agents through the same episodes.
"""

from typing import TYPE_CHECKING

from agentgauge.anytime.policies.interface import MOVES, Inbox, Observation, Policy, Setting, step_toward

if TYPE_CHECKING:
    from agentgauge.anytime.policies.environment import parallel_env as parallel_env

# Without `parallel_env`, so that a star import works where PettingZoo is not installed.
__all__ = ["MOVES", "Inbox", "Observation", "Policy", "Setting", "step_toward"]


def __getattr__(name: str) -> object:
    if name == "parallel_env":
        from agentgauge.anytime.policies import environment

        return environment.parallel_env
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
