"""What all charts share: the record, the colours and the look of axes.

Figures are plain dictionaries in Plotly's schema, which is many times quicker than building and
validating `plotly.graph_objects`. The browser adds the light or dark theme.
"""

import html
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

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
    def figure(self) -> dict[str, Any]:
        return {"data": self.traces, "layout": {"height": self.height, **self.layout}}


def colours(variants: Iterable[str]) -> dict[str, str]:
    """Each variant's colour. Pass all of a project's names, as made, so that each keeps it everywhere."""
    return {name: PALETTE[index % len(PALETTE)] for index, name in enumerate(variants)}


def translucent(colour: str, opacity: float = 0.18) -> str:
    red, green, blue = bytes.fromhex(colour.removeprefix("#"))
    return f"rgba({red},{green},{blue},{opacity})"


def label(text: object, most: int | None = None) -> str:
    """A user's text as Plotly must be given it, since Plotly reads markup and `%{…}` in labels."""
    shown = str(text)
    if most is not None and len(shown) > most:
        # Names made from parameters often differ only at their end.
        shown = f"{shown[: most // 2]}…{shown[len(shown) - (most - 1) // 2 :]}"
    return html.escape(shown, quote=False).replace("%{", "%&#123;")


def axis(title: str, unit: str | None = None, **options: object) -> dict[str, Any]:
    return {"title": {"text": label(f"{title} ({unit})" if unit else title, 70)}, **options}


def named_axis(names: Sequence[str], most: int = 28, **options: object) -> dict[str, Any]:
    """An axis whose positions 0, 1, … bear these names. Names such as `1.10` stay text, and apart."""
    return {
        "tickmode": "array",
        "tickvals": list(range(len(names))),
        "ticktext": [label(name, most) for name in names],
        "showgrid": False,
        "zeroline": False,
        **options,
    }
