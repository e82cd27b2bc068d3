"""Works out from the runs how noisy many builds' scores are, and any weighted sum of them."""

from typing import Any

import numpy as np
import scipy

from agentgauge.records.arrays import Floats, Ints
from agentgauge.scoring.intervals.noise import Noise
from agentgauge.scoring.intervals.spread import CROSSING, RESIDUAL, UNIT, unit_and_role
from agentgauge.scoring.trees.tree import Node


class Deviations:
    """Holds a node's `Spread` as a sparse (builds, sources) matrix, so that the effects of shared seeds can cancel."""

    def __init__(self, noise: Noise, node: Node, builds: Ints) -> None:
        spread, strata, width = noise.spreads[node.name], noise.strata, len(noise.scored.variants)
        self._strata, self._roles = strata.stratum, unit_and_role(strata.sources)[1]
        matrix = scipy.sparse.csr_array(
            (spread.deviation, (spread.variants, strata.places(spread.sources))), (width, len(self._roles))
        )[builds]
        unseen = np.bincount(spread.variants, spread.unseen, width)[builds]
        # The spread of a node that is not linear is a stand-in's, and only its pattern is of use.
        stretch = noise.estimates[node.name].variance[builds] / (self._pooled(matrix) + unseen)
        stretch = np.nan_to_num(stretch, posinf=0.0)
        matrix.data *= np.repeat(np.sqrt(stretch), np.diff(matrix.indptr))
        self._matrix, self._unseen = matrix, unseen * stretch

    def of_builds(self) -> Floats:
        """Return the variance of each build's score."""
        return self._pooled(self._matrix) + self._unseen

    def of_moves(self) -> Floats:
        """Return the variance of the change from each build to the next."""
        return self._pooled(self._matrix[1:] - self._matrix[:-1]) + self._unseen[1:] + self._unseen[:-1]

    def of_sum(self, weights: Floats) -> tuple[float, float]:
        """Return the variance of a weighted sum of the builds, and its degrees of freedom by Welch's rule."""
        summed = scipy.sparse.csr_array(weights[None]) @ self._matrix
        variance = float(self._pooled(summed)[0] + weights**2 @ self._unseen)
        used = np.unique(self._matrix[np.flatnonzero(weights)].indices)
        used = used[self._roles[used] == UNIT]
        sizes = np.bincount(self._strata[used])
        parts = np.bincount(self._strata[used], summed.toarray()[0, used] ** 2)
        welch = parts.sum() ** 2 / (parts**2 / (sizes + 1)).sum() - 2
        return variance, float(np.fmax(np.fmin(welch, np.maximum(sizes - 1, 0).sum()), 1.0))

    def are_paired(self, first: int, second: int) -> bool:
        """Say whether the build with fewer units shares most of them with the other."""
        own = self._units(first), self._units(second)
        return 2 * len(np.intersect1d(*own)) > min(map(len, own))

    def _units(self, build: int) -> Ints:
        sources = self._matrix.indices[slice(*self._matrix.indptr[build : build + 2])]
        return np.asarray(sources[self._roles[sources] == UNIT])

    def _pooled(self, rows: Any) -> Floats:
        """Return each row's variance, as a `Spread` pools it."""
        units, crossing, residual = (rows.power(2) @ (self._roles[:, None] == (UNIT, CROSSING, RESIDUAL))).T
        return np.asarray(units + np.maximum(crossing - residual, 0.0))
