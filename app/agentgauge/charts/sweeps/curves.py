"""Charts of lines, boxes and bars: slices, whiskers, φ, α, complexity and sizes."""

from collections.abc import Sequence
from itertools import groupby

from agentgauge.anytime.analyses import balance, cells, difficulty, gains
from agentgauge.anytime.analyses.surface import Axis, Surface
from agentgauge.anytime.analyses.tables import AnalysisTable, table
from agentgauge.anytime.world import MODE_TITLES
from agentgauge.charts.base import MUTED, Chart, Trace, axis, named_axis, spaced, translucent
from agentgauge.charts.sweeps.common import (
    MODE_COLOURS,
    RANGES,
    SEEING,
    SYMBOLS,
    TALKING,
    bits_axis,
    chart,
    name,
    range_axis,
    values,
)

# From a short radius to a long one, all legible on a light or a dark page.
_RAMP = ("#8c5bc4", "#4f7fd0", "#1f9fb0", "#35b779", "#a5bd2a", "#e69f00")
_DASHES = ("solid", "dash", "dot", "dashdot", "longdash")
_OUTCOMES = {
    "wins": ("Talking wins", TALKING),
    "undecided": ("Undecided", MUTED),
    "ties": ("Tie", translucent(MUTED, 0.35)),
    "losses": ("Seeing wins", SEEING),
}


def slices(surface: Surface, along: Axis) -> Chart:
    """Draw the score along one axis, at a few radii of the other."""
    held: Axis = "communication" if along == "observation" else "observation"
    radii, bits = values(surface, along)
    score, se = (surface.score.T, surface.se.T) if along == "observation" else (surface.score, surface.se)
    fixed, fixed_bits = values(surface, held)
    traces = [
        {
            **_line(f"{fixed[at]} ({fixed_bits[at]:.2f})", bits, score[at].tolist(), colour),
            "error_y": error_bars(se[at].tolist()),
            "text": [f"range {radius}" for radius in radii],
            "hovertemplate": "<b>%{y:.3f}</b><br>%{x:.2f} bits, %{text}",
        }
        for at, colour in zip(spaced(len(fixed), len(_RAMP)), _RAMP, strict=False)
    ]
    legend = {"title": {"text": f"{RANGES[held]} ({SYMBOLS[held]})", "side": "top"}}
    layout = {"xaxis": bits_axis(along), "yaxis": axis("Score"), "legend": legend, "showlegend": True}
    return chart(
        f"{name(surface)}, by {RANGES[along].lower()}", traces, layout, table("cells", [surface]), 360
    )


def whiskers(surface: Surface, fixed: Axis) -> Chart:
    rows = [row for row in cells.whiskers(surface) if row.fixed == fixed]
    colour, places = MODE_COLOURS[surface.panel.mode], list(range(len(rows)))
    parts = {"lowerfence": "least", "q1": "lower_quartile", "median": "median", "q3": "upper_quartile"}
    boxes = {
        "type": "box",
        "name": "Range and quartiles",
        "x": places,
        **{
            key: [getattr(row, field) for row in rows]
            for key, field in (parts | {"upperfence": "most"}).items()
        },
        "line": {"color": colour, "width": 1.2},
        "fillcolor": translucent(colour),
        "hoverinfo": "y",
    }
    means = _line("Mean", places, [row.mean for row in rows], MUTED) | {"hoverinfo": "y+name"}
    layout = {
        "xaxis": range_axis(surface, fixed, in_bits=True, most=8),
        "yaxis": axis("Score", hoverformat=".3f"),
    }
    numbers = AnalysisTable(cells.Whisker._fields, list(rows))
    return chart(f"{name(surface)}, at each {RANGES[fixed].lower()}", [boxes, means], layout, numbers)


def outcomes(surfaces: Sequence[Surface]) -> Chart:
    """Draw how the pairs behind φ came out. Every surface must have some."""
    rows = [balance.phi(surface)[0] for surface in surfaces]
    traces = [
        {
            "type": "bar",
            "orientation": "h",
            "name": title,
            "x": [getattr(row, field) for row in rows],
            "y": list(range(len(rows))),
            "marker": {"color": colour},
            "hovertemplate": "%{x} pairs",
        }
        for field, (title, colour) in _OUTCOMES.items()
    ]
    layout = {
        "barmode": "stack",
        "legend": {"traceorder": "normal"},
        "xaxis": axis("Pairs of ranges"),
        "yaxis": named_axis([name(surface) for surface in surfaces], 40, autorange="reversed"),
    }
    return chart("Who wins each pair", traces, layout, table("phi", surfaces), 110 + 36 * len(rows))


def best_ratio(surface: Surface) -> Chart:
    rows, colour = balance.alphas(surface), MODE_COLOURS[surface.panel.mode]
    bits = [row.h_o for row in rows]
    plateau = {
        "name": "As good, within noise",
        "x": bits + bits[::-1],
        "y": [row.least_alpha for row in rows] + [row.most_alpha for row in reversed(rows)],
        "mode": "lines",
        "fill": "toself",
        "fillcolor": translucent(colour, 0.25),
        "line": {"width": 0},
        "hoverinfo": "skip",
    }
    best = _line("Best", bits, [row.alpha for row in rows], colour) | {
        "text": [
            f"sensor {r.observation}, best radio {r.communication}<br>as good: {r.plateau}" for r in rows
        ],
        "hovertemplate": "<b>α %{y:.3~r}</b><br>%{text}<extra></extra>",
    }
    layout = {"xaxis": bits_axis("observation"), "yaxis": axis("α = H(c) / H(o)", type="log", dtick=1)}
    return chart(name(surface), [plateau, best], layout, table("alpha", [surface]))


def mean_gradient(surfaces: Sequence[Surface]) -> Chart:
    traces, rows = [], list[tuple[object, ...]]()
    for surface, dash in zip(surfaces, _dashes(surfaces), strict=True):
        grid = cells.gradient_differences(surface)
        (radii, bits), means = values(surface, "communication"), grid.mean(axis=0).tolist()
        traces.append(_line(name(surface), bits, means, MODE_COLOURS[surface.panel.mode], dash))
        rows += [(name(surface), *row) for row in zip(radii, bits, means, strict=True)]
    layout = {"xaxis": bits_axis("communication"), "yaxis": axis("Gradient difference", "score per bit")}
    numbers = AnalysisTable(("mode", "communication", "h_c", "mean_difference"), rows)
    return chart("The mean over H(o)", traces, layout | {"showlegend": True}, numbers)


def by_complexity(surfaces: Sequence[Surface]) -> Chart:
    traces = []
    for surface, dash in zip(surfaces, _dashes(surfaces), strict=True):
        rows, colour = difficulty.levels(surface), MODE_COLOURS[surface.panel.mode]
        line = _line(
            name(surface), [row.complexity for row in rows], [row.score for row in rows], colour, dash
        )
        texts = [f"{row.tasks} of the tasks" for row in rows]
        traces.append(line | {"error_y": error_bars([row.se for row in rows]), "text": texts})
    layout = {
        "xaxis": axis("Complexity of the reward's path", "Lempel–Ziv phrases"),
        "yaxis": axis("Mean score"),
    }
    title = "Score by complexity"
    return chart(title, traces, layout | {"showlegend": True}, table("complexity", surfaces), 380)


def by_size(surfaces: Sequence[Surface], along: str, lead: bool) -> Chart:
    """Draw the mean score, or the `lead` of talking over seeing, along "side" or "agents"."""
    other = "agents" if along == "side" else "side"
    sizes = sorted({getattr(surface.panel, other) for surface in surfaces})

    def line_of(surface: Surface) -> tuple[str, int]:
        return surface.panel.mode, getattr(surface.panel, other)

    traces = []
    for (_, size), alike in groupby(sorted(surfaces, key=line_of), line_of):
        group = list(alike)
        mode = group[0].panel.mode
        title = MODE_TITLES[mode].capitalize()
        if len(sizes) > 1:
            title += f", side {size}" if other == "side" else f", {size} agents"
        x = [getattr(surface.panel, along) for surface in group]
        y = [gains.overall(surface).lead if lead else float(surface.score.mean()) for surface in group]
        traces.append(_line(title, x, y, MODE_COLOURS[mode], _DASHES[sizes.index(size) % len(_DASHES)]))
    layout = {
        "xaxis": axis("Side of the grid", "cells") if along == "side" else axis("Agents"),
        "yaxis": axis("Lead", "score per cell") if lead else axis("Mean score"),
        "showlegend": True,
    }
    title = f"{'The lead of talking' if lead else 'Score'} by {'side' if along == 'side' else 'group size'}"
    return chart(title, traces, layout, table("summary", surfaces), 360)


def _line(
    title: str, x: Sequence[float], y: Sequence[float | None], colour: str, dash: str = "solid"
) -> Trace:
    style = {"line": {"color": colour, "width": 2, "dash": dash}, "marker": {"size": 5}}
    return {
        "type": "scatter",
        "mode": "lines+markers",
        "name": title,
        "x": x,
        "y": y,
        "yhoverformat": ".4f",
        **style,
    }


def error_bars(errors: Sequence[float | None]) -> Trace:
    return {"array": errors, "thickness": 1, "width": 0}


def _dashes(surfaces: Sequence[Surface]) -> list[str]:
    """Give each size its dash pattern, since colour already tells the modes apart."""
    sizes = [(surface.panel.side, surface.panel.agents) for surface in surfaces]
    return [_DASHES[sorted(set(sizes)).index(size) % len(_DASHES)] for size in sizes]
