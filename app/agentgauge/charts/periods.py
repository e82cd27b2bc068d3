"""A node over all the builds of a long history, a period to each point."""

from collections.abc import Sequence
from itertools import accumulate
from typing import Any

from agentgauge.charts.base import ACCENT, MUTED, WORSE, Chart, Trace, axis, label, translucent
from agentgauge.charts.history import builds_axis
from agentgauge.charts.labels import shortened
from agentgauge.scoring.builds.history import History
from agentgauge.scoring.builds.past import Period
from agentgauge.wording import number

_NAME_CHARACTERS = 20
_HEIGHT = 300


def periods_chart(
    history: History,
    periods: Sequence[Period],
    links: Sequence[str],
    shown: range,
    baseline: float | None,
    loss_place: int | None,
) -> Chart:
    """Draw each period's mean score and range. `shown` are the places of the history's own builds."""
    size, total = periods[0].builds, sum(period.builds for period in periods)

    def across(place: float) -> float:
        """Turn a build's place into one on the axis, where each whole period has its middle at its own number."""
        return (place + 0.5) / size - 0.5

    starts = accumulate((period.builds for period in periods), initial=0)
    middles = [
        across(start + (period.builds - 1) / 2) for start, period in zip(starts, periods, strict=False)
    ]
    scored = [(x, period) for x, period in zip(middles, periods, strict=True) if period.score is not None]
    band: Trace = {
        "type": "scatter",
        "name": "Range",
        "mode": "lines",
        "x": [x for x, _ in (*scored, *scored[::-1])],
        "y": [*(period.low for _, period in scored), *(period.high for _, period in scored[::-1])],
        "fill": "toself",
        "fillcolor": translucent(ACCENT),
        "line": {"width": 0},
        "hoverinfo": "skip",
    }
    line: Trace = {
        "type": "scatter",
        "name": "Mean" if size > 1 else "Score",
        "mode": "lines",
        "x": middles,
        "y": [period.score for period in periods],
        "connectgaps": True,
        "line": {"color": ACCENT, "width": 2},
        "text": list(map(_reading, periods)),
        "customdata": list(links),
        "hovertemplate": "%{text}<extra></extra>",
    }
    traces = [band, line] if size > 1 else [line]
    if baseline is not None:
        traces.append(_rule("Baseline", [middles[0], middles[-1]], [baseline] * 2, MUTED))
    if loss_place is not None and scored:
        ends = [end for _, period in scored for end in (period.low, period.high) if end is not None]
        traces.append(_rule("Loss began", [across(loss_place)] * 2, [min(ends), max(ends)], WORSE))
    names = shortened([period.last for period in periods], _NAME_CHARACTERS)
    layout = {
        "xaxis": builds_axis(names) | {"title": {"text": ""}},
        "yaxis": axis("Score"),
        "hovermode": "x",
        "shapes": [_shade(across(shown.start - 0.5), across(shown.stop - 0.5))],
    }
    rows = [(each.first, each.last, each.builds, each.score, each.low, each.high) for each in periods[::-1]]
    columns = ["From", "To", "Builds", "Mean score", "Lowest", "Highest"]
    return Chart(f"{history.node} in all {total:,} builds", traces, layout, columns, rows, _HEIGHT)


def _reading(period: Period) -> str:
    if period.builds == 1:
        return f"<b>{label(period.first)}</b><br>{number(period.score)}"
    scores = f"{number(period.score)}, from {number(period.low)} to {number(period.high)}"
    return f"<b>{label(period.first)}</b> to <b>{label(period.last)}</b><br>{scores}"


def _rule(name: str, x: Sequence[float], y: Sequence[float], colour: str) -> Trace:
    line = {"color": colour, "width": 1.5, "dash": "dash"}
    return {
        "type": "scatter",
        "name": name,
        "mode": "lines",
        "x": x,
        "y": y,
        "line": line,
        "hoverinfo": "skip",
    }


def _shade(start: float, end: float) -> dict[str, Any]:
    fill = {"fillcolor": MUTED, "opacity": 0.25, "line": {"width": 0}, "layer": "below"}
    return {"type": "rect", "x0": start, "x1": end, "yref": "paper", "y0": 0, "y1": 1, **fill}
