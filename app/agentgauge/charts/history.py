"""A node over the builds: its line, and its grid of scenarios."""

from collections.abc import Callable, Sequence
from statistics import fmean
from typing import Any

from agentgauge.charts.base import (
    ACCENT,
    MUTED,
    SCORE_SCALE,
    WORSE,
    Chart,
    Trace,
    axis,
    label,
    translucent,
    with_interval,
    wrapped,
    wrapped_axis,
)
from agentgauge.charts.labels import shortened
from agentgauge.scoring.builds.findings import Drop
from agentgauge.scoring.builds.history import History, failed_in, mostly_failed
from agentgauge.scoring.results import NodeScore
from agentgauge.wording import count, number

# From a build's name, and a scenario's or None, to the page that shows its worst runs.
Link = Callable[[str, str | None], str]

_TICKS = 6
_LONG_TICKS = 3
_TICK_CHARACTERS = 12
_NAME_CHARACTERS = 20
_MOST_MARKERS = 120
_REFERENCE_BUILDS = 3
_LARGE_CROSS = 14
_SMALL_CROSS = 10
_UNDER_THE_LINE = 0.1


def line_chart(
    history: History, scenario: str | None, baseline: int | None, notes: Sequence[str], link: Link
) -> Chart:
    """Draw the node's score from build to build. `notes` follow the builds, and show on hover."""
    points = history.line if scenario is None else history.grid[scenario]
    places, short = list(range(len(points))), shortened(history.variants, _NAME_CHARACTERS)
    notes = [
        " · ".join(filter(None, (_state(history, name, point), note)))
        for name, point, note in zip(history.variants, points, notes, strict=True)
    ]
    line: Trace = {
        "type": "scatter",
        "name": "Score",
        "mode": "lines+markers" if sum(p.score is not None for p in points) <= _MOST_MARKERS else "lines",
        "x": places,
        "y": [point.score for point in points],
        "connectgaps": True,
        "line": {"color": ACCENT, "width": 2},
        "text": [
            "<br>".join(
                filter(None, (f"<b>{label(name)}</b>", _reading(point, history.unit), label(note, 80)))
            )
            for name, point, note in zip(history.variants, points, notes, strict=True)
        ],
        "customdata": [link(name, scenario) for name in history.variants],
        "hovertemplate": "%{text}<extra></extra>",
    }
    traces = [
        _band(points),
        line,
        *_baseline(short, points, baseline),
        *_drops(history, points, scenario, link),
        *_failures(history, points, scenario, link),
    ]
    layout = {
        "xaxis": builds_axis(short),
        "yaxis": axis("Score"),
        "hovermode": "closest",
        "hoverdistance": 40,
        "shapes": _suspects(history, scenario),
    }
    rows = [
        (name, point.score, *(point.interval or (None, None)), point.raw, note)
        for name, point, note in zip(history.variants, points, notes, strict=True)
    ]
    raw = f"Raw value ({history.unit})" if history.unit else "Raw value"
    columns = ["Build", "Score", "95% from", "95% to", raw, "About"]
    if all(point.raw is None for point in points):
        columns, rows = [*columns[:4], columns[5]], [(*row[:4], row[5]) for row in rows]
    title = f"{history.node}{f' in {scenario}' if scenario else ''}, build by build"
    return Chart(title, traces, layout, columns, rows[::-1])


def _reading(point: NodeScore, unit: str | None) -> str:
    raw = f"<br>{number(point.raw)} {label(unit or '')}" if point.raw not in (None, point.score) else ""
    return with_interval(point.score, point.interval) + raw


def _state(history: History, build: str, point: NodeScore) -> str:
    """Say why a point is missing, or rests on fewer runs than were made."""
    if build in history.unfinished:
        return f"Not judged: it {history.unfinished[build]}"
    return f"{failed_in(point):,} of {count(point.total or 0, 'run')} failed" if failed_in(point) else ""


def _band(points: Sequence[NodeScore]) -> Trace:
    # A build with a lone run has no interval, and must not pinch the band as if it were sure.
    spans = [
        (place, p.interval or (p.score, p.score))
        for place, p in enumerate(points)
        if p.interval_kind not in (None, "fixed")
    ]
    return {
        "type": "scatter",
        "name": "95% interval",
        "mode": "lines",
        "x": [place for place, _ in (*spans, *spans[::-1])],
        "y": [*(low for _, (low, _) in spans), *(high for _, (_, high) in spans[::-1])],
        "fill": "toself",
        "fillcolor": translucent(ACCENT),
        "line": {"width": 0},
        "hoverinfo": "skip",
        "showlegend": any(point.interval for point in points),
    }


def _baseline(names: Sequence[str], points: Sequence[NodeScore], baseline: int | None) -> list[Trace]:
    if baseline is None or points[baseline].score is None:
        return []
    return [
        {
            "type": "scatter",
            "name": f"Baseline: {label(names[baseline])}",
            "mode": "lines",
            "x": [0, len(points) - 1],
            "y": [points[baseline].score] * 2,
            "line": {"color": MUTED, "width": 1.5, "dash": "dash"},
            "hoverinfo": "skip",
        }
    ]


def _shown(history: History, scenario: str | None) -> list[Drop]:
    return [d for d in history.drops if scenario in (None, d.scenario or scenario, *d.also_in)]


def _height(points: Sequence[NodeScore], place: int) -> float:
    """Find where a build is marked: at its score or, with none, under the line and its band."""
    if (score := points[place].score) is not None:
        return score
    ends = [end for p in points if p.score is not None for end in p.interval or (p.score,)] or [0.0]
    return min(ends) - _UNDER_THE_LINE * ((max(ends) - min(ends)) or 1.0)


def _suspects(history: History, scenario: str | None) -> list[dict[str, Any]]:
    """Shade the builds in which a drop may have begun, where there are several."""
    return [
        {
            "type": "rect",
            "x0": history.variants.index(drop.suspects[0]) - 0.4,
            "x1": history.variants.index(drop.suspects[-1]) + 0.4,
            "yref": "paper",
            "y0": 0,
            "y1": 1,
            "fillcolor": translucent(WORSE),
            "line": {"width": 0},
            "layer": "below",
        }
        for drop in _shown(history, scenario)
        if drop.suspects[1:]
    ]


def _failures(history: History, points: Sequence[NodeScore], scenario: str | None, link: Link) -> list[Trace]:
    """Put a cross on each build in which runs failed, and a larger one where most did."""
    places = [place for place, point in enumerate(points) if failed_in(point)]
    sizes = [_LARGE_CROSS if mostly_failed(points[place]) else _SMALL_CROSS for place in places]
    builds = [(history.variants[place], points[place]) for place in places]
    trace = _crosses(places, [_height(points, place) for place in places], sizes) | {
        "hovertext": [
            f"<b>{label(name)}</b><br>{_reading(point, history.unit)}<br>{_state(history, name, point)}"
            for name, point in builds
        ],
        "customdata": [link(name, scenario) for name, _ in builds],
        "hoverinfo": "text",
    }
    return [trace] if places else []


def _crosses(x: Sequence[float], y: Sequence[float], sizes: Sequence[int]) -> Trace:
    return {
        "type": "scatter",
        "name": "Failed runs",
        "mode": "markers",
        "x": x,
        "y": y,
        "marker": {"color": WORSE, "size": sizes, "symbol": "x", "opacity": 1, "line": {"width": 0}},
        "cliponaxis": False,
    }


def _drops(history: History, points: Sequence[NodeScore], scenario: str | None, link: Link) -> list[Trace]:
    drops = _shown(history, scenario)
    places = [history.variants.index(drop.variant) for drop in drops]
    is_alone = len(drops) == 1
    trace = {
        "type": "scatter",
        "name": "Drop beyond noise",
        "mode": "markers+text",
        "x": places,
        "y": [_height(points, place) for place in places],
        "marker": {"color": WORSE, "size": 15, "symbol": "triangle-down"},
        # Long names, or several, would run into the line and each other.
        "text": [
            label(drop.variant)
            if is_alone and not drop.suspects[1:] and len(drop.variant) <= _TICK_CHARACTERS
            else ""
            for drop in drops
        ],
        "textposition": "bottom left",
        "textfont": {"weight": "bold"},
        "cliponaxis": False,
        "hovertext": [f"<b>{label(drop.when)}</b><br>{label(drop.reading)}" for drop in drops],
        "customdata": [link(drop.variant, scenario or drop.scenario) for drop in drops],
        "hoverinfo": "text",
    }
    return [trace] if drops else []


def builds_axis(names: Sequence[str]) -> dict[str, Any]:
    # Long names take several lines, and there are fewer of them.
    is_long = max(map(len, names), default=0) > _TICK_CHARACTERS
    places = list(range(len(names)))[:: -max(1, -(-len(names) // (_LONG_TICKS if is_long else _TICKS)))][::-1]
    ticks = [wrapped(names[place], _TICK_CHARACTERS, 3) for place in places]
    return axis(
        "Build",
        tickvals=places,
        ticktext=ticks,
        ticklabeloverflow="allow",
        range=[-0.5, len(names) - 0.5],
        showgrid=False,
        zeroline=False,
    )


def grid_chart(history: History, baseline: int | None, link: Link) -> Chart:
    """Draw every build in every scenario.

    Colour shows the change within a scenario, so that a hard level does not look like a bad build.
    """
    names = list(history.grid)
    changes = [_changes(history.grid[name], baseline, history.direction) for name in names]
    reach = max((abs(change) for row in changes for change in row if change is not None), default=0.0) or 1.0
    trace = {
        "type": "heatmap",
        "z": changes,
        "zmin": -reach,
        "zmax": reach,
        "colorscale": SCORE_SCALE,
        "colorbar": {
            "tickvals": [-reach, 0, reach],
            "ticktext": [f"−{number(reach, 2)}", "0", f"+{number(reach, 2)}"],
            "orientation": "h",
            "y": 1,
            "yanchor": "bottom",
            "x": 1,
            "xanchor": "right",
            "len": 170,
            "lenmode": "pixels",
            "thickness": 8,
            "outlinewidth": 0,
        },
        "xgap": 1 if len(history.variants) <= _MOST_MARKERS // 2 else 0,
        "ygap": 2,
        "hoverongaps": False,
        "text": [
            [
                f"<b>{label(build)}</b>, {label(name)}<br>{_reading(point, history.unit)}"
                + (f"<br>{_state(history, build, point)}" if failed_in(point) else "")
                for build, point in zip(history.variants, row, strict=True)
            ]
            for name, row in history.grid.items()
        ],
        "customdata": [[link(build, name) for build in history.variants] for name in names],
        "hovertemplate": "%{text}<extra></extra>",
    }
    cells = [
        (x, y) for y, row in enumerate(history.grid.values()) for x, p in enumerate(row) if mostly_failed(p)
    ]
    crosses = _crosses([x for x, _ in cells], [y for _, y in cells], [_SMALL_CROSS] * len(cells)) | {
        "hoverinfo": "skip",
        "showlegend": False,
    }
    traces = [trace, crosses] if cells else [trace]
    layout = {
        "xaxis": builds_axis(shortened(history.variants, _NAME_CHARACTERS)) | {"title": {"text": ""}},
        "yaxis": wrapped_axis(names, 14, autorange="reversed", **axis("Scenario")),
    }
    rows = [
        (build, *(row[place].score for row in history.grid.values()))
        for place, build in enumerate(history.variants)
    ]
    return Chart(
        f"{history.node} by scenario", traces, layout, ["Build", *names], rows[::-1], 170 + 34 * len(names)
    )


def _changes(points: Sequence[NodeScore], baseline: int | None, direction: int) -> list[float | None]:
    """Measure each build against the baseline or, where that lacks the scenario, the scenario's first few builds."""
    start = None if baseline is None else points[baseline].score
    if start is None:
        start = fmean([p.score for p in points if p.score is not None][:_REFERENCE_BUILDS] or [0.0])
    # The colour of a few survivors would only mislead.
    return [None if p.score is None or mostly_failed(p) else direction * (p.score - start) for p in points]
