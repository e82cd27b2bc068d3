"""Compares several variants, each with its journals pooled."""

from collections import Counter
from collections.abc import Sequence
from statistics import fmean

from msgspec import Struct

from agentgauge.journal.figures import FIGURES
from agentgauge.journal.report import Outline, outline
from agentgauge.journal.samples import JournalMetrics
from agentgauge.wording import number, percent

_SHARES = ("goal_share", "intention_share", "knowledge_share", "deliberation_share", "feature_change")
_OWN_KINDS = 6


class ComparedFigure(Struct, frozen=True):
    title: str
    values: list[float | None]
    shown: list[str]


class JournalComparison(Struct, frozen=True):
    """Compares variants' journals, which `journals` counts. `headline` is empty if the last two do not differ."""

    headline: str
    journals: dict[str, int]
    rows: list[ComparedFigure]


def compare(variants: Sequence[str], journals: JournalMetrics) -> JournalComparison:
    """Compare the journals of `variants`, which are oldest first."""
    held = {
        name: [run.figures for run in journals.runs if run.figures and run.unit.variant == name]
        for name in variants
    }
    pooled = [outline(name, own) for name, own in held.items()]
    kinds = sum((Counter(variant.own_kinds) for variant in pooled), Counter())
    common = [kind for kind, _ in kinds.most_common() if not journals.only_marks_time(kind)][:_OWN_KINDS]
    rows = [
        *(_share(key, pooled) for key in _SHARES),
        *(_own_events(kind, variants, journals) for kind in common),
    ]
    rows = [row for row in rows if any(value is not None for value in row.values)]
    return JournalComparison(_headline(variants, rows), {name: len(own) for name, own in held.items()}, rows)


def _share(key: str, pooled: Sequence[Outline]) -> ComparedFigure:
    values = [variant.figures[key] for variant in pooled]
    return ComparedFigure(FIGURES[key].title, values, list(map(percent, values)))


def _own_events(kind: str, variants: Sequence[str], journals: JournalMetrics) -> ComparedFigure:
    """Return the mean over the finished runs, as in a verdict: a minute where all have a rate, else a run."""
    timed = journals.has_rates(kind)
    totals: dict[str, list[float]] = {name: [] for name in variants}
    found = journals.values(f"{'rate' if timed else 'count'}.{kind}")
    for run, values, is_cut in zip(journals.runs, found, journals.cut_off, strict=True):
        if run.unit.state == "finished" and not (is_cut or run.unjoined):
            totals[run.unit.variant].append(sum(values.values()))
    means = [fmean(own) if own else None for own in totals.values()]
    title = f"“{kind}” events {'a minute' if timed else 'a run'}"
    return ComparedFigure(title, means, [number(mean, 2) for mean in means])


def _headline(names: Sequence[str], rows: Sequence[ComparedFigure]) -> str:
    differing = [row for row in rows if len(names) > 1 and _gap(row)]
    if not differing:
        return ""
    widest = max(differing, key=_gap)
    before, now = widest.shown[-2:]
    figure = widest.title[0].lower() + widest.title[1:]
    return f"The journals of {names[-1]} and {names[-2]} differ most in {figure}: {now} against {before}."


def _gap(row: ComparedFigure) -> float:
    """Return the gap between the last two variants as a share of the larger value, or 0 if it would not show."""
    before, now = row.values[-2:]
    if before is None or now is None or row.shown[-1] == row.shown[-2]:
        return 0.0
    return abs(now - before) / max(now, before)
