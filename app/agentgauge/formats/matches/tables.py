"""The formats of tables of matches, and how they are told from tables of runs."""

from collections.abc import Callable, Iterator
from functools import partial

from agentgauge.errors import Option
from agentgauge.formats.base import MATCH_ROLES, Format, InputFile, no_runs
from agentgauge.formats.matches import by_game, by_player, lists, matrix
from agentgauge.formats.matches.cells import MatchCells
from agentgauge.formats.matches.headings import (
    DRAWS,
    LOSSES,
    OPPONENTS,
    RANKS,
    RESULTS,
    SCORES,
    WINNERS,
    WINS,
    words_of,
)
from agentgauge.formats.tables.layout import chosen_roles
from agentgauge.formats.tables.rows import first_columns, table_of
from agentgauge.records.matches import Match

_MOST_COLUMNS = 500
_OF_ANY_TABLE = ("scenario", "state", "time", "ignore")
_OF_RESULTS = (
    WINNERS
    | RESULTS
    | SCORES
    | RANKS
    | WINS
    | LOSSES
    | DRAWS
    | {"third", "success", "winners", *lists.RESULT_LISTS}
)


def _reading(file: InputFile, *, together: bool) -> Callable[[], Iterator[Match]] | None:
    """Return what reads the file as matches, if it is such a table. Roles of runs' columns say that it is not."""
    is_named = file.options.format is not None
    # Finding all the keys of JSON rows takes a pass over the file, which most such files can be spared.
    has_results = any(
        _OF_RESULTS.intersection(words_of(name)) for name in first_columns(file)[:_MOST_COLUMNS]
    )
    if not (is_named or has_results or set(file.options.roles.values()) & set(MATCH_ROLES)):
        return None
    if (table := table_of(file)) is None or len(table.header) > _MOST_COLUMNS:
        return None
    chosen = chosen_roles(file, table.header)
    asked = is_named or not set(chosen.values()).isdisjoint(MATCH_ROLES)
    if not asked and not set(chosen.values()) <= set(_OF_ANY_TABLE):
        return None
    reader = MatchCells(file, table, chosen)
    if together and matrix.is_matrix(table):
        return partial(matrix.games_in, reader)
    if listed := lists.list_columns(reader, asked=asked, together=together):
        return partial(lists.games_in, reader, listed)
    players = by_player.player_columns(reader, chosen, asked=asked, together=together)
    games = by_game.game_columns(reader, chosen, asked=asked, together=together)
    if games and not (games.family in OPPONENTS and players and _repeats(reader, players)):
        return partial(by_game.games_in, reader, games)
    if players:
        return partial(by_player.games_in, reader, players)
    if asked and not is_named:
        raise file.refusal("its players and their results were not found.", hint=HINT)
    return None


def _repeats(reader: MatchCells, columns: by_player.PlayerColumns) -> bool:
    """Say whether each game has a row from either side, though a row also names the opponent."""
    keys = [columns.key(row) for row in enumerate(reader.table.sample)]
    return 2 * len(set(keys)) <= len(keys) + 1


def _format(name: str, title: str, *, together: bool) -> Format:
    def recognises(file: InputFile) -> bool:
        return (file.options.format == name or not together) and _reading(file, together=together) is not None

    def matches(file: InputFile) -> Iterator[Match]:
        read = _reading(file, together=together)
        assert read is not None
        return read()

    return Format(name, title, recognises, no_runs, matches=matches)


HINT = (
    "Name the columns as in player_a, player_b and winner, or as in match, player and result. Or give ",
    Option("--player-by"),
    " for each side, and ",
    Option("--result-by"),
    ".",
)
MATCHES = _format("matches", "a table of matches", together=False)
CROSS_PLAY = _format("cross-play", "a table of cooperative games", together=True)
