"""The variants side by side: their scores with intervals, and the runs behind one leaf."""

from collections.abc import Callable, Sequence

import numpy as np

from agentgauge.charts.base import (
    MUTED,
    PALETTE,
    Chart,
    Colours,
    axis,
    label,
    spaced,
    with_interval,
    wrapped_axis,
)
from agentgauge.scoring.results import Verdict
from agentgauge.scoring.scores.readings import UnitValue
from agentgauge.wording import number

_MOST_VARIANTS = len(PALETTE)
_MOST_DOTS = 200
_ROW_PIXELS = 36


def ranking(verdict: Verdict, colours: Colours) -> Chart:
    scored = [variant for variant in verdict.variants if variant.score is not None]
    shown = scored[:_MOST_VARIANTS]
    bars = [
        {
            "type": "scatter",
            "mode": "lines",
            "x": variant.interval,
            "y": [place, place],
            "line": {"color": colours.get(variant.name, MUTED), "width": 10},
            "opacity": 0.3,
            "hoverinfo": "skip",
        }
        for place, variant in enumerate(shown)
        if variant.interval
    ]
    dots = {
        "type": "scatter",
        "mode": "markers",
        "x": [variant.score for variant in shown],
        "y": list(range(len(shown))),
        "marker": {"size": 13, "color": [colours.get(variant.name, MUTED) for variant in shown]},
        "hovertext": [
            f"{label(variant.name)}<br>{with_interval(variant.score, variant.interval)}" for variant in shown
        ],
        "hoverinfo": "text",
    }
    room = _room([end for variant in shown for end in variant.interval or ()])
    return Chart(
        title="Ranking"
        if len(shown) == len(scored)
        else f"The best {len(shown)} of {len(scored):,} variants",
        traces=[*bars, dots],
        layout={
            "showlegend": False,
            "xaxis": axis(f"Score on {verdict.root}", zeroline=False, autorangeoptions={"include": room}),
            "yaxis": _rows([variant.name for variant in shown]),
        },
        columns=("Variant", "Score", "From", "To", "Chance of being best"),
        rows=[(v.name, v.score, *(v.interval or (None, None)), v.chance_best) for v in scored],
        height=_height(len(shown)),
    )


def units_behind(
    verdict: Verdict,
    values: Sequence[UnitValue],
    colours: Colours,
    address: Callable[[UnitValue], str | None],
) -> Chart:
    """Draw a dot for each run, rater or repeat of a verdict on one leaf. `address` is where a click leads."""
    leaf = verdict.nodes[0]
    names = [variant.name for variant in verdict.variants[:_MOST_VARIANTS]]
    traces = []
    for place, name in enumerate(names):
        own = _thinned([value for value in values if value.unit.variant == name and value.raw is not None])
        traces.append(
            {
                "type": "scatter",
                "mode": "markers",
                "x": [value.raw for value in own],
                "y": place + np.random.default_rng(place).uniform(-0.22, 0.22, len(own)).round(3),
                "marker": {
                    "size": 9,
                    "opacity": 0.7,
                    "color": colours.get(name, MUTED),
                    "symbol": ["circle-open" if value.left_out else "circle" for value in own],
                },
                "customdata": [address(value) for value in own],
                "hovertext": [f"{label(value.unit.name)}<br>{number(value.raw, 4)}" for value in own],
                "hoverinfo": "text",
            }
        )
    kind = leaf.kind or "run"
    whose = f" of the best {len(names)} variants" if len(names) < len(verdict.variants) else ""
    return Chart(
        title=f"Each {kind}{whose}",
        traces=traces,
        layout={
            "showlegend": False,
            "xaxis": axis(leaf.metric or leaf.name, leaf.unit, zeroline=False),
            "yaxis": _rows(names),
        },
        columns=("Variant", kind.capitalize(), "Scenario", "Value", "Score", "Left out as"),
        rows=[
            (v.unit.variant, v.unit.name, v.unit.scenario or "", v.raw, v.score, v.left_out or "")
            for v in values
        ],
        height=_height(len(names)),
    )


def _thinned(values: list[UnitValue]) -> list[UnitValue]:
    """Sample units evenly through the order of their values, so that the extremes stay."""
    if len(values) <= _MOST_DOTS:
        return values
    ordered = sorted(values, key=lambda value: value.raw or 0.0)
    return [ordered[place] for place in spaced(len(values), _MOST_DOTS)]


def _room(ends: Sequence[float]) -> list[float]:
    """Find the axis's range, which reaches a little beyond the bands.

    Plotly leaves room around dots, but lets a line touch the names.
    """
    if not ends:
        return []
    margin = 0.05 * (max(ends) - min(ends))
    return [min(ends) - margin, max(ends) + margin]


def _rows(names: Sequence[str]) -> dict[str, object]:
    return wrapped_axis(names, range=[len(names) - 0.5, -0.5], fixedrange=True)


def _height(rows: int) -> int:
    return 90 + _ROW_PIXELS * max(rows, 2)
