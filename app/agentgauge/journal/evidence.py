"""Gathers the evidence for each of the five criteria, from one journal or pooled over several."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from msgspec import Struct

from agentgauge.journal.chronicle import length
from agentgauge.journal.figures import FIGURES, OVERALL, Figures
from agentgauge.journal.findings import TOPICS, JournalFindings
from agentgauge.journal.rules import THRESHOLDS, JournalRules
from agentgauge.journal.selection import EventSelection
from agentgauge.journal.suggestions import SuggestedRating, suggest
from agentgauge.rating.masking import Verbatim
from agentgauge.wording import count, percent

REGULAR_FROM = 0.5


class FigureValue(Struct, frozen=True):
    """Holds a figure's value, as a number and as it is shown, and the lines behind it."""

    title: Verbatim[str]
    value: float
    shown: Verbatim[str]
    detail: Verbatim[str]
    lines: EventSelection


class TopicFindings(Struct, frozen=True):
    """Holds findings from one journal, which is numbered from 0 among those pooled."""

    title: Verbatim[str]
    journal: int
    findings: JournalFindings


class CriterionEvidence(Struct, frozen=True):
    figures: dict[str, FigureValue]
    by_agent: dict[str, dict[str, FigureValue]]
    topics: list[TopicFindings]
    suggestion: Verbatim[SuggestedRating]


class JournalResults(Struct, frozen=True):
    figures: Figures
    findings: Mapping[str, JournalFindings]


def gather_evidence(
    journals: Sequence[JournalResults],
    rules: JournalRules,
    *,
    agent: str | None = None,
    most_agents: int | None = None,
) -> dict[str, CriterionEvidence]:
    """Gather each criterion's evidence on one agent, or overall with that on the busiest agents beside it."""
    pool = _Pool([journal.figures for journal in journals])
    readings = pool.readings(agent)
    others = {name: pool.readings(name) for name in ([] if agent else pool.busiest(most_agents))}
    evidence = {}
    for criterion in THRESHOLDS:
        figures = _within(criterion, readings)
        by_agent = {name: own for name, its in others.items() if (own := _within(criterion, its))}
        bases = {key: (reading.value, reading.detail) for key, reading in figures.items()}
        evidence[criterion] = CriterionEvidence(
            figures=figures,
            by_agent=by_agent if figures else {},
            topics=list(_topics(journals, criterion, agent)),
            suggestion=suggest(criterion, bases, rules.threshold(criterion)),
        )
    return evidence


def pooled_values(journals: Sequence[Figures]) -> dict[str, float | None]:
    pool = _Pool(journals)
    return {key: found.value if (found := pool.reading(key, None)) else None for key in FIGURES}


def _within(criterion: str, readings: Mapping[str, FigureValue]) -> dict[str, FigureValue]:
    return {key: reading for key, reading in readings.items() if FIGURES[key].criterion == criterion}


def _topics(journals: Sequence[JournalResults], criterion: str, agent: str | None) -> Iterator[TopicFindings]:
    for topic, (its_criterion, title) in TOPICS.items():
        for place, journal in enumerate(journals if its_criterion == criterion else ()):
            findings = journal.findings.get(topic)
            if findings and agent:
                rows = [row for row in findings.rows if row.agent == agent]
                findings = JournalFindings(len(rows), rows)
            if findings and findings.rows:
                yield TopicFindings(title, place, findings)


class _Pool:
    """Adds up several journals' figures."""

    def __init__(self, journals: Sequence[Figures]) -> None:
        self._journals = journals
        self._rows = [{name: row for row, name in enumerate(figures.agents)} for figures in journals]

    def busiest(self, most: int | None) -> list[str]:
        events: Counter[str] = Counter()
        for figures in self._journals:
            for by_row in figures.counts.values():
                events.update({figures.agents[row]: n for row, n in by_row.items() if row >= 0})
        return sorted(name for name, _ in events.most_common(most))

    def readings(self, agent: str | None) -> dict[str, FigureValue]:
        """Return every figure's reading, but for totals of 0, which have no lines to show."""
        readings = ((key, self.reading(key, agent)) for key in FIGURES)
        return {key: it for key, it in readings if it and (it.value or FIGURES[key].form == "share")}

    def reading(self, key: str, agent: str | None) -> FigureValue | None:
        held = [
            (figures, rows[agent] if agent else OVERALL)
            for figures, rows in zip(self._journals, self._rows, strict=True)
            if key in figures.tallies and (not agent or agent in rows)
        ]
        if not held:
            return None
        # Only like is added to like: decisions outrank messages, and seconds outrank ticks.
        lead = min((figures for figures, _ in held), key=lambda figures: _basis(figures, key))
        tallies = [(it.tallies[key], row) for it, row in held if _basis(it, key) == _basis(lead, key)]
        part = sum(tally.part[row] for tally, row in tallies)
        whole = sum(tally.whole[row] for tally, row in tallies if tally.whole)
        definition, kind = FIGURES[key], lead.tallies[key].kind
        whose = {"party" if definition.criterion == "interaction" else "agent": agent or ""}
        lines = EventSelection.of({"kind": kind, **whose, **dict(definition.narrowed)})
        if definition.form != "share":
            shown = length(lead.clock, part) if definition.form == "time" else f"{part:,.0f}"
            return FigureValue(
                definition.title, part if definition.form == "time" else round(part), shown, "", lines
            )
        if not whole:
            return None
        return FigureValue(
            definition.title, part / whole, percent(part / whole), _detail(key, kind, part, whole), lines
        )


def _basis(figures: Figures, key: str) -> tuple[str, bool]:
    return figures.tallies[key].kind, FIGURES[key].form == "time" and figures.clock == "ticks"


def _detail(key: str, kind: str, part: float, whole: float) -> str:
    if key == "feature_change":
        return f"the mean over {count(round(whole), 'feature')}, beside the starting value"
    if key == "interaction_coverage":
        return f"{'regular' if part / whole >= REGULAR_FROM else 'occasional'}: {part:,.0f} of {whole:,.0f} periods"
    share = f"{part:,.0f} of {count(round(whole), 'need' if kind == 'needs' else kind)}"
    return f"{share} came after a change of emotion or affection" if kind == "message" else share
