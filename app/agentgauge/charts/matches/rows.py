"""Charts with a row for each player: ratings, the Nash mix, and self-play against cross-play."""

from collections.abc import Sequence
from itertools import groupby

from agentgauge.charts.base import (
    ACCENT,
    MUTED,
    Chart,
    Colours,
    Trace,
    axis,
    label,
    with_interval,
    wrapped_axis,
)
from agentgauge.matches.cycles import NashShare
from agentgauge.matches.results import PlayerRating, Ranking
from agentgauge.matches.together import Partner
from agentgauge.wording import listing, number, percent

_ROW_PIXELS = 36
_SYMBOLS = {None: "circle", "at_least": "triangle-right", "at_most": "triangle-left"}


def elo_text(elo: float) -> str:
    return f"{round(elo):,}".replace("-", "\N{MINUS SIGN}")


def interval_text(player: PlayerRating) -> str:
    """Write a rating's interval. A bound has only one end, and the anchor has none."""
    if player.interval is None:
        return "unknown"
    low, high = map(elo_text, player.interval)
    spans = {None: f"{low} to {high}", "at_least": f"at least {low}", "at_most": f"at most {high}"}
    return "" if player.interval[0] == player.interval[1] else spans[player.bound]


def ratings(title: str, ranking: Ranking, shown: Sequence[PlayerRating], colours: Colours) -> Chart:
    """Draw the ratings of the `shown` players, each pool under its own heading. The table has every player."""
    has_pools = len(ranking.pools) > 1
    names, rated, headings = list[str](), dict[int, PlayerRating](), dict[int, str]()
    for pool, members in groupby(shown, lambda player: player.pool):
        if pool is None:
            continue
        if has_pools:
            headings[len(names)] = f"<b>Pool {pool}</b>"
            names.append("")
        for player in members:
            rated[len(names)] = player
            names.append(player.name)
    left, right = _span([end for p in rated.values() for end in (p.elo or 0.0, *(_known_ends(p) or ()))])
    traces = []
    for row, player in rated.items():
        colour, elo = colours.get(player.name, MUTED), player.elo or 0.0
        if ends := _known_ends(player):
            traces.append(_band(ends, row, colour))
        if player.bound:
            edge = right if player.bound == "at_least" else left
            traces.append(_line((elo, edge), row, {"color": colour, "width": 2, "dash": "dot"}))
    dots = {
        "type": "scatter",
        "mode": "markers",
        "x": [player.elo for player in rated.values()],
        "y": list(rated),
        "marker": {
            "size": 13,
            "color": [colours.get(player.name, MUTED) for player in rated.values()],
            "symbol": [_SYMBOLS[player.bound] for player in rated.values()],
        },
        "hovertext": [
            f"{label(p.name, 60)}<br>{elo_text(p.elo or 0)} ({interval_text(p) or 'the anchor'})"
            for p in rated.values()
        ],
        "hoverinfo": "text",
    }
    rows = _rows(names)
    rows["ticktext"] = [headings.get(row, text) for row, text in enumerate(rows["ticktext"])]
    rule = {"type": "line", "xref": "paper", "x0": 0, "x1": 1, "line": {"color": MUTED, "width": 1}}
    return Chart(
        title,
        [*traces, dots],
        {
            "showlegend": False,
            "xaxis": axis("Elo within each pool" if has_pools else "Elo", range=[left, right]),
            "yaxis": rows,
            "shapes": [{**rule, "y0": row, "y1": row} for row in headings],
        },
        ("Player", "Pool", "Elo", "From", "To", "Bound", "Played", "Won", "Drawn", "Lost", "Always with"),
        [_rating_row(player) for player in ranking.players],
        _height(len(names)),
    )


def nash_mix(title: str, mix: Sequence[NashShare], most: int) -> Chart:
    """Draw how the best players of one pool do against its mix, whose members stand out.

    It shows half of `most`, or more if the mix has more members.
    """
    ordered = sorted(mix, key=lambda share: (-round(share.against, 6), -share.weight))
    shown = ordered[: min(max(sum(map(is_in_mix, mix)), most // 2), most)]
    bars = {
        "type": "bar",
        "orientation": "h",
        "x": [round(100 * share.against, 1) for share in shown],
        "y": list(range(len(shown))),
        "width": 0.62,
        "marker": {"color": [ACCENT if is_in_mix(share) else MUTED for share in shown]},
        "text": [f"{percent(share.weight)} of the mix" if is_in_mix(share) else "" for share in shown],
        "textposition": "inside",
        "insidetextanchor": "start",
        "textfont": {"color": "#ffffff"},
        "hovertext": [
            f"{label(share.name, 60)}<br>{percent(share.against)} of the points" for share in shown
        ],
        "hoverinfo": "text",
    }
    layout = {
        "xaxis": axis("Points against the mix", range=[0, 52], ticksuffix="%"),
        "yaxis": _rows([share.name for share in shown]),
    }
    rows = [(share.name, round(share.weight, 6), share.against) for share in ordered]
    columns = ("Player", "Weight in the mix", "Share of the points against it")
    return Chart(title, [bars], layout, columns, rows, _height(len(shown)))


def is_in_mix(share: NashShare) -> bool:
    return share.weight >= 0.005


def partners(title: str, players: Sequence[Partner], shown: Sequence[Partner]) -> Chart:
    """Draw each shown player's score with others beside its score with itself. The table has every player."""

    def dots(name: str, scores: list[float | None], texts: list[str], **marker: object) -> Trace:
        return {
            "type": "scatter",
            "mode": "markers",
            "name": name,
            "x": scores,
            "y": list(range(len(shown))),
            "marker": {"size": 12, **marker},
            "hovertext": [f"{label(p.name, 60)}<br>{name}: {t}" for p, t in zip(shown, texts, strict=True)],
            "hoverinfo": "text",
        }

    own, crossed = [each.self_play for each in shown], [each.cross_play for each in shown]
    with_intervals = [with_interval(each.cross_play, each.interval) for each in shown]
    traces = [
        *(_band(each.interval, row, ACCENT) for row, each in enumerate(shown) if each.interval),
        dots("With others", crossed, with_intervals, color=ACCENT),
        dots("With itself", own, list(map(number, own)), color=MUTED, symbol="diamond"),
    ]
    layout = {"xaxis": axis("Mean score", zeroline=False), "yaxis": _rows([each.name for each in shown])}
    columns = ("Player", "With others", "From", "To", "With itself", "Games", "Best with", "Depends on them")
    rows = [
        (
            *(each.name, each.cross_play, *(each.interval or (None, None)), each.self_play, each.games),
            *(listing(each.best_partners), "yes" if each.depends else "no"),
        )
        for each in players
    ]
    return Chart(title, traces, layout, columns, rows, _height(len(shown)) + 24)


def _known_ends(player: PlayerRating) -> tuple[float, float] | None:
    """Return the interval, which for a bound reaches only from its known end to the rating."""
    if player.interval is None or player.elo is None:
        return None
    low, high = player.interval
    return (
        player.elo if player.bound == "at_most" else low,
        player.elo if player.bound == "at_least" else high,
    )


def _rating_row(player: PlayerRating) -> tuple[object, ...]:
    low, high = player.interval or (None, None)
    ends = (None if player.bound == "at_most" else low, None if player.bound == "at_least" else high)
    counts = (player.games, player.wins, player.draws, player.losses)
    bound, team = (player.bound or "").replace("_", " "), ", ".join(player.always_with)
    return (player.name, player.pool, player.elo, *ends, bound, *counts, team)


def _span(values: Sequence[float]) -> tuple[float, float]:
    margin = max(0.1 * (max(values) - min(values)), 10.0)
    return min(values) - margin, max(values) + margin


def _band(ends: tuple[float, float], row: int, colour: str) -> Trace:
    return {**_line(ends, row, {"color": colour, "width": 10}), "opacity": 0.3}


def _line(ends: tuple[float, float], row: int, line: dict[str, object]) -> Trace:
    shape = {"type": "scatter", "mode": "lines", "x": ends, "y": [row, row], "line": line}
    return {**shape, "hoverinfo": "skip", "showlegend": False}


def _rows(names: Sequence[str]) -> Trace:
    return wrapped_axis(names, range=[len(names) - 0.5, -0.5], fixedrange=True)


def _height(rows: int) -> int:
    return 70 + _ROW_PIXELS * max(rows, 2)
