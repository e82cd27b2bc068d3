"""Prints a verdict as tables in the terminal."""

from collections.abc import Collection

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from agentgauge.charts.labels import shortened
from agentgauge.scoring.results import NodeInfo, NodeScore, VariantScore, Verdict
from agentgauge.wording import count, listing, number, percent

_MOST_VARIANTS = 20
_MOST_NODES = 80
_BAR_WIDTH = 20
_NAME_WIDTH = 60
_COLUMN_WIDTH = 20
_NO_INTERVAL = {"fixed": "none: too few runs", "no_variation": "no variation seen"}


def show_verdict(console: Console, verdict: Verdict, focus: Collection[str | None] = ()) -> None:
    """Print a verdict. The variants in `focus` lead the table of nodes, which has room for only a few."""
    console.print(verdict.headline, style="bold", soft_wrap=True)
    if verdict.design:
        console.print(f"{verdict.design}.", style="dim", soft_wrap=True)
    console.print(_ranking(verdict, with_bars=console.width >= 100))
    console.print(_nodes(verdict, focus, max(2, console.width // _COLUMN_WIDTH - 1)))
    if firm := _firmness(verdict):
        console.print(firm, soft_wrap=True)


def _table() -> Table:
    return Table(box=box.SIMPLE_HEAD, header_style="dim", caption_justify="left", caption_style="dim")


def _ranking(verdict: Verdict, with_bars: bool) -> Table:
    shown, table = verdict.variants[:_MOST_VARIANTS], _table()
    table.add_column("#", justify="right")
    table.add_column("Variant", overflow="fold")
    table.add_column("Score", justify="right", no_wrap=True)
    table.add_column("95% interval")
    table.add_column("Chance best", justify="right")
    ends = [end for v in shown for end in (*(v.interval or ()), v.score) if end is not None]
    for variant, name in zip(shown, shortened([v.name for v in shown], _NAME_WIDTH), strict=True):
        cells = [
            str(variant.rank or ""),
            name,
            number(variant.score)
            + (f" ({variant.used} of {variant.total})" if variant.used != variant.total else ""),
            _span(variant),
            percent(variant.chance_best),
        ]
        bar = [_bar(variant, min(ends), max(ends))] if with_bars and ends else []
        table.add_row(*map(Text, cells), *bar, style="bold" if variant.name == verdict.winner else None)
    notes = (
        ["≈ marks an approximate interval."] if any(v.interval_kind == "approximate" for v in shown) else []
    )
    if hidden := len(verdict.variants) - len(shown):
        notes.append(f"{count(hidden, 'more variant')}: see --json.")
    table.caption = " ".join(notes) or None
    return table


def _span(variant: VariantScore) -> str:
    if variant.interval:
        mark = "≈ " if variant.interval_kind == "approximate" else ""
        return "{}{} to {}".format(mark, *map(number, variant.interval))
    if variant.score is not None:
        return _NO_INTERVAL.get(variant.interval_kind or "", "")
    lacks = f"lacks {listing(variant.missing, 3)}" if variant.status == "PARTIALLY_BOUND" else ""
    if variant.lacks_scenarios:
        lacks = f"no result in {listing(variant.lacks_scenarios, 3)}"
    possible = "; could be {} to {}".format(*map(number, variant.possible)) if variant.possible else ""
    return (lacks or ("no data" if variant.status == "EMPTY" else "no score")) + possible


def _bar(variant: VariantScore, least: float, most: float) -> Text:
    if variant.score is None or not 0 < most - least < float("inf"):
        return Text()
    low, middle, high = (
        round((value - least) / (most - least) * _BAR_WIDTH)
        for value in sorted((variant.score, *(variant.interval or (variant.score, variant.score))))
    )
    return Text(" " * low + "─" * (middle - low) + "●" + "─" * (high - middle), "cyan", no_wrap=True)


def _nodes(verdict: Verdict, focus: Collection[str | None], columns: int) -> Table:
    variants, table = sorted(verdict.variants, key=lambda v: v.name not in focus)[:columns], _table()
    for title in ("Node", *shortened([variant.name for variant in variants], _NAME_WIDTH)):
        table.add_column(Text(title), overflow="fold")
    for node in verdict.nodes[:_MOST_NODES]:
        name = Text("  " * node.depth + node.name, style="" if node.metric else "bold")
        table.add_row(name, *(_cell(node, variant.nodes[node.name]) for variant in variants))
    if len(verdict.nodes) > _MOST_NODES or len(verdict.variants) > columns:
        table.caption = "See --json for the rest."
    return table


def _cell(node: NodeInfo, at: NodeScore) -> Text:
    notes = [at.text] if at.text else []
    if at.raw is not None and (at.raw != at.score or node.unit):
        notes.append(f"{number(at.raw)} {node.unit or ''}".strip())
    if at.total and at.used != at.total:
        notes.append(f"{at.used} of {count(at.total, node.kind or 'run')}")
    return Text.assemble(number(at.score), (f"  ({', '.join(notes)})" if notes else "", "dim"))


def _firmness(verdict: Verdict) -> str:
    if verdict.firmness is None or not verdict.firmness.weights:
        return ""
    leader, span = verdict.variants[0].name, verdict.firmness.weights[0]
    if not span.flips:
        tried = " near the root" if verdict.firmness.untried else ""
        return f"No change to one weight{tried} would take the lead from {leader}."
    flip = span.flips[0]
    wins = percent(verdict.firmness.wins[leader])
    return (
        f"{flip.winner} would lead if the weight of {span.node} went from {number(span.weight)} past "
        f"{number(flip.weight)}. As all weights wobble, {leader} leads {wins} of the time."
    )
