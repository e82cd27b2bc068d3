"""A sweep's work, cut up.

A round gives every cell some more repeats, so the whole heatmap shows early and then sharpens. A round
is cut into chunks of about a tenth of a second. The cuts depend on the plan alone.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from agentgauge.anytime.cost import REPEATS_AT_ONCE, episode_draws
from agentgauge.anytime.plan import Plan
from agentgauge.anytime.world import KERNEL_VERSION, Cell, Totals
from agentgauge.errors import Conflict
from agentgauge.records.arrays import Bools

_CHUNK_DRAWS = 40_000_000
_ROUND_DRAWS = 2_000_000_000
# These bound memory: the episodes that wait for their round to end, and the places in a chunk's tasks.
_ROUND_EPISODES = 1_000_000
_CHUNK_PLACES = 200_000


class Block(NamedTuple):
    """A rectangle in the table of all episodes."""

    rows: range
    repeats: range


@dataclass(frozen=True, slots=True)
class Chunk:
    """All that a worker needs to play a block."""

    block: Block
    cells: tuple[Cell, ...]
    seed: int
    kernel_version: int


def rounds(plan: Plan, played: int = 0) -> Iterator[range]:
    """The rounds after the first `played` repeats. Each adds about half of what went before, up to a limit."""
    draws = sum(len(panel.rows) * episode_draws(panel) for panel in plan.panels)
    longest = min(_ROUND_DRAWS / draws, _ROUND_EPISODES / plan.rows)
    start = 0
    while start < plan.repeats:
        stop = min(plan.repeats, start + _whole_blocks(min(start / 2, longest)))
        if stop > played:
            yield range(max(start, played), stop)
        start = stop


def chunks_of(plan: Plan, round_: range) -> Iterator[Chunk]:
    for panel in plan.panels:
        episodes = _CHUNK_DRAWS / episode_draws(panel)
        places = 2 * panel.side + panel.agents + plan.iterations
        length = min(len(round_), _whole_blocks(min(episodes, _CHUNK_PLACES / places)))
        height = max(1, int(episodes / max(length, REPEATS_AT_ONCE)))
        for start in range(0, len(round_), length):
            for top in range(0, len(panel.rows), height):
                block = Block(panel.rows[top : top + height], round_[start : start + length])
                yield Chunk(block, panel.cells[top : top + height], plan.seed, plan.kernel_version)


def play(chunk: Chunk, halt: Bools | None = None) -> Totals:
    """The chunk's totals, as (rows, repeats). This is what runs on a thread or on a Dask worker."""
    if chunk.kernel_version != KERNEL_VERSION:
        raise Conflict(
            f"A worker has version {KERNEL_VERSION} of the kernel, and the sweep needs version "
            f"{chunk.kernel_version}. Install the same AgentGauge on every machine."
        )
    from agentgauge.anytime import kernel

    return kernel.totals(chunk.cells, chunk.seed, chunk.block.repeats, halt)


def _whole_blocks(repeats: float) -> int:
    return max(1, int(repeats) // REPEATS_AT_ONCE) * REPEATS_AT_ONCE
