"""Chooses the scenarios that count for a leaf, so that no variant is scored on harder ones than another.

A footing takes two (variants, scenarios) arrays: where there is a value, and where one was attempted,
whether or not it came back. A variant without a value in every scenario that counts has no score.
"""

from collections.abc import Callable

import numpy as np

from agentgauge.records.arrays import Bools

ScenarioRule = Callable[[Bools, Bools], Bools]


def usual_scenarios(has: Bools, tried: Bools) -> Bools:
    """Return the scenarios that at least two variants, and at least half, attempted.

    Where that would leave fewer than two variants to compare, it takes most of them, and then all.
    """
    tried = tried[has.any(axis=1)]
    variants, takers = len(tried), tried.sum(axis=0)
    for fewest in (max(2, (variants + 1) // 2), variants // 2 + 1, variants):
        counted = (takers >= fewest) & has.any(axis=0)
        if counted.any() and tried[:, counted].all(axis=1).sum() >= 2:
            break
    return np.asarray(counted)
