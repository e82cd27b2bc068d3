"""Does arithmetic on an array that is cut into consecutive segments, with no loop over them."""

from dataclasses import dataclass

import numpy as np

from agentgauge.records.arrays import Floats, Ints


@dataclass(frozen=True, slots=True, eq=False)
class Segments:
    """Says where each segment starts along the first axis, and how long it is. None is empty."""

    starts: Ints
    sizes: Ints

    @classmethod
    def of(cls, labels: np.ndarray) -> "Segments":
        """Make one segment for each stretch of equal labels."""
        edges = np.ones(len(labels) + 1, np.bool_)
        edges[1:-1] = labels[1:] != labels[:-1]
        bounds = np.flatnonzero(edges)
        return cls(bounds[:-1], bounds[1:] - bounds[:-1])

    @property
    def lasts(self) -> Ints:
        return self.starts + self.sizes - 1

    def spread(self, each: np.ndarray) -> np.ndarray:
        """Repeat each segment's value for all its elements."""
        return np.repeat(each, self.sizes, axis=0)

    def ranks(self) -> Ints:
        """Return each element's place in its segment, from 0."""
        return np.arange(self.sizes.sum()) - np.repeat(self.starts, self.sizes)

    def sort(self, values: Floats) -> Floats:
        return values[np.lexsort((values, self.spread(self.starts)))]

    def sum(self, values: Floats) -> Floats:
        return np.add.reduceat(values, self.starts)

    def min(self, values: np.ndarray) -> np.ndarray:
        return np.minimum.reduceat(values, self.starts)

    def max(self, values: Floats) -> Floats:
        return np.maximum.reduceat(values, self.starts)

    def mean(self, values: Floats) -> Floats:
        """Average each segment. Equal values give exactly that value, so that rounding never passes for variation."""
        lowest = self.min(values)
        return np.where(lowest == self.max(values), lowest, self.sum(values) / self.sizes)
