"""Ratings by criterion, across builds and across projects."""

import textwrap
from collections.abc import Sequence
from dataclasses import dataclass

from agentgauge.charts.base import ACCENT, MUTED, Chart, Colours, Trace, axis, label, named_axis, translucent
from agentgauge.charts.labels import shortened
from agentgauge.rating.rubric import Rubric
from agentgauge.rating.summary import RatedVariant

# Across the whole figure, since on a phone the plot between its labels is too narrow for it.
_LEGEND = {"xref": "container", "x": 0, "yref": "container", "y": 1, "yanchor": "top"}
_FEW_BUILDS = 12


@dataclass(frozen=True, slots=True)
class _Profile:
    """Each variant's value on each of `titles`, on an axis that they all share."""

    titles: list[str]
    values: dict[str, list[float | None]]
    lowest: int
    highest: int
    measure: str

    @property
    def table(self) -> tuple[list[str], list[list[object]]]:
        rows = zip(self.titles, *self.values.values(), strict=True)
        return ["Criterion", *self.values], [list(row) for row in rows]


def radar(rubric: Rubric, variants: Sequence[RatedVariant], colours: Colours) -> Chart | None:
    """Draw each variant's profile, unless the spokes are too few or too many, or their titles are whole sentences."""
    profile = _by_subscale(rubric, variants) or _by_criterion(rubric, variants)
    if not 3 <= len(profile.titles) <= 12 or max(map(len, profile.titles)) > 36:
        return None
    legend = _legend(variants)
    angles = [360 * index / len(profile.titles) for index in range(len(profile.titles))]
    traces = [
        {
            "type": "scatterpolar",
            "name": legend[name],
            "r": [*values, values[0]],
            "theta": [*angles, 0],
            "text": [label(title, 60) for title in (*profile.titles, profile.titles[0])],
            "mode": "lines+markers",
            "fill": "none" if None in values else "toself",
            "fillcolor": translucent(colours[name], 0.25 / len(variants)),
            "line": {"color": colours[name]},
            "hovertemplate": "%{text}: %{r:.3~g}",
        }
        for name, values in profile.values.items()
    ]
    spokes = {"tickvals": angles, "ticktext": [_wrapped(title, 13, 3) for title in profile.titles]}
    between = 90 - angles[1] / 2
    rings = {**_value_axis(profile), "angle": between, "tickangle": between, "showline": False, "ticks": ""}
    layout = {
        "polar": {
            "angularaxis": {**spokes, "ticks": "", "rotation": 90, "direction": "clockwise"},
            "radialaxis": rings,
        },
        "margin": {"l": 76, "r": 76, "t": 64 if len(variants) < 3 else 104, "b": 28},
        "legend": _LEGEND,
        "showlegend": True,
        "dragmode": False,
    }
    return Chart("Radar", traces, layout, *profile.table, height=340 if len(variants) < 3 else 380)


def bars(rubric: Rubric, variants: Sequence[RatedVariant], colours: Colours) -> Chart:
    profile = _by_criterion(rubric, variants)
    legend = _legend(variants)
    positions = list(range(len(profile.titles)))
    span = _value_axis(profile)
    start = span["range"][0]
    traces = [
        {
            "type": "bar",
            "orientation": "h",
            "name": legend[name],
            "y": positions,
            "base": start,
            "x": [None if value is None else value - start for value in values],
            "customdata": values,
            "marker": {"color": colours[name]},
            "hovertemplate": "%{customdata:.3~g}",
        }
        for name, values in profile.values.items()
    ]
    names = named_axis(profile.titles, autorange="reversed", ticklabelstandoff=6)
    layout = {
        "xaxis": axis(profile.measure, zeroline=False) | span,
        "yaxis": names | {"ticktext": [_wrapped(title, 26, 3) for title in profile.titles]},
        "bargap": 0.35,
        "legend": _LEGEND,
        "showlegend": True,
    }
    height = max(340, 100 + len(positions) * max(48, 14 * len(variants)))
    return Chart("By criterion", traces, layout, *profile.table, height=height)


def across_builds(rubric: Rubric, variants: Sequence[RatedVariant], colours: Colours) -> Chart:
    """Draw E from build to build.

    A few variants each have their colour and a whisker. Many make a line in a band, with some of their names.
    """
    line = {
        "type": "scatter",
        "mode": "lines+markers",
        "y": [variant.score.e for variant in variants],
        "text": [label(variant.name, 60) for variant in variants],
        "cliponaxis": False,
        "hovertemplate": "%{text}: E = %{y:.3~g}<extra></extra>",
    }
    if len(variants) <= _FEW_BUILDS:
        marker = {"color": [colours[variant.name] for variant in variants], "size": 12}
        traces = [
            line | {"line": {"color": MUTED, "width": 1}, "marker": marker, "error_y": _whiskers(variants)}
        ]
    else:
        traces = [*_band(variants), line | {"line": {"color": ACCENT, "width": 1.5}, "marker": {"size": 4}}]
    names = named_axis([variant.name for variant in variants], 18, range=[-0.5, len(variants) - 0.5])
    every = -(-len(variants) // _FEW_BUILDS)
    names |= {ticks: names[ticks][::-every][::-1] for ticks in ("tickvals", "ticktext")}
    layout = {"xaxis": axis("Variant, oldest first", **names), "yaxis": _e_axis(rubric), "showlegend": False}
    rows = [[v.name, v.score.e, *(v.interval or (None, None)), v.raters] for v in variants]
    return Chart(
        "E across builds", traces, layout, ["Variant", "E", "Likely from", "Likely to", "Raters"], rows
    )


def across_projects(rubric: Rubric, scores: dict[str, float], ours: str) -> Chart:
    """Draw a bar for each project. `scores` has each project's E, all under the same weights."""
    lowest = rubric.e_range[0]
    trace = {
        "type": "bar",
        "orientation": "h",
        "y": list(range(len(scores))),
        "base": lowest,
        "x": [e - lowest for e in scores.values()],
        "customdata": list(scores.values()),
        "marker": {"color": [ACCENT if name == ours else MUTED for name in scores]},
        "hovertemplate": "E = %{customdata:.3~g}<extra></extra>",
    }
    names = named_axis(list(scores), 22, autorange="reversed", ticklabelstandoff=6)
    layout = {"xaxis": _e_axis(rubric), "yaxis": names, "bargap": 0.45}
    return Chart(
        "E across projects", [trace], layout, ["Project", "E"], list(scores.items()), 90 + 40 * len(scores)
    )


def _legend(variants: Sequence[RatedVariant]) -> dict[str, str]:
    names = [variant.name for variant in variants]
    return dict(zip(names, map(label, shortened(names, 30)), strict=True))


def _ends(variants: Sequence[RatedVariant], end: int) -> list[float | None]:
    return [variant.interval[end] if variant.interval else variant.score.e for variant in variants]


def _whiskers(variants: Sequence[RatedVariant]) -> dict[str, object]:
    below, above = (
        [abs((at or 0) - (v.score.e or 0)) for v, at in zip(variants, _ends(variants, end), strict=True)]
        for end in (0, 1)
    )
    return {"array": above, "arrayminus": below, "color": MUTED, "thickness": 1.5}


def _band(variants: Sequence[RatedVariant]) -> list[Trace]:
    edge = {
        "type": "scatter",
        "mode": "lines",
        "line": {"width": 0},
        "hoverinfo": "skip",
        "connectgaps": True,
    }
    filled = {"fill": "tonexty", "fillcolor": translucent(ACCENT)}
    return [edge | {"y": _ends(variants, 0)}, edge | filled | {"y": _ends(variants, 1)}]


def _e_axis(rubric: Rubric) -> dict[str, object]:
    return axis("E", "weighted points", range=list(rubric.e_range), zeroline=False)


def _by_criterion(rubric: Rubric, variants: Sequence[RatedVariant]) -> _Profile:
    scales = rubric.scales
    titles = [f"Reversed: {c.title}" if c.reverse else c.title for c in rubric.scored]
    if len(levels := {scale.levels for scale in scales.values()}) == 1:
        values = {v.name: [v.score.values.get(key) for key in scales] for v in variants}
        (shared,) = levels
        return _Profile(titles, values, shared[0], shared[-1], "Mean rating (higher is better)")
    places = {
        v.name: [
            100 * s.place(v.score.values[key]) if key in v.score.values else None for key, s in scales.items()
        ]
        for v in variants
    }
    return _Profile(titles, places, 0, 100, "Mean rating (% of its scale)")


def _by_subscale(rubric: Rubric, variants: Sequence[RatedVariant]) -> _Profile | None:
    """Make a profile of subscales if they cover the whole rubric: they give a clearer shape than many questions."""
    names, levels = list(rubric.subscales), {scale.levels for scale in rubric.scales.values()}
    if len(names) < 3 or len(levels) > 1 or not all(criterion.subscale for criterion in rubric.scored):
        return None
    values = {variant.name: [variant.score.subscales.get(name) for name in names] for variant in variants}
    (shared,) = levels
    return _Profile(names, values, shared[0], shared[-1], "Mean rating (higher is better)")


def _value_axis(profile: _Profile) -> dict[str, list[float]]:
    # It starts a step below the scale, so that the lowest rating is still seen and differs from none.
    step = 25 if profile.highest == 100 else 1
    ticks = [float(tick) for tick in range(profile.lowest, profile.highest + 1, step)]
    return {"range": [profile.lowest - step, profile.highest], "tickvals": ticks}


def _wrapped(title: str, width: int, lines: int) -> str:
    return "<br>".join(map(label, textwrap.wrap(title, width, max_lines=lines, placeholder="…")))
