"""Relates the score to the complexity of the task."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from agentgauge.anytime.analyses.surface import Surface
from agentgauge.anytime.tasks import complexity, draw_tasks
from agentgauge.anytime.world import KERNEL_VERSION
from agentgauge.records.arrays import Ints

_TASKS_AT_ONCE = 100


class ComplexityLevel(NamedTuple):
    """Holds the number of tasks of one Lempel–Ziv complexity, and their mean score over all the panel's cells."""

    complexity: int
    tasks: int
    score: float
    se: float | None


def levels(surface: Surface) -> list[ComplexityLevel]:
    of_task, rows = _task_complexities(surface), []
    for level in np.unique(of_task).tolist():
        alike = surface.task_scores[of_task == level]
        se = float(alike.std(ddof=1) / np.sqrt(len(alike))) if len(alike) > 1 else None
        rows.append(ComplexityLevel(level, len(alike), float(alike.mean()), se))
    return rows


def trend(surface: Surface) -> tuple[float, float, int] | None:
    """Return the least-squares slope of score on complexity, its standard error, and the tasks behind it."""
    of_task = _task_complexities(surface)
    if len(of_task) < 4 or not np.ptp(of_task):
        return None
    (slope, _), covariance = np.polyfit(of_task, surface.task_scores, 1, cov=True)
    return float(slope), float(np.sqrt(covariance[0, 0])), len(of_task)


def _task_complexities(surface: Surface) -> Ints:
    """Return each task's complexity, or none for another version of the kernel, whose paths cannot be redrawn."""
    plan, tasks = surface.panel.plan, len(surface.task_scores)
    if plan.kernel_version != KERNEL_VERSION:
        return np.zeros(0, dtype=np.int64)
    starts = range(0, tasks, _TASKS_AT_ONCE)
    return np.concatenate([_complexities(plan.seed, surface.panel.side, start) for start in starts])[:tasks]


@lru_cache(maxsize=1_000)
def _complexities(seed: int, side: int, start: int) -> Ints:
    tasks = draw_tasks(seed, range(start, start + _TASKS_AT_ONCE), side, agents=1)
    return np.array([complexity(tasks.path(index)) for index in range(_TASKS_AT_ONCE)])
