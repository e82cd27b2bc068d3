"""What every benchmark returns, and how it takes a time."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Figure:
    """One row of the table. `detail` gives the raw times behind `value`."""

    name: str
    value: float
    unit: str = "×"
    at_least: float | None = None
    at_most: float | None = None
    detail: str = ""

    @property
    def met(self) -> bool:
        return (self.at_least is None or self.value >= self.at_least) and (
            self.at_most is None or self.value <= self.at_most
        )


def best_of(
    work: Callable[[], object], times: int = 3, clock: Callable[[], float] = time.perf_counter
) -> float:
    """The shortest of several timings, in seconds: the one least disturbed by other programs."""
    timings = []
    for _ in range(times):
        start = clock()
        work()
        timings.append(clock() - start)
    return min(timings)


def best_in_turns(works: Sequence[Callable[[], object]], times: int) -> list[float]:
    """Each one's shortest time. They take turns, so that a slow spell of the machine falls on all alike."""
    rounds = [[best_of(work, 1) for work in works] for _ in range(times)]
    return [min(timings) for timings in zip(*rounds, strict=True)]
