"""Score against the complexity of the task."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from agentgauge.anytime.analyses.surface import Surface
from agentgauge.anytime.tasks import complexity, draw_tasks
from agentgauge.anytime.world import KERNEL_VERSION
from agentgauge.records.arrays import Ints

_TASKS_AT_ONCE = 100


class Level(NamedTuple):
    """The tasks of one Lempel–Ziv complexity, and their mean score over all the panel's cells."""

    complexity: int
    tasks: int
    score: float
    se: float | None


def levels(surface: Surface) -> list[Level]:
    """Nothing for another version of the kernel, whose paths cannot be drawn again."""
    plan, scores = surface.panel.plan, surface.task_scores
    if plan.kernel_version != KERNEL_VERSION:
        return []
    starts = range(0, len(scores), _TASKS_AT_ONCE)
    of_task = np.concatenate([_complexities(plan.seed, surface.panel.side, start) for start in starts])
    rows = []
    for level in np.unique(of_task[: len(scores)]).tolist():
        alike = scores[of_task[: len(scores)] == level]
        se = float(alike.std(ddof=1) / np.sqrt(len(alike))) if len(alike) > 1 else None
        rows.append(Level(level, len(alike), float(alike.mean()), se))
    return rows


@lru_cache(maxsize=1_000)
def _complexities(seed: int, side: int, start: int) -> Ints:
    tasks = draw_tasks(seed, range(start, start + _TASKS_AT_ONCE), side, agents=1)
    return np.array([complexity(tasks.path(index)) for index in range(_TASKS_AT_ONCE)])
