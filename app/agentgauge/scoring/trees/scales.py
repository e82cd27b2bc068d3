"""The scales that turn a run's raw number into its score."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np

from agentgauge.records.arrays import Floats

Bounds = tuple[float, float]
UNBOUNDED: Bounds = (-math.inf, math.inf)


@dataclass(frozen=True, slots=True)
class Linear:
    """A straight scale, with 0 at `worst` and 1 at `best`. Where best is the smaller, lower is better."""

    worst: float
    best: float
    clamp: bool = True

    def score(self, raw: Floats) -> Floats:
        return np.clip((raw - self.worst) / (self.best - self.worst), *self.bounds) + 0.0

    @property
    def bounds(self) -> Bounds:
        return (0.0, 1.0) if self.clamp else UNBOUNDED


@dataclass(frozen=True, slots=True)
class Target:
    """A scale that gives 1 at the target, and falls to 0 at `tolerance` to either side."""

    target: float
    tolerance: float
    bounds = (0.0, 1.0)

    def score(self, raw: Floats) -> Floats:
        return np.maximum(1 - np.abs(raw - self.target) / self.tolerance, 0.0)


@dataclass(frozen=True, slots=True)
class Piecewise:
    """A scale of straight lines through (raw, score) points in rising order, flat beyond the ends."""

    points: tuple[tuple[float, float], ...]

    def score(self, raw: Floats) -> Floats:
        xs, scores = np.array(self.points).T
        return np.asarray(np.interp(raw, xs, scores))

    @property
    def bounds(self) -> Bounds:
        scores = [score for _, score in self.points]
        return min(scores), max(scores)


@dataclass(frozen=True, slots=True)
class Categories:
    """A scale that has a score for each text. Texts are looked up agent by agent, so a run's number is its score."""

    categories: tuple[tuple[str, float], ...]

    def score(self, raw: Floats) -> Floats:
        return raw

    @property
    def bounds(self) -> Bounds:
        scores = [score for _, score in self.categories]
        return min(scores), max(scores)


@dataclass(frozen=True, slots=True)
class Relative:
    """A scale that gives 0 to the worst and 1 to the best of the runs that are compared."""

    relative: Literal["higher", "lower"]
    bounds = (0.0, 1.0)

    def score(self, raw: Floats, compared: Floats | None = None, *, clamp: bool = True) -> Floats:
        compared = raw if compared is None else compared
        if not len(compared) or compared.min() == compared.max():
            return np.full(len(raw), 0.5)
        ends = float(compared.min()), float(compared.max())
        worst, best = ends if self.relative == "higher" else ends[::-1]
        return Linear(worst, best, clamp).score(raw)


@dataclass(frozen=True, slots=True)
class Reciprocal:
    """A scale that gives one over the raw number."""

    bounds = UNBOUNDED

    def score(self, raw: Floats) -> Floats:
        with np.errstate(divide="ignore", over="ignore"):
            return 1 / raw


Scale = Linear | Target | Piecewise | Categories | Relative | Reciprocal
