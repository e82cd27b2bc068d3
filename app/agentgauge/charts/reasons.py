"""Why a variant leads, and how firmly: the waterfall of the gap, and the tornado of the weights."""

from itertools import accumulate

from agentgauge.charts.base import (
    ACCENT,
    INK,
    MUTED,
    Chart,
    Colours,
    Trace,
    apart,
    axis,
    label,
    translucent,
    wrapped_axis,
)
from agentgauge.charts.labels import shortened
from agentgauge.scoring.results import Firmness, Flip, Gap, LeadRange, WeightRange
from agentgauge.wording import number

_MOST_BARS = 12


def waterfall(gap: Gap, colours: Colours) -> Chart:
    """Draw how each reason adds to the gap. Each bar has the colour of the variant that it favours."""
    shown, rest = gap.parts[:_MOST_BARS], gap.parts[_MOST_BARS:]
    bars = [(part.leaf, part.part, part.sentence) for part in shown]
    if rest:
        bars.append((f"{len(rest):,} others", sum(part.part for part in rest), "The other leaves together"))
    bars.append(("The whole gap", gap.gap, f"{gap.first} less {gap.second}"))
    trace = {
        "type": "waterfall",
        "orientation": "h",
        "y": list(range(len(bars))),
        "x": [size for _, size, _ in bars],
        "measure": ["relative"] * (len(bars) - 1) + ["total"],
        "text": [_signed(size) for _, size, _ in bars],
        "textposition": "outside",
        "hovertext": [label(sentence) for _, _, sentence in bars],
        "hoverinfo": "text",
        "increasing": {"marker": {"color": colours.get(gap.first, ACCENT)}},
        "decreasing": {"marker": {"color": colours.get(gap.second, MUTED)}},
        "totals": {"marker": {"color": MUTED}},
        "connector": {"line": {"color": MUTED, "width": 1}},
        "cliponaxis": False,
    }
    return Chart(
        title="Where the gap comes from",
        traces=[trace],
        layout={
            "showlegend": False,
            "xaxis": axis("Difference in score", range=_with_room([size for _, size, _ in bars[:-1]])),
            "yaxis": wrapped_axis([name for name, _, _ in bars], autorange="reversed", fixedrange=True),
        },
        columns=("Leaf", "Part of the gap", gap.first, gap.second, "Unit"),
        rows=[(part.leaf, part.part, part.first_raw, part.second_raw, part.unit or "") for part in gap.parts],
        height=80 + 36 * len(bars),
    )


def tornado(firmness: Firmness, leader: str, colours: Colours) -> Chart:
    """Draw, for each weight, who leads over each stretch of the axis."""
    shown = firmness.weights[:_MOST_BARS]
    marks = [mark for span in shown for mark in (span.weight, *(flip.weight for flip in span.flips))]
    widest = max(abs(span.weight) for span in shown) or 1.0
    # A flip that needs a vast weight would squeeze the others to nothing. The table still has it.
    low, high = max(min(0, *marks) * 1.2, -4 * widest), min(max(2 * widest, *marks) * 1.2, 6 * widest)
    stretches: dict[str, list[tuple[int, float, float]]] = {leader: []}
    for place, span in enumerate(shown):
        for stretch in _known(span, leader):
            start = low if stretch.start is None else max(low, stretch.start)
            end = high if stretch.end is None else min(high, stretch.end)
            if start < end:
                stretches.setdefault(stretch.leader, []).append((place, start, end))
    colours = apart(colours, stretches)
    bars = [
        _stretches(name, stretches[name], colours.get(name, MUTED)) | {"name": label(short)}
        for name, short in zip(stretches, shortened(list(stretches), 32), strict=True)
    ]
    now = {
        "type": "scatter",
        "mode": "markers",
        "name": "Weight now",
        "x": [span.weight for span in shown],
        "y": list(range(len(shown))),
        "marker": {
            "symbol": "diamond",
            "size": 10,
            "color": "#ffffff",
            "line": {"color": INK, "width": 1.5},
        },
        "hovertemplate": "Weight now: %{x}<extra></extra>",
    }
    return Chart(
        title="Who leads as one weight changes",
        traces=[*bars, now],
        layout={
            "barmode": "overlay",
            "xaxis": axis("Weight", range=[low, high]),
            "yaxis": wrapped_axis([span.node for span in shown], autorange="reversed", fixedrange=True),
        },
        columns=("Node", "Weight", "Flips below", "In favour of", "Flips above", "In favour of", "Who leads"),
        rows=[
            (span.node, span.weight, *_cells(span.lower), *_cells(span.higher), _in_turn(span))
            for span in firmness.weights
        ],
        height=100 + 12 * len(bars) + 36 * len(shown),
    )


def _known(span: WeightRange, leader: str) -> tuple[LeadRange, ...]:
    """List the stretches whose leader is known.

    A saved verdict that kept only the nearest flips does not say who leads beyond them.
    """
    start = span.lower.weight if span.lower else min(0.0, span.weight)
    return span.stretches or (LeadRange(start, span.higher.weight if span.higher else None, leader),)


def _in_turn(span: WeightRange) -> str:
    """Name the leaders as the weight rises, such as "A up to 0.5, then B"."""
    earlier = [f"{stretch.leader} up to {number(stretch.end)}" for stretch in span.stretches[:-1]]
    return ", then ".join([*earlier, *(stretch.leader for stretch in span.stretches[-1:])])


def _stretches(name: str, stretches: list[tuple[int, float, float]], colour: str) -> Trace:
    return {
        "type": "bar",
        "orientation": "h",
        "y": [place for place, _, _ in stretches],
        "base": [start for _, start, _ in stretches],
        "x": [end - start for _, start, end in stretches],
        "width": 0.55,
        "marker": {"color": translucent(colour, 0.8)},
        "hovertext": f"{label(name)} leads",
        "hoverinfo": "text",
    }


def _cells(flip: Flip | None) -> tuple[float | None, str]:
    return (flip.weight, flip.winner) if flip else (None, "")


def _with_room(steps: list[float]) -> list[float]:
    """The stretch that a waterfall covers, and some to either side for its labels."""
    levels = list(accumulate(steps, initial=0.0))
    room = 0.4 * (max(levels) - min(levels)) or 1.0
    left_labels = [level - room for step, level in zip(steps, levels[1:], strict=True) if step < 0]
    return [min([0.0, *left_labels]), max(levels) + room]


def _signed(value: float) -> str:
    return f"+{number(value, 2)}" if value > 0 else number(value, 2)
