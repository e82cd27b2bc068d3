"""Turns what a user asks for into a plan, or says why it cannot be run."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import TypeVar, get_args

from agentgauge.anytime.budget import Budget
from agentgauge.anytime.plan import Plan
from agentgauge.anytime.world import (
    KERNEL_VERSION,
    LARGEST_SIDE,
    MOST_AGENTS,
    MOST_ITERATIONS,
    POLICY_MODES,
    RANGE_TITLES,
    SMALLEST_SIDE,
    TALKING_MODES,
    Leader,
    Mode,
    widest_radius,
)
from agentgauge.errors import BadInput, Conflict, TooLarge
from agentgauge.records.limits import Limits
from agentgauge.wording import count, listing, nearest, quoted

PAPER_SIDE, PAPER_AGENTS = 50, 20
DEFAULT_REPEATS = 1_000
DEFAULT_REPEATS_TO_TARGET = 100_000
MOST_REPEATS = 1_000_000
MOST_EPISODES = 200_000_000
MOST_CELLS = 50_000
MOST_PANELS = 120
# A policy runs in NumPy, far slower than the kernel, so by default it tries only these.
POLICY_RADII = (1, 2, 4, 8)
# JavaScript reads larger whole numbers wrongly.
LARGEST_SEED = 2**53 - 1

Numbers = str | int | Sequence[int]
Word = TypeVar("Word", bound=str)

_LONGEST_LIST = 20_000
_STRETCH = re.compile(r"\s*([0-9]{1,9})\s*(?:[-–]\s*([0-9]{1,9})\s*)?")


@dataclass(frozen=True, slots=True)
class SweepRequest:
    """Describes a sweep as it was asked for. The defaults are the paper's experiment, with all radii that fit."""

    modes: Sequence[str] = TALKING_MODES
    side: Numbers = PAPER_SIDE
    agents: Numbers = PAPER_AGENTS
    observation: Numbers | None = None
    communication: Numbers | None = None
    iterations: int = 200
    repeats: int | None = None
    target_se: float | None = None
    seed: int = 0
    relay: bool | None = None
    leader: str = "oracle"
    policy: str | None = None
    budget: Budget | None = None


def make_plan(asked: SweepRequest, limits: Limits) -> Plan:
    modes = tuple(dict.fromkeys(_one_of(mode, get_args(Mode), "mode", "modes") for mode in asked.modes))
    if asked.policy is not None:
        modes = (*POLICY_MODES, *modes)
    if not modes:
        raise BadInput("Choose at least one mode.", field="modes")
    sides = _numbers(asked.side, "side", "The side", SMALLEST_SIDE, min(limits.sweep_side, LARGEST_SIDE))
    agents = _numbers(
        asked.agents, "agents", "The number of agents", 1, min(limits.sweep_agents, MOST_AGENTS)
    )
    if len(modes) * len(sides) * len(agents) > MOST_PANELS:
        raise TooLarge(
            f"That makes {len(modes) * len(sides) * len(agents):,} heatmaps, and a sweep may have "
            f"{MOST_PANELS}. Choose fewer sides or group sizes.",
            field="side" if len(sides) > len(agents) else "agents",
        )
    usual = range(1, sides[-1]) if asked.policy is None else POLICY_RADII
    plan = Plan(
        modes=modes,
        sides=sides,
        agents=agents,
        observation=_radii(asked.observation, "observation", sides, usual),
        communication=_radii(asked.communication, "communication", sides, usual),
        iterations=within(asked.iterations, "iterations", "The number of iterations", 1, MOST_ITERATIONS),
        repeats=1,
        target_se=None,
        seed=within(asked.seed, "seed", "The seed", 0, LARGEST_SEED),
        relay=asked.relay,
        leader=_one_of(asked.leader, get_args(Leader), "leader", "leader"),
        policy=asked.policy,
        budget=asked.budget,
    )
    cells = sum(len(panel.observation) * len(panel.communication) for panel in plan.panels)
    if cells > MOST_CELLS:
        raise TooLarge(
            f"That makes {cells:,} cells, and a sweep may have {MOST_CELLS:,}. "
            "Choose fewer sensor and radio ranges, such as 1,2,4,8,16.",
            field="observation",
        )
    return with_goal(plan, asked.repeats, asked.target_se, limits)


def with_goal(plan: Plan, repeats: int | None, target_se: float | None, limits: Limits) -> Plan:
    """Return the same cells, played `repeats` times in all, or only until every one has reached `target_se`."""
    check_version(plan)
    if target_se is not None and not 0 < target_se <= 1:
        raise BadInput(
            f"The target standard error must be above 0 and at most 1, such as 0.002, not {target_se:g}.",
            field="target_se",
        )
    steps = agent_steps(plan, 1)
    room = min(limits.sweep_agent_steps // steps, MOST_EPISODES // plan.rows)
    if repeats is None:
        repeats = DEFAULT_REPEATS if target_se is None else max(1, min(room, DEFAULT_REPEATS_TO_TARGET))
    if within(repeats, "repeats", "The number of repeats", 1, MOST_REPEATS) > room:
        raise TooLarge(
            f"That makes {steps * repeats:,} agent-steps in {plan.rows * repeats:,} episodes, and the limits are "
            f"{limits.sweep_agent_steps:,} and {MOST_EPISODES:,}. "
            + (
                f"These cells allow {room:,} repeats."
                if room
                else "Choose fewer cells, agents or iterations."
            ),
            field="repeats",
        )
    return replace(plan, repeats=repeats, target_se=target_se)


def check_version(plan: Plan) -> None:
    if plan.kernel_version != KERNEL_VERSION:
        raise Conflict(
            f"This sweep was played by version {plan.kernel_version} of the kernel, and this is version "
            f"{KERNEL_VERSION}. Its results stand, but its episodes cannot be played here. Start a new sweep."
        )


def agent_steps(plan: Plan, repeats: int) -> int:
    return repeats * plan.iterations * sum(len(panel.rows) * panel.agents for panel in plan.panels)


def spelled(numbers: Sequence[int]) -> str:
    """Write ascending numbers as they would be typed: `1-4,8`."""
    stretches = (
        [n for _, n in run] for _, run in groupby(enumerate(numbers), lambda pair: pair[1] - pair[0])
    )
    return ",".join(f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in stretches)


def described(plan: Plan) -> str:
    """Return the plan's setting in a line."""
    sides, agents = (spelled(sizes).replace(",", ", ") for sizes in (plan.sides, plan.agents))
    parts = [
        f"Side {sides}",
        count(plan.agents[0], "agent") if len(plan.agents) == 1 else f"{agents} agents",
        count(plan.iterations, "iteration"),
        f"seed {plan.seed}",
    ]
    if plan.relay is not None:
        parts.append("with relay" if plan.relay else "without relay")
    if "imitation" in plan.modes:
        parts.append(f"{plan.leader} leader")
    return " · ".join(filter(None, [plan.policy and f"Policy {plan.policy}", *parts]))


def _one_of(word: str, known: Sequence[Word], noun: str, field: str) -> Word:
    for choice in known:
        if choice == word:
            return choice
    hint = nearest(word, known) or f" Choose {listing(known, last='or')}."
    raise BadInput(f"There is no {noun} {quoted(word)}.", hint=hint, field=field)


def within(value: int, field: str, what: str, least: int, most: int, why: str = "") -> int:
    if not least <= value <= most:
        raise BadInput(f"{what} must be from {least} to {most:,}{why}, not {value:,}.", field=field)
    return value


def _numbers(given: Numbers, field: str, what: str, least: int, most: int, why: str = "") -> tuple[int, ...]:
    if not isinstance(given, int) and len(given) > _LONGEST_LIST:
        raise TooLarge(f"{what} has too many values. Write a run of them like 1-24.", field=field)
    if isinstance(given, str):
        stretches = {_stretch(part, field, what) for part in given.split(",")}
    else:
        stretches = {(value, value) for value in ([given] if isinstance(given, int) else given)}
    if not stretches:
        raise BadInput(f"{what} needs at least one value.", field=field)
    found: list[int] = []
    for first, last in sorted(stretches):
        within(first, field, what, least, most, why)
        within(last, field, what, least, most, why)
        found.extend(range(max(first, found[-1] + 1) if found else first, last + 1))
    return tuple(found)


def _stretch(text: str, field: str, what: str) -> tuple[int, int]:
    match = _STRETCH.fullmatch(text)
    if match is None:
        raise BadInput(
            f"{what} cannot be {quoted(text.strip())}. Give whole numbers, like 8 or 6-12 or 8,16,24.",
            field=field,
        )
    first, last = int(match[1]), int(match[2] or match[1])
    if last < first:
        raise BadInput(f"{what} cannot run from {first} down to {last}. Write {last}-{first}.", field=field)
    return first, last


def _radii(
    given: Numbers | None, field: str, sides: tuple[int, ...], usual: Sequence[int]
) -> tuple[int, ...]:
    """Read and check the radii. Every one must fit the largest side, and some one the smallest."""
    if given is None:
        return tuple(radius for radius in usual if radius <= widest_radius(sides[-1]))
    what = f"The {RANGE_TITLES[field]} ({field} radius)"
    radii = _numbers(given, field, what, 1, widest_radius(sides[-1]), f" at side {sides[-1]}")
    within(radii[0], field, what, 1, widest_radius(sides[0]), f" at side {sides[0]}")
    return radii
