"""One metric: its curves, and its values by variant."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from agentgauge.charts.base import (
    MUTED,
    PALETTE,
    Chart,
    Colours,
    Trace,
    apart,
    axis,
    label,
    named_axis,
    spaced,
    translucent,
)
from agentgauge.charts.labels import cut, shortened
from agentgauge.records.arrays import Floats
from agentgauge.records.series import Metric
from agentgauge.scoring.series.curves import Curve
from agentgauge.scoring.verdicts.one_metric import MetricStanding
from agentgauge.scoring.verdicts.parameter_grid import GridCell, in_natural_order
from agentgauge.wording import count, number

_DOTTED_UP_TO = 25
_LONGEST_IN_LEGEND = 28
_LONGEST_ON_AXIS = 40
_MOST_DOTS = 200
# So that a category is not taken for the variant that has its colour.
_NOT_FIRST_VARIANTS = PALETTE[::-1]
_ROW_HEIGHT = 46


_MOST_LABELLED_CELLS = 150

# One hue, since higher need not be better. Dark text is legible on all of it.
_HEAT = ((0.0, "#e4f0f9"), (1.0, "#3f93cf"))
_ON_HEAT = "#10151f"


def by_variant(metric: Metric, curves: Sequence[Curve], colours: Colours, *, stepped: bool) -> Chart:
    traces: list[Trace] = []
    colours = apart(colours, (curve.variant for curve in curves))
    for curve in curves:
        colour = colours.get(curve.variant, MUTED)
        if (band := curve.band) is not None:
            if curve.thinned:
                # Outlined, because a spike is too narrow for its filling to show.
                outline = {"mode": "lines", "line": {"color": translucent(colour, 0.45), "width": 0.7}}
                traces.append(_area(curve, band.least, band.most, translucent(colour, 0.07)) | outline)
            traces.append(_area(curve, band.low, band.high, translucent(colour, 0.2)))
    traces += [_line(curve, curve.name, colours.get(curve.variant, MUTED)) for curve in curves]
    rows = [
        (curve.name, *point)
        for curve in curves
        for point in zip(*_numbers(curve, with_band=True), strict=True)
    ]
    columns = ("Variant", _along(stepped), "Mean", "95% from", "95% to", "Runs")
    return _curves(f"{metric.name} by variant", metric, traces, stepped, columns, rows)


def by_run(metric: Metric, curves: Sequence[Curve], colours: Colours, *, stepped: bool) -> Chart:
    """Draw a line for each run. Runs take their variant's colour, unless all are of one variant."""
    one_variant = len({curve.variant for curve in curves}) == 1 and 1 < len(curves) <= len(PALETTE)
    colours = apart(colours, (curve.variant for curve in curves))
    firsts = {curve.variant: curve for curve in reversed(curves)}
    traces = []
    for index, curve in enumerate(curves):
        if one_variant:
            trace = _line(curve, curve.name, PALETTE[index], width=1.4)
        else:
            trace = _line(curve, curve.variant, colours.get(curve.variant, MUTED), width=1.2)
            trace |= {"showlegend": firsts[curve.variant] is curve, "opacity": 0.8}
        hover = _hover(f"{curve.variant}, {curve.name}")
        traces.append(trace | {"hovertemplate": hover})
    rows = [
        (curve.variant, curve.name, *point)
        for curve in curves
        for point in zip(*_numbers(curve), strict=True)
    ]
    columns = ("Variant", "Run", _along(stepped), "Value")
    return _curves(f"{metric.name} by run", metric, traces, stepped, columns, rows)


def by_agent(metric: Metric, curves: Sequence[Curve], *, stepped: bool) -> Chart:
    traces = [
        _line(curve, curve.name, PALETTE[at % len(PALETTE)], width=1.4) for at, curve in enumerate(curves)
    ]
    rows = [(curve.name, *point) for curve in curves for point in zip(*_numbers(curve), strict=True)]
    return _curves(
        f"{metric.name} by agent", metric, traces, stepped, ("Agent", _along(stepped), "Value"), rows
    )


def dots(metric: Metric, standings: Sequence[MetricStanding], colours: Colours) -> Chart:
    """Draw each variant's mean and interval, over a dot for each of its units."""
    traces: list[Trace] = []
    for row, each in enumerate(standings):
        colour, values = colours.get(each.variant, MUTED), np.sort(each.values)
        shown = values[spaced(len(values), _MOST_DOTS)]
        common = {
            "type": "scatter",
            "mode": "markers",
            "hovertemplate": f"{label(each.variant)}: %{{x}}<extra></extra>",
        }
        scatter = row + 0.12 + 0.2 * (np.arange(len(shown)) * 0.618 % 1)
        traces.append(
            common | {"x": shown, "y": scatter, "marker": {"color": translucent(colour, 0.5), "size": 6}}
        )
        if each.interval:
            look = {"mode": "lines+markers", "line": {"color": colour, "width": 3}, "marker": {"size": 3}}
            traces.append(common | look | {"x": each.interval, "y": [row - 0.12] * 2})
        traces.append(common | {"x": [each.mean], "y": [row - 0.12], "marker": {"color": colour, "size": 11}})
    layout = {"xaxis": _value_axis(metric), "yaxis": _variant_axis(standings), "showlegend": False}
    rows = [(each.variant, value) for each in standings for value in each.values]
    return Chart(f"{metric.name} by variant", traces, layout, ("Variant", "Value"), rows, _height(standings))


def shares(metric: Metric, standings: Sequence[MetricStanding]) -> Chart:
    totals: Counter[str] = Counter()
    for each in standings:
        totals.update(each.shares)
    texts = [text for text, _ in totals.most_common(len(PALETTE) - 1)]
    bars = [(text, [each.shares.get(text, 0) for each in standings]) for text in texts]
    others = [sum(share for text, share in _all_shares(each) if text not in texts) for each in standings]
    traces = [
        {
            "type": "bar",
            "orientation": "h",
            "name": label(text, 30),
            "x": widths,
            "y": list(range(len(standings))),
            "marker": {"color": colour},
            "hovertemplate": f"{label(text)}: %{{x:.0%}}<extra></extra>",
        }
        for (text, widths), colour in [
            *zip(bars, _NOT_FIRST_VARIANTS, strict=False),
            (("all others", others), MUTED),
        ]
        if any(widths)
    ]
    layout = {
        "xaxis": axis("Share of last values", tickformat=".0%", range=[0, 1]),
        "yaxis": _variant_axis(standings),
        "barmode": "stack",
        "showlegend": True,
        "legend": {"traceorder": "normal"},
    }
    rows = [(each.variant, text, share) for each in standings for text, share in _all_shares(each)]
    columns = ("Variant", "Value", "Share")
    return Chart(f"{metric.name} by variant", traces, layout, columns, rows, _height(standings) + 30)


def _all_shares(standing: MetricStanding) -> list[tuple[str, float]]:
    """List each text's share, and then that of all the rarer texts together."""
    rest = (f"({count(standing.other_texts, 'other value')})", 1 - sum(standing.shares.values()))
    return [*standing.shares.items(), *([rest] if standing.other_texts else [])]


def _curves(
    title: str,
    metric: Metric,
    traces: list[Trace],
    stepped: bool,
    columns: Sequence[str],
    rows: Sequence[Sequence[object]],
) -> Chart:
    """Make the chart of these lines. Their whole names become labels here, where all of them are known."""
    named = [trace for trace in traces if "name" in trace]
    names = shortened([trace["name"] for trace in named], _LONGEST_IN_LEGEND)
    for trace, name in zip(named, names, strict=True):
        trace["name"] = label(name)
    layout = {
        "xaxis": axis(_along(stepped), zeroline=False, exponentformat="SI"),
        "yaxis": _value_axis(metric),
        "showlegend": True,
        "hovermode": "closest",
        "uirevision": title,
    }
    return Chart(title, traces, layout, columns, rows, 420)


def _line(curve: Curve, name: str, colour: str, width: float = 2) -> Trace:
    return {
        "type": "scatter",
        "mode": "lines+markers" if np.isfinite(curve.values).sum() <= _DOTTED_UP_TO else "lines",
        "name": name,
        "legendgroup": name,
        "x": curve.steps,
        "y": curve.values,
        "line": {"color": colour, "width": 1 if curve.thinned and curve.band is None else width},
        "marker": {"size": 5},
        "hovertemplate": _hover(name),
    }


def _area(curve: Curve, low: Floats, high: Floats, colour: str) -> Trace:
    """Shade a band around a line. Where the band is unknown, it closes onto the line."""
    low, high = (np.where(np.isfinite(edge), edge, curve.values) for edge in (low, high))
    return {
        "type": "scatter",
        "mode": "none",
        "fill": "toself",
        "fillcolor": colour,
        "x": np.concatenate([curve.steps, curve.steps[::-1]]),
        "y": np.concatenate([low, high[::-1]]),
        "legendgroup": curve.name,
        "showlegend": False,
        "hoverinfo": "skip",
    }


def _numbers(curve: Curve, *, with_band: bool = False) -> list[list[float | None]]:
    steps = [int(step) if step.is_integer() else step for step in curve.steps.tolist()]
    columns: list[np.ndarray] = [curve.values]
    if with_band:
        band, unknown = curve.band, np.full(len(steps), np.nan)
        columns += (
            [unknown, unknown, np.ones(len(steps), np.int64)]
            if band is None
            else [band.low, band.high, band.runs]
        )
    return [steps, *([cell if cell == cell else None for cell in column.tolist()] for column in columns)]


def _hover(name: str) -> str:
    return f"{label(name, 80)}<br>%{{y:.4~g}} at %{{x:,}}<extra></extra>"


def _along(stepped: bool) -> str:
    return "Step" if stepped else "Value's number"


def _value_axis(metric: Metric) -> Trace:
    name = cut(metric.name, _LONGEST_ON_AXIS)
    return axis(name, "share true", tickformat=".0%") if metric.type == "boolean" else axis(name, metric.unit)


def _variant_axis(standings: Sequence[MetricStanding]) -> Trace:
    return named_axis([each.variant for each in standings], range=[len(standings) - 0.5, -0.5])


def _height(standings: Sequence[MetricStanding]) -> int:
    return max(170, 80 + _ROW_HEIGHT * len(standings))


def heatmap(name: str, unit: str | None, x: str, y: str, cells: Sequence[GridCell]) -> Chart:
    """Draw a metric or a node over two parameters."""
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
