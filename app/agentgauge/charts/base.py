"""What all charts share: the record, the colours and the look of axes.

Figures are plain dictionaries in Plotly's schema, which is many times quicker than building and
validating `plotly.graph_objects`. The browser adds the light or dark theme.
"""

import html
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from agentgauge.charts.labels import cut, lines, shortened
from agentgauge.wording import number

Trace = dict[str, Any]
Colours = Mapping[str, str]

# Okabe and Ito's colours without yellow and black, then four of Paul Tol's: all of them can be told
# apart with colour blindness, and show on a light or a dark page.
PALETTE = (
    "#0072b2",
    "#e69f00",
    "#009e73",
    "#cc79a7",
    "#56b4e9",
    "#d55e00",
    "#999933",
    "#aa4499",
    "#44aa99",
    "#8c7ae6",
)
ACCENT = "#3b6fd4"
MUTED = "#8a93a3"
INK = "#1a2030"
BETTER = "#0072b2"
WORSE = "#d55e00"
# From a low score to a high one. Dark text is legible on all of it.
SCORE_SCALE = ((0.0, "#f2a56b"), (0.5, "#f1efe9"), (1.0, "#6db3e0"))


@dataclass(frozen=True, slots=True)
class Chart:
    """A figure with the numbers that it draws, for readers who want the table or its CSV.

    Where the table is too long for a page, leave it out or thin it, and give the page a CSV address.
    """

    title: str
    traces: Sequence[Trace]
    layout: Mapping[str, Any]
    columns: Sequence[str]
    rows: Sequence[Sequence[object]]
    height: int = 340

    @property
    def least_width(self) -> int:
        """The width in pixels below which the figure scrolls sideways, if its layout's `meta` asks for one."""
        return int(self.layout.get("meta", {}).get("least_width", 0))

    @property
    def figure(self) -> dict[str, Any]:
        return {"data": self.traces, "layout": {"height": self.height, **self.layout}}


def colours(variants: Iterable[str]) -> dict[str, str]:
    """Give each variant its colour. Pass all of a project's names, as made, so that each keeps it everywhere."""
    return {name: PALETTE[index % len(PALETTE)] for index, name in enumerate(variants)}


def apart(own: Colours, names: Iterable[str]) -> dict[str, str]:
    """Recolour variants so that the first ten of `names` all differ. The earlier name keeps its own."""
    shown = list(dict.fromkeys(names))[: len(PALETTE)]
    keepers = {own.get(name): name for name in reversed(shown)}
    spare = (colour for colour in PALETTE if colour not in keepers)
    return {**own, **{name: next(spare) for name in shown if name not in own or keepers[own[name]] != name}}


def spaced(length: int, most: int) -> list[int]:
    """Pick at most `most` evenly spaced positions, with the first and the last."""
    return [int(at) for at in np.linspace(0, length - 1, min(length, most)).round()]


def translucent(colour: str, opacity: float = 0.18) -> str:
    red, green, blue = bytes.fromhex(colour.removeprefix("#"))
    return f"rgba({red},{green},{blue},{opacity})"


def label(text: object, most: int | None = None) -> str:
    """Escape a user's text for Plotly, which reads markup and `%{…}` in labels."""
    shown = str(text) if most is None else cut(str(text), most)
    return html.escape(shown, quote=False).replace("%{", "%&#123;")


def with_interval(score: float | None, interval: tuple[float, float] | None) -> str:
    span = f" ({number(interval[0])} to {number(interval[1])})" if interval else ""
    return number(score) + span


def wrapped(text: str, width: int, rows: int) -> str:
    """Break a label into lines of at most `width` characters."""
    return "<br>".join(map(label, lines(text, width, rows)))


def axis(title: str, unit: str | None = None, **options: object) -> dict[str, Any]:
    return {"title": {"text": label(f"{title} ({unit})" if unit else title, 70)}, **options}


def named_axis(names: Sequence[str], most: int = 28, **options: object) -> dict[str, Any]:
    """An axis whose positions 0, 1, … bear these names. Names such as `1.10` stay text, and apart."""
    return _axis_of([label(name) for name in shortened(names, most)], options)


def wrapped_axis(names: Sequence[str], width: int = 22, rows: int = 2, **options: object) -> dict[str, Any]:
    """A `named_axis` whose names may take several lines. At this width they leave room for marks on a phone."""
    texts = [wrapped(name, width, rows) for name in shortened(names, rows * width - 4)]
    return _axis_of(texts, options)


def _axis_of(texts: list[str], options: Mapping[str, object]) -> dict[str, Any]:
    ticks = {"tickmode": "array", "tickvals": list(range(len(texts))), "ticktext": texts}
    return {**ticks, "showgrid": False, "zeroline": False, **options}
