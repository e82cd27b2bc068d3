"""Turns journals' figures, counts and rates into samples, so that a tree can weigh them like any other metric."""

import math
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from difflib import get_close_matches
from functools import cached_property, lru_cache
from statistics import median

from agentgauge.journal.figures import FIGURES, Figures
from agentgauge.journal.lengths import (
    ENOUGH_EVENTS,
    Length,
    Timing,
    kind_key,
    lengths_of,
    marks_a_start,
    marks_an_end,
)
from agentgauge.records.journals import BLANK, Clock
from agentgauge.records.samples import JOURNAL, Reduction, Samples, Unit
from agentgauge.records.series import Metric
from agentgauge.wording import quoted

PREFIX = JOURNAL
_NO_AGENT = "(no agent)"
# A run in which nobody did anything has a 0 for each of this many agents, so that a leaf can ask for one.
_MOST_IDLE_AGENTS = 200

Values = dict[str | None, float]


# A run that lasted this share of the usual length lacks only its last line.
_NEARLY = 0.9


@dataclass(frozen=True, slots=True)
class LoggedRun:
    """Holds what one run logged. `figures` is None if it finished without an event. `duration` is its stated length.

    A journal is `unjoined` if it cannot be told which of a table's runs it is: see `matching.unjoined`.
    """

    unit: Unit
    figures: Figures | None
    duration: float | None = None
    timing: Timing = Timing()  # noqa: RUF009 - it is frozen
    unjoined: bool = False


def is_journal_metric(name: str) -> bool:
    return name.startswith(PREFIX)


def needs_lengths(names: Collection[str]) -> bool:
    return any(name.startswith(f"{PREFIX}rate.") for name in names)


class JournalMetrics:
    """Gives the journal metrics of the runs compared. A value has an entry for each agent, and None for the run.

    Where these runs are only a part of those compared, a kind or a count that none of them has is no mistake, and is 0.
    """

    def __init__(self, runs: Sequence[LoggedRun], *, is_part: bool = False) -> None:
        self.runs, self._is_part = runs, is_part
        self._figures = [run.figures for run in runs if run.figures]
        self._kinds = list(dict.fromkeys(kind for figures in self._figures for kind in figures.counts))

    def samples(self, wanted: Collection[str]) -> Iterator[Samples]:
        """Yield the wanted samples. A run that was cut off has NaN, so that its low counts never help it."""
        for key in (name.removeprefix(PREFIX) for name in wanted if is_journal_metric(name)):
            # Whether runs end at all is a fair thing to count.
            counts_ends = key.startswith("count.") and marks_an_end(key.removeprefix("count."))
            for run, values, is_cut in zip(self.runs, self.values(key), self.cut_off, strict=True):
                if values:
                    metric = _metric(key, run.figures.clock if run.figures else None)
                    if run.unjoined:
                        metric = replace(metric, misfit=_why_unjoined(run.unit.variant))
                    if is_cut and not counts_ends:
                        values = dict.fromkeys(values, math.nan)
                    yield Samples(run.unit, metric, Reduction.of(values))

    @cached_property
    def cut_off(self) -> list[bool]:
        """For each run, whether it passes for finished though its journal breaks off."""
        return cut_off([run.figures if run.unit.state == "finished" else None for run in self.runs])

    def metrics(self) -> list[Metric]:
        """List the metrics, less the totals that are 0 throughout and the rates that some variant lacks."""
        informative = {
            (key, figures.clock): None
            for figures in self._figures
            for key, tally in figures.tallies.items()
            if tally.whole or tally.value()
        }
        kinds = [kind for kind in self._kinds if not self.only_marks_time(kind)]
        counts = [f"count.{kind}" for kind in kinds]
        rates = [f"rate.{kind}" for kind in kinds if self.has_rates(kind)]
        found = [
            *(_metric(*each) for each in informative),
            *(_metric(key, None) for key in (*counts, *rates)),
        ]
        return list(dict.fromkeys(found))

    def values(self, key: str) -> list[Values]:
        """Return each run's values of the metric `journal.<key>`; none for a run that does not have it."""
        family, _, kind = key.partition(".")
        if family not in ("count", "rate") or not kind:
            return [self._figure(run.figures, key) for run in self.runs]
        if not self._is_part and self._is_mistyped(kind):
            return [{} for _ in self.runs]
        counts = [self._counts(*each) for each in zip(self.runs, self._by_row(kind), strict=True)]
        return counts if family == "count" else self._rates(counts, kind)

    def has_rates(self, kind: str) -> bool:
        """Say whether every finished run has a rate of this kind, and some run has a length."""
        return not (lengths := self._lengths(kind)).lacking and any(lengths.minutes)

    def only_marks_time(self, kind: str) -> bool:
        """Say whether it is a start or an end, which every journal has equally often."""
        is_mark = marks_a_start(kind) or marks_an_end(kind)
        runs = zip(self.runs, self._by_row(kind), strict=True)
        return (
            is_mark
            and len({it.total() for run, it in runs if run.figures and run.unit.state == "finished"}) < 2
        )

    @cached_property
    def _appearances(self) -> Counter[str]:
        return Counter(agent for figures in self._figures for agent in figures.agents)

    @cached_property
    def _zeros(self) -> Values:
        agents = (agent for agent, _ in self._appearances.most_common(_MOST_IDLE_AGENTS))
        return dict.fromkeys([*agents, None], 0.0)

    @cached_property
    def _tallied(self) -> set[str]:
        counts = {key for key, figure in FIGURES.items() if self._is_part and figure.form == "count"}
        return counts | {key for figures in self._figures for key in figures.tallies}

    def _figure(self, figures: Figures | None, key: str) -> Values:
        if figures and key in figures.tallies:
            rows = enumerate([*figures.agents, None])
            return {agent: it for row, agent in rows if (it := figures.tallies[key].value(row)) is not None}
        if key not in FIGURES or FIGURES[key].form == "share":
            return {}
        if figures is None:
            return self._zeros if key in self._tallied or not self._figures else {}
        return self._zeros if FIGURES[key].form == "count" and key in self._tallied else {}

    @cached_property
    def _by_kind(self) -> list[dict[str, Counter[int]]]:
        """Each run's counts by kind, ignoring case and spacing, lest another spelling pass for a kind never seen."""
        found: list[dict[str, Counter[int]]] = [defaultdict(Counter) for _ in self.runs]
        for run, counts in zip(self.runs, found, strict=True):
            for kind, by_row in run.figures.counts.items() if run.figures else ():
                counts[kind_key(kind)].update(by_row)
        return found

    def _by_row(self, kind: str) -> list[Counter[int]]:
        """Return each run's events of this kind, by the row of their agent."""
        key, none = kind_key(kind), Counter[int]()
        return [counts.get(key, none) for counts in self._by_kind]

    @cached_property
    def _casts(self) -> dict[tuple[str, str | None], Values]:
        """By variant and scenario, a 0 for each of its agents whose name is not one run's own."""
        regular = {agent for agent, runs in self._appearances.most_common(_MOST_IDLE_AGENTS) if runs > 1}
        casts: dict[tuple[str, str | None], Values] = defaultdict(dict)
        for run in self.runs:
            agents = filter(regular.__contains__, run.figures.agents if run.figures else ())
            casts[run.unit.variant, run.unit.scenario].update(dict.fromkeys(agents, 0.0))
        return casts

    def _counts(self, run: LoggedRun, counts: Counter[int]) -> Values:
        """Return a run's counts by agent. Few events do not show who took part, so similar runs' agents count 0."""
        if set(counts) == {BLANK}:
            return {None: counts[BLANK]}
        if not (run.figures and run.figures.agents):
            return self._zeros
        idle = self._casts[run.unit.variant, run.unit.scenario] if run.figures.events < ENOUGH_EVENTS else {}
        values = idle | {agent: counts[row] for row, agent in enumerate(run.figures.agents)}
        return values | {_NO_AGENT: counts[BLANK]} if BLANK in counts else values

    def _rates(self, counts: Sequence[Values], kind: str) -> list[Values]:
        """Turn counts into rates, in all of a variant's finished runs or in none: quiet runs alone would flatter it.

        No events make a rate of 0 over any length. But where no variant has a length, that compares nothing.
        """
        lengths = self._lengths(kind)
        runs = list(zip(self.runs, counts, lengths.minutes, strict=True))
        timed = any(minutes and run.unit.variant not in lengths.lacking for run, _, minutes in runs)
        return [
            {agent: count / (minutes or 1) for agent, count in values.items()}
            if run.unit.variant not in lengths.lacking
            and (minutes or (run.unit.state == "finished" and (timed or not lengths.lacking)))
            else {}
            for run, values, minutes in runs
        ]

    @cached_property
    def _run_lengths(self) -> dict[int, Length]:
        """The length of each run that has a journal, by its place in `runs`."""
        by_variant: dict[str, dict[int, tuple[Figures, float | None, Timing]]] = defaultdict(dict)
        for place, run in enumerate(self.runs):
            if run.figures:
                by_variant[run.unit.variant][place] = run.figures, run.duration, run.timing
        return {
            place: length
            for own in by_variant.values()
            for place, length in zip(own, lengths_of(list(own.values())), strict=True)
        }

    def _lengths(self, kind: str) -> "_RunMinutes":
        found, counts = _RunMinutes([None] * len(self.runs), set()), self._by_row(kind)
        for place, length in self._run_lengths.items():
            unit, events = self.runs[place].unit, counts[place].total()
            found.minutes[place] = length.minutes(kind, events)
            if events and not found.minutes[place] and unit.state == "finished" and not self.cut_off[place]:
                found.lacking.add(unit.variant)
        return found

    def _is_mistyped(self, kind: str) -> bool:
        """Say whether a kind that never occurs is a slip away from one that does. Any other such kind counts 0."""
        if (typed := kind_key(kind)) in map(kind_key, self._kinds):
            return False
        known = (name for name in map(kind_key, self._kinds) if abs(len(name) - len(typed)) <= 1)
        alike = [name for name in known if _digits(name) == _digits(typed)]
        return bool(get_close_matches(typed, alike, cutoff=max(0.75, 1 - 1.01 / max(len(typed), 1))))


@dataclass(frozen=True, slots=True)
class _RunMinutes:
    """Holds each run's `minutes`. In the `lacking` variants, a finished run has such events but no length."""

    minutes: list[float | None]
    lacking: set[str]


@lru_cache(maxsize=4096)
def _metric(key: str, clock: Clock | None) -> Metric:
    unit = "per minute" if key.startswith("rate.") else None
    if clock and key in FIGURES and FIGURES[key].form == "time":
        unit = "ticks" if clock == "ticks" else "s"
    return Metric(PREFIX + key, unit=unit, source="journal")


def _why_unjoined(variant: str) -> str:
    return (
        f"A table lists more runs of {quoted(variant)} than have a journal, but one file tells them by seed and "
        "the other by name, so those without events cannot be found. Give both the same run or seed column."
    )


def _digits(name: str) -> list[str]:
    return list(filter(str.isdigit, name))


def cut_off(journals: Sequence[Figures | None]) -> list[bool]:
    """Say for each journal whether it was cut off: it started and never ended, among journals that did both."""
    started = [it if it and any(map(marks_a_start, it.counts)) else None for it in journals]
    ends = [_ends(it) if it else {} for it in started]
    # An end that comes several times in a run is that of a round, unless there is no other.
    kinds = {kind for own in ends for kind in own}
    kinds = kinds - {kind for own in ends for kind, events in own.items() if events > 1} or kinds
    # A game may be over only for those who lose it.
    if all(kind.endswith("over") for kind in kinds):
        return [False] * len(journals)
    ended = [not kinds.isdisjoint(own) for own in ends]
    usual = median(it.duration or 0 for it, has_end in zip(started, ended, strict=True) if it and has_end)
    return [
        it is not None and not has_end and not (usual and (it.duration or 0) >= _NEARLY * usual)
        for it, has_end in zip(started, ended, strict=True)
    ]


def _ends(figures: Figures) -> dict[str, int]:
    """Return how often the run has each kind of end, for the agent that has it most."""
    return {kind_key(kind): max(rows.values()) for kind, rows in figures.counts.items() if marks_an_end(kind)}
