"""Reads the one column that says how a game between sides ended: a name, a side, a word, a score line or a number."""

from collections.abc import Sequence

from agentgauge.formats.matches.cells import POINTS, Cells, MatchCells, is_unfinished, name_in, score_line
from agentgauge.formats.matches.headings import PLAYERS, WINNERS, WINS, words_of
from agentgauge.wording import listing, quoted

Results = Sequence[float | None]


class Outcomes:
    """What each cell of a result's column means, which the column as a whole settles.

    `marks` are the sides' own words, such as `home` and `away`, and `sides` the columns that name their players.
    """

    def __init__(
        self, reader: MatchCells, place: int, marks: Sequence[str], sides: Sequence[list[int]]
    ) -> None:
        self._reader, self._place, self._count, self._sides = reader, place, len(sides), sides
        values = {cell for cell in reader.distinct([place]) if not is_unfinished(cell)}
        self._players = set(map(name_in, reader.distinct(at for side in sides for at in side)))
        by_mark = {cell: side for cell in values if (side := _marked(cell, marks, reader, sides)) is not None}
        # A player called "A" keeps its name, and then no cell stands for a side.
        is_named = not self._players.isdisjoint(by_mark)
        self._known = {} if is_named else {cell: self._won_by(side) for cell, side in by_mark.items()}
        numbers = {cell: value for cell in values if (value := reader.parsed(cell)) is not None}
        names_winner = not WINNERS.isdisjoint(words_of(reader.table.header[place]))
        if numbers and not (names_winner and self._players & numbers.keys()):
            self._known |= self._numbered(numbers, marks, names_winner)
        # In a column such as `b_won`, a win is that side's.
        own = [side for side, mark in enumerate(marks) if mark in words_of(reader.table.header[place])]
        self._is_turned = own == [1]

    def read(
        self, line: int, cells: Cells, teams: Sequence[tuple[str, ...]]
    ) -> tuple[Results, Results | None]:
        """Return each side's result, and their scores if the cell has those."""
        cell, order = cells[self._place], slice(None, None, -1 if self._is_turned else 1)
        if cell in self._known:
            return self._known[cell][order], None
        wholes = [
            {*team, *(name_in(cells[at]) for at in side)}
            for team, side in zip(teams, self._sides, strict=True)
        ]
        if winners := [side for side, names in enumerate(wholes) if cell and name_in(cell) in names - {""}]:
            return self._won_by(winners[0]), None
        if is_unfinished(cell):
            return [None] * self._count, None
        if cell not in self._players:
            if (points := POINTS.get(cell.lower())) == 0.5 or (points is not None and self._count == 2):
                return [points, *[1 - points] * (self._count - 1)][order], None
            if self._count == 2 and (scores := score_line(cell)):
                return scores, scores
            folded = [
                side for side, names in enumerate(wholes) if cell.casefold() in map(str.casefold, names)
            ]
            if len(folded) == 1:
                return self._won_by(folded[0]), None
        playing = listing([quoted("+".join(team)) for team in teams if team], last="or")
        cause = f"{quoted(cell)} did not play in this game, and is no result that is known."
        raise self._reader.refusal(
            cause, line, self._place, f'Write {playing}, or "draw", or leave it empty.'
        )

    def _won_by(self, winner: int | None) -> Results:
        return [float(side == winner) for side in range(self._count)]

    def _numbered(
        self, numbers: dict[str, float], marks: Sequence[str], names_winner: bool
    ) -> dict[str, Results]:
        """Read numbers as the winning side's, with another for a draw, or as the first side's points or margin."""
        values = set(numbers.values())
        first = 0 if marks[0] == "0" else 1
        sides = {float(first + side): side for side in range(self._count)}
        if names_winner and first and values == {0, 1}:
            raise self._reader.file.refusal(
                "this has only 0 and 1, so it is not clear whether 1 is the first side or the second.",
                column=self._reader.table.header[self._place],
                hint='Write the winners\' names, or call the column "result" if 1 means that the first side won.',
            )
        if names_winner or self._count > 2 or (2 in values and values <= {0, 1, 2}):
            if names_winner and values == {-1, 1}:
                return {cell: [value, -value] for cell, value in numbers.items()}
            fitting = {cell: value for cell, value in numbers.items() if value in (*sides, 0, -1, 0.5)}
            return {cell: self._won_by(sides.get(value)) for cell, value in fitting.items()}
        if min(values) < 0:
            return {cell: [value, -value] for cell, value in numbers.items()}
        return {cell: [value, 1 - value] for cell, value in numbers.items() if value in (0, 0.5, 1)}


def _marked(cell: str, marks: Sequence[str], reader: MatchCells, sides: Sequence[list[int]]) -> int | None:
    """Find the side that a cell stands for, as `b`, `model_b`, `Away`, `H`, `white wins` or a column's name do."""
    if reader.parsed(cell) is not None:
        return None
    for side, columns in enumerate(sides):
        if any(cell.lower() == reader.table.header[at].lower() for at in columns):
            return side
    words = [word for word in words_of(cell) if word not in (*PLAYERS, "better", *(WINS - {"w"}))]
    if len(words) != 1:
        return None
    if words[0] in marks:
        return marks.index(words[0])
    # Here W may be white or a win, which are the same. D and L would be a draw and a loss too.
    initials = [mark[:1] for mark in marks]
    is_clear = initials.count(words[0]) == 1 and (
        words[0] not in POINTS or words[0] == "w" or marks[0] == "left"
    )
    return initials.index(words[0]) if is_clear else None
