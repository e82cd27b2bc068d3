"""The command that sets a reader's own policy beside the built-in agents."""

import shlex

from agentgauge.anytime.budget import Budget
from agentgauge.anytime.plan import HeatmapPlan
from agentgauge.anytime.planning import SweepRequest
from agentgauge.anytime.world import POLICY_MODES

Options = list[tuple[str, object]]

_FIRST_REPEATS = 128
_MOST_RANGES = 5


def policy_command(project: str, address: str, like: HeatmapPlan | None = None) -> str:
    """Write the command that plays a reader's own policy.

    With a heatmap to be `like`, the policy meets its tasks, rivals and target, at a few of its ranges.
    """
    options = [("policy", "scout.py:Scout"), *(_setting(like) if like else []), ("repeats", _FIRST_REPEATS)]
    options += [("project", project), ("url", address), ("token", "TOKEN")]
    words = (f"--{name} {shlex.quote(str(value))}" for name, value in options)
    relay = {None: "", True: " --relay", False: " --no-relay"}[like.plan.relay if like else None]
    return f"agentgauge sweep {' '.join(words)}{relay}"


def _setting(panel: HeatmapPlan) -> Options:
    plan, usual = panel.plan, SweepRequest()
    given = {"agents": panel.agents, "side": panel.side} | {
        name: getattr(plan, name) for name in ("iterations", "seed", "leader")
    }
    return [
        *((name, value) for name, value in given.items() if value != getattr(usual, name)),
        *(("mode", mode) for mode in plan.modes if mode not in POLICY_MODES),
        ("sensor-range", _few(panel.observation)),
        ("radio-range", _few(panel.communication)),
        *(_prices(plan.budget) if plan.budget else []),
    ]


def _prices(budget: Budget) -> Options:
    return [
        *([] if budget.target_score is None else [("target-score", f"{budget.target_score:.12g}")]),
        ("sensor-cost", f"{budget.observation_cost:.12g}"),
        ("radio-cost", f"{budget.communication_cost:.12g}"),
        *([("cost-per", "bit")] if budget.cost_per == "bit" else []),
    ]


def _few(ranges: tuple[int, ...]) -> str:
    """Pick the ranges for a policy.

    A policy is far slower than the kernel, so of many ranges it tries the 1st, 2nd, 4th, 8th and so on.
    """
    if len(ranges) > _MOST_RANGES:
        ranges = tuple(ranges[2**power - 1] for power in range(len(ranges).bit_length()))
    return ",".join(map(str, ranges))
