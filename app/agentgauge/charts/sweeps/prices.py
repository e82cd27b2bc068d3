"""Charts of what a score costs, and of the ranges that reach the target."""

from collections.abc import Sequence

from agentgauge.anytime.analyses import answers, cheapest
from agentgauge.anytime.analyses.cheapest import RangeChoice
from agentgauge.anytime.analyses.surface import Surface
from agentgauge.anytime.analyses.tables import AnalysisTable
from agentgauge.charts.base import BETTER, INK, MUTED, Chart, Trace, axis, translucent
from agentgauge.charts.sweeps.common import MODE_COLOURS, chart, name, range_axis
from agentgauge.charts.sweeps.grids import CellAddress

_PROSPECTS = {
    cheapest.REACHES: ("Reaches it", BETTER),
    cheapest.MAY_REACH: ("Too close to tell", translucent(BETTER, 0.45)),
    cheapest.FALLS_SHORT: ("Falls short", translucent(MUTED, 0.2)),
}
_STAR = {"symbol": "star", "size": 16, "line": {"color": INK, "width": 1}}
_GOLD = "#ffd23f"


def frontiers(surfaces: Sequence[Surface], address: CellAddress | None) -> Chart:
    """Draw, for each mode, the surest score that each cost can buy."""
    target = cheapest.target_in(surfaces[0].panel.plan)
    steps = {surface: found for surface in surfaces if (found := cheapest.frontier(surface))}
    dearest = max((found[-1].cost for found in steps.values()), default=0)
    traces: list[Trace] = []
    for surface, found in steps.items():
        colour = MODE_COLOURS[surface.panel.mode]
        width = 3.5 if surface.panel.mode == "policy" else 2
        line = {"mode": "lines", "line": {"color": colour, "width": width, "shape": "hv"}}
        traces.append(_points(surface, [*found, found[-1]._replace(cost=1.05 * dearest)], None) | line)
        star = {
            "mode": "markers",
            "marker": _STAR | {"color": colour},
            "showlegend": False,
            "cliponaxis": False,
        }
        traces.append(_points(surface, cheapest.choices(surface), address) | star)
    level = {"type": "line", "xref": "paper", "x0": 0, "x1": 1, "y0": target, "y1": target}
    caption = {"text": f"Target {target:g}", "textposition": "start", "yanchor": "bottom"}
    layout = {
        "xaxis": axis("Cost of the sensor and the radio", rangemode="tozero"),
        "yaxis": axis("Score, at least"),
        "shapes": [level | {"line": {"color": MUTED, "width": 2, "dash": "dash"}, "label": caption}],
        "showlegend": True,
    }
    rows = [(name(surface), *choice) for surface, found in steps.items() for choice in found]
    return chart(
        f"What a score costs{answers.size_note(surfaces[0].panel)}",
        traces,
        layout,
        AnalysisTable(("mode", *RangeChoice._fields), rows),
        360,
    )


def reach(surface: Surface, address: CellAddress | None) -> Chart:
    """Draw which pairs of ranges reach the target, with a star on the cheapest."""
    panel, prospects, costs = surface.panel, cheapest.prospects(surface), cheapest.costs(surface)
    rows = [
        [
            (sensor, radio, float(costs[at]), float(surface.score[at]), _PROSPECTS[prospects[at]][0])
            for column, radio in enumerate(panel.communication)
            for at in [(row, column)]
        ]
        for row, sensor in enumerate(panel.observation)
    ]
    hover = "<b>{4}</b><br>Sensor range {0}, radio range {1}<br>costs {2:.4g}, scores {3:z.3f}"
    grid: Trace = {
        "type": "heatmap",
        "z": prospects.tolist(),
        "zmin": cheapest.FALLS_SHORT,
        "zmax": cheapest.REACHES,
        "colorscale": [(kind / cheapest.REACHES, _PROSPECTS[kind][1]) for kind in sorted(_PROSPECTS)],
        "showscale": False,
        "xgap": 1,
        "ygap": 1,
        "text": [[hover.format(*cell) for cell in row] for row in rows],
        "hovertemplate": "%{text}<extra></extra>",
    }
    if address:
        grid["customdata"] = [[address(panel, *cell[:2]) for cell in row] for row in rows]
    chosen = cheapest.choices(surface)
    star = _key("Cheapest", _STAR | {"color": _GOLD}) | {
        "x": [panel.communication.index(each.communication) for each in chosen],
        "y": [panel.observation.index(each.observation) for each in chosen],
    }
    keys = [
        _key(title, {"symbol": "square", "size": 12, "color": colour})
        for title, colour in _PROSPECTS.values()
    ]
    layout = {
        "xaxis": range_axis(surface, "communication") | {"range": [-0.5, len(panel.communication) - 0.5]},
        "yaxis": range_axis(surface, "observation") | {"range": [-0.5, len(panel.observation) - 0.5]},
        "legend": {"itemclick": False, "itemdoubleclick": False},
        "showlegend": True,
    }
    columns = "observation", "communication", "cost", "score", "outcome"
    numbers = AnalysisTable(columns, [cell for row in rows for cell in row])
    return chart(name(surface), [grid, *keys, star], layout, numbers, 360)


def _points(surface: Surface, found: Sequence[RangeChoice], address: CellAddress | None) -> Trace:
    panel = surface.panel
    trace: Trace = {
        "type": "scatter",
        "name": name(surface),
        "x": [each.cost for each in found],
        "y": [each.lower_bound for each in found],
        "text": [
            f"sensor range {each.observation}" + f", radio range {each.communication}" * panel.talks
            for each in found
        ],
        "hovertemplate": "<b>At least %{y:.3f}</b> for %{x:.4~r}<br>%{text}",
    }
    if address:
        trace["customdata"] = [address(panel, each.observation, each.communication) for each in found]
    return trace


def _key(title: str, marker: Trace) -> Trace:
    """Make an entry in the legend, which a heatmap cannot make for itself."""
    marks = {"mode": "markers", "marker": marker, "cliponaxis": False, "hoverinfo": "skip"}
    return {"type": "scatter", "name": title, "x": [None], "y": [None], **marks}
