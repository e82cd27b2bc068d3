"""Tables whose rows list a game's players in one cell and their results in another, as OpenSpiel's `returns` do."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from agentgauge.formats.base import find_column
from agentgauge.formats.matches.cells import POINTS, Cells, MatchCells, is_unfinished
from agentgauge.records.matches import Match, Side
from agentgauge.wording import quoted

RESULT_LISTS = ("ranks", "returns", "rewards", "scores", "payoffs")
_PLAYER_LISTS = ("bots", "policies", "models", "players", "agents")
_ITEM = re.compile(r""""([^"]*)"|'([^']*)'|([^,\s][^,]*)""")


@dataclass(frozen=True, slots=True)
class ListColumns:
    players: int
    results: int
    are_ranks: bool
    together: bool
    names_winner: bool


def list_columns(reader: MatchCells, *, asked: bool, together: bool) -> ListColumns | None:
    """Find the two lists. Unless it was `asked` for, a line-up that never changes is one system's, in runs."""
    players, results = find_column(reader.header, *_PLAYER_LISTS), find_column(reader.header, *RESULT_LISTS)
    names_winner = results is None and not together
    results = find_column(reader.header, "winner") if names_winner else results
    if players is None or results is None:
        return None
    lineups = {cells[players] for cells in reader.table.sample}
    is_runs = len(lineups) < 2 or find_column(reader.header, "variant") is not None
    if names_winner and not asked:  # In runs, the winner may be a role that no list has.
        is_runs |= not any(cells[results] in (_items(cells[players]) or ()) for cells in reader.table.sample)
    if not any(map(_items, lineups)) or (is_runs and not asked):
        return None
    return ListColumns(
        players, results, results == find_column(reader.header, "ranks"), together, names_winner
    )


def games_in(reader: MatchCells, columns: ListColumns) -> Iterator[Match]:
    reader.note_roles({"player": [columns.players], "result": [columns.results]})
    for line, cells in reader.table.rows():
        players, items = _items(cells[columns.players]), _items(cells[columns.results] or "[]")
        if not players or not players[1:] or not all(players):
            cause = f"{quoted(cells[columns.players])} is no list of two or more players."
            raise reader.refusal(cause, line, columns.players)
        if columns.names_winner:
            yield reader.match(cells, _with_winner(reader, line, cells, columns.results, players), "listed")
            continue
        if items is None or len(items) not in (0, len(players)):
            cause = f"{quoted(cells[columns.results])} is no list of a number for each player."
            raise reader.refusal(cause, line, columns.results)
        # Each item is read as if it were the cell.
        values = [
            reader.number(line, [item] * len(cells), columns.results) for item in items or [""] * len(players)
        ]
        if columns.together:
            known = [value for value in values if value is not None]
            score = sum(known) / len(known) if len(known) == len(values) else None
            sides = [Side(tuple(players), score, score)]
        else:
            sides = [
                Side((player,), value and -value) if columns.are_ranks else Side((player,), value, value)
                for player, value in zip(players, values, strict=True)
            ]
        yield reader.match(cells, tuple(sides), "listed")


def _with_winner(
    reader: MatchCells, line: int, cells: Cells, place: int, players: list[str]
) -> tuple[Side, ...]:
    winner = cells[place]
    if winner in players:
        return tuple(Side((player,), float(player == winner)) for player in players)
    if POINTS.get(winner.lower()) != 0.5 and not is_unfinished(winner):
        hint = 'Write a player\'s name, or "draw", or leave it empty.'
        raise reader.refusal(f"{quoted(winner)} did not play in this game.", line, place, hint)
    return tuple(Side((player,), POINTS.get(winner.lower())) for player in players)


def _items(cell: str) -> list[str] | None:
    """Split a list as JSON or Python writes it."""
    if not (cell.startswith(("[", "(")) and cell.endswith(("]", ")"))):
        return None
    return ["".join(parts).strip() for parts in _ITEM.findall(cell[1:-1])]
