"""Finds the strata: the sets within which sources of noise are resampled."""

import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import scipy

from agentgauge.records.arrays import Ints
from agentgauge.scoring.design.design import Design
from agentgauge.scoring.intervals.spread import RESIDUAL, source_of, unit_and_role


@dataclass(frozen=True, slots=True, eq=False)
class Strata:
    """Groups the sources that are linked by being centred together, in any leaf and any variant.

    `sources` rise, and `stratum` follows them.
    """

    sources: Ints
    stratum: Ints

    def places(self, sources: Ints) -> Ints:
        return np.searchsorted(self.sources, sources)

    def places_of_units(self, units: Ints) -> Ints:
        return self.places(source_of(units))

    def of(self, sources: Ints) -> Ints:
        return self.stratum[self.places(sources)]

    def members(self, design: Design) -> Iterator[tuple[Ints, int]]:
        """Yield each stratum's places but for the residuals, and a seed for drawing from them.

        The seed comes from what the stratum is, so other variants coming or going do not move its interval.
        """
        units, roles = unit_and_role(self.sources)
        drawn = np.flatnonzero(roles != RESIDUAL)
        drawn = drawn[np.argsort(self.stratum[drawn], kind="stable")]
        for places in np.split(drawn, np.flatnonzero(np.diff(self.stratum[drawn])) + 1) if len(drawn) else ():
            yield places, zlib.crc32(ascii((design.labels[units[places[0]]], len(places))).encode())


def stratify(links: Sequence[Ints]) -> Strata:
    """Group linked sources into strata. `links` are each (2, pairs of sources)."""
    pairs = np.concatenate(links, axis=1)
    used = np.zeros(pairs.max(initial=0) + 1, np.bool_)
    used[pairs] = True
    sources, ends = np.flatnonzero(used), (np.cumsum(used) - 1)[pairs]
    graph = scipy.sparse.coo_array((np.ones(ends.shape[1]), tuple(ends)), shape=(len(sources) + 1,) * 2)
    return Strata(
        sources, scipy.sparse.csgraph.connected_components(graph, directed=False)[1][:-1].astype(np.int64)
    )
