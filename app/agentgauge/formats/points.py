"""Points gathered in any order, handed on as parts of runs whenever enough are held."""

import math
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import groupby
from typing import Generic, NamedTuple, TypeVar

import numpy as np

from agentgauge.errors import Place, TooLarge, naming_options
from agentgauge.formats.base import InputFile
from agentgauge.records.arrays import Codes, Floats, Ints
from agentgauge.records.runs import Run
from agentgauge.records.series import NO_AGENT, Averaging, Metric, Series

HELD_POINTS = 1_000_000
_BOUNDS_AT_ONCE = 10_000

K = TypeVar("K", bound=Hashable)
T = TypeVar("T")


class Dictionary(dict[K, int]):
    """Gives each new key the next code."""

    def __missing__(self, key: K) -> int:
        code = self[key] = len(self)
        return code

    def codes(self, keys: Sequence[K]) -> Codes:
        if keys and keys[0] == keys[-1] and keys.count(keys[0]) == len(keys):
            return np.full(len(keys), self[keys[0]], np.int32)
        return np.fromiter(map(self.__getitem__, keys), np.int32, len(keys))


def narrow(codes: np.ndarray, kinds: int) -> np.ndarray:
    """Codes below `kinds`, in the fewest bytes. NumPy sorts those of one or two bytes in linear time."""
    return codes.astype(np.min_scalar_type(kinds))


class _Added(NamedTuple):
    metric: int
    runs: Codes
    values: Floats
    steps: Floats | None
    times: Floats | None
    agents: Codes | None


class PointBuffer:
    """Gathers points, and hands them on as parts of runs.

    Memory stays bounded: call `parts` whenever `full`, and at the end. Codes from `agents` and `categories` hold
    only until then. The agent "" is the whole system. `averaging` has the names of the metrics whose points are
    averaged.
    """

    def __init__(self, file: InputFile, averaging: Mapping[str, Averaging] | None = None) -> None:
        self._averaging = averaging or {}
        self.runs: list[Run] = []
        self.categories: Dictionary[str] = Dictionary()
        self._agents: Dictionary[str] = Dictionary({"": 0})
        self._file = file
        self._metrics: Dictionary[Metric] = Dictionary()
        self._held: list[_Added] = []
        self._size = 0
        self._announced = 0

    @property
    def full(self) -> bool:
        return self._size >= HELD_POINTS

    def new_run(self, run: Run) -> int:
        if len(self.runs) >= (most := self._file.limits.file_runs):
            advice = "If its rows are the steps or agents of fewer runs, name that column with"
            hint = naming_options(advice, "--step-by", "--agent-by")
            hint += (" Else split the file, or raise AGENTGAUGE_MAX_FILE_RUNS.",)
            raise TooLarge(f"this makes more than {most:,} runs.", place=Place(self._file.name), hint=hint)
        self.runs.append(run)
        return len(self.runs) - 1

    def agent_codes(self, names: Sequence[str]) -> Codes:
        return self._agents.codes(names) + np.int32(NO_AGENT)

    def add(
        self,
        metric: Metric,
        runs: Codes,
        values: Floats,
        steps: Floats | None = None,
        times: Floats | None = None,
        agents: Codes | None = None,
    ) -> None:
        """Add points of one metric. Each array has an element for each point."""
        self._held.append(_Added(self._metrics[metric], runs, values, steps, times, agents))
        # Each addition also costs its array objects.
        self._size += len(values) + 20

    def parts(self) -> Iterator[Run]:
        """A part for each run that has points held or is new, in order of first appearance."""
        upcoming = self._announced
        self._announced = len(self.runs)
        for code, series in self._by_run():
            yield from self.runs[upcoming:code]
            upcoming = max(upcoming, code + 1)
            yield replace(self.runs[code], series=series)
        yield from self.runs[upcoming:]
        self.categories, self._agents = Dictionary(), Dictionary({"": 0})

    def _by_run(self) -> Iterator[tuple[int, tuple[Series, ...]]]:
        held, self._held, self._size = sorted(self._held, key=lambda added: added.metric), [], 0
        sizes = [len(added.runs) for added in held]
        if not any(sizes):
            return
        runs = narrow(np.concatenate([added.runs for added in held]), len(self.runs))
        order = np.argsort(runs, kind="stable")
        kinds = np.repeat(narrow(np.array([added.metric for added in held]), len(self._metrics)), sizes)
        runs, kinds = runs.take(order), kinds.take(order)
        edges = np.flatnonzero(np.r_[True, (runs[1:] != runs[:-1]) | (kinds[1:] != kinds[:-1]), True])
        values = np.concatenate([added.values for added in held])
        steps = _joined([added.steps for added in held], sizes, np.float64(np.nan))
        times = _joined([added.times for added in held], sizes, np.float64(np.nan))
        agents = _joined([added.agents for added in held], sizes, np.int32(NO_AGENT))
        del held
        metrics, categories, names = list(self._metrics), list(self.categories), list(self._agents)[1:]
        for run, own in groupby(_bounds(edges, runs, kinds), lambda bound: bound[2]):
            found: list[Series] = []
            when, clock = _Shared(steps, _if_given), _Shared(times, _if_given)
            who = _Shared(agents, partial(_own_agents, names))
            for start, end, _, kind in own:
                points, metric = order[start:end], metrics[kind]
                # Taking copies, so a part which is kept does not keep all the others' points.
                numbers, words = values.take(points), tuple[str, ...]()
                if metric.type == "category":
                    codes, words = _own_dictionary(numbers.astype(np.int32), categories)
                    numbers = codes.astype(np.float64)
                averaging = self._averaging.get(metric.name, "none")
                whose, own_agents = who.at(points) or (None, ())
                found.append(
                    Series(
                        metric,
                        numbers,
                        when.at(points),
                        clock.at(points),
                        whose,
                        own_agents,
                        words,
                        averaging,
                    )
                )
            yield run, tuple(found)


def _bounds(edges: Ints, runs: np.ndarray, kinds: np.ndarray) -> Iterator[list[int]]:
    """Yield each series' start, end, run and metric. There may be one for each point, so few are made at a time."""
    for at in range(0, len(edges), _BOUNDS_AT_ONCE):
        some = edges[at : at + _BOUNDS_AT_ONCE + 1]
        yield from np.column_stack([some[:-1], some[1:], runs[some[:-1]], kinds[some[:-1]]]).tolist()


class _Shared(Generic[T]):
    """Makes each series its part of a column. A run's metrics mostly have the same steps, and then share them."""

    def __init__(self, column: np.ndarray | None, make: Callable[[np.ndarray], T | None]) -> None:
        self._column, self._make = column, make
        self._last = b""
        self._made: T | None = None

    def at(self, points: Ints) -> T | None:
        if self._column is not None and (seen := (part := self._column.take(points)).tobytes()) != self._last:
            self._last, self._made = seen, self._make(part)
        return self._made


def _joined(
    columns: Sequence[np.ndarray | None], sizes: Sequence[int], blank: np.generic
) -> np.ndarray | None:
    if all(column is None for column in columns):
        return None
    parts = zip(columns, sizes, strict=True)
    return np.concatenate([np.full(size, blank) if column is None else column for column, size in parts])


def _if_given(places: Floats) -> Floats | None:
    return None if math.isnan(places[0]) and np.isnan(places).all() else places


def _own_agents(names: Sequence[str], codes: Codes) -> tuple[Codes, tuple[str, ...]] | None:
    return None if codes[0] == NO_AGENT and codes.max() == NO_AGENT else _own_dictionary(codes, names)


def _own_dictionary(codes: Codes, names: Sequence[str]) -> tuple[Codes, tuple[str, ...]]:
    """Recode to only the names in use. `NO_AGENT` stays as it is."""
    if len(codes) == 1:
        return np.zeros(1, np.int32), (names[codes[0]],)
    used, recoded = np.unique(codes, return_inverse=True)
    nameless = int(used[0] == NO_AGENT)
    return (recoded - nameless).astype(np.int32), tuple(names[code] for code in used[nameless:].tolist())
