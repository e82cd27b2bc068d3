"""Which logs of one folder are parts of the same training, and what a later part abandons of the earlier."""

import math
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Generic, NamedTuple, TypeVar

from agentgauge.records.arrays import Floats

T = TypeVar("T")

# Checkpoints are recent, so a part that begins in the first tenth of a curve has begun afresh.
_EARLY_SHARE = 0.1
# An episode may be this many times as long as the usual one.
_FEW_INTERVALS = 3
_TRAININGS_TRIED = 64


class Span(NamedTuple):
    """The steps of one curve: the lowest, the highest, and how many.

    Step 0 counts only where there is no later one, since a script may log there whenever it starts.
    """

    first: float
    last: float
    points: int

    @classmethod
    def of(cls, steps: Floats) -> "Span":
        counted = steps[steps != 0] if steps.any() else steps
        return cls(counted.min(), counted.max(), len(counted))

    def joined(self, other: "Span | None") -> "Span":
        if other is None:
            return self
        if self.stepless != other.stepless:
            return other if self.stepless else self
        return Span(min(self.first, other.first), max(self.last, other.last), self.points + other.points)

    @property
    def stepless(self) -> bool:
        """Whether the curve has no real steps. A script that gives no step logs everything at step 0."""
        return self.first == self.last == 0

    @property
    def interval(self) -> float:
        return (self.last - self.first) / max(self.points - 1, 1)

    def is_early(self, step: float) -> bool:
        """Whether a step lies at the curve's start.

        Seeds that log at the ends of episodes each begin at another step, so a little later is still early.
        """
        length = self.last - self.first
        margin = max(length * _EARLY_SHARE, self.interval, min(_FEW_INTERVALS * self.interval, length / 2))
        return step <= self.first or step - self.first < margin

    def goes_on_in(self, later: "Span") -> bool:
        """Whether a curve that was logged steadily from the start is taken up in its second half."""
        steady = self.points > _FEW_INTERVALS and self.first <= _FEW_INTERVALS * self.interval
        beyond_its_start = later.first > _FEW_INTERVALS * max(self.interval, later.interval)
        return steady and beyond_its_start and later.first > self.last / 2 and not self.is_early(later.first)

    def is_repeated_by(self, later: "Span") -> bool:
        """Whether two lone points are each a training's result, and not the first two of a curve."""
        evenly = self.first <= 1 or abs(later.first - 2 * self.first) <= 1
        return self.points == later.points == 1 and not evenly


@dataclass(frozen=True, eq=False)
class Part(Generic[T]):
    """What one writer logged between the times `opened` and `closed`.

    `restart` is the lowest step from which it says that it starts again. A summary holds a training's
    settings and the values of its `finals`, and no curves.
    """

    source: T
    curves: Mapping[Hashable, Span]
    opened: float
    closed: float
    restart: float = math.inf
    settings: Mapping[str, str] = field(default_factory=dict)
    finals: frozenset[str] | None = None


@dataclass(eq=False)
class Training(Generic[T]):
    """The parts that make up one training. Its parts are in order of time."""

    parts: list[Part[T]] = field(default_factory=list)
    curves: dict[Hashable, Span] = field(default_factory=dict)
    settings: dict[str, str] = field(default_factory=dict)
    _finals: set[str] = field(default_factory=set)
    _closed: dict[Hashable, float] = field(default_factory=dict)
    _restarts: dict[Part[T], float] = field(default_factory=dict)
    _taken_up: dict[tuple[Part[T], Hashable], float] = field(default_factory=dict)

    def add(self, part: Part[T]) -> None:
        self.parts.append(part)
        self.settings |= part.settings
        self._finals |= part.finals or set()
        if not self.curves.keys().isdisjoint(part.curves):
            self._restarts[part] = part.restart
        for curve, span in part.curves.items():
            if curve in self.curves and span.first > self.curves[curve].first:
                self._taken_up[part, curve] = span.first
            whole = span.joined(self.curves.get(curve))
            self.curves[curve] = whole if span.stepless else whole._replace(last=span.last)
            self._closed[curve] = part.closed

    def distance(self, part: Part[T]) -> float | None:
        """How many steps from this training's end a part takes it up; None if it is another training.

        A part that logs other things altogether, as an evaluator does, belongs here only for want of a better place.
        """
        if part.finals is not None:
            agrees = all(self.settings.get(name, value) == value for name, value in part.settings.items())
            # Beside curves that go on, a summary that comes again only brings the training up to date.
            repeats = not self.curves and not self._finals.isdisjoint(part.finals)
            return math.inf if agrees and not repeats else None
        shared = [curve for curve in part.curves if curve in self.curves]
        if not shared:
            return math.inf
        stepped = [curve for curve in shared if not self.curves[curve].stepless] or shared
        pairs = [(self.curves[curve], part.curves[curve]) for curve in stepped]
        has_curve = any(span.first < span.last for span in self.curves.values())
        if not has_curve and part.restart == math.inf and all(old.is_repeated_by(new) for old, new in pairs):
            return None
        gaps = [new.first - old.last for old, new in pairs]
        resumed = 2 * sum(not old.is_early(new.first) for old, new in pairs) > len(pairs)
        resumed = resumed or any(old.goes_on_in(new) for old, new in pairs)
        afterwards = part.opened >= max(self._closed[curve] for curve in shared)
        takes_over = afterwards and (part.restart < math.inf or resumed)
        # Going back is less likely than going on by as much.
        return min(max(gap, -2 * gap) for gap in gaps) if takes_over or min(gaps) > 0 else None

    def standing(self) -> list[dict[Hashable, tuple[float, float]]]:
        """For each curve of each part: the step at which it takes over, and that from which it was abandoned."""
        found: list[dict[Hashable, tuple[float, float]]] = []
        taken_over: dict[Hashable, float] = {}
        restart = math.inf
        for part in reversed(self.parts):
            found.append({})
            for curve, span in part.curves.items():
                start, end = self._taken_up.get((part, curve), -math.inf), taken_over.get(curve, math.inf)
                found[-1][curve] = (start, min(end, restart))
                if not span.stepless:
                    taken_over[curve] = min(start, end)
            restart = min(restart, self._restarts.get(part, math.inf))
        return found[::-1]


def trainings_of(parts: Iterable[Part[T]]) -> Sequence[Training[T]]:
    """Group parts into trainings.

    Each part joins the training that it takes up most closely, and of equals the latest.
    """
    trainings: list[Training[T]] = []
    for part in sorted(parts, key=lambda part: part.opened):
        recent = reversed(trainings[-_TRAININGS_TRIED:])
        fitting = {one: distance for one in recent if (distance := one.distance(part)) is not None}
        if not fitting:
            trainings.append(Training())
        min(fitting, key=fitting.__getitem__, default=trainings[-1]).add(part)
    return trainings
