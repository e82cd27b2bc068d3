"""The command that sets a reader's own policy beside the built-in agents."""

import shlex

from agentgauge.anytime.budget import Budget
from agentgauge.anytime.plan import Plan
from agentgauge.anytime.planning import Wish, spelled

_FIRST_REPEATS = 128
_MOST_RANGES = 5


def policy_command(project: str, address: str, like: Plan | None = None) -> str:
    """With a plan to be `like`, the policy meets the same tasks and target, at a few of its ranges."""
    options = {"policy": "scout.py:Scout", **(_setting(like) if like else {}), "repeats": _FIRST_REPEATS}
    options |= {"project": project, "url": address, "token": "TOKEN"}
    words = (f"--{name} {shlex.quote(str(value))}" for name, value in options.items())
    relay = {None: "", True: " --relay", False: " --no-relay"}[like.relay if like else None]
    return f"agentgauge sweep {' '.join(words)}{relay}"


def _setting(plan: Plan) -> dict[str, object]:
    usual = Wish()
    unless_usual = {
        "agents": (spelled(plan.agents), str(usual.agents)),
        "side": (spelled(plan.sides), str(usual.side)),
        "iterations": (plan.iterations, usual.iterations),
        "seed": (plan.seed, usual.seed),
        "leader": (plan.leader, usual.leader),
    }
    options: dict[str, object] = {
        name: value for name, (value, default) in unless_usual.items() if value != default
    }
    options |= {"sensor-range": _few(plan.observation), "radio-range": _few(plan.communication)}
    return options | (_prices(plan.budget) if plan.budget else {})


def _prices(budget: Budget) -> dict[str, object]:
    figures = budget.target_score, budget.observation_cost, budget.communication_cost
    names = "target-score", "sensor-cost", "radio-cost"
    options: dict[str, object] = {name: f"{figure:.12g}" for name, figure in zip(names, figures, strict=True)}
    return options | ({"cost-per": "bit"} if budget.cost_per == "bit" else {})


def _few(ranges: tuple[int, ...]) -> str:
    """A policy is far slower than the kernel, so of many ranges it tries the 1st, 2nd, 4th, 8th and so on."""
    if len(ranges) > _MOST_RANGES:
        ranges = tuple(ranges[2**power - 1] for power in range(len(ranges).bit_length()))
    return ",".join(map(str, ranges))
