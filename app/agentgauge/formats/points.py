"""Points gathered in any order, handed on as parts of runs whenever enough are held."""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import TypeVar

import numpy as np

from agentgauge.errors import Place, TooLarge, naming_options
from agentgauge.formats.base import InputFile
from agentgauge.records.arrays import Codes, Floats
from agentgauge.records.runs import Run
from agentgauge.records.series import NO_AGENT, Averaging, Metric, Series

HELD_POINTS = 1_000_000

K = TypeVar("K", bound=Hashable)


class Dictionary(dict[K, int]):
    """Gives each new key the next code."""

    def __missing__(self, key: K) -> int:
        code = self[key] = len(self)
        return code

    def codes(self, keys: Sequence[K]) -> Codes:
        if keys and keys[0] == keys[-1] and keys.count(keys[0]) == len(keys):
            return np.full(len(keys), self[keys[0]], np.int32)
        return np.fromiter(map(self.__getitem__, keys), np.int32, len(keys))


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
        self._held: list[tuple[np.ndarray, ...]] = []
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
        size = len(values)
        blank = np.broadcast_to(np.nan, size)
        series = runs.astype(np.int64) << 32 | self._metrics[metric]
        agents = np.broadcast_to(np.int32(NO_AGENT), size) if agents is None else agents
        self._held.append(
            (series, values, blank if steps is None else steps, blank if times is None else times, agents)
        )
        # Each addition also costs its five array objects.
        self._size += size + 20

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
        held, self._held, self._size = self._held, [], 0
        if not any(len(added[0]) for added in held):
            return
        order = np.argsort(np.concatenate([added[0] for added in held]), kind="stable")
        keys, values, steps, times, agents = (
            np.concatenate(arrays)[order] for arrays in zip(*held, strict=True)
        )
        del held, order
        starts = np.flatnonzero(np.diff(keys, prepend=-1))
        filled = [
            np.logical_or.reduceat(has, starts).tolist()
            for has in (steps == steps, times == times, agents >= 0)
        ]
        metrics, categories, names = list(self._metrics), list(self.categories), list(self._agents)[1:]
        bounds = zip(
            starts.tolist(), [*starts[1:].tolist(), len(keys)], keys[starts].tolist(), *filled, strict=True
        )
        run, found = int(keys[0]) >> 32, list[Series]()
        for start, end, key, has_steps, has_times, has_agents in bounds:
            if key >> 32 != run:
                yield run, tuple(found)
                run, found = key >> 32, []
            metric = metrics[key & 0xFFFFFFFF]
            # Copies, so that a part which is kept does not keep all the others' points.
            own, words = values[start:end].copy(), tuple[str, ...]()
            if metric.type == "category":
                codes, words = _own_dictionary(own.astype(np.int32), categories)
                own = codes.astype(np.float64)
            who, own_agents = _own_dictionary(agents[start:end], names) if has_agents else (None, ())
            when = steps[start:end].copy() if has_steps else None
            clock = times[start:end].copy() if has_times else None
            averaging = self._averaging.get(metric.name, "none")
            found.append(Series(metric, own, when, clock, who, own_agents, words, averaging))
        yield run, tuple(found)


def _own_dictionary(codes: Codes, names: Sequence[str]) -> tuple[Codes, tuple[str, ...]]:
    """Recode to only the names in use. `NO_AGENT` stays as it is."""
    if len(codes) == 1:
        return np.zeros(1, np.int32), (names[codes[0]],)
    used, recoded = np.unique(codes, return_inverse=True)
    nameless = int(used[0] == NO_AGENT)
    return (recoded - nameless).astype(np.int32), tuple(names[code] for code in used[nameless:].tolist())
