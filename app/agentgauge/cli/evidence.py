"""Runs read from files as evidence, with no database in between."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace

from agentgauge.journal.samples import is_journal_metric, journal_samples
from agentgauge.records.journals import Journal
from agentgauge.records.runs import Run
from agentgauge.records.samples import JOURNAL, Evidence, Samples, Unit
from agentgauge.records.series import Metric, Series, concatenate
from agentgauge.scoring.order.builds import order_names
from agentgauge.scoring.series.reducers import reduce_series


@dataclass(slots=True)
class _Parts:
    """What is kept of one run while its file is read: only what the tree asks for, and the rest's names."""

    unit: Unit
    series: dict[Metric, list[Series]] = field(default_factory=lambda: defaultdict(list))
    journal: list[Journal] = field(default_factory=list)
    measured: set[str] = field(default_factory=set)

    def samples(self, wanted: Collection[str]) -> Iterator[Samples]:
        for metric, parts in self.series.items():
            yield Samples(self.unit, metric, reduce_series(concatenate(parts)))
        if self.journal:
            yield from journal_samples(self.unit, self.journal, wanted)


@dataclass(frozen=True, slots=True)
class _HeldLookup:
    """A run's key is its place in `parts`."""

    parts: Sequence[_Parts]

    def measured(self, runs: Sequence[Unit]) -> list[set[str]]:
        return [self.parts[int(run.key)].measured for run in runs]

    def series(self, samples: Sequence[Samples]) -> Iterator[tuple[Samples, Series]]:
        for sample in samples:
            yield sample, concatenate(self.parts[int(sample.unit.key)].series[sample.metric])


def evidence_of(runs: Iterable[Run], wanted: Collection[str]) -> tuple[Evidence, set[str]]:
    """The samples of the `wanted` metrics, and the names of all the metrics seen."""
    kept: dict[object, _Parts] = {}
    seen: set[str] = set()
    wants_journals = any(map(is_journal_metric, wanted))
    for run in runs:
        if run.identity not in kept:
            unit = Unit(
                run.variant, "run", str(len(kept)), run.name, run.seed, run.scenario, run.state, run.task
            )
            kept[run.identity] = _Parts(unit)
        parts = kept[run.identity]
        # A later part may be the one that says how the run ended or, from another file, what its seed was.
        if run.state != parts.unit.state or (run.seed and not parts.unit.pairing):
            parts.unit = replace(parts.unit, state=run.state, pairing=parts.unit.pairing or run.seed)
        for series in run.series:
            seen.add(series.metric.name)
            if series.metric.name in wanted:
                parts.series[series.metric].append(series)
            if series.metric.type != "category":
                parts.measured.add(series.metric.name)
        if run.journal is not None:
            parts.measured.add(JOURNAL)
            if wants_journals:
                parts.journal.append(run.journal)
    units = [parts.unit for parts in kept.values()]
    samples = [sample for parts in kept.values() for sample in parts.samples(wanted)]
    variants = order_names(unit.variant for unit in units)
    return Evidence(variants, samples, units, _HeldLookup(list(kept.values()))), seen
