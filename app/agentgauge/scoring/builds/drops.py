"""Where in a line of builds a score falls by more than noise.

At each build, the mean of the next few builds is tested against that of the builds before it. Short
windows catch one bad night, and long ones a small drop that lasts.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import scipy

from agentgauge.records.arrays import Floats, Ints
from agentgauge.scoring.intervals.noise import Noise
from agentgauge.scoring.intervals.student import ALPHA, t_below
from agentgauge.scoring.trees.tree import Node

BEFORE = 10
AFTER = (1, 3, 10)
FEWEST_FOR_SCATTER = 8
_LOOK_AHEAD = 2
_SEEDS_MATTER = 0.15


@dataclass(frozen=True, slots=True, eq=False)
class _Tests:
    """Each test's first build and the one past its last, as places in the line; and its p-value."""

    starts: Ints
    ends: Ints
    p: Floats


class Line:
    """One node's scores over the builds that can be tested, and their noise.

    `sign` is -1 where a higher score is the worse. `noise` must have kept the node's spread.
    """

    @np.errstate(all="ignore")
    def __init__(self, noise: Noise, node: Node, sign: int = 1) -> None:
        self.scored, self.node, self.sign = noise.scored, node, sign
        estimate, scores = noise.estimates[node.name], sign * noise.scored.scores[node.name]
        known = estimate.measurable & np.isfinite(scores + estimate.variance)
        # With one run a build, the only sign of noise is how the builds themselves scatter.
        self.by_scatter = 2 * known.sum() < np.isfinite(scores).sum() >= FEWEST_FOR_SCATTER
        self.builds = np.flatnonzero(np.isfinite(scores) if self.by_scatter else known)
        self.scores = scores[self.builds]
        self.variance, self.freedom = estimate.variance[self.builds], estimate.freedom[self.builds]
        self.paired = None if self.by_scatter else _paired_deviations(noise, node.name, self.builds)

    @np.errstate(all="ignore")
    def tests(self, since: int) -> _Tests:
        """One-sided t-tests that use no build before `since`."""
        first, size = int(np.searchsorted(self.builds, since)), len(self.builds)
        starts = np.concatenate([np.arange(first + 1, size - after + 1) for after in AFTER])
        ends = np.concatenate([np.arange(first + 1 + after, size + 1) for after in AFTER])
        if not len(starts):
            return _Tests(starts, ends, np.empty(0))
        before, after = _means(np.maximum(starts - BEFORE, first), starts, size), _means(starts, ends, size)
        old, new = before @ self.scores, after @ self.scores
        variance, freedom = self._noise(before, after)
        p = t_below((new - old) / np.sqrt(variance), freedom)
        matters = old - new > np.maximum(self.node.ignore_below or 0.0, 1e-9 * np.abs(old))
        return _Tests(starts, ends, np.where(matters, np.where(variance > 0, p, 0.0), 1.0))

    def _noise(self, before: Any, after: Any) -> tuple[Floats, Floats]:
        squares = before.power(2), after.power(2)
        if self.by_scatter:
            steps = np.sort(np.diff(self.scores) ** 2)[:-1]
            # The largest step is left out, as it may be the drop; the factor makes up for that.
            scatter = steps.mean() / 2 * (1 + 6 / len(steps))
            variance = scatter * sum(square.sum(axis=1) for square in squares)
            return variance, np.full(len(variance), len(steps) * 2 / 3)
        if self.paired is not None:
            deviations, unseen, members, sizes = self.paired
            by_group = ((after - before) @ deviations).power(2) @ members
            seen = by_group.sum(axis=1)
            freedom = np.fmax(seen**2 / (by_group.power(2) @ (1 / (sizes + 1))) - 2, 1.0)
            most = (by_group > 0) @ (sizes - 1.0)
            return seen + (squares[0] + squares[1]) @ unseen, np.fmax(np.fmin(freedom, most), 1.0)
        old, new = (square @ self.variance for square in squares)
        # A build's few runs may agree by luck, so it is taken to vary at least as those before it did.
        new = np.maximum(new, (before @ self.variance) * squares[1].sum(axis=1))
        old_freedom, new_freedom = ((window > 0) @ self.freedom for window in (before, after))
        return old + new, (old + new) ** 2 / (old**2 / old_freedom + new**2 / new_freedom)

    def step(self, since: int, start: int, latest: int, until: int) -> int:
        """The build, at most `latest`, at which one step down best fits the builds around `start`."""
        first = max(int(np.searchsorted(self.builds, since)), start - BEFORE)
        window = self.scores[first : np.searchsorted(self.builds, until, side="right")]
        sizes = np.arange(1, len(window))
        fit = np.cumsum(window - window.mean())[:-1] / np.sqrt(sizes * (len(window) - sizes))
        builds = self.builds[first + sizes]
        return int(builds[np.argmax(np.where(builds <= max(latest, builds[0]), fit, -np.inf))])


def _means(starts: Ints, ends: Ints, size: int) -> Any:
    """A sparse matrix whose rows each average one stretch of a line."""
    lengths = ends - starts
    bounds = np.append(0, np.cumsum(lengths))
    columns = np.arange(bounds[-1]) + np.repeat(starts - bounds[:-1], lengths)
    return scipy.sparse.csr_array(
        (np.repeat(1 / lengths, lengths), columns, bounds), shape=(len(starts), size)
    )


def _paired_deviations(noise: Noise, node: str, builds: Ints) -> tuple[Any, Floats, Any, Ints] | None:
    """Deviations by build and slot, each build's unseen variance, the slots' groups, and the groups' sizes.

    None unless a seed gives much the same result night after night. If it does, pairing takes that out,
    and ten such nights must not pass for ten times the evidence.
    """
    spread, strata, width = noise.spreads[node], noise.strata, len(noise.scored.variants)
    owners, slots, sizes = spread.variants, len(strata.sources), np.bincount(strata.stratum)
    # The spread of a node that is not linear is a stand-in's, and only its pattern is of use.
    stretch = noise.estimates[node].variance / np.bincount(owners, spread.deviation**2 + spread.unseen, width)
    stretch = np.nan_to_num(stretch, posinf=0.0)
    values = spread.deviation * np.sqrt(stretch[owners])
    deviations = scipy.sparse.csr_array(
        (values, (owners, strata.places(spread.sources))), shape=(width, slots)
    )[builds]
    if (
        len(builds) < 2
        or (deviations[1:] * deviations[:-1]).sum() <= _SEEDS_MATTER * deviations[1:].power(2).sum()
    ):
        return None
    members = scipy.sparse.csr_array((np.ones(slots), (np.arange(slots), strata.stratum)))
    return deviations, (np.bincount(owners, spread.unseen, width) * stretch)[builds], members, sizes


def find_drops(lines: Sequence[Line]) -> Iterator[tuple[Line, int]]:
    """Each drop's line and build, earliest first. The first line is the main one, and gets half of the 5%.

    Bonferroni's bound over all builds, windows and lines keeps a history with no drop from showing one
    more than about once in twenty, however long it is.
    """
    shares = [0.5, *[0.5 / max(len(lines) - 1, 1)] * (len(lines) - 1)] if lines[1:] else [1.0]
    counts = [max(sum(max(len(line.builds) - after, 0) for after in AFTER), 1) for line in lines]
    since = 0
    while True:
        alarms = [
            (int(line.builds[tests.ends[i] - 1]), float(tests.p[i]), number, int(tests.starts[i]))
            for number, (line, share, count) in enumerate(zip(lines, shares, counts, strict=True))
            for tests in [line.tests(since)]
            for i in np.flatnonzero(tests.p <= ALPHA * share / count)
        ]
        if not alarms:
            return
        noticed = min(alarms)[0]
        near = [alarm for alarm in alarms if alarm[0] <= noticed + _LOOK_AHEAD]
        # The clearest of the alarms that could concern this drop says best where it is.
        _, _, number, start = min(
            (a for a in near if lines[a[2]].builds[a[3]] <= noticed), key=lambda a: a[1]
        )
        build = lines[number].step(since, start, noticed, noticed + _LOOK_AHEAD)
        on_main = any(alarm[2] == 0 for alarm in near) and _falls_at(lines[0], build)
        yield lines[0 if on_main else number], build
        since = build


def _falls_at(line: Line, build: int) -> bool:
    place = int(np.searchsorted(line.builds, build))
    return build in line.builds and place > 0 and line.scores[place] < line.scores[place - 1]
