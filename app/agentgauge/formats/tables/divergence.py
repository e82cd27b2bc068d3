"""Curves that go blank and stay so. pandas writes NaN as a blank, so that is how a divergence is saved."""

import re
from collections.abc import Collection, Mapping

import numpy as np

from agentgauge.formats.base import InputFile
from agentgauge.formats.points import PointBuffer
from agentgauge.records.arrays import Bools, Codes, Floats
from agentgauge.records.series import Metric
from agentgauge.wording import count, quoted

_DIGITS = re.compile(r"\d+")


class _Curves:
    """One metric, by run: the places of its `first` and `last` values, and of the first `blank` from then on."""

    def __init__(self) -> None:
        self.first, self.last, self.blank = np.empty(0), np.empty(0), np.empty(0)

    def grow(self, runs: int) -> None:
        if more := runs - len(self.first):
            self.first = np.append(self.first, np.full(more, np.inf))
            self.last = np.append(self.last, np.full(more, -np.inf))
            self.blank = np.append(self.blank, np.full(more, np.inf))

    def add(self, runs: Codes, places: Floats, filled: Bools) -> None:
        np.fmin.at(self.first, runs[filled], places[filled])
        np.fmax.at(self.last, runs[filled], places[filled])
        later = ~filled & (places >= self.first[runs])
        np.fmin.at(self.blank, runs[later], places[later])

    def ended_early(self) -> Bools:
        """The runs that are filled in every row and then in none, where another is filled to its end past there."""
        has_blank = np.isfinite(self.blank)
        whole = ~has_blank & (self.first < self.last)
        sparse = has_blank & (self.blank <= self.last)
        reach = self.last[whole].max() if whole.sum() > sparse.sum() else -np.inf
        return has_blank & ~sparse & (self.blank <= reach)


class Divergences:
    """Finds the curves that go blank.

    Add each block of the `metrics` that have blanks, and then `mark` the curves that diverged.
    """

    def __init__(self, metrics: Mapping[str, Metric], points: PointBuffer) -> None:
        self._metrics, self._points = metrics, points
        self._curves = {name: _Curves() for name in metrics}

    def watches(self, metric: str) -> bool:
        return metric in self._curves

    def add(self, metric: str, runs: Codes, places: Floats, filled: Bools | None) -> None:
        """Note one block of a metric.

        `places` are the rows' steps or times, and `filled` says which have a value, unless all do.
        """
        self._curves[metric].grow(len(self._points.runs))
        self._curves[metric].add(runs, places, np.ones(len(runs), np.bool_) if filled is None else filled)

    def mark(self, file: InputFile, all_metrics: Collection[str], *, steps: bool, times: bool) -> None:
        """End each such curve with NaN, at its first blank. That place is a step, a time or both."""
        runs = self._points.runs
        for curves in self._curves.values():
            curves.grow(len(runs))
        for name, curves in self._curves.items():
            if not (ended := curves.ended_early()).any():
                continue
            ended &= np.array([run.state != "running" for run in runs])
            for other in all_metrics:
                # Numbered columns are agents or runs side by side, and one may end before the others do.
                if other != name and _DIGITS.sub("0", other) == _DIGITS.sub("0", name):
                    ended &= other in self._curves and self._curves[other].last < curves.blank
            if len(codes := np.flatnonzero(ended).astype(np.int32)):
                at, nans = curves.blank[codes], np.full(len(codes), np.nan)
                self._points.add(
                    self._metrics[name], codes, nans, at if steps else None, at if times else None
                )
                first = runs[codes[0]]
                file.warn(
                    "diverged",
                    f"this goes blank to the end in {count(len(codes), 'run')}, such as {quoted(first.name)} of "
                    f"{quoted(first.variant)}, so it is taken to have diverged there.",
                    column=name,
                    hint="If such a run only stopped early, remove its blank rows.",
                )
