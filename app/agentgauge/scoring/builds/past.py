"""Sums up a history that is too long to score at once: its score period by period, and the losses that may stand."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from agentgauge.records.arrays import Floats
from agentgauge.records.samples import Evidence
from agentgauge.scoring.builds.coverage import lasting_scenarios
from agentgauge.scoring.builds.losses import LongLine, Suspicion, suspicions
from agentgauge.scoring.summaries.panorama import Panorama, Standing, standing_of
from agentgauge.scoring.trees.tree import Tree

MOST_PERIODS = 150


@dataclass(frozen=True, slots=True)
class Period:
    """Holds the mean `score`, the lowest and the highest of so many `builds`, from `first` to `last`."""

    first: str
    last: str
    builds: int
    score: float | None
    low: float | None
    high: float | None


@dataclass(frozen=True, eq=False)
class Past:
    """Holds the summaries of all builds, for the part of a `tree` under `node`.

    `gather` fetches some builds' evidence for a part of the tree.
    """

    panorama: Panorama
    tree: Tree
    node: str | None
    accepted: Collection[str]
    gather: Callable[[Tree, Sequence[str]], Evidence]

    @cached_property
    def _standing(self) -> Standing:
        return standing_of(self.panorama, self.tree, node=self.node, scenario_rule=lasting_scenarios)

    @cached_property
    def _blanks(self) -> Floats:
        """What to add to scores, so that a build with runs still going has none."""
        return np.where([gist.running for gist in self.panorama.gists], np.nan, 0.0)

    @cached_property
    def scores(self) -> Floats:
        return self._standing.scores[self._standing.root.name] + self._blanks

    def periods(self) -> tuple[Period, ...]:
        names, found = self.panorama.variants, []
        size = -(-len(names) // MOST_PERIODS)
        for start, end in pairwise([*range(0, len(names), size), len(names)]):
            own = self.scores[start:end][np.isfinite(self.scores[start:end])]
            score, low, high = (float(of(own)) if len(own) else None for of in (np.mean, np.min, np.max))
            found.append(Period(names[start], names[end - 1], end - start, score, low, high))
        return tuple(found)

    def suspicions(self, signs: Mapping[str, int]) -> Iterator[Suspicion]:
        """Yield the losses that the summaries show in the node, in its leaves, and in their scenarios."""
        standing, root, leaves, cells = self._standing, self._standing.root, [], []
        main = LongLine(root.name, None, self.scores, signs.get(root.name, 1), root.ignore_below or 0.0)
        for leaf in self.tree.under(self.node).root.leaves():
            if not (sign := signs.get(leaf.name)) or (own := standing.leaves.get(leaf.name)) is None:
                continue
            allowed = leaf.ignore_below or 0.0
            if leaf.name != root.name:
                leaves.append(
                    LongLine(leaf.name, None, standing.scores[leaf.name] + self._blanks, sign, allowed)
                )
            scores = self.panorama.cells(leaf).score.T * own.slope + own.offset + self._blanks
            rows = [(name, row) for name, row in zip(self.panorama.scenarios, scores, strict=True) if name]
            rows = [(name, row) for name, row in rows if np.isfinite(row).any()]
            cells += [LongLine(leaf.name, name, row, sign, allowed) for name, row in rows if rows[1:]]
        return suspicions([[main], leaves, cells], self.panorama.variants, self.accepted)
