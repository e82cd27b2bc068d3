"""Grids of results: players against or with one another, and by scenario or side."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np

from agentgauge.charts.base import INK, SCORE_SCALE, Chart, Trace, label, named_axis, wrapped_axis
from agentgauge.matches.breakdown import Breakdown
from agentgauge.matches.cross_table import CrossTable
from agentgauge.matches.together import Together
from agentgauge.records.arrays import Bools
from agentgauge.wording import count, number, percent

CROSS_COLUMNS = ("Player", "Against", "Played", "Share of the points", "Beyond noise")

# Gives the address of the games behind a cell, from its row's name and its column's.
Address = Callable[[str, str], str]

_ROW_PIXELS = 36
_CELL_PIXELS = 36
_NAME_LETTERS = 18
_MOST_NAMED_COLUMNS = 6
_AROUND_HALF = {"colorscale": SCORE_SCALE, "zmin": 0, "zmax": 100}
_LOW_TO_HIGH = {"colorscale": ((0.0, SCORE_SCALE[1][1]), SCORE_SCALE[2])}


@dataclass(frozen=True, slots=True)
class _Cell:
    value: float | None = None
    text: str = ""
    hover: str = ""
    address: str | None = None


def cross_table(
    title: str, table: CrossTable, is_clear: Bools, places: range, noun: str, address: Address
) -> Chart:
    """Draw the results among the players at these places. `noun` is what one match is called."""

    def cell(row: int, column: int) -> _Cell:
        if not (games := int(table.games[row, column])):
            return _Cell()
        share, first, second = float(table.shares[row, column]), table.players[row], table.players[column]
        noise = "Beyond noise" if is_clear[row, column] else "Could be noise"
        return _Cell(
            round(100 * share, 1),
            f"<b>{_whole(share)}*</b>" if is_clear[row, column] else _whole(share),
            f"{label(first, 40)}<br>against {label(second, 40)}<br>{percent(share)} in {count(games, noun)}<br>{noise}",
            address(first, second),
        )

    trace = _heatmap([[cell(row, column) for column in places] for row in places], _AROUND_HALF)
    rows = list(pairs(table, is_clear, places))
    return Chart(title, [trace], _square(table.players, places), CROSS_COLUMNS, rows, _height(places))


def pairs(table: CrossTable, is_clear: Bools, places: range) -> Iterator[tuple[object, ...]]:
    """List the results of the players at these places who have met, under `CROSS_COLUMNS`."""
    for row, column in np.argwhere(table.games[np.ix_(places, places)]) + places.start:
        result = int(table.games[row, column]), float(table.shares[row, column])
        yield table.players[row], table.players[column], *result, "yes" if is_clear[row, column] else "no"


def breakdown(title: str, split: Breakdown, places: range, kind: str, noun: str, address: Address) -> Chart:
    """Draw each player's share of the points in each part. `kind` says what the parts are, as in "Scenario"."""
    parts = range(len(split.parts))

    def cell(row: int, part: int) -> _Cell:
        if not (games := int(split.games[row, part])):
            return _Cell()
        share, player, where = float(split.shares[row, part]), split.players[row], split.parts[part]
        hover = (
            f"{label(player, 40)}<br>{label(where, 40)}<br>{percent(share)} in {count(games, noun)}"
            f"<br>Its rating foretells {percent(split.expected[row, part])}"
        )
        return _Cell(round(100 * share, 1), _whole(share), hover, address(player, where))

    rows = [
        (
            *(split.players[row], split.parts[part], int(split.games[row, part])),
            *(float(split.shares[row, part]), float(split.expected[row, part])),
        )
        for row, part in product(places, parts)
        if split.games[row, part]
    ]
    return Chart(
        title,
        [_heatmap([[cell(row, part) for part in parts] for row in places], _AROUND_HALF)],
        _layout(split.players[places.start : places.stop], split.parts),
        ("Player", kind, "Played", "Share of the points", "Share that the ratings foretell"),
        rows,
        _height(places),
    )


def cross_play(title: str, result: Together, places: range, address: Address) -> Chart:
    """Draw the mean score of each pair of the players at these places, with self-play in bold."""
    names = [player.name for player in result.players]

    def cell(row: int, column: int) -> _Cell:
        if (score := result.table[row][column]) is None:
            return _Cell()
        text, partner = number(score), "itself" if row == column else label(names[column], 40)
        hover = f"{label(names[row], 40)}<br>with {partner}<br>{text}"
        return _Cell(
            score, f"<b>{text}</b>" if row == column else text, hover, address(names[row], names[column])
        )

    rows = [
        (names[row], names[column], score)
        for row, column in product(places, places)
        if (score := result.table[row][column]) is not None
    ]
    trace = _heatmap([[cell(row, column) for column in places] for row in places], _LOW_TO_HIGH)
    return Chart(
        title, [trace], _square(names, places, 48), ("Player", "With", "Mean score"), rows, _height(places)
    )


def _whole(share: float) -> str:
    return label(percent(share).removesuffix("%"))


def _heatmap(cells: Sequence[Sequence[_Cell]], scale: Trace) -> Trace:
    fields = {"z": "value", "text": "text", "hovertext": "hover", "customdata": "address"}
    return {
        "type": "heatmap",
        **{key: [[getattr(cell, name) for cell in row] for row in cells] for key, name in fields.items()},
        "texttemplate": "%{text}",
        "textfont": {"color": INK, "size": 12},
        "hoverinfo": "text",
        "hoverongaps": False,
        "showscale": False,
        "xgap": 2,
        "ygap": 2,
        **scale,
    }


def _square(players: Sequence[str], places: range, cell_pixels: int = _CELL_PIXELS) -> Trace:
    """Lay out players against themselves. Many go by their places, as on a tournament's wall chart."""
    names = players[places.start : places.stop]
    if len(players) <= _MOST_NAMED_COLUMNS:
        return _layout(names, names, cell_pixels)
    numbers = [str(place + 1) for place in places]
    layout = _layout(names, numbers, cell_pixels)
    layout["xaxis"]["tickangle"] = 0
    layout["yaxis"]["ticktext"] = list(map("<b>{}</b> {}".format, numbers, layout["yaxis"]["ticktext"]))
    return layout


def _layout(rows: Sequence[str], columns: Sequence[str], cell_pixels: int = _CELL_PIXELS) -> Trace:
    names_pixels = 40 + 7 * min(max(map(len, rows)), _NAME_LETTERS)
    return {
        "xaxis": named_axis(columns, 16, side="top", fixedrange=True),
        "yaxis": wrapped_axis(rows, _NAME_LETTERS, range=[len(rows) - 0.5, -0.5], fixedrange=True),
        "meta": {"least_width": names_pixels + cell_pixels * len(columns)},
    }


def _height(places: range) -> int:
    return 70 + _ROW_PIXELS * max(len(places), 2)
