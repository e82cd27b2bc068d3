"""Logs in another place and format that repeat a training's values."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from agentgauge.formats.base import Bundle
from agentgauge.records.arrays import Bools

# Each metric's points, as `step + value * 1j`. An event file keeps only single precision.
_Curves = Mapping[str, np.ndarray]

_FEWEST_VALUES = 3


def copies_of(originals: Sequence[Bundle], others: Sequence[Bundle]) -> Iterator[list[Bundle]]:
    """Each of `originals` that some of `others` repeat, followed by those."""
    if not (originals and others):
        return
    known = list(map(_curves, originals))
    copies: defaultdict[int, list[Bundle]] = defaultdict(list)
    for other in others:
        # Different trainings agree for long on a constant, such as a win rate of 0, so each value counts once.
        own = {name: it[np.unique(it.imag, return_index=True)[1]] for name, it in _curves(other).items()}
        agreeing = [_agreement(own, curves) for curves in known]
        if max(agreeing) >= _FEWEST_VALUES:
            best = max(range(len(known)), key=lambda at: (agreeing[at], at not in copies))
            copies[best].append(other)
    yield from ([originals[at], *found] for at, found in copies.items())


def _agreement(copy: _Curves, original: _Curves) -> int:
    """How many points of the richest shared curve are equal; 0 unless at least half are, in every one."""
    most = 0
    for name in copy.keys() & original.keys():
        equal: Bools = np.isin(copy[name], original[name])
        if 2 * equal.sum() < len(equal):
            return 0
        most = max(most, int(equal.sum()))
    return most


def _curves(bundle: Bundle) -> _Curves:
    parts: defaultdict[str, list[np.ndarray]] = defaultdict(list)
    for series in (series for run in bundle.read() for series in run.series):
        if series.steps is not None:
            with np.errstate(over="ignore"):
                values = series.values.astype(np.float32)
            finite = np.isfinite(values)
            parts[series.metric.name].append(series.steps[finite] + values[finite] * 1j)
    return {name: np.concatenate(found) for name, found in parts.items()}
