"""The units behind a verdict, numbered, and each metric's samples as flat arrays."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from agentgauge.records.arrays import Bools, Floats, Ints
from agentgauge.records.samples import COLUMNS, Evidence, Samples, Unit
from agentgauge.records.series import Metric


@dataclass(frozen=True, eq=False)
class Roster:
    """Units in an order that does not depend on how they arrived: by variant, scenario, then pairing.

    `variant` and `scenario` index `variants` and `scenarios`. `counted` is False for crashed runs, and
    for running ones unless they were asked for. `silent` units have none of the tree's metrics.
    """

    variants: tuple[str, ...]
    scenarios: tuple[str | None, ...]
    units: Sequence[Unit]
    variant: Ints
    scenario: Ints
    counted: Bools
    crashed: Bools
    silent: Bools

    def cell(self, units: Ints) -> Ints:
        """One number for each pair of variant and scenario, rising with the units."""
        return self.variant[units] * len(self.scenarios) + self.scenario[units]

    def tally(self, units: Ints) -> Ints:
        """How many of these units each variant has."""
        return np.bincount(self.variant[units], minlength=len(self.variants))

    @cached_property
    def crashed_early(self) -> Ints:
        return np.flatnonzero(self.crashed & self.silent)


@dataclass(frozen=True, eq=False)
class Measured:
    """One metric from one source. `samples` follow `units`, which rise; each has a row for each agent."""

    samples: Sequence[Samples]
    units: Ints

    @cached_property
    def metrics(self) -> list[Metric]:
        """The distinct ways in which the samples describe it."""
        by_identity = {id(sample.metric): sample.metric for sample in self.samples}
        return list(dict.fromkeys(by_identity.values()))

    @cached_property
    def agents(self) -> list[str | None]:
        return [agent for sample in self.samples for agent in sample.reduction.agents]

    @cached_property
    def row_units(self) -> Ints:
        return np.repeat(self.units, [len(sample.reduction.agents) for sample in self.samples])

    @cached_property
    def _table(self) -> Floats:
        tables = [sample.reduction.table for sample in self.samples]
        return np.concatenate(tables) if tables else np.empty((0, len(COLUMNS)))

    def column(self, name: str) -> Floats:
        return self._table[:, COLUMNS.index(name)]

    def only(self, kept: Bools) -> "Measured":
        if kept.all():
            return self
        return Measured([self.samples[i] for i in np.flatnonzero(kept).tolist()], self.units[kept])


Catalogue = dict[str, dict[str, Measured]]


def enrol(evidence: Evidence, metrics: Collection[str], running: bool) -> tuple[Roster, Catalogue]:
    """Number the units, and file the samples of `metrics` by name and source."""
    places = {variant: place for place, variant in enumerate(dict.fromkeys(evidence.variants))}
    filed: dict[tuple[str, str], list[Samples]] = defaultdict(list)
    for sample in evidence.samples:
        if sample.metric.name in metrics and sample.unit.variant in places:
            filed[sample.metric.name, sample.metric.source].append(sample)
    seen = {id(sample.unit): sample.unit for samples in filed.values() for sample in samples}
    known = {_key(unit): unit for unit in (*evidence.runs, *seen.values()) if unit.variant in places}
    units = sorted(
        known.values(),
        key=lambda u: (places[u.variant], u.scenario or "", u.kind, u.pairing or "", u.name, u.key),
    )
    numbers = {_key(unit): number for number, unit in enumerate(units)}
    by_identity = {identity: numbers[_key(unit)] for identity, unit in seen.items()}
    catalogue: Catalogue = defaultdict(dict)
    for (name, source), samples in filed.items():
        owners = np.array([by_identity[id(sample.unit)] for sample in samples], dtype=np.int64)
        order = np.argsort(owners, kind="stable")
        catalogue[name][source] = Measured([samples[i] for i in order.tolist()], owners[order])
    return _roster(places, units, list(by_identity.values()), running), catalogue


def _key(unit: Unit) -> tuple[str, str, str]:
    return unit.variant, unit.kind, unit.key


def _roster(places: dict[str, int], units: list[Unit], heard: list[int], running: bool) -> Roster:
    scenarios = {name: place for place, name in enumerate(sorted({u.scenario or "" for u in units}))}
    states = ("finished", "running") if running else ("finished",)
    silent = np.ones(len(units), np.bool_)
    silent[heard] = False
    return Roster(
        variants=tuple(places),
        scenarios=tuple(name or None for name in scenarios),
        units=units,
        variant=np.array([places[unit.variant] for unit in units], dtype=np.int64),
        scenario=np.array([scenarios[unit.scenario or ""] for unit in units], dtype=np.int64),
        counted=np.array([unit.state in states for unit in units], dtype=np.bool_),
        crashed=np.array([unit.state == "crashed" for unit in units], dtype=np.bool_),
        silent=silent,
    )
