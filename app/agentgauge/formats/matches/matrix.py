"""A cross-play matrix, whose rows and columns are the same players, and whose cells are the scores of the pairs."""

from collections.abc import Iterator

from agentgauge.formats.matches.cells import MatchCells, name_in
from agentgauge.formats.tables.rows import Table
from agentgauge.records.matches import Match, Side


def is_matrix(table: Table) -> bool:
    players = set(table.header[1:])
    return len(players) > 1 and {cells[0] for cells in table.sample} == players


def games_in(reader: MatchCells) -> Iterator[Match]:
    """Read each cell as one game. An empty one is a pair that did not play."""
    header = reader.table.header
    for line, cells in reader.table.rows():
        for place in range(1, len(header)):
            if (score := reader.number(line, cells, place)) is not None:
                yield Match((Side((name_in(cells[0]), name_in(header[place])), score, score),))
