"""Plays the rules fast, compiled by Numba. Importing this package loads the compiler, so do it late.

It makes exactly the moves of `anytime.rules`, for 16 repeats at a time (see `lanes`), and releases the
GIL while it runs.
"""

from collections.abc import Sequence

import numpy as np

from agentgauge.anytime.kernel.episodes import TaskBatch, play
from agentgauge.anytime.kernel.links import Crowd
from agentgauge.anytime.kernel.outline import Outline
from agentgauge.anytime.kernel.state import Group, KernelRules
from agentgauge.anytime.tasks import Places, draw_tasks
from agentgauge.anytime.world import Cell, Totals
from agentgauge.records.arrays import Bools


def totals(cells: Sequence[Cell], seed: int, repeats: range, halt: Bools | None = None) -> Totals:
    """Return each episode's summed reward in halves, as (cells, repeats).

    The cells must share their side, agents and iterations. Once another thread sets `halt[0]`, the
    call soon returns, with nothing of use.
    """
    first = cells[0]
    batch = TaskBatch.of(draw_tasks(seed, repeats, first.side, first.agents), first.iterations)
    no_trace = np.zeros((0, 0, 2), dtype=np.int16)
    return np.stack([_play(cell, batch, no_trace, halt)[: len(repeats)] for cell in cells])


def trace(cell: Cell, seed: int, repeat: int) -> tuple[Places, Places]:
    """Play one episode, and return where Good is (iterations + 1, 2) and the bodies (iterations + 1, bodies, 2)."""
    tasks = draw_tasks(seed, range(repeat, repeat + 1), cell.side, cell.agents)
    ways = np.zeros((cell.iterations, cell.bodies, 2), dtype=np.int16)
    _play(cell, TaskBatch.of(tasks, cell.iterations), ways, None)
    goods = tasks.goods(cell.iterations)[0] % cell.side
    return goods, np.concatenate([tasks.starts[:, : cell.bodies], (goods[1:, None] - ways) % cell.side])


def _play(cell: Cell, batch: TaskBatch, ways: Places, halt: Bools | None) -> Totals:
    summed = np.zeros(batch.keys.shape, dtype=np.int32)
    halt = np.zeros(1, dtype=np.bool_) if halt is None else halt
    play(KernelRules.of(cell), batch, Group.of(cell), Crowd.of(cell), Outline.of(cell), summed, ways, halt)
    return summed.ravel()
