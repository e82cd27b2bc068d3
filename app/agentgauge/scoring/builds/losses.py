"""Finds, from each build's score alone, where a long history stands below a level that it once held."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import product

import numpy as np
import scipy
from numpy.lib.stride_tricks import sliding_window_view

from agentgauge.records.arrays import Floats
from agentgauge.scoring.builds.steps import MOST_BUILDS
from agentgauge.scoring.scores.readings import told_apart

# A level is the mean of `MOST_BUILDS` builds without this many at each end, so that a wild night makes none.
_TRIMMED = 2
# That mean varies this much more than a plain one.
_TRIMMING_COSTS = 1.2
_FALSE_ALARMS = 0.01
_SURELY_NOISE = 2
_CALM_MOVES, _USUAL_MOVES = 0.98, 0.8
_MOST_ALIKE = 40
# A score has come back where the newest few builds are halfway up again, and this many deviations.
_NEWEST, _RECOVERY = 3, 1.7
# So few builds in a row make a level too, if each is this many deviations above the newest.
_BRIEF, _FAR_ABOVE = 4, 5.5
_RETIRED_AFTER = 5 * MOST_BUILDS
# One shape fits better than another where its squared errors are smaller by this many variances.
_BETTER = 9
# A part of a node is named where its fall is clearer than the node's by this factor.
_CLEARER = 1.2
_SLIDE_ENDS, _SLIDE_POINTS = 40, 240


@dataclass(frozen=True, slots=True, eq=False)
class LongLine:
    """Holds a node's `scores` in all builds, overall or in a `scenario`. `sign` is -1 where higher is worse."""

    node: str
    scenario: str | None
    scores: Floats
    sign: int
    ignore_below: float = 0.0


@dataclass(frozen=True, slots=True)
class Part:
    """Says that the leaf `node` stands at `score`, and stood at `earlier_score`, overall or in `scenario`."""

    node: str
    scenario: str | None
    score: float
    earlier_score: float

    def words(self) -> str:
        where = f" in the scenario {self.scenario}" if self.scenario else ""
        new, old = told_apart(self.score, self.earlier_score)
        return f"It shows most in {self.node}{where}, which scored {old} and scores {new}."


@dataclass(frozen=True, slots=True)
class Loss:
    """Says that `node` stands at `score`, below its `earlier_score`, overall or in `scenario`.

    It `began` in a drop or, with `slid_until`, in a slide. That very build `is_sure`, or else it was one nearby.
    It was `accepted` if the team has accepted a build since, and nothing was lost after that one. It is
    `clearest` in a leaf, overall or in one scenario, if that fell at the same time and more plainly.
    """

    node: str
    scenario: str | None
    began: str
    is_sure: bool
    slid_until: str | None
    score: float
    earlier_score: float
    accepted: bool
    clearest: Part | None = None

    def words(self) -> str:
        where = f" in the scenario {self.scenario}" if self.scenario else ""
        new, old = told_apart(self.score, self.earlier_score)
        is_lower, meant = self.score < self.earlier_score, " That was accepted." if self.accepted else ""
        if self.slid_until is not None:
            how = f"{'slid' if is_lower else 'slowly got worse'}{where} from about {self.began} on"
        else:
            how = f"{'dropped' if is_lower else 'got worse'}{where} {'in' if self.is_sure else 'around'} {self.began}"
        part = f" {self.clearest.words()}" if self.clearest else ""
        return f"{self.node} {how}, and has not come back: it was {old}, and is {new}.{part}{meant}"


@dataclass(frozen=True, slots=True)
class Suspicion:
    """Holds a loss, and the `builds` whose runs can confirm it: some at the earlier level, and then the newest."""

    loss: Loss
    builds: tuple[str, ...]


def suspicions(
    families: Sequence[Sequence[LongLine]], variants: Sequence[str], accepted: Collection[str] = ()
) -> Iterator[Suspicion]:
    """Yield the losses that stand: those since the last accepted build first, then the broadest and the clearest.

    `families` of lines are in order of breadth. They share the chance of a false alarm equally, as do their lines.
    """
    since = max((place for place, name in enumerate(variants) if name in accepted), default=0)
    places = {name: place for place, name in enumerate(variants)}

    @cache
    def falls(start: int, family: int) -> list[tuple[float, Callable[[], Suspicion]]]:
        """List a family's falls with their sizes, the clearest first."""
        found: list[tuple[float, Callable[[], Suspicion]]] = []
        for line in families[family]:
            builds = start + np.flatnonzero(np.isfinite(line.scores[start:]))
            if can_be_searched(line.scores[start:]):
                values, allowed = line.sign * line.scores[builds], line.ignore_below
                alpha = _FALSE_ALARMS / len(families) / len(families[family])
                if fall := _standing_fall(values, alpha, allowed) or _fall_from_brief(values, allowed):
                    names = [variants[at] for at in builds.tolist()]
                    told = partial(_suspicion, line, names, values, fall, alpha, variants[: since + 1])
                    found.append((fall.size, told))
        return sorted(found, key=lambda each: -each[0])

    for start, family in product(dict.fromkeys((since, 0)), range(len(families))):
        for size, told in falls(start, family):
            suspicion, clearest = told(), size
            loss = suspicion.loss
            for narrower in range(family + 1, len(families)):
                for own, told_of_part in falls(start, narrower):
                    if own <= _CLEARER * clearest:
                        break
                    part = told_of_part().loss
                    if (family == 0 or part.node == loss.node) and _at_once(loss, part, places):
                        suspicion, clearest = replace(suspicion, loss=_with_part(loss, part)), own
            yield suspicion


def can_be_searched(scores: Floats) -> bool:
    """Whether enough builds have a score, and lately enough, for a loss to show."""
    known = np.isfinite(scores)
    return bool(known.sum() >= 2 * MOST_BUILDS and known[-_RETIRED_AFTER:].any())


def _at_once(loss: Loss, part: Loss, places: Mapping[str, int]) -> bool:
    """Whether a part began to fall when the whole did, as nearly as that is known."""
    if loss.is_sure and part.is_sure:
        return loss.began == part.began
    first, last = places[loss.began], places[loss.slid_until or loss.began]
    return first - MOST_BUILDS <= places[part.began] <= last + MOST_BUILDS and (
        loss.slid_until is None or part.slid_until is not None
    )


def _with_part(loss: Loss, part: Loss) -> Loss:
    """Name the part in which a loss is clearest, and take from it the build where a drop began."""
    if part.is_sure:
        loss = replace(loss, began=part.began, is_sure=True, accepted=part.accepted)
    return replace(loss, clearest=Part(part.node, part.scenario, part.score, part.earlier_score))


@dataclass(frozen=True, slots=True)
class _Fall:
    """Says that scores held a level from `start` on, at its best from `best`, and now stand at `level`.

    `size` is the fall in standard errors, and `variance` is one build's.
    """

    start: int
    best: int
    level: float
    size: float
    variance: float


def _standing_fall(values: Floats, alpha: float, allowed: float) -> _Fall | None:
    """Test the newest level against the best earlier one. Higher is better."""
    spare = len(values) % MOST_BUILDS
    if len(values) < 2 * MOST_BUILDS:
        return None
    levels = np.sort(values[spare:].reshape(-1, MOST_BUILDS), axis=1)[:, _TRIMMED:-_TRIMMED].mean(axis=1)
    best = int(np.argmax(levels))
    fall = float(levels[best] - levels[-1])
    if fall <= allowed + 1e-9 * np.abs(levels).max():
        return None
    variance = _mean_square(np.diff(values), _CALM_MOVES) / 2
    if np.median(values[-_NEWEST:]) - levels[-1] > max(fall / 2, _RECOVERY * np.sqrt(variance)):
        return None
    error = np.sqrt(2 * _TRIMMING_COSTS * variance / MOST_BUILDS)
    if fall <= _SURELY_NOISE * error:
        return None
    # Nights that are alike move a level more than their own moves suggest, by this much in an AR(1) process.
    near, far = (_mean_square(values[lag:] - values[:-lag], _USUAL_MOVES) for lag in (1, MOST_BUILDS // 2))
    if far > near > 0:
        error *= np.sqrt(min(far / near * (2 * far / near - 1), _MOST_ALIKE))
    error = max(error, 1e-9 * fall)
    if scipy.special.stdtr(2 * len(values) / 3, -fall / error) * (len(levels) - 1) > alpha:
        return None
    lower = np.flatnonzero(levels[:best] < levels[best] - max(fall / 2, min(4 * error, fall)))
    start = spare + (int(lower[-1]) + 1) * MOST_BUILDS if len(lower) else 0
    return _Fall(start, spare + best * MOST_BUILDS, float(levels[-1]), fall / error, max(variance, error**2))


def _fall_from_brief(values: Floats, allowed: float) -> _Fall | None:
    """Find a level that was held by only a few builds, such as a project's first, and lies far above the newest."""
    if len(values) < 2 * MOST_BUILDS:
        return None
    held = sliding_window_view(values[:-MOST_BUILDS], _BRIEF).min(axis=1)
    best, level = int(np.argmax(held)), float(np.median(values[-MOST_BUILDS:]))
    fall = float(held[best] - max(level, np.median(values[-_NEWEST:])))
    if fall <= allowed + 1e-9 * abs(level):
        return None
    # Builds this far apart differ by all the noise there is, even where nights are alike.
    apart = values[MOST_BUILDS:] - values[:-MOST_BUILDS]
    variance = max(_mean_square(apart, _CALM_MOVES) / 2, (1e-9 * fall) ** 2)
    size = fall / np.sqrt(variance)
    return _Fall(best, best, level, size, variance) if size > _FAR_ABOVE else None


def _mean_square(moves: Floats, share: float) -> float:
    """Return the mean square of moves, where none counts for more than this share of them stay under."""
    squares = moves**2
    return float(np.minimum(squares, np.quantile(squares, share, method="lower")).mean())


def _suspicion(
    line: LongLine,
    names: Sequence[str],
    values: Floats,
    fall: _Fall,
    alpha: float,
    before_accepted: Sequence[str],
) -> Suspicion:
    own = values[fall.start :]
    cut, is_sure, until = _beginning(own, fall.variance)
    # Of several drops that stand, the first is where it began.
    while until is None and (earlier := _standing_fall(own[:cut], alpha, line.ignore_below)):
        cut, is_sure, until = _beginning(own[:cut], earlier.variance)
    began = names[fall.start + cut]
    loss = Loss(
        node=line.node,
        scenario=line.scenario,
        began=began,
        is_sure=is_sure,
        slid_until=None if until is None else names[fall.start + until],
        score=line.sign * fall.level,
        earlier_score=line.sign * float(np.median(own[: max(cut, MOST_BUILDS * (until is not None))])),
        accepted=began in before_accepted,
    )
    return Suspicion(loss, (*names[fall.best : fall.best + MOST_BUILDS], *names[-MOST_BUILDS:]))


def _beginning(values: Floats, variance: float) -> tuple[int, bool, int | None]:
    """Return the place at which a fall began, whether that very place is sure, and where it ended if it is a slide."""
    gains = _gains(values)
    cut = int(np.argmax(gains)) + 1
    by_steps = gains.max() + max(_gains(part).max(initial=0.0) for part in (values[:cut], values[cut:]))
    by_slide, start, end = _slide(values)
    if by_slide > max(by_steps - _BETTER * variance / 2, gains.max() + _BETTER * variance):
        return start, False, end
    return cut, bool(np.count_nonzero(gains >= gains.max() - _BETTER * variance) == 1), None


def _gains(values: Floats) -> Floats:
    """Return how much smaller the squared errors are with a step down at each place but the first."""
    before = np.arange(1, len(values))
    sums = np.maximum(np.cumsum(values - values.mean())[:-1], 0.0)
    return np.asarray(sums**2 * len(values) / (before * (len(values) - before)))


def _slide(values: Floats) -> tuple[float, int, int]:
    """Fit a straight slide between two levels. Return how much smaller the squared errors are, and its two ends."""
    bins = np.unique(np.linspace(0, len(values), _SLIDE_POINTS + 1).astype(np.int64))
    sizes, sums = np.diff(bins), np.add.reduceat(values - values.mean(), bins[:-1])
    ends = np.unique(np.linspace(0, len(values) - 1, _SLIDE_ENDS).astype(np.int64))
    starts, stops = (ends[each, None] for each in np.triu_indices(len(ends), 1))
    shapes = np.clip((bins[:-1] + (sizes - 1) / 2 - starts) / (stops - starts), 0, 1)
    shapes -= (shapes @ sizes / len(values))[:, None]
    gains = np.minimum(shapes @ sums, 0.0) ** 2 / (shapes**2 @ sizes)
    best = int(np.argmax(gains))
    return float(gains[best]), int(starts[best, 0]), int(stops[best, 0])
