"""Estimates roughly how long episodes take, in NumPy random draws: a unit that follows the machine's speed.

The figures are fitted to `python -m benchmarks anytime`. They size chunks and estimates, never results.
"""

import math
import time
from functools import cache

import numpy as np

from agentgauge.anytime.plan import HeatmapPlan, Plan

# The kernel plays this many repeats at a time, so fewer cost as much.
REPEATS_AT_ONCE = 16


def episode_draws(panel: HeatmapPlan) -> float:
    """Return the cost of an average episode of the panel."""
    per_agent, per_iteration = 1.0, 1.0
    if panel.mode == "stigmergy":
        reach = float(np.mean(panel.observation) + np.mean(panel.communication))
        per_agent += 2.0 * max(1.0, reach / 25) ** 1.5
    elif panel.mode in ("direct", "imitation"):
        per_agent += min(12.0, panel.agents / 60)
    return 500 + panel.plan.iterations * (per_iteration + per_agent * panel.agents)


def seconds(plan: Plan, threads: int, played: int = 0) -> float:
    """Return the time that the plan's repeats after the first `played` would take on this machine."""
    repeats = math.ceil((plan.repeats - played) / REPEATS_AT_ONCE) * REPEATS_AT_ONCE
    draws = repeats * sum(len(panel.rows) * episode_draws(panel) for panel in plan.panels)
    return draws * _draw_seconds() / threads


@cache
def _draw_seconds() -> float:
    generator, numbers = np.random.default_rng(0), np.empty(50_000)
    timings = []
    for _ in range(10):
        start = time.perf_counter()
        generator.random(out=numbers)
        timings.append(time.perf_counter() - start)
    return float(np.median(timings)) / len(numbers)
