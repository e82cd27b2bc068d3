"""A journal's figures and counts as samples, so that a tree can weigh them like any other metric."""

from collections import Counter
from collections.abc import Collection, Sequence

from agentgauge.journal.analysis import analyse
from agentgauge.journal.catalogue import FIGURES
from agentgauge.journal.figures import Figures, count_figures
from agentgauge.records.journals import BLANK, Journal
from agentgauge.records.samples import Reduction, Samples, Unit
from agentgauge.records.series import Metric

PREFIX = "journal."
_NO_AGENT = "(no agent)"

Values = dict[str | None, float]


def journal_samples(unit: Unit, parts: Sequence[Journal], wanted: Collection[str] | None) -> list[Samples]:
    """The samples among the `wanted` metrics that this journal gives; with None, all that it has."""
    if not any(map(len, parts)) or (wanted is not None and not any(map(is_journal_metric, wanted))):
        return []
    return figure_samples(unit, count_figures(analyse(parts)), wanted)


def is_journal_metric(name: str) -> bool:
    return name.startswith(PREFIX)


def figure_samples(unit: Unit, figures: Figures, wanted: Collection[str] | None) -> list[Samples]:
    """A figure has a value for each agent, and for the agent None that of the whole journal."""
    samples = []
    for name in _metric_names(figures) if wanted is None else filter(is_journal_metric, wanted):
        values, measured_in = _measure(figures, name.removeprefix(PREFIX))
        if values:
            samples.append(
                Samples(unit, Metric(name, unit=measured_in, source="journal"), Reduction.of(values))
            )
    return samples


def _metric_names(figures: Figures) -> list[str]:
    by_kind = (f"{family}.{kind}" for family in ("count", "rate") for kind in figures.counts)
    return [PREFIX + key for key in (*figures.tallies, *by_kind)]


def _measure(figures: Figures, key: str) -> tuple[Values, str | None]:
    family, _, kind = key.partition(".")
    if family == "count" and kind:
        return _counts(figures, kind), None
    if family == "rate" and kind:
        return _rates(_counts(figures, kind), figures.minutes), "per minute"
    if key not in figures.tallies:
        return {}, None
    rows = ((agent, figures.tallies[key].value(row)) for row, agent in enumerate([*figures.agents, None]))
    time_unit = "ticks" if figures.clock == "ticks" else "s"
    values = {agent: value for agent, value in rows if value is not None}
    return values, time_unit if FIGURES[key].form == "time" else None


def _counts(figures: Figures, kind: str) -> Values:
    """In any case, since a kind that is spelt otherwise would pass for one that never occurs."""
    counts: Counter[int] = Counter()
    for name, by_row in figures.counts.items():
        if name.casefold() == kind.casefold():
            counts.update(by_row)
    if set(counts) == {BLANK} or not figures.agents:
        return {None: counts[BLANK]}
    values: Values = {agent: counts[row] for row, agent in enumerate(figures.agents)}
    return values | {_NO_AGENT: counts[BLANK]} if BLANK in counts else values


def _rates(counts: Values, minutes: float | None) -> Values:
    if minutes:
        return {agent: count / minutes for agent, count in counts.items()}
    return {} if minutes is None or any(counts.values()) else counts
