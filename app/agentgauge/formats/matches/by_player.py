"""Tables with a row for each player of each game."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import combinations, groupby
from typing import Literal

from agentgauge.formats.base import Role
from agentgauge.formats.cells import is_number
from agentgauge.formats.matches import headings
from agentgauge.formats.matches.cells import POINTS, Cells, MatchCells, is_unfinished, name_in, score_line
from agentgauge.formats.matches.headings import named
from agentgauge.records.grouping import grouped
from agentgauge.records.matches import Match, Side, SideOrder
from agentgauge.wording import quoted

Rows = list[tuple[int, Cells]]
_Kind = Literal["rank", "winner", "result", "score"]

_KINDS: dict[_Kind, frozenset[str]] = {
    "rank": headings.RANKS,
    "winner": headings.WINNERS,
    "result": headings.RESULTS,
    "score": headings.SCORES,
}
_GAMES = ("match", "game", "battle", "duel", "race", "round", "episode")
# The games of one round are told apart by where they were played.
_TABLES = ("table", "board", "court", "heat", "lobby", "room")
_SIDES = ("team", "side", "color", "colour", "faction", "seat")
_BESIDE = ("name", "number", "no", "index", "game", "match", "player", "team")


@dataclass(frozen=True, slots=True)
class PlayerColumns:
    """The columns of a table with a row for each player. The rows of one game agree in all of `game`.

    `two_sides` has the cells of the `side` column, where every game is between the same two.
    """

    game: list[int]
    player: int
    side: int | None
    result: int
    kind: _Kind
    score: int | None
    together: bool = False
    two_sides: tuple[str, ...] = ()

    def key(self, row: tuple[int, Cells]) -> tuple[str, ...]:
        return tuple(row[1][at] for at in self.game)


def player_columns(
    reader: MatchCells, chosen: Mapping[int, Role], *, asked: bool, together: bool
) -> PlayerColumns | None:
    """Find the game, the player and the result. Unless it was `asked` for, the rows must look like contests."""

    def column(role: Role, *vocabularies: Iterable[str], taken: Iterable[int | None] = ()) -> list[int]:
        header = ["" if at in taken else name for at, name in enumerate(reader.header)]
        given = [at for at, own in chosen.items() if own == role]
        return given or [at for words in vocabularies for at in named(header, tuple(words), beside=_BESIDE)]

    games = [
        at
        for at in column("match", _GAMES)
        if at in chosen or set(_words(reader, at)) <= {*_GAMES, *_BESIDE[1:4]}
    ]
    results = column(
        "result", *map(sorted, [headings.SCORES] * together + list(_KINDS.values())), taken=games
    )
    players = [
        at
        for at in column("player", headings.PLAYERS, taken=[*games, *results])
        if not (set(_words(reader, at)) & {"number", "no", "index"})
    ]
    if not (games and results and players):
        return None
    roles = [at for at in named(reader.header, ("role",)) if len(_cells(reader, at)) == 2 and not together]
    side = next(iter(column("side", _SIDES, taken=[*games, *results, players[0]]) + roles), None)
    scores = named(reader.header, ("score", "points", "goals"), beside=_BESIDE)
    game = games + (
        []
        if games[0] in chosen
        else reader.setting["scenario"] + reader.setting["rater"] + reader.setting["criterion"]
    )
    if games[0] not in chosen:
        game += named(reader.header, _TABLES, beside=("number", "no"))
    if games[0] not in chosen and not any(_is_numbered(reader, at) for at in games):
        game += reader.setting["seed"]  # A name such as "chess" does not tell games apart.
    sides = () if side is None else tuple(sorted(_cells(reader, side)))
    columns = PlayerColumns(
        game,
        players[0],
        side,
        results[0],
        _kind(reader, results[0]),
        next(iter(scores), None),
        together,
        sides if len(sides) == 2 else (),
    )
    columns = _settled(reader, columns, results[1:])
    return columns if asked or _are_contests(reader, columns) else None


def _settled(reader: MatchCells, columns: PlayerColumns, others: list[int]) -> PlayerColumns:
    """Mend what the name of a result's column suggests by what its cells hold."""
    games = [
        [cells for _, cells in rows] for rows in grouped(enumerate(reader.table.sample), columns.key).values()
    ]
    if columns.kind == "rank" and others:
        # A `position` may be a seat, and a `rank` a place on a ladder. Then it says little of who won.
        kind, is_position = _kind(reader, others[0]), "position" in _words(reader, columns.result)
        if (kind == "result" or is_position) and not _go_together(reader, games, columns.result, others[0]):
            columns = replace(columns, result=others[0], kind=kind)
    # A `winner` of 0 or 1 is each row's own yes or no, unless it is the same for a game and may name a side.
    labels = [_cells(reader, at) for at in (columns.player, columns.side) if at is not None]
    is_flag = columns.kind == "winner" and set(map(reader.parsed, _cells(reader, columns.result))) <= {0, 1}
    differs = any(len({cells[columns.result] for cells in rows}) > 1 for rows in games)
    if is_flag and (differs or not any("1" in each for each in labels)):
        return replace(columns, kind="result")
    return columns


def _go_together(reader: MatchCells, games: list[list[list[str]]], *places: int) -> bool:
    """Say whether two columns put the players of nearly every game in the same order, or in the opposite one."""
    agree = []
    for rows in games:
        values = [
            [POINTS.get(cells[at].lower(), reader.parsed(cells[at])) for at in places] for cells in rows
        ]
        known = [(first, second) for first, second in values if first is not None and second is not None]
        agree += [(a < c) == (b < d) for (a, b), (c, d) in combinations(known, 2) if a != c and b != d]
    return min(sum(agree), len(agree) - sum(agree)) <= len(agree) / 10


def _kind(reader: MatchCells, place: int) -> _Kind:
    return next((kind for kind, words in _KINDS.items() if words & set(_words(reader, place))), "result")


def _cells(reader: MatchCells, place: int) -> set[str]:
    return {cells[place].lower() for cells in reader.table.sample} - {""}


def _is_numbered(reader: MatchCells, place: int) -> bool:
    return all(any(map(str.isdigit, cell)) for cell in _cells(reader, place))


def _words(reader: MatchCells, place: int) -> tuple[str, ...]:
    return headings.words_of(reader.table.header[place])


def _are_contests(reader: MatchCells, columns: PlayerColumns) -> bool:
    """Tell contests from agents that each played the same tasks alone, as in a benchmark of several games."""
    sample, header = reader.table.sample, reader.table.header
    if (
        named(header, ("order",))
        and named(header, ("side",))
        and _words(reader, columns.game[0]) == ("match",)
    ):
        return True
    if named(header, ("step", "tick", "frame", "timestep", "epoch", "iteration")):
        return False
    games = [rows for rows in grouped(enumerate(sample), columns.key).values() if rows[1:]]
    is_match = not {"match", "battle", "duel", "race"}.isdisjoint(_words(reader, columns.game[0]))
    # Variants that each played episodes 1, 2, 3… alone have rows with the same number too.
    is_alone = not {"variant", "build", "version", "algorithm"}.isdisjoint(_words(reader, columns.player))
    if is_alone and not is_match and columns.side is None and "game" not in _words(reader, columns.game[0]):
        return False
    if not games:
        return is_match and columns.kind != "score"
    if not any(len({cells[columns.player] for _, cells in rows}) > 1 for rows in games):
        return False
    values = [{cells[columns.result].lower() for _, cells in rows} for rows in games]
    is_numbered = _is_numbered(reader, columns.game[0])
    if columns.kind == "score":
        is_match |= _words(reader, columns.player) == ("submission",) and "episode" in _words(
            reader, columns.game[0]
        )
        is_player = not {"player", "team", "bot", "engine"}.isdisjoint(_words(reader, columns.player))
        is_game = is_match or ("game" in _words(reader, columns.game[0]) and is_numbered and is_player)
        return is_game and any(each[1:] for each in map(list, values))
    if columns.kind == "rank":
        # A benchmark's summary ranks agents by their scores in each of some named games.
        counters = set(columns.game).difference(*reader.setting.values())
        is_summary = columns.score is not None and not any(_is_numbered(reader, at) for at in counters)
        return (
            (is_match or not is_summary)
            and all(map(_is_place, set().union(*values)))
            and sum(not each.isdisjoint({"0", "1", "1st"}) for each in values) >= 0.9 * len(games) - 1
        )
    if (
        columns.kind == "winner"
        and columns.side is not None
        and set().union(*values) <= _cells(reader, columns.side)
    ):
        return True
    if not all(cell in POINTS or is_number(cell) or is_unfinished(cell) for cell in set().union(*values)):
        return (
            is_match
            or columns.kind == "winner"
            or sum(each <= POINTS.keys() for each in values) > len(games) / 2
        )
    # Where everybody wins or everybody loses, they were not playing each other.
    alike = sum(len(each) == 1 and POINTS.get(min(each), reader.parsed(min(each))) == 1 for each in values)
    is_graded = any(reader.parsed(cell) not in (None, -1, 0, 0.5, 1) for cell in set().union(*values))
    return any(len(each) > 1 for each in values) and (
        is_match or (not is_graded and alike <= len(games) / 20)
    )


def _is_place(cell: str) -> bool:
    return cell.rstrip("stndrh").isdigit() or is_unfinished(cell)


def games_in(reader: MatchCells, columns: PlayerColumns) -> Iterator[Match]:
    sides = [] if columns.side is None else [columns.side]
    reader.note_roles(
        {"match": columns.game[:1], "player": [columns.player], "side": sides, "result": [columns.result]}
    )
    is_ours = bool(named(reader.table.header, ("order",)))
    # Rows are streamed where a game's rows follow one another. Then a number may be used again for a later game.
    start = [len(list(rows)) for _, rows in groupby(enumerate(reader.table.sample), columns.key)]
    games: Iterable[Rows] = (list(rows) for _, rows in groupby(reader.table.rows(), columns.key))
    if 2 * start.count(1) > len(start):
        games = grouped(reader.table.rows(), columns.key).values()
    for rows in games:
        line, cells = rows[0]
        if not cells[columns.game[0]]:
            raise reader.refusal("this row does not say which game it is of.", line, columns.game[0])
        teams, order = _teams(reader, columns, rows)
        if len(teams) < 2 and not (columns.together or is_ours):
            cause = f"the game {quoted(cells[columns.game[0]])} has only one side."
            raise reader.refusal(
                cause, line, columns.game[0], "Give every player a row, next to the others of its game."
            )
        # A score that all members of each team have is the team's. Otherwise each has its own.
        at = columns.result if columns.kind == "score" or columns.score is None else columns.score
        is_summed = any(len({cells[at] for _, cells in team}) > 1 for team in teams)
        played = tuple(_side(reader, columns, team, is_summed) for team in teams)
        if played[1:] and (fault := _contradiction(columns, played, cells[columns.result])):
            raise reader.refusal(fault, line, columns.result)
        # Any player's row may be the one that says that the game was stopped.
        stopped = (own for _, own in rows if reader.was_stopped(own, played))
        yield reader.match(next(stopped, cells), played, order)


def _contradiction(columns: PlayerColumns, sides: tuple[Side, ...], cell: str) -> str | None:
    results = {side.result for side in sides}
    if columns.kind == "winner" and results == {0} and cell.lower() not in (*POINTS, "0", "-1"):
        return f'{quoted(cell)} is no player or side of this game. Sides need a column called "team".'
    if cell.lower() in POINTS and (
        results == {1} or (len(sides) == 2 and 0.5 in results and results & {0, 1})
    ):
        return "the results of this game's sides do not fit together."
    return None


def _teams(reader: MatchCells, columns: PlayerColumns, rows: Rows) -> tuple[list[Rows], SideOrder]:
    """Split a game's rows into sides. With no column for those, several winners are a team, as are their losers."""
    if columns.side is not None and not (columns.together and "seat" in _words(reader, columns.side)):
        teams = grouped(rows, lambda row: row[1][columns.side or 0].lower() or str(row[0]))
        family = next((each for each in headings.FAMILIES if teams.keys() <= set(each.marks)), None)
        if family is None:
            # Wolves against a village keep their order however the rows do, so that their advantage shows.
            marks = columns.two_sides if teams.keys() == set(columns.two_sides) else teams
            return [teams[mark] for mark in marks], "listed"
        return [teams[mark] for mark in family.marks if mark in teams], family.order
    if columns.together:
        return [rows], "listed"
    results = grouped(rows, lambda row: _result(reader, columns, row))
    known = [result for result in results if result is not None]
    if columns.kind in ("result", "winner") and len(known) == len(results) == 2 and results[max(known)][1:]:
        return list(results.values()), "nothing"
    return [[row] for row in rows], "listed"


def _side(reader: MatchCells, columns: PlayerColumns, rows: Rows, is_summed: bool) -> Side:
    """Read one side, whose members must agree on its result."""
    for line, cells in rows:
        if not name_in(cells[columns.player]):
            raise reader.refusal("this row has no player.", line, columns.player)
    players = tuple(name_in(cells[columns.player]) for _, cells in rows)
    scores: list[float | None] = (
        [None] if columns.score is None else [reader.number(*row, columns.score) for row in rows]
    )
    results = [_result(reader, columns, row) for row in rows]
    if columns.kind == "score":
        return Side(players, _total(results, is_summed), _total(results, is_summed))
    if columns.kind == "winner" and None not in results:
        results = [max(each or 0 for each in results)]
    for (line, cells), result in zip(rows, results, strict=False):
        if result != results[0]:
            cause = (
                f"{quoted(cells[columns.result])} is not the result that line {rows[0][0]} gives this side."
            )
            raise reader.refusal(cause, line, columns.result)
    return Side(
        players,
        results[0],
        results[0] if columns.together and columns.score is None else _total(scores, is_summed),
    )


def _total(scores: list[float | None], is_summed: bool) -> float | None:
    known = [score for score in scores if score is not None]
    return None if len(known) < len(scores) else sum(known) if is_summed else known[0]


def _result(reader: MatchCells, columns: PlayerColumns, row: tuple[int, Cells]) -> float | None:
    line, cells = row
    cell = cells[columns.result]
    if (
        columns.kind == "winner"
        and cell
        and cell.lower() in (cells[at].lower() for at in (columns.player, columns.side) if at is not None)
    ):
        return 1.0
    if columns.kind in ("result", "winner") and cell.lower() in POINTS:
        return POINTS[cell.lower()]
    if columns.kind == "winner" and not is_unfinished(cell):
        return 0.0
    colour = "" if columns.side is None else cells[columns.side].lower()
    if colour in headings.CHESS.marks and (points := score_line(cell)):
        return points[headings.CHESS.marks.index(colour)]
    if columns.kind == "result" and not (is_unfinished(cell) or is_number(cell)):
        hint = 'Write "win", "draw" or "loss", or leave it empty if the game did not end.'
        raise reader.refusal(f"{quoted(cell)} is no result that is known.", line, columns.result, hint)
    value = reader.number(line, cells, columns.result)
    return -value if value is not None and columns.kind == "rank" else value
