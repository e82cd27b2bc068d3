"""A NumPy policy in a sweep, beside the same policy stepped through the PettingZoo environment."""

import threading
import time
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

import numpy as np

from agentgauge.anytime import Inbox, Observation, Policy, Setting, parallel_env
from agentgauge.anytime.engines import open_engine
from agentgauge.anytime.planning import SweepRequest, agent_steps, make_plan
from agentgauge.anytime.policies.interface import Singles
from agentgauge.anytime.policies.loading import load_policy
from agentgauge.anytime.running import SweepProgress, run
from agentgauge.records.limits import Limits
from benchmarks.measure import Figure, best_of

EXAMPLES = Path(__file__).parents[1] / "examples" / "policies"
SIDE, AGENTS, ITERATIONS, SEEING, TALKING = 50, 20, 200, 2, 8


def measure() -> Iterable[Figure]:
    for given in ("talking.py:Caller", "learning.py:QLearner"):
        loaded = load_policy(str(EXAMPLES / given))
        name, policy = loaded.name, loaded.policy
        batched = batched_seconds(name, policy)
        looped = best_of(lambda: through_pettingzoo(policy), 3, time.process_time) / (AGENTS * ITERATIONS)  # noqa: B023
        yield Figure(
            f"Agent-steps a second of {policy.__name__}, batched against the PettingZoo loop",
            looped / batched,
            at_least=20,
            detail=f"{1e6 * batched:.2f} µs against {1e6 * looped:.0f} µs for an agent-step",
        )


def batched_seconds(name: str, policy: type[Policy]) -> float:
    """CPU time for each agent-step of a sweep of 1,000 repeats, with its rounds, checks and tally."""
    wish = SweepRequest([], SIDE, AGENTS, SEEING, TALKING, ITERATIONS, policy=name)
    plan = replace(make_plan(wish, Limits()), modes=("policy",))

    def play() -> None:
        with open_engine(1, policy=policy) as engine:
            for _ in run(SweepProgress(plan), engine, threading.Event()):
                pass

    return best_of(play, 2, time.process_time) / agent_steps(plan, plan.repeats)


def through_pettingzoo(policy: type[Policy]) -> None:
    """One episode, as a batch of one."""
    rng, step = np.random.default_rng(0), 0

    def speak(name: str, view: Singles) -> Singles | None:
        agents[name].observe(Observation(step, view[None], rng.random(1)))
        said = agents[name].speak()
        return None if said is None else np.asarray(said)[0]

    env = parallel_env(
        side=SIDE,
        agents=AGENTS,
        iterations=ITERATIONS,
        observation=SEEING,
        communication=TALKING,
        speak=speak,
        message_size=policy.message_size,
    )
    agents = {
        name: policy(Setting(index, AGENTS, 1, SIDE, ITERATIONS, SEEING, TALKING, rng))
        for index, name in enumerate(env.possible_agents)
    }
    seen, _ = env.reset(seed=0)
    while env.agents:
        inboxes = {
            name: Inbox(own["linked"][None] > 0, own["offsets"][None], own["messages"][None])
            for name, own in seen.items()
        }
        step += 1
        seen, rewards, *_ = env.step({name: np.asarray(agents[name].act(inboxes[name]))[0] for name in seen})
        for name, reward in rewards.items():
            agents[name].learn(np.array([reward], dtype=np.float32))
