"""A metric or a node over two parameters."""

from collections.abc import Sequence

from agentgauge.charts.base import Chart, axis, label, named_axis
from agentgauge.scoring.verdicts.parameter_grid import GridCell, in_natural_order
from agentgauge.wording import number

_MOST_LABELLED_CELLS = 150
_ROW_HEIGHT = 46
# One hue, since higher need not be better. Dark text is legible on all of it.
_HEAT = ((0.0, "#e4f0f9"), (1.0, "#3f93cf"))
_ON_HEAT = "#10151f"


def heatmap(name: str, unit: str | None, x: str, y: str, cells: Sequence[GridCell]) -> Chart:
    across, up = in_natural_order(cell.x for cell in cells), in_natural_order(cell.y for cell in cells)
    found = {(cell.x, cell.y): cell for cell in cells}
    table = [[found.get((column, row)) for column in across] for row in up]
    values = [[cell.value if cell else None for cell in row] for row in table]
    trace = {
        "type": "heatmap",
        "z": values,
        "text": [["" if value is None else number(value) for value in row] for row in values],
        "texttemplate": "%{text}" if len(across) * len(up) <= _MOST_LABELLED_CELLS else "",
        "hovertext": [
            [
                cell and label(f"{x}={cell.x}, {y}={cell.y}: {number(cell.value)} (n = {cell.units})")
                for cell in row
            ]
            for row in table
        ],
        "textfont": {"color": _ON_HEAT},
        "hoverinfo": "text",
        "hoverongaps": False,
        "colorscale": _HEAT,
        "colorbar": {"thickness": 12, "outlinewidth": 0, "title": {"text": label(unit or "")}},
        "xgap": 2,
        "ygap": 2,
    }
    layout = {"xaxis": named_axis(across, 20, **axis(x)), "yaxis": named_axis(up, 20, **axis(y))}
    rows = [(cell.x, cell.y, cell.value, cell.units) for cell in cells]
    height = min(max(300, 90 + _ROW_HEIGHT * len(up)), 720)
    return Chart(f"{name} by {x} and {y}", [trace], layout, (x, y, name, "n"), rows, height)
