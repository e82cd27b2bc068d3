"""What a sweep's charts share: their axes, their colours and their tables."""

import math
from collections.abc import Iterable, Sequence
from typing import Any, get_args

import numpy as np

from agentgauge.anytime.analyses import answers, tables
from agentgauge.anytime.analyses.surface import Axis, Surface
from agentgauge.anytime.world import RANGE_TITLES, AnyMode
from agentgauge.charts.base import BETTER, WORSE, Chart, Trace, axis, colours
from agentgauge.records.arrays import Floats

MODE_COLOURS = colours(get_args(AnyMode))
SEEING, TALKING = WORSE, BETTER
SEEING_TO_TALKING = ((0.0, SEEING), (0.5, "#f1efe9"), (1.0, TALKING))
ROOM_FOR_BAR = {"margin": {"t": 64}}
SYMBOLS: dict[Axis, str] = {"observation": "H(o)", "communication": "H(c)"}
RANGES = {along: title.capitalize() for along, title in RANGE_TITLES.items()}
# The API's names, as a reader of a chart's table knows them.
_HEADINGS = {
    **RANGE_TITLES,
    "h_o": "H(o)",
    "h_c": "H(c)",
    "se": "standard error",
    "cv": "coefficient of variation",
}


def name(surface: Surface) -> str:
    title = answers.title(surface.panel)
    return title[0].upper() + title[1:]


def panel_id(surface: Surface) -> str:
    """Name a heatmap by its mode, side and group size, for the ids of the charts that are about it."""
    return f"{surface.panel.mode}-{size_id(surface)}"


def size_id(surface: Surface) -> str:
    return f"{surface.panel.side}-{surface.panel.agents}"


def values(surface: Surface, along: Axis) -> tuple[Sequence[int], list[float]]:
    """Return the radii of an axis, and their bits."""
    if along == "observation":
        return surface.panel.observation, surface.h_o.tolist()
    return surface.panel.communication, surface.h_c.tolist()


def span_of(grids: Iterable[Floats]) -> tuple[float, float]:
    """Find the range of one colour scale for all these grids."""
    found = [value for grid in grids for value in grid[np.isfinite(grid)].tolist()] or [0.0]
    return min(found), max(*found, min(found) + 0.001)


def range_axis(surface: Surface, along: Axis, *, in_bits: bool = False, most: int = 6) -> dict[str, Any]:
    """An axis whose positions 0, 1, … are the swept ranges, each with its bits in brackets if `in_bits`."""
    radii, bits = values(surface, along)
    ticks = list(range(0, len(radii), math.ceil(len(radii) / most)))
    look = {"tickvals": ticks, "tickangle": 0, "showgrid": False, "zeroline": False}
    if not in_bits:
        return axis(RANGES[along], "cells", ticktext=[str(radii[at]) for at in ticks], **look)
    texts = [f"<b>{radii[at]}</b><br>({bits[at]:.{2 if bits[at] < 1 else 1}f})" for at in ticks]
    return axis(f"{RANGES[along]} in cells", f"{SYMBOLS[along]} in bits", ticktext=texts, **look)


def bits_axis(along: Axis) -> dict[str, Any]:
    return axis(f"{RANGES[along]} as {SYMBOLS[along]}", "bits")


def colour_bar(title: str) -> dict[str, Any]:
    """Make a colour bar above the grid, which leaves the grid the whole width of a narrow card."""
    place = {
        "orientation": "h",
        "yref": "container",
        "y": 1,
        "yanchor": "top",
        "thickness": 8,
        "xpad": 0,
        "ypad": 0,
        "ticklabelposition": "outside",
    }
    return {
        "title": {"text": title, "side": "top", "font": {"size": 12}},
        "outlinewidth": 0,
        "nticks": 5,
        **place,
    }


def chart(
    title: str,
    traces: Sequence[Trace],
    layout: dict[str, Any],
    table: tables.AnalysisTable,
    height: int = 320,
) -> Chart:
    headings = [_HEADINGS.get(column, column.replace("_", " ")) for column in table.columns]
    return Chart(title, traces, layout, headings, table.rows, height)
