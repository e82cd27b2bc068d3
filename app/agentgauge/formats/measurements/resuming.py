"""Which logs of one folder are parts of the same training, and what a later part abandons of the earlier."""

import math
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Generic, NamedTuple, TypeVar

T = TypeVar("T")

# Checkpoints are recent, so a part that begins in the first tenth of a curve has begun afresh.
_EARLY_SHARE = 0.1
_TRAININGS_TRIED = 64


class Span(NamedTuple):
    """The steps of one curve: the lowest, the highest, and how many."""

    first: float
    last: float
    points: int

    def joined(self, other: "Span | None") -> "Span":
        if other is None:
            return self
        return Span(min(self.first, other.first), max(self.last, other.last), self.points + other.points)

    @property
    def stepless(self) -> bool:
        """A script that gives no step logs everything at step 0."""
        return self.first == self.last == 0

    def is_resumed_at(self, step: float) -> bool:
        """Seeds that log at the ends of episodes each begin at another step, so a little later is not enough."""
        length = self.last - self.first
        return step > self.first and step - self.first >= length * max(
            _EARLY_SHARE, 1 / max(self.points - 1, 1)
        )


@dataclass(frozen=True, eq=False)
class Part(Generic[T]):
    """What one writer logged between the times `opened` and `closed`.

    `restart` is the lowest step from which it says that it starts again. A `summary` holds a training's
    settings and final values, and no curves.
    """

    source: T
    curves: Mapping[Hashable, Span]
    opened: float
    closed: float
    restart: float = math.inf
    settings: Mapping[str, str] = field(default_factory=dict)
    summary: bool = False


@dataclass(eq=False)
class Training(Generic[T]):
    """Its parts are in order of time."""

    parts: list[Part[T]] = field(default_factory=list)
    curves: dict[Hashable, Span] = field(default_factory=dict)
    settings: dict[str, str] = field(default_factory=dict)
    _closed: dict[Hashable, float] = field(default_factory=dict)
    _restarts: dict[Part[T], float] = field(default_factory=dict)

    def add(self, part: Part[T]) -> None:
        self.parts.append(part)
        self.settings |= part.settings
        if not self.curves.keys().isdisjoint(part.curves):
            self._restarts[part] = part.restart
        for curve, span in part.curves.items():
            self.curves[curve] = span.joined(self.curves.get(curve))._replace(last=span.last)
            self._closed[curve] = part.closed

    def distance(self, part: Part[T]) -> float | None:
        """How many steps from this training's end a part takes it up; None if it is another training.

        A part that logs other things altogether, as an evaluator does, belongs here only for want of a better place.
        """
        if part.summary:
            agrees = all(self.settings.get(name, value) == value for name, value in part.settings.items())
            return math.inf if agrees else None
        shared = [curve for curve in part.curves if curve in self.curves]
        if not shared:
            return math.inf
        stepped = [curve for curve in shared if not self.curves[curve].stepless] or shared
        gaps = [part.curves[curve].first - self.curves[curve].last for curve in stepped]
        resumed = sum(self.curves[curve].is_resumed_at(part.curves[curve].first) for curve in stepped)
        afterwards = part.opened >= max(self._closed[curve] for curve in shared)
        takes_over = afterwards and (part.restart < math.inf or 2 * resumed > len(stepped))
        # Going back is less likely than going on by as much.
        return min(max(gap, -2 * gap) for gap in gaps) if takes_over or min(gaps) > 0 else None

    def ends(self) -> list[dict[Hashable, float]]:
        """For each part, the step of each of its curves from which a later part has abandoned it."""
        found: list[dict[Hashable, float]] = []
        taken_over: dict[Hashable, float] = {}
        restart = math.inf
        for part in reversed(self.parts):
            found.append({curve: min(taken_over.get(curve, math.inf), restart) for curve in part.curves})
            restart = min(restart, self._restarts.get(part, math.inf))
            for curve, span in part.curves.items():
                if not span.stepless:
                    taken_over[curve] = min(span.first, taken_over.get(curve, math.inf))
        return found[::-1]


def trainings_of(parts: Iterable[Part[T]]) -> Sequence[Training[T]]:
    """Each part joins the training that it takes up most closely, and of equals the latest."""
    trainings: list[Training[T]] = []
    for part in sorted(parts, key=lambda part: part.opened):
        recent = reversed(trainings[-_TRAININGS_TRIED:])
        fitting = {one: distance for one in recent if (distance := one.distance(part)) is not None}
        if not fitting:
            trainings.append(Training())
        min(fitting, key=fitting.__getitem__, default=trainings[-1]).add(part)
    return trainings
