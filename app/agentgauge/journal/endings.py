"""Finds the runs that were cut off: they started and never ended, among runs that did both."""

from collections.abc import Sequence
from statistics import median

from agentgauge.journal.figures import Figures
from agentgauge.journal.lengths import kind_key, marks_a_start, marks_an_end

# A run that lasted this share of the usual length lacks only its last line.
_NEARLY = 0.9


def cut_off(journals: Sequence[Figures | None]) -> list[bool]:
    """For each journal, say whether it breaks off before the end that others reach."""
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
