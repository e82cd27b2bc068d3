"""One metric's points in one run."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from agentgauge.records.arrays import Codes, Floats

ValueType = Literal["number", "boolean", "category"]
Source = Literal["measurement", "journal", "rating", "anytime", "match"]
# Which points are repeated measurements, whose mean is the series' value: none; those that share a step, or
# a time, or have neither; or all of them, as the episodes behind a rate are.
Averaging = Literal["none", "ties", "all"]

NO_AGENT = -1


@dataclass(frozen=True, slots=True)
class Metric:
    """A name and what its values are.

    A column of numbers with stray text is read as categories. Its `misfit` is then the refusal,
    naming the cell, for whoever goes on to use it as a number.
    """

    name: str
    type: ValueType = "number"
    unit: str | None = None
    source: Source = "measurement"
    misfit: str | None = None


@dataclass(frozen=True, slots=True, eq=False)
class Series:
    """Points in arrival order, one array element each. A column that no point has is None.

    `values` holds numbers, 0 and 1 for booleans, or indices into `categories`. `steps` and `times`
    (seconds) are NaN where a point has none. `agent_codes` index `agents`, or are `NO_AGENT`.
    """

    metric: Metric
    values: Floats
    steps: Floats | None = None
    times: Floats | None = None
    agent_codes: Codes | None = None
    agents: tuple[str, ...] = ()
    categories: tuple[str, ...] = ()
    averaging: Averaging = "none"

    def __len__(self) -> int:
        return len(self.values)

    def take(self, points: np.ndarray | slice) -> "Series":
        """Return the points that an index array, a mask or a slice selects."""
        return replace(
            self,
            values=self.values[points],
            steps=None if self.steps is None else self.steps[points],
            times=None if self.times is None else self.times[points],
            agent_codes=None if self.agent_codes is None else self.agent_codes[points],
        )


def concatenate(parts: Sequence[Series]) -> Series:
    """Join successive parts of one series, merging their dictionaries of agents and categories."""
    if len(parts) == 1:
        return parts[0]
    agents: dict[str, int] = {}
    categories: dict[str, int] = {}
    values = [
        _recode(part.categories, categories)[part.values.astype(np.intp)] if part.categories else part.values
        for part in parts
    ]
    codes = [
        None if part.agent_codes is None else _recode(part.agents, agents)[part.agent_codes] for part in parts
    ]
    return Series(
        metric=parts[0].metric,
        values=np.concatenate(values, dtype=np.float64),
        steps=_join(parts, [part.steps for part in parts], np.float64(np.nan)),
        times=_join(parts, [part.times for part in parts], np.float64(np.nan)),
        agent_codes=_join(parts, codes, np.int32(NO_AGENT)),
        agents=tuple(agents),
        categories=tuple(categories),
        averaging=parts[0].averaging,
    )


def _recode(names: tuple[str, ...], merged: dict[str, int]) -> Codes:
    """Return each name's code in `merged`, which grows. The last element keeps `NO_AGENT` (-1) as it is."""
    return np.array([*(merged.setdefault(name, len(merged)) for name in names), NO_AGENT], dtype=np.int32)


def _join(
    parts: Sequence[Series], columns: Sequence[np.ndarray | None], blank: np.generic
) -> np.ndarray | None:
    if all(column is None for column in columns):
        return None
    return np.concatenate(
        [
            np.full(len(part), blank) if column is None else column
            for part, column in zip(parts, columns, strict=True)
        ]
    )
