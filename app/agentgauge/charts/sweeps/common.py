"""What a sweep's charts share: their axes, their colours and their tables."""

import math
from collections.abc import Sequence
from typing import Any, get_args

import numpy as np

from agentgauge.anytime.analyses import answers, tables
from agentgauge.anytime.analyses.surface import Axis, Surface
from agentgauge.anytime.world import AnyMode
from agentgauge.charts.base import BETTER, WORSE, Chart, Trace, axis, colours

MODE_COLOURS = colours(get_args(AnyMode))
SEEING, TALKING = WORSE, BETTER
SEEING_TO_TALKING = ((0.0, SEEING), (0.5, "#f1efe9"), (1.0, TALKING))
ROOM_FOR_BAR = {"margin": {"t": 60}}
SYMBOLS: dict[Axis, str] = {"observation": "H(o)", "communication": "H(c)"}
VERBS: dict[Axis, str] = {"observation": "Seeing", "communication": "Talking"}


def name(surface: Surface) -> str:
    title = answers.title(surface.panel)
    return title[0].upper() + title[1:]


def values(surface: Surface, along: Axis) -> tuple[Sequence[int], list[float]]:
    """The radii of an axis, and their bits."""
    if along == "observation":
        return surface.panel.observation, surface.h_o.tolist()
    return surface.panel.communication, surface.h_c.tolist()


def spaced(length: int, most: int) -> list[int]:
    """At most `most` evenly spaced positions, with the first and the last."""
    return [int(at) for at in np.unique(np.linspace(0, length - 1, most).round())]


def radius_axis(surface: Surface, along: Axis, most: int = 6) -> dict[str, Any]:
    """An axis whose positions 0, 1, … are the swept radii, each named with its bits."""
    radii, bits = values(surface, along)
    ticks = range(0, len(radii), math.ceil(len(radii) / most))
    texts = [f"<b>{radii[at]}</b><br>{bits[at]:.{2 if bits[at] < 1 else 1}f}" for at in ticks]
    title = f"{VERBS[along]} radius, and {SYMBOLS[along]} in bits"
    return axis(title, tickvals=list(ticks), ticktext=texts, tickangle=0, showgrid=False, zeroline=False)


def bits_axis(along: Axis) -> dict[str, Any]:
    return axis(f"{VERBS[along]}, {SYMBOLS[along]}", "bits")


def colour_bar(title: str) -> dict[str, Any]:
    """Above the grid, which leaves that the width of a narrow card."""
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
    title: str, traces: Sequence[Trace], layout: dict[str, Any], table: tables.Table, height: int = 320
) -> Chart:
    return Chart(
        title, traces, layout, [column.replace("_", " ") for column in table.columns], table.rows, height
    )
