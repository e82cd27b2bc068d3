"""Several variants side by side, each with its journals pooled."""

from collections import Counter
from collections.abc import Mapping, Sequence

from msgspec import Struct

from agentgauge.journal.catalogue import FIGURES
from agentgauge.journal.figures import Figures
from agentgauge.journal.report import Outline, outline
from agentgauge.wording import number, percent

_SHARES = ("goal_share", "intention_share", "knowledge_share", "deliberation_share", "feature_change")
_OWN_KINDS = 6


class Compared(Struct, frozen=True):
    """One figure, with a value for each variant."""

    title: str
    values: list[float | None]
    shown: list[str]


class Comparison(Struct, frozen=True):
    """`journals` counts each variant's journals. `headline` is empty where the last two differ in nothing."""

    headline: str
    journals: dict[str, int]
    rows: list[Compared]


def compare(variants: Mapping[str, Sequence[Figures]]) -> Comparison:
    """`variants` are oldest first."""
    pooled = [outline(name, journals) for name, journals in variants.items()]
    shares = (_share(key, pooled) for key in _SHARES)
    rows = [row for row in shares if any(value is not None for value in row.values)]
    rows += _own_events(pooled, list(variants.values()))
    counts = {name: len(journals) for name, journals in variants.items()}
    return Comparison(_headline(list(variants), rows), counts, rows)


def _share(key: str, pooled: Sequence[Outline]) -> Compared:
    values = [variant.figures[key] for variant in pooled]
    return Compared(FIGURES[key].title, values, list(map(percent, values)))


def _own_events(pooled: Sequence[Outline], journals: Sequence[Sequence[Figures]]) -> list[Compared]:
    """Per minute where every journal has a clock, else per journal."""
    timed = all(figures.minutes for own in journals for figures in own)
    sizes = [sum(figures.minutes or 0 for figures in own) if timed else len(own) for own in journals]
    rows = []
    for kind, _ in sum((Counter(variant.own_kinds) for variant in pooled), Counter()).most_common(_OWN_KINDS):
        rates = [variant.kinds.get(kind, 0) / size for variant, size in zip(pooled, sizes, strict=True)]
        title = f"“{kind}” events {'a minute' if timed else 'a journal'}"
        rows.append(Compared(title, list(rates), [number(rate, 2) for rate in rates]))
    return rows


def _headline(names: Sequence[str], rows: Sequence[Compared]) -> str:
    differing = [row for row in rows if len(names) > 1 and _gap(row)]
    if not differing:
        return ""
    widest = max(differing, key=_gap)
    before, now = widest.shown[-2:]
    figure = widest.title[0].lower() + widest.title[1:]
    return f"The journals of {names[-1]} and {names[-2]} differ most in {figure}: {now} against {before}."


def _gap(row: Compared) -> float:
    """Between the last two variants, as a share of the larger value. What does not show is no gap."""
    before, now = row.values[-2:]
    if before is None or now is None or row.shown[-1] == row.shown[-2]:
        return 0.0
    return abs(now - before) / max(now, before)
