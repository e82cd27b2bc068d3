"""A journal's figures and counts as samples, so that a tree can weigh them like any other metric."""

from collections import Counter
from collections.abc import Collection, Sequence
from functools import lru_cache

from agentgauge.journal.analysis import analyse
from agentgauge.journal.catalogue import FIGURES
from agentgauge.journal.figures import Figures, count_figures
from agentgauge.records.journals import BLANK, Clock, Journal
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
    names = [metric.name for metric in metrics_of(figures)] if wanted is None else wanted
    keys = (name.removeprefix(PREFIX) for name in names if is_journal_metric(name))
    return [
        Samples(unit, _metric(key, figures.clock), Reduction.of(values))
        for key in keys
        if (values := _values(figures, key))
    ]


def metrics_of(figures: Figures) -> list[Metric]:
    """What a tree could name, less the totals that are 0 here."""
    telling = (key for key, tally in figures.tallies.items() if tally.whole or tally.value())
    families = ("count", "rate") if figures.minutes else ("count",)
    by_kind = (f"{family}.{kind}" for family in families for kind in figures.counts)
    return [_metric(key, figures.clock) for key in (*telling, *by_kind)]


@lru_cache(maxsize=4096)
def _metric(key: str, clock: Clock) -> Metric:
    unit = "per minute" if key.startswith("rate.") else None
    if key in FIGURES and FIGURES[key].form == "time":
        unit = "ticks" if clock == "ticks" else "s"
    return Metric(PREFIX + key, unit=unit, source="journal")


def _values(figures: Figures, key: str) -> Values:
    family, _, kind = key.partition(".")
    if family in ("count", "rate") and kind:
        counts = _counts(figures, kind)
        return counts if family == "count" else _rates(counts, figures.minutes)
    if key not in figures.tallies:
        return {}
    rows = ((agent, figures.tallies[key].value(row)) for row, agent in enumerate([*figures.agents, None]))
    return {agent: value for agent, value in rows if value is not None}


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
