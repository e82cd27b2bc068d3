"""Cuts a sweep's work into rounds and chunks, and estimates how long they take.

A round gives every cell some more repeats, so the whole heatmap shows early and then sharpens. A round
is cut into chunks of about a tenth of a second. The cuts depend on the plan alone.
"""

import math
import time
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np

from agentgauge.anytime.plan import HeatmapPlan, Plan
from agentgauge.anytime.policies import playing
from agentgauge.anytime.policies.interface import Policy
from agentgauge.anytime.world import KERNEL_VERSION, POLICY_MODES, Cell, Totals
from agentgauge.errors import Conflict
from agentgauge.records.arrays import Bools

_CHUNK_DRAWS = 40_000_000
_ROUND_WEIGHT = 2_000_000_000
# These bound memory: the episodes that wait for their round to end, and the places in a chunk's tasks.
_ROUND_EPISODES = 1_000_000
_CHUNK_PLACES = 200_000
# A policy pays Python's price once for a batch, however many episodes it holds, so its rounds are long.
_FIRST_POLICY_ROUND, _LONGEST_POLICY_ROUND = 128, 1_024
_BATCH_NUMBERS = 16_000_000

POLICY_STAYS_HOME = (
    "A server has only the results of a policy, and never runs its code. "
    "Play it again with `agentgauge sweep --policy`."
)


# The kernel plays this many repeats at a time, so fewer cost as much.
REPEATS_AT_ONCE = 16


class EpisodeBlock(NamedTuple):
    """Names a rectangle in the table of all episodes."""

    rows: range
    repeats: range


@dataclass(frozen=True, slots=True)
class Chunk:
    """Holds all that a worker needs to play a block."""

    block: EpisodeBlock
    cells: tuple[Cell, ...]
    seed: int
    kernel_version: int


def rounds(plan: Plan, played: int = 0) -> Iterator[range]:
    """Yield the rounds after the first `played` repeats. Each adds about half of what went before, up to a limit."""
    weight = sum(len(panel.rows) * _round_weight(panel) for panel in plan.panels)
    longest = min(_ROUND_WEIGHT / weight, _ROUND_EPISODES / plan.rows)
    start = 0
    while start < plan.repeats:
        if plan.policy is None:
            length = min(start / 2, longest)
        else:
            length = min(
                max(3 * start, _FIRST_POLICY_ROUND), _LONGEST_POLICY_ROUND, _ROUND_EPISODES / plan.rows
            )
        stop = min(plan.repeats, start + _whole_blocks(length))
        if stop > played:
            yield range(max(start, played), stop)
        start = stop


def _round_weight(panel: HeatmapPlan) -> float:
    """Return how much of a round an episode of the panel takes up.

    A sweep with a target standard error stops at the end of a round, so its scores depend on these
    figures. Unlike the estimates below, they may change only with KERNEL_VERSION.
    """
    per_agent = 1.0
    if panel.mode == "stigmergy":
        per_agent += 2.0 * max(1.0, _reach(panel) / 25) ** 1.5
    elif panel.mode in ("direct", "imitation"):
        per_agent += min(12.0, panel.agents / 60)
    return 500 + panel.plan.iterations * (1.0 + per_agent * panel.agents)


def chunks_of(plan: Plan, round_: range) -> Iterator[Chunk]:
    for panel in plan.panels:
        if panel.mode in POLICY_MODES:
            yield from _batches(panel, round_)
            continue
        episodes = _CHUNK_DRAWS / episode_draws(panel)
        places = panel.agents + 2 * plan.iterations
        length = min(len(round_), _whole_blocks(min(episodes, _CHUNK_PLACES / places)))
        height = max(1, int(episodes / max(length, REPEATS_AT_ONCE)))
        for start in range(0, len(round_), length):
            for top in range(0, len(panel.rows), height):
                block = EpisodeBlock(panel.rows[top : top + height], round_[start : start + length])
                yield Chunk(block, panel.cells[top : top + height], plan.seed, plan.kernel_version)


def play(chunk: Chunk, halt: Bools | None = None, policy: type[Policy] | None = None) -> Totals:
    """Play a chunk, and return its totals as (rows, repeats). This is what runs on a thread or on a Dask worker."""
    if chunk.kernel_version != KERNEL_VERSION:
        raise Conflict(
            f"A worker has version {KERNEL_VERSION} of the kernel, and the sweep needs version "
            f"{chunk.kernel_version}. Install the same AgentGauge on every machine."
        )
    if chunk.cells[0].mode in POLICY_MODES:
        if policy is None:
            raise Conflict(POLICY_STAYS_HOME)
        return np.stack(
            [playing.totals(policy, cell, chunk.seed, chunk.block.repeats, halt) for cell in chunk.cells]
        )
    from agentgauge.anytime import kernel

    return kernel.totals(chunk.cells, chunk.seed, chunk.block.repeats, halt)


def _batches(panel: HeatmapPlan, round_: range) -> Iterator[Chunk]:
    """Yield chunks of one cell each, with as many episodes as leave room for all views, links and paths."""
    plan = panel.plan
    for row, cell in zip(panel.rows, panel.cells, strict=True):
        numbers = cell.agents * (cell.agents + (2 * cell.observation + 1) ** 2) + 8 * (
            cell.side + cell.iterations
        )
        length = max(1, _BATCH_NUMBERS // numbers)
        for start in range(0, len(round_), length):
            block = EpisodeBlock(range(row, row + 1), round_[start : start + length])
            yield Chunk(block, (cell,), plan.seed, plan.kernel_version)


def _whole_blocks(repeats: float) -> int:
    return max(1, int(repeats) // REPEATS_AT_ONCE) * REPEATS_AT_ONCE


# Estimates roughly how long episodes take, in NumPy random draws: a unit that follows the machine's speed. The
# figures are fitted to `python -m benchmarks anytime`. They size chunks and estimates, never results.


def episode_draws(panel: HeatmapPlan) -> float:
    """Return the cost of an average episode of the panel.

    Talk is dear while the agents are still apart, which lasts longer on a wider grid, and where their
    ranges cover a fair share of it.
    """
    iterations = panel.plan.iterations
    apart, share = panel.side / (panel.side + iterations), _reach(panel) / panel.side
    talk = 0.0
    if panel.mode == "stigmergy":
        talk = 4 * math.log1p(panel.agents / 4) * min(1.0, 2 * share)
    elif panel.mode in ("direct", "imitation"):
        talk = max(0.0, math.sqrt(panel.agents) / 3 - 1) * min(1.0, 8 * share)
    return 500 + iterations * (1 + (1 + apart * talk) * panel.agents)


def _reach(panel: HeatmapPlan) -> float:
    return float(np.mean(panel.observation) + np.mean(panel.communication))


def estimated_seconds(plan: Plan, threads: int, played: int = 0) -> float:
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
