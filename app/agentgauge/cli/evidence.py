"""Runs read from files as evidence, with no database in between."""

from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from agentgauge.formats.reading import Reading
from agentgauge.identity.incoming import incoming
from agentgauge.identity.ledger import Ledger
from agentgauge.identity.merging import (
    Description,
    longest_journal,
    whole_description,
    whole_series,
    with_part,
)
from agentgauge.identity.versions import RunVersion, finest, measuring, standing
from agentgauge.journal.analysis import analyse
from agentgauge.journal.figures import count_figures
from agentgauge.journal.lengths import Timing, stated_in, timing_of
from agentgauge.journal.matching import RunArrival, eventless, match_halves, unjoined, whole_units
from agentgauge.journal.samples import JournalMetrics, LoggedRun, is_journal_metric, needs_lengths
from agentgauge.records.journals import Journal
from agentgauge.records.runs import Run
from agentgauge.records.samples import JOURNAL, Evidence, Samples, Unit
from agentgauge.records.series import Metric, Series, concatenate
from agentgauge.scoring.order.builds import order_names
from agentgauge.scoring.series.reducers import reduce_each


@dataclass(slots=True)
class _Parts:
    """What is kept of one run while its file is read: only what the tree asks for, and the rest's names."""

    unit: Unit
    origin: str
    said: Description
    series: dict[Metric, list[Series]] = field(default_factory=lambda: defaultdict(list))
    journal: list[Journal] = field(default_factory=list)
    measured: set[str] = field(default_factory=set)
    has_measurements: bool = False
    timing: Timing = field(default_factory=Timing)

    def describe(self, said: Description) -> None:
        if (said.seed, said.state) != (self.unit.pairing, self.unit.state):
            self.unit = replace(self.unit, pairing=said.seed, state=said.state)
        self.said = said

    def add(self, run: Run, wanted: Collection[str]) -> None:
        for series in run.series:
            self.has_measurements = True
            if series.metric.name in wanted:
                self.series[series.metric].append(series)
            if series.metric.type != "category":
                self.measured.add(series.metric.name)
        if run.journal is not None and len(run.journal):
            self.measured.add(JOURNAL)
            if any(map(is_journal_metric, wanted)):
                self.journal.append(run.journal)

    @property
    def duration(self) -> float | None:
        return self.said.duration or stated_in(self.said.parameters)

    @property
    def arrival(self) -> RunArrival:
        return RunArrival(self.unit, "files", self.origin, JOURNAL in self.measured, self.has_measurements)


@dataclass(frozen=True, slots=True)
class _HeldLookup:
    """Looks up the runs that are held in memory. A run's key is its place in `parts`."""

    parts: Sequence[_Parts]

    def measured(self, runs: Sequence[Unit]) -> list[set[str]]:
        return [self.parts[int(run.key)].measured for run in runs]

    def series(self, samples: Sequence[Samples]) -> Iterator[tuple[Samples, Series]]:
        for sample in samples:
            yield sample, concatenate(self.parts[int(sample.unit.key)].series[sample.metric])


def evidence_of(runs: Iterable[Run], wanted: Collection[str]) -> tuple[Evidence, set[str]]:
    """The samples of the `wanted` metrics, and the names of all the metrics seen."""
    kept: dict[Hashable, _Parts] = {}
    seen: set[str] = set()
    with_lengths = needs_lengths(wanted)
    distinct = DistinctRuns(runs) if isinstance(runs, Reading) and len(runs.formats) > 1 else None
    for run in distinct or runs:
        if (own := kept.get(run.identity)) is None:
            unit = Unit(
                run.variant, "run", str(len(kept)), run.name, run.seed, run.scenario, run.state, run.task
            )
            own = kept[run.identity] = _Parts(unit, run.origin, with_part(None, run))
        else:
            own.describe(with_part(own.said, run))
        own.add(run, wanted)
        if with_lengths:
            own.timing = sum(map(timing_of, run.series), own.timing)
        seen.update(series.metric.name for series in run.series)
    parts = list(kept.values())
    if distinct:
        parts = [_whole(str(key), versions, kept) for key, versions in enumerate(distinct.versions)]
    arrivals = [each.arrival for each in parts] if any(JOURNAL in each.measured for each in parts) else []
    halves = match_halves(arrivals)
    whole = whole_units({each.unit.key: each.unit for each in parts}, halves)
    owners = [(whole[each.unit.key], metric) for each in parts for metric in each.series]
    reductions = reduce_each(concatenate(pieces) for each in parts for pieces in each.series.values())
    samples = [Samples(*owner, reduction) for owner, reduction in zip(owners, reductions, strict=True)]
    if any(map(is_journal_metric, wanted)):
        quiet = eventless(
            arrivals, halves, lambda units: [parts[int(it.key)].measured - {JOURNAL} for it in units]
        )
        journals = JournalMetrics(list(_logged(parts, whole, set(quiet), unjoined(arrivals, halves))))
        samples += journals.samples(wanted)
        seen.update(metric.name for metric in journals.metrics())
    units = [unit for key, unit in whole.items() if unit.key == key]
    variants = order_names(each.unit.variant for each in parts)
    return Evidence(variants, samples, units, _HeldLookup(parts)), seen


def _whole(key: str, versions: Sequence[RunVersion], kept: Mapping[Hashable, _Parts]) -> _Parts:
    """Make one run of its standing versions."""
    first = kept[versions[0].key]
    first.unit = replace(first.unit, key=key)
    if len(versions) == 1:
        return first
    unit = replace(kept[finest(versions).key].unit, key=key, name=first.unit.name)
    whole = _Parts(unit, first.origin, first.said)
    whole.describe(whole_description(versions, lambda version: kept[version.key].said))
    for series in whole_series(versions, lambda version: map(concatenate, kept[version.key].series.values())):
        whole.series[series.metric].append(series)
    for each in (kept[version.key] for version in measuring(versions)):
        whole.measured |= each.measured - {JOURNAL}
        whole.has_measurements |= each.has_measurements
        whole.timing += each.timing
    if giver := longest_journal(versions):
        whole.journal = kept[giver.key].journal
        whole.measured.add(JOURNAL)
    return whole


def _logged(
    parts: Sequence[_Parts], whole: Mapping[str, Unit], quiet: Collection[str], strays: Collection[str]
) -> Iterator[LoggedRun]:
    for each in parts:
        unit = whole[each.unit.key]
        if each.journal:
            half = parts[int(unit.key)]
            figures, duration = count_figures(analyse(each.journal)), each.duration or half.duration
            yield LoggedRun(unit, figures, duration, half.timing, unit.key in strays)
        elif each.unit.key in quiet:
            yield LoggedRun(unit, None)


class DistinctRuns:
    """Iterate over it, once, for the parts of runs. `versions` then has those that make up each distinct run."""

    def __init__(self, reading: Reading) -> None:
        self._reading = reading
        self.versions: list[list[RunVersion]] = []

    def __iter__(self) -> Iterator[Run]:
        files = list(self._reading.formats)
        with incoming([file.name for file in files]) as new:
            for file in files:
                for run in self._reading.runs_of(file):
                    new.add(run, file.name, named="run" in file.roles.values())
                    yield run
            ledger = Ledger(lambda versions: list(map(new.tracks, versions)), files[0].options.overlap)
            for file in files:
                for note in ledger.admit(new.sources[file.name]) if file.name in new.sources else ():
                    file.warn(note.code, note.cause, hint=note.hint)
        self.versions = [own for versions in ledger.runs.values() if (own := standing(versions))]
