"""Each metric's samples as flat arrays, in the order of the design's attempts."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from agentgauge.records.arrays import Bools, Floats, Ints
from agentgauge.records.samples import COLUMNS, Evidence, Samples
from agentgauge.records.series import Metric
from agentgauge.scoring.design.design import Design, design_of, identity
from agentgauge.scoring.scores.games import samples_from_matches
from agentgauge.scoring.trees.tree import Node


@dataclass(frozen=True, eq=False)
class MetricSamples:
    """One metric from one source. `samples` follow `attempts`, which rise; each has a row for each agent."""

    samples: Sequence[Samples]
    attempts: Ints

    @cached_property
    def metrics(self) -> list[Metric]:
        """The distinct ways in which the samples describe it."""
        by_identity = {id(sample.metric): sample.metric for sample in self.samples}
        return list(dict.fromkeys(by_identity.values()))

    @cached_property
    def agents(self) -> list[str | None]:
        return [agent for sample in self.samples for agent in sample.reduction.agents]

    @cached_property
    def row_attempts(self) -> Ints:
        return np.repeat(self.attempts, [len(sample.reduction.agents) for sample in self.samples])

    @cached_property
    def _table(self) -> Floats:
        tables = [sample.reduction.table for sample in self.samples]
        return np.concatenate(tables) if tables else np.empty((0, len(COLUMNS)))

    def column(self, name: str) -> Floats:
        return self._table[:, COLUMNS.index(name)]

    @cached_property
    def is_zero_or_one(self) -> bool:
        """Whether every value is 0 or 1. Trackers and tables that know only numbers hold a boolean as 0 or 1."""
        least, most, last, mean = map(self.column, ("min", "max", "last", "mean"))
        # The last value of a series whose points are averaged is their mean.
        seen = np.concatenate([least, most, last[last != mean]])
        return bool(((seen == 0) | (seen == 1) | ~np.isfinite(seen)).all())

    def only(self, kept: Bools) -> "MetricSamples":
        if kept.all():
            return self
        return MetricSamples([self.samples[i] for i in np.flatnonzero(kept).tolist()], self.attempts[kept])


Catalogue = dict[str, dict[str, MetricSamples]]


def enrol(evidence: Evidence, leaves: Collection[Node], running: bool) -> tuple[Design, Catalogue]:
    """Work out the design, and file the samples that these leaves may take by name and source."""
    variants, metrics = set(evidence.variants), {leaf.metric for leaf in leaves}
    filed: dict[tuple[str, str], list[Samples]] = defaultdict(list)
    for sample in evidence.samples:
        if sample.metric.name in metrics and sample.unit.variant in variants:
            filed[sample.metric.name, sample.metric.source].append(sample)
    filed.update(((name, "match"), own) for name, own in samples_from_matches(evidence, leaves) if own)
    seen = {id(sample.unit): sample.unit for samples in filed.values() for sample in samples}
    design = design_of(evidence, seen.values(), running)
    numbers = {identity(attempt): number for number, attempt in enumerate(design.attempts)}
    by_object = {key: numbers[identity(attempt)] for key, attempt in seen.items()}
    catalogue: Catalogue = defaultdict(dict)
    for (name, source), samples in filed.items():
        owners = np.array([by_object[id(sample.unit)] for sample in samples], dtype=np.int64)
        order = np.argsort(owners, kind="stable")
        catalogue[name][source] = MetricSamples([samples[i] for i in order.tolist()], owners[order])
    return design, catalogue
