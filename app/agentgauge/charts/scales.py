"""A leaf's scale, drawn over the values that it will be applied to."""

from collections.abc import Mapping

import numpy as np

from agentgauge.charts.base import ACCENT, MUTED, Chart, Colours, Trace, axis, label, named_axis
from agentgauge.records.arrays import Floats
from agentgauge.scoring.trees.scales import Linear, Piecewise, Relative, Scale, Target

_MOST_ROWS = 8
_MOST_DOTS = 100
_CURVE_HEIGHT, _ROW_HEIGHT, _AXIS_HEIGHT = 130, 22, 60


def scale_chart(
    scale: Scale | None, values: Mapping[str, Floats], colours: Colours, unit: str | None
) -> Chart:
    """Draw the curve from raw value to score, above a row of dots for each variant."""
    pooled = np.concatenate([*values.values(), np.empty(0)])
    dotted = _rows(values)
    shown = [name for name, _ in dotted]
    raw = _along(scale, pooled)
    curve = {
        "x": raw,
        "y": _scores(scale, raw, pooled),
        "mode": "lines",
        "line": {"color": ACCENT, "width": 2.5},
        "hovertemplate": "%{x:.4g} scores %{y:.3g}<extra></extra>",
    }
    dots = [_dots(row, name, each, colours) for row, (name, each) in enumerate(dotted)]
    rows_height = _ROW_HEIGHT * len(shown)
    split = rows_height / (rows_height + _CURVE_HEIGHT)
    layout = {
        "showlegend": False,
        # The zoom is not kept, since the ends of the scale move as they are typed.
        "uirevision": None,
        "xaxis": axis("Raw value", unit, anchor="y2" if shown else "y", zeroline=False),
        "yaxis": axis("Score", domain=[split + 0.06, 1], nticks=4, zeroline=False),
        "yaxis2": named_axis(
            shown, 18, domain=[0, split], range=[len(shown) - 0.4, -0.6], visible=bool(shown)
        ),
    }
    rows = [(name, len(v), float(v.min()), float(np.median(v)), float(v.max())) for name, v in values.items()]
    columns = ("Variant", "Values", "Lowest", "Median", "Highest")
    height = _CURVE_HEIGHT + rows_height + _AXIS_HEIGHT
    return Chart("The scale and your data", [curve, *dots], layout, columns, rows, height)


def _rows(values: Mapping[str, Floats]) -> list[tuple[str, Floats]]:
    """Give each variant a row. Where there are too many variants, the oldest share a row."""
    rows = list(values.items())
    if len(rows) <= _MOST_ROWS:
        return rows
    older, newer = rows[: 1 - _MOST_ROWS], rows[1 - _MOST_ROWS :]
    return [(f"{len(older)} older", np.concatenate([each for _, each in older])), *newer]


def _corners(scale: Scale | None) -> list[float]:
    match scale:
        case Linear(worst, best):
            return [worst, best]
        case Target(target, tolerance):
            return [target - tolerance, target, target + tolerance]
        case Piecewise(points):
            return [raw for raw, _ in points]
    return []


@np.errstate(all="ignore")
def _along(scale: Scale | None, pooled: Floats) -> Floats:
    corners = [*_corners(scale), *((pooled.min(), pooled.max()) if len(pooled) else ())] or [0.0, 1.0]
    low, high = min(corners), max(corners)
    margin = 0.06 * ((high - low) or abs(high) or 1)
    return np.union1d(np.linspace(low - margin, high + margin, 80), corners)


@np.errstate(all="ignore")
def _scores(scale: Scale | None, raw: Floats, pooled: Floats) -> Floats:
    if isinstance(scale, Relative):
        return scale.score(raw, pooled if len(pooled) else None)
    return raw if scale is None else scale.score(raw)


def _dots(row: int, variant: str, values: Floats, colours: Colours) -> Trace:
    if len(values) > _MOST_DOTS:
        values = np.quantile(values, np.linspace(0, 1, _MOST_DOTS), method="nearest")
    return {
        "x": values,
        "y": [row] * len(values),
        "yaxis": "y2",
        "mode": "markers",
        "marker": {"color": colours.get(variant, MUTED), "size": 8, "opacity": 0.7},
        "hovertemplate": f"{label(variant, 60)}: %{{x:.4g}}<extra></extra>",
    }
