"""What scoring sees, whatever the source: values by independent unit and by agent."""

from collections.abc import Iterable, Mapping, Sequence, Set
from dataclasses import dataclass
from itertools import chain
from typing import Literal, Protocol

import numpy as np
from msgspec import Struct

from agentgauge.records.arrays import Floats, Ints
from agentgauge.records.estimates import MatchSource
from agentgauge.records.runs import RunState
from agentgauge.records.series import Metric, Series

# What is kept of each agent's series. `last_step` is NaN for a series without steps.
COLUMNS = ("last", "mean", "min", "max", "sum", "auc", "slope", "tail", "last_step", "points")
# Stands for a run's journal among the names of what it measured.
JOURNAL = "journal."


@dataclass(frozen=True, slots=True)
class Unit:
    """One attempt: a run, one rater's answers, a sweep's repeat, or a part of what a player's games say.

    `key` tells apart the attempts of one variant and kind; a stored run's key is its id. `pairing` is the
    explicit seed, or the rater. `task` is the task that was attempted, or the item that was rated. The
    design of the experiment says which attempts are one independent unit, and which are paired.
    """

    variant: str
    kind: Literal["run", "rater", "repeat", "game"]
    key: str
    name: str
    pairing: str | None = None
    scenario: str | None = None
    state: Literal[RunState, "silent"] = "finished"
    task: str | None = None


# A verdict makes one of each of the next two for every run and leaf. Structs are several times quicker to
# make than frozen dataclasses, and these can stay out of the garbage collector's way.
class Reduction(Struct, frozen=True, eq=False, gc=False):
    """A series reduced over its steps in every way that a leaf can ask for.

    `table` is (agents, COLUMNS); the agent None stands for the whole system. For categories, `last`
    indexes `categories`. `clash` is a step at which an agent has two different values, if any. Where
    categories are averaged, `tied` has each agent's that share the last place.
    """

    agents: tuple[str | None, ...]
    table: Floats
    categories: tuple[str, ...] = ()
    clash: float | None = None
    tied: tuple[tuple[int, ...], ...] = ()

    @classmethod
    def of(cls, values: Mapping[str | None, float]) -> "Reduction":
        """Make the reduction of one value for each agent, such as an answer or a count."""
        rows = [(v, v, v, v, v, 0.0, np.nan, v, np.nan, 1.0) for v in values.values()]
        return cls(tuple(values), np.array(rows, dtype=np.float64).reshape(-1, len(COLUMNS)))

    def last_codes(self) -> Ints:
        """Return the place in `categories` of each of the texts that `last_texts` has."""
        if self.tied:
            return np.fromiter(chain.from_iterable(self.tied), np.int64)
        return self.table[:, 0].astype(np.int64)

    def last_texts(self) -> list[list[str]]:
        """Return each agent's last category, or all of those that share the last place."""
        codes = self.tied or self.table[:, :1].astype(np.intp).tolist()
        return [[self.categories[code] for code in own] for own in codes]


class Samples(Struct, frozen=True, eq=False, gc=False):
    """One metric in one attempt: a sample for each agent.

    Where part of the value was filled in from other attempts, `unseen` is the variance that this hides,
    in the metric's own unit. It counts as if it were this value's own. For an estimate from matches, `error` is
    this attempt's part of its error.
    """

    unit: Unit
    metric: Metric
    reduction: Reduction
    unseen: float = 0.0
    error: float = 0.0


class Lookup(Protocol):
    """Fetches what is too costly to gather for every verdict, when a verdict turns on it."""

    def measured(self, runs: Sequence[Unit]) -> Sequence[Set[str]]:
        """Name all the numbers and booleans that each run has, wanted or not, and `JOURNAL` if it has one."""

    def series(self, samples: Sequence[Samples]) -> Iterable[tuple[Samples, Series]]:
        """Yield these samples of measurements, in any order, each with the points that it was reduced from."""


@dataclass(frozen=True, slots=True, eq=False)
class Evidence:
    """All that a verdict rests on.

    `variants` are oldest first, and include those without samples. `runs` has every run of those
    variants, so that one which crashed before it measured anything is still counted. What `matches` say
    depends on a leaf's scenarios, so it is not among the `samples`.
    """

    variants: tuple[str, ...]
    samples: Sequence[Samples]
    runs: Sequence[Unit] = ()
    lookup: Lookup | None = None
    matches: MatchSource | None = None
