"""Prints a ranking, or the results of cooperative games, as tables in the terminal."""

import math
from collections.abc import Iterable, Sequence

from rich import box
from rich.console import Console
from rich.table import Table

from agentgauge.matches.cross_table import CrossTable
from agentgauge.matches.cycles import NashShare
from agentgauge.matches.pairings import Pairing
from agentgauge.matches.results import PlayerRating, Ranking
from agentgauge.matches.together import Together
from agentgauge.wording import count, listing, number, percent

_MOST_PLAYERS = 40
_CELL_WIDTH, _NAME_WIDTH = 6, 24
_NEXT = {"connect": "{} against {}", "split": "{} against its teammate {}", "settle": "{} against {}"}


def show_ranking(
    console: Console,
    ranking: Ranking,
    crossed: CrossTable,
    reasons: Sequence[str],
    mix: Sequence[NashShare],
    pairings: Sequence[Pairing],
) -> None:
    console.print(ranking.headline, style="bold", soft_wrap=True)
    console.print(ranking.design, style="dim", soft_wrap=True)
    pools = ["Pool"] * (len(ranking.pools) > 1)
    table = _table([*pools, "Elo", "95% interval", "Games", "Won", "Drawn", "Lost"])
    for place, player in enumerate(ranking.players[:_MOST_PLAYERS], 1):
        counts = (f"{each:,}" for each in (player.games, player.wins, player.draws, player.losses))
        cells = [player.name, *[str(player.pool or "")] * len(pools), *_rating(player), *counts]
        table.add_row(str(place), *cells, style="bold" if player.name == ranking.winner else None)
    if (hidden := len(ranking.players) - _MOST_PLAYERS) > 0:
        table.caption = f"{count(hidden, 'more player')}: see --json."
    console.print(table)
    if len(crossed.players) > 2:
        shares = (
            ["" if math.isnan(share) else percent(share) for share in row]
            for row in crossed.shares[:_MOST_PLAYERS]
        )
        console.print(_square(console, crossed.players, shares, "The row's share of the points."))
    members = [f"{share.name} {percent(share.weight)}" for share in mix if share.weight >= 0.005]
    if len(ranking.pools) == 1 and members[1:]:
        reasons = [*reasons, f"The mix that no player beats is {listing(members)}."]
    if pairings and ranking.winner is None:
        reasons = [
            *reasons,
            f"Play next: {listing(_NEXT[p.reason].format(p.first, p.second) for p in pairings[:3])}.",
        ]
    for sentence in reasons:
        console.print(sentence, soft_wrap=True)


def show_together(console: Console, result: Together) -> None:
    console.print(result.headline, style="bold", soft_wrap=True)
    table = _table(["With others", "With itself", "Games", "Best with"])
    for place, player in enumerate(result.players[:_MOST_PLAYERS], 1):
        scores = number(player.cross_play), number(player.self_play)
        table.add_row(str(place), player.name, *scores, f"{player.games:,}", listing(player.best_partners))
    console.print(table)
    means = (["" if mean is None else number(mean) for mean in row] for row in result.table)
    console.print(
        _square(console, [player.name for player in result.players], means, "Each pair's mean score.")
    )


def _rating(player: PlayerRating) -> tuple[str, str]:
    if player.elo is None:
        return "", ""
    low, high = (f"{round(end):,}" for end in player.interval or (0, 0))
    spans = {None: f"{low} to {high}", "at_least": f"at least {low}", "at_most": f"at most {high}"}
    span = "unknown" if player.interval is None else "" if low == high else spans[player.bound]
    return f"{round(player.elo):,}", span


def _table(columns: Iterable[str]) -> Table:
    table = Table(box=box.SIMPLE_HEAD, header_style="dim", caption_justify="left", caption_style="dim")
    table.add_column("#", justify="right")
    table.add_column("Player", overflow="fold")
    for name in columns:
        table.add_column(name, justify="right")
    return table


def _square(console: Console, names: Sequence[str], rows: Iterable[Sequence[str]], caption: str) -> Table:
    """Make a table of the best players against or with one another, as many as there is room for."""
    shown = min(len(names), max(2, (console.width - _NAME_WIDTH) // (_CELL_WIDTH + 1)))
    table = _table(str(place + 1) for place in range(shown))
    table.caption = caption
    for place, (name, row) in enumerate(zip(names[:shown], rows, strict=False), 1):
        table.add_row(str(place), name, *row[:shown])
    return table
