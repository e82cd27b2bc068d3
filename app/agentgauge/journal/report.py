"""Builds the report on one journal, or on several pooled, that the command line prints."""

from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np
from msgspec import Struct

from agentgauge.journal.analysis import Analysis
from agentgauge.journal.chronicle import length
from agentgauge.journal.evidence import CriterionEvidence, JournalResults, gather_evidence, pooled_values
from agentgauge.journal.figures import Figures, count_figures
from agentgauge.journal.findings import find
from agentgauge.journal.rules import JournalRules
from agentgauge.journal.selection import EventSelection, in_interactions, matching
from agentgauge.records.journals import BLANK, KINDS, Unread
from agentgauge.wording import count, listing

_LINES_SHOWN = 50


class Outline(Struct, frozen=True):
    """Sums up a journal. `duration` (seconds or ticks) is None without a clock, as is a figure without evidence."""

    title: str
    headline: str
    events: int
    agents: list[str]
    messages: dict[str, int]
    kinds: dict[str, int]
    duration: float | None
    figures: dict[str, float | None]

    @property
    def own_kinds(self) -> dict[str, int]:
        """The game's own events, the commonest first."""
        return {kind: events for kind, events in self.kinds.items() if kind not in KINDS}


class FileLines(Struct, frozen=True):
    count: int
    first: list[int]


class Report(Outline, frozen=True):
    """Holds the whole report. `lines` are those behind each figure, given where there is one journal."""

    criteria: dict[str, CriterionEvidence]
    lines: dict[str, FileLines]
    journals: list[Outline]
    unread: Unread
    warnings: list[str]


def report(analyses: Mapping[str, Analysis], rules: JournalRules, warnings: list[str]) -> Report:
    """Build the report from `analyses`, which are keyed by the journals' titles."""
    journals = {title: JournalResults(count_figures(found), find(found)) for title, found in analyses.items()}
    criteria = gather_evidence(list(journals.values()), rules)
    whole = outline(listing(journals, most=3), [journal.figures for journal in journals.values()])
    only = next(iter(analyses.values())) if len(analyses) == 1 else None
    readings = {key: reading for evidence in criteria.values() for key, reading in evidence.figures.items()}
    return Report(
        **{name: getattr(whole, name) for name in Outline.__struct_fields__},
        criteria=criteria,
        lines={key: _file_lines(only, reading.lines) for key, reading in readings.items() if only},
        journals=[outline(title, [journal.figures]) for title, journal in journals.items()],
        unread=sum((found.chronicle.events.unread for found in analyses.values()), Unread()),
        warnings=warnings,
    )


def outline(title: str, journals: Sequence[Figures]) -> Outline:
    kinds: Counter[str] = Counter()
    messages: Counter[str] = Counter()
    for figures in journals:
        kinds.update({kind: sum(by_row.values()) for kind, by_row in figures.counts.items()})
        sent = figures.counts.get("message", {})
        messages.update({figures.agents[row]: number for row, number in sent.items() if row != BLANK})
    agents = sorted({agent for figures in journals for agent in figures.agents})
    alike = len({figures.clock == "ticks" for figures in journals}) == 1
    durations = [figures.duration for figures in journals if figures.duration is not None]
    duration = sum(durations) if alike and len(durations) == len(journals) else None
    values = pooled_values(journals)
    headline = f"{count(kinds.total(), 'event')} of {count(len(agents), 'agent')}"
    if len(journals) > 1:
        headline = f"{len(journals):,} journals hold {headline}"
    if duration is not None:
        headline += f" over {length(journals[0].clock, duration)}"
    if interactions := round(values["interactions"] or 0):
        headline += f", with {count(messages.total(), 'message')} in {count(interactions, 'interaction')}"
    by_kind, by_sender = dict(kinds.most_common()), dict(sorted(messages.items()))
    return Outline(title, f"{headline}.", kinds.total(), agents, by_sender, by_kind, duration, values)


def _file_lines(analysis: Analysis, selection: EventSelection) -> FileLines:
    events = analysis.chronicle.events
    chosen = np.flatnonzero(matching(events, analysis.outcomes, selection))
    if selection.of_interactions:
        chosen = np.intersect1d(chosen, in_interactions(analysis, selection))
    lines = np.unique(events.file_lines[chosen])
    return FileLines(len(lines), lines[:_LINES_SHOWN].tolist())
