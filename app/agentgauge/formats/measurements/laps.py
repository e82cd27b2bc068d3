"""Finds where a writer that was never closed begins another training, as in a script's loop over seeds."""

from bisect import bisect_left
from collections.abc import Collection
from dataclasses import dataclass, field
from functools import reduce
from itertools import pairwise

import numpy as np

from agentgauge.formats.measurements.resuming import Span
from agentgauge.records.arrays import Floats


@dataclass
class _Lap:
    """Points whose steps never fall, and the places in the file of the first and the last."""

    span: Span
    begins: float
    ends: float

    @classmethod
    def of(cls, steps: Floats, places: Floats) -> "_Lap":
        return cls(Span.of(steps), places[0], places[-1])


@dataclass
class Laps:
    """One tag's laps. A tag whose steps ever fall back to anywhere but their start has just one."""

    _laps: list[_Lap] = field(default_factory=list)
    _step: float = -np.inf
    _ordered: bool = True
    # The first and latest values; and over all falls, how far the next value is from the first and the previous.
    _opening: float | None = None
    _value: float = np.nan
    _from_opening: float = 0.0
    _from_previous: float = 0.0

    def add(self, steps: Floats, values: Floats, places: Floats) -> None:
        falls = np.flatnonzero(np.diff(steps, prepend=self._step) < 0).tolist()
        self._opening = values[0] if self._opening is None else self._opening
        with np.errstate(all="ignore"):
            self._from_opening += np.nansum(np.abs(values[falls] - self._opening))
            self._from_previous += np.nansum(np.abs(np.diff(values, prepend=self._value)[falls]))
        self._step, self._value = steps[-1], values[-1]
        for at, (start, end) in enumerate(pairwise([0, *falls, len(steps)])):
            if at and not (self._ordered and self._starts_again(steps[start])):
                self._ordered = False
                self._laps = [_whole([*self._laps, _Lap.of(steps[start:], places[start:])])]
                return
            if start < end:
                lap = _Lap.of(steps[start:end], places[start:end])
                self._laps.append(lap if at or not self._laps else _whole([self._laps.pop(), lap]))

    def purge(self) -> None:
        """Note a purge. The writer says that it goes back, so the next fall is no new lap."""
        self._step = -np.inf

    def _starts_again(self, step: float) -> bool:
        last = self._laps[-1]
        return last.begins < last.ends and last.span.is_early(step)

    @property
    def whole(self) -> list[_Lap]:
        """The laps. Step 0 alone after the last is no lap, but a final value that was logged without its step.

        Where the values plainly go on from lap to lap, only the counter started again, as in each epoch.
        """
        laps = self._laps
        if 3 * self._from_previous < self._from_opening:
            return [_whole(laps)]
        return [*laps[:-2], _whole(laps[-2:])] if laps[-1].span.stepless else laps


def cuts_of(tags: Collection[Laps]) -> list[float]:
    """The places in a file at which a tag starts again and no other goes on."""
    laps = [tag.whole for tag in tags]
    cuts = sorted({lap.begins for own in laps for lap in own[1:]})
    furthest = max((lap.span.last for own in laps if len(own) > 1 for lap in own), default=0)
    most = max(map(len, laps), default=0)
    for lap in (lap for own in laps for lap in own):
        first, last, points = lap.span
        # Each training may log one result, at the step where it stopped.
        is_result = first == last or (points <= most and first > 1 and last <= furthest + 1)
        if not is_result:
            del cuts[bisect_left(cuts, lap.begins + 1) : bisect_left(cuts, lap.ends + 1)]
    return cuts


def _whole(laps: list[_Lap]) -> _Lap:
    span = reduce(Span.joined, (lap.span for lap in laps))
    return _Lap(span, laps[0].begins, laps[-1].ends)
