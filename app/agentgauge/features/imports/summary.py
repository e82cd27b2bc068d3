"""What some files hold: the preview before an import, and its record afterwards."""

from collections.abc import Iterable
from typing import Any

import msgspec
import numpy as np
from msgspec import Struct

from agentgauge.errors import Diagnostic
from agentgauge.features.imports.attempts import Attempts
from agentgauge.formats.base import Format, InputFile, Role
from agentgauge.formats.ratings.sheets import looks_like_ratings
from agentgauge.identity.ledger import Counts
from agentgauge.journal.preview import JournalPreview, JournalPreviewer
from agentgauge.records.runs import Identity, Run
from agentgauge.records.series import Series, ValueType
from agentgauge.scoring.series.reducers import reduce_series
from agentgauge.store.lengths import checked_name
from agentgauge.wording import count, listing, number, quoted

VERSION = 1

# The lists of a summary stop here. Its totals count everything.
MOST_LISTED = 300


class FileSummary(Struct):
    """One file of an import. `added_by` is the import that already holds this file, which is then passed over.

    `variant` is that of its first run. `like_ratings` says that its columns are those of a rating sheet.
    """

    name: str
    format: str
    title: str
    runs: int = 0
    variant: str | None = None
    added_by: int | None = None
    like_ratings: bool = False


class VariantSummary(Struct):
    name: str
    runs: int


class MetricSummary(Struct):
    """One metric of an import.

    `low` and `high` bound its finite values. `misfit` names a cell that keeps it from being numbers.
    """

    name: str
    type: ValueType
    unit: str | None
    misfit: str | None = None
    points: int = 0
    agents: int = 0
    low: float | None = None
    high: float | None = None


class ColumnSummary(Struct):
    name: str
    role: Role
    examples: list[str]


class PlayerSummary(Struct):
    name: str
    matches: int


class MatchesSummary(Struct):
    """The matches of an import. The `new` ones are not in the project, and `updated` ones are with another result."""

    total: int = 0
    new: int = 0
    updated: int = 0
    unfinished: int = 0
    leagues: list[str] = []
    player_count: int = 0
    players: list[PlayerSummary] = []

    def __str__(self) -> str:
        return f"{count(self.total, 'match', 'matches')} among {count(self.player_count, 'player')}"

    @property
    def fates(self) -> str:
        """What becomes of them, as in `40 new, 2 updated and 58 already here`."""
        fates = {
            "new": self.new,
            "updated": self.updated,
            "already here": self.total - self.new - self.updated,
        }
        return listing([f"{many:,} {fate}" for fate, many in fates.items() if many])


class Totals(Struct):
    files: int = 0
    variants: int = 0
    runs: int = 0
    metrics: int = 0
    points: int = 0
    events: int = 0


class ImportSummary(Struct):
    """What an import's files hold. `design` is a sentence on what was attempted and what failed.

    The three fields before it serve only the preview. `first_lines` are those of a file that was refused.
    `totals` are of the files that were read, and `counts` says what becomes of their runs and of those of the
    files that were passed over. `renamed` gives the present name of each variant that came under a former one.
    `diagnostics` are the `warnings` as records, and `refusal` is the import's `error` as one.
    `refused_field` is the option that the refusal blames, if it blames one.
    """

    totals: Totals
    files: list[FileSummary]
    variants: list[VariantSummary]
    metrics: list[MetricSummary]
    warnings: list[str]
    columns: list[ColumnSummary] = []
    journal: JournalPreview | None = None
    first_lines: list[str] = []
    design: str = ""
    counts: Counts | None = None
    renamed: dict[str, str] = {}
    diagnostics: list[Diagnostic] = []
    refusal: Diagnostic | None = None
    refused_field: str | None = None
    matches: MatchesSummary | None = None

    @property
    def all_new(self) -> bool:
        """Whether every run and match that was read is added, and none replaced."""
        if self.matches and self.matches.new < self.matches.total:
            return False
        return self.counts is None or (self.counts.new == self.totals.runs and not self.counts.replaced)

    @property
    def brings_any(self) -> bool:
        """Whether there is a run to add, or a match that the project does not have as it is."""
        return bool(self.totals.runs or (self.matches and (self.matches.new or self.matches.updated)))


def to_stored(summary: ImportSummary) -> dict[str, Any]:
    return {"version": VERSION, **msgspec.json.decode(msgspec.json.encode(summary))}


def from_stored(document: dict[str, Any]) -> ImportSummary:
    """Decode a stored summary. An older one has its warnings only as sentences."""
    summary = msgspec.convert(document, ImportSummary)
    summary.diagnostics = summary.diagnostics or [Diagnostic("stored", text) for text in summary.warnings]
    return summary


class ImportCounter:
    """Counts what an import's files hold. Takes the parts of runs one by one, and keeps none of their points."""

    def __init__(self) -> None:
        self.files: dict[InputFile, FileSummary] = {}
        self._attempts = Attempts()
        self._metrics: dict[tuple[str, ValueType], MetricSummary] = {}
        self._journal: JournalPreviewer | None = None
        self._clashed = False

    def begin(self, file: InputFile, found: Format) -> FileSummary:
        return self.files.setdefault(file, FileSummary(file.name, found.name, found.title))

    def add(self, file: InputFile, identity: Identity, run: Run) -> None:
        if identity not in self._attempts:
            checked_name(run.variant, f"In {file.name}, a variant's name")
            listed = self.files[file]
            listed.runs += 1
            if listed.runs == 1 and listed.format == "table":
                listed.like_ratings = looks_like_ratings(list(file.roles))
        self._attempts.add(identity, run)
        for series in run.series:
            self._add_series(file, series)
            if len(series) > 1 and series.averaging == "none" and not self._clashed:
                self._warn_of_clash(file, run, series)
        if run.journal is not None:
            self._journal = self._journal or JournalPreviewer()
            self._journal.add(run.journal)

    def drop(self, identity: Identity) -> None:
        """Stop counting a run, since another file of the import tells of it too."""
        self._attempts.drop(identity)

    def summary(self, files: Iterable[InputFile], warnings: list[Diagnostic]) -> ImportSummary:
        """Sum up what was counted. `files` are those that were not skipped."""
        journal = self._journal.result() if self._journal else None
        listed = [self.files[file] for file in files if file in self.files]
        metrics, by_variant = list(self._metrics.values()), self._attempts.by_variant()
        totals = Totals(
            files=sum(file.added_by is None for file in listed),
            variants=len(by_variant),
            runs=by_variant.total(),
            metrics=len(metrics),
            points=sum(metric.points for metric in metrics),
            events=journal.events if journal else 0,
        )
        variants = [VariantSummary(name, runs) for name, runs in by_variant.items()]
        warnings, design = warnings[:MOST_LISTED], self._attempts.sentence()
        lists = (
            listed[:MOST_LISTED],
            variants[:MOST_LISTED],
            metrics[:MOST_LISTED],
            list(map(str, warnings)),
        )
        return ImportSummary(
            totals, *lists, _columns(self.files), journal, design=design, diagnostics=warnings
        )

    def _add_series(self, file: InputFile, series: Series) -> None:
        metric = series.metric
        if (known := self._metrics.get((metric.name, metric.type))) is None:
            checked_name(metric.name, f"In {file.name}, a metric's name")
            known = MetricSummary(metric.name, metric.type, metric.unit, metric.misfit)
            self._metrics[metric.name, metric.type] = known
        known.points += len(series)
        known.agents = max(known.agents, len(series.agents))
        if metric.type == "number" and (ends := _ends(series.values)):
            known.low = ends[0] if known.low is None else min(known.low, ends[0])
            known.high = ends[1] if known.high is None else max(known.high, ends[1])

    def _warn_of_clash(self, file: InputFile, run: Run, series: Series) -> None:
        """Warn of two values at one step, the usual sign of an overlooked run or agent column."""
        if series.steps is None or (series.steps[1:] > series.steps[:-1]).all():
            return
        if (step := reduce_series(series).clash) is not None:
            self._clashed = True
            file.warn(
                "two_values",
                f"the run {quoted(run.name)} has two values of {quoted(series.metric.name)} at step "
                f"{number(step, 12)}. Both are kept, and the later counts.",
                hint="If a column tells those rows apart, make it the run, the variant or the agent.",
            )


def _ends(values: np.ndarray) -> tuple[float, float] | None:
    if len(values) == 1:
        value = float(values[0])
        return (value, value) if value - value == 0 else None
    finite = values[np.isfinite(values)]
    return (float(finite.min()), float(finite.max())) if len(finite) else None


def _columns(files: Iterable[InputFile]) -> list[ColumnSummary]:
    """List each column once, in the files' order. Past the limit, only columns that are not plain metrics."""
    columns: dict[str, ColumnSummary] = {}
    for file in files:
        for name, role in file.roles.items():
            if name not in columns and len(columns) < MOST_LISTED * (1 if role == "metric" else 2):
                columns[name] = ColumnSummary(name, role, file.examples.get(name, []))
    return list(columns.values())


def outcome(summary: ImportSummary) -> str:
    """Say what an import did: `Added 6 runs of 2 variants (3 metrics)`, or `Read …` unless all are new."""
    return f"{'Added' if summary.all_new else 'Read'} {describe(summary)}"


def describe(summary: ImportSummary) -> str:
    """Put what was read in words, as in `6 runs of 2 variants (3 metrics and 40 events)`."""
    if summary.matches is None:
        return _runs_in_words(summary.totals)
    return (
        f"{summary.matches}, and {_runs_in_words(summary.totals)}"
        if summary.totals.runs
        else str(summary.matches)
    )


def _runs_in_words(totals: Totals) -> str:
    held = [count(n, noun) for n, noun in ((totals.metrics, "metric"), (totals.events, "event")) if n]
    runs = f"{count(totals.runs, 'run')} of {count(totals.variants, 'variant')}"
    return f"{runs} ({listing(held)})" if held else runs
