"""Charts that colour a grid: scores, errors, gradients, gains and the pairs behind φ."""

from collections.abc import Callable
from itertools import product
from typing import Any

import numpy as np

from agentgauge.anytime.analyses import balance, gains
from agentgauge.anytime.analyses.surface import Surface
from agentgauge.anytime.analyses.tables import AnalysisTable, table
from agentgauge.anytime.plan import HeatmapPlan
from agentgauge.charts.base import INK, Chart, axis, named_axis, spaced
from agentgauge.charts.sweeps.common import (
    ROOM_FOR_BAR,
    SEEING_TO_TALKING,
    chart,
    colour_bar,
    name,
    range_axis,
)
from agentgauge.records.arrays import Floats

CellAddress = Callable[[HeatmapPlan, int, int], str]


def heatmap(
    surface: Surface,
    title: str,
    grid: Floats,
    *,
    measure: str,
    span: tuple[float, float],
    numbers: AnalysisTable,
    scale: object = "Viridis",
    address: CellAddress | None = None,
    in_bits: bool = True,
) -> Chart:
    """Draw `grid` over the sensor range, upward, and the radio range. A click on a cell opens its `address`."""
    panel = surface.panel
    sights = [f"Sensor range {r} ({h:.2f} bits)" for r, h in zip(panel.observation, surface.h_o, strict=True)]
    talks = [f"Radio range {r} ({h:.2f} bits)" for r, h in zip(panel.communication, surface.h_c, strict=True)]
    trace: dict[str, Any] = {
        "type": "heatmap",
        "z": grid.round(6).tolist(),
        "zmin": span[0],
        "zmax": span[1],
        "colorscale": scale,
        "colorbar": colour_bar(measure),
        "text": [[f"{sight}<br>{talk}" for talk in talks] for sight in sights],
        "hovertemplate": f"<b>{measure} %{{z:.3~r}}</b><br>%{{text}}<extra></extra>",
        "hoverongaps": False,
    }
    if address:
        trace["customdata"] = [[address(panel, o, c) for c in panel.communication] for o in panel.observation]
    layout = {
        "xaxis": range_axis(surface, "communication", in_bits=in_bits),
        "yaxis": range_axis(surface, "observation", in_bits=in_bits),
    }
    if in_bits:
        layout["yaxis"]["ticktext"] = [text.replace("<br>", " ") for text in layout["yaxis"]["ticktext"]]
    return chart(title, [trace], layout | ROOM_FOR_BAR, numbers, height=360)


def gains_by_region(surface: Surface, widest: float) -> Chart:
    regions = gains.by_region(surface)
    sights = list(dict.fromkeys(_band(each.observation_from, each.observation_to) for each in regions))
    talks = list(dict.fromkeys(_band(each.communication_from, each.communication_to) for each in regions))
    trace = {
        "type": "heatmap",
        "x": [column for _, column in product(sights, range(len(talks)))],
        "y": [row for row, _ in product(range(len(sights)), talks)],
        "z": [each.lead if each.better in ("talking", "seeing") else 0 for each in regions],
        "text": [
            f"<b>{each.better.capitalize()}</b><br>sensor {each.seeing:+z.3f}<br>radio {each.talking:+z.3f}"
            for each in regions
        ],
        "texttemplate": "%{text}",
        "textfont": {"color": INK, "size": 12},
        # The strongest colours are left unused, so that the text can be read.
        "zmin": -1.6 * widest,
        "zmax": 1.6 * widest,
        "colorscale": SEEING_TO_TALKING,
        "showscale": False,
        "hoverinfo": "skip",
        "xgap": 3,
        "ygap": 3,
    }
    layout = {
        "xaxis": axis("Radio range", "cells", **named_axis(talks)),
        "yaxis": axis("Sensor range", "cells", **named_axis(sights)),
    }
    return chart(name(surface), [trace], layout, table("gains", [surface]), height=300)


def swapped_pairs(surface: Surface, widest: float) -> Chart:
    pairs = balance.pairs(surface)
    radii = sorted({radius for pair in pairs for radius in (pair.larger, pair.smaller)})
    place = {radius: at for at, radius in enumerate(radii)}
    grid = np.full((len(radii) - 1, len(radii) - 1), np.nan)
    texts = [[""] * len(grid) for _ in grid]
    for pair in pairs:
        row, column = place[pair.smaller], place[pair.larger] - 1
        grid[row, column] = pair.gain
        texts[row][column] = f"ranges {pair.larger} and {pair.smaller}: {pair.outcome}"
    trace = {
        "type": "heatmap",
        "z": grid.round(6).tolist(),
        "text": texts,
        "zmin": -widest,
        "zmax": widest,
        "colorscale": SEEING_TO_TALKING,
        "colorbar": colour_bar("Gain from spending the larger on talking"),
        "hovertemplate": "<b>%{z:+.4f}</b><br>%{text}<extra></extra>",
        "hoverongaps": False,
    }
    layout = {
        "xaxis": _radii("The larger range", radii[1:]),
        "yaxis": _radii("The smaller range", radii[:-1]),
    }
    return chart(name(surface), [trace], layout | ROOM_FOR_BAR, table("pairs", [surface]), height=360)


def _radii(title: str, radii: list[int]) -> dict[str, Any]:
    ticks = spaced(len(radii), 8)
    return axis(
        title, "cells", tickvals=ticks, ticktext=[radii[at] for at in ticks], showgrid=False, zeroline=False
    )


def _band(first: int, last: int) -> str:
    return f"{first}–{last}"
