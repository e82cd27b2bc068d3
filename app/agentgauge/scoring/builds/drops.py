"""Groups the falls of many lines into drops, and finds the build in which each drop began."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from agentgauge.records.arrays import Floats
from agentgauge.scoring.builds.lines import Fall, ScoreLine
from agentgauge.scoring.intervals.student import ALPHA

# Two falls are one drop if their misfits add up to no more than this at some build.
_SAME_DROP = 9
# The suspects of a drop hold this share of the likelihood.
_SURE = 0.97


@dataclass(frozen=True, slots=True, eq=False)
class LocatedDrop:
    """Places one drop at a build.

    `line` is the broadest that fell from `previous` to `build`, and `lines` are all that fell. `suspects` are the
    builds in which the drop may have begun.
    """

    line: ScoreLine
    lines: list[ScoreLine]
    build: int
    previous: int
    suspects: range


def find_drops(families: Sequence[Sequence[ScoreLine]]) -> list[LocatedDrop]:
    """Find the drops, earliest first. `families` of lines are in order of breadth, with the main line's first.

    The families share 5% equally, and so do the lines of each and the builds of each line. That keeps a
    history with no drop from showing one more than about once in twenty, however long it is.
    """
    tested = [lines for family in families if (lines := [line for line in family if line.can_be_tested])]
    breadth = {line: place for place, lines in enumerate(tested) for line in lines}
    falls = [
        fall for lines in tested for line in lines for fall in line.falls(ALPHA / len(tested) / len(lines))
    ]
    groups: list[list[Fall]] = []
    for fall in sorted(falls, key=lambda fall: -fall.size):
        apart = [np.min(group[0].misfit + fall.misfit) for group in groups]
        if apart and min(apart) <= _SAME_DROP:
            groups[int(np.argmin(apart))].append(fall)
        else:
            groups.append([fall])
    # Where two groups blame one build, the clearer is kept.
    by_build = {located.build: located for located in (_locate(group, breadth) for group in reversed(groups))}
    return [by_build[build] for build in sorted(by_build)]


def _locate(falls: list[Fall], breadth: dict[ScoreLine, int]) -> LocatedDrop:
    # The clearest fall says where the drop is. The others speak only for builds that its line lacks.
    misfit, seen = falls[0].misfit, falls[0].line.builds
    for fall in falls[1:]:
        if np.isin(np.setdiff1d(_suspects(misfit), seen), fall.line.builds).any():
            misfit, seen = np.maximum(misfit, fall.misfit), np.union1d(seen, fall.line.builds)
    suspects, lines = _suspects(misfit), sorted((fall.line for fall in falls), key=breadth.__getitem__)
    build = _likeliest(misfit)
    line = next((line for line in lines if _falls_at(line, build)), None)
    if line is None:
        line, build = falls[0].line, _likeliest(falls[0].misfit)
    suspects = range(min(suspects[0], build), max(suspects[-1], build) + 1)
    return LocatedDrop(line, lines, build, _before(line, build), suspects)


def _likeliest(misfit: Floats) -> int:
    """Return the likeliest build. Of equals it is the last, in which the drop was seen."""
    return int(np.flatnonzero(misfit == misfit.min())[-1])


def _suspects(misfit: Floats) -> range:
    """Return the range from the first to the last of the likeliest builds."""
    chances = np.exp(misfit.min() - misfit)
    falling = np.sort(chances)[::-1]
    least = falling[np.searchsorted(np.cumsum(falling), _SURE * falling.sum())]
    likely = np.flatnonzero(chances >= least)
    return range(likely[0], likely[-1] + 1)


def _before(line: ScoreLine, build: int) -> int:
    return int(line.builds[np.searchsorted(line.builds, build) - 1])


def _falls_at(line: ScoreLine, build: int) -> bool:
    return (
        build in line.builds[1:] and line.sign * (line.scores[_before(line, build)] - line.scores[build]) > 0
    )
