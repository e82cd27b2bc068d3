"""Reads the one column that says how a game between sides ended: a name, a side, a word, a score line or a number."""

import re
from collections.abc import Sequence

from agentgauge.errors import BadInput
from agentgauge.formats.matches.cells import POINTS, Cells, MatchCells, is_unfinished, name_in, score_line
from agentgauge.formats.matches.headings import CHESS, PLAYERS, WINNERS, WINS, words_of
from agentgauge.wording import listing, quoted

Results = Sequence[float | None]

_PRAISE = frozenset({*PLAYERS, *WINS, "better", "much", "slightly"}) - {"w"}
_FORFEITS = frozenset({"crash", "crashed", "time", "out", "timeout", "surrender", "resigned", "forfeit"})
# Go's `B+3.5` and a judge's `B>>A` start with the winner.
_WINNER_FIRST = re.compile(r"([BW])\+\S*|([AB])>+[AB]")
_BY_ORDER = {"a": 0, "first": 0, "b": 1, "second": 1}
_WINS = re.compile(r"[ _](wins?|won)!?$", re.IGNORECASE)


class Outcomes:
    """What each cell of a result's column means, which the column as a whole settles.

    `marks` are the sides' own words, such as `home` and `away`, and `sides` the columns that name their players.
    """

    def __init__(
        self, reader: MatchCells, place: int, marks: Sequence[str], sides: Sequence[list[int]]
    ) -> None:
        self._reader, self._place, self._count, self._sides = reader, place, len(sides), sides
        cells = reader.distinct([place])
        values = {cell for cell in cells if not is_unfinished(cell)}
        self._players = set(map(name_in, reader.distinct(at for side in sides for at in side)))
        by_mark = {cell: side for cell in values if (side := marked(cell, marks, reader, sides)) is not None}
        # A player called "A" keeps its name, and then no cell stands for a side.
        is_named = not self._players.isdisjoint(by_mark)
        self._known = {} if is_named else {cell: self._won_by(side) for cell, side in by_mark.items()}
        # In a column such as `b_won`, a win is that side's.
        own = [side for side, mark in enumerate(marks) if mark in words_of(reader.table.header[place])]
        # With `away` before `home`, a bare win may be the first column's or the home side's.
        is_reversed = sides[1] < sides[0] and marks[0] not in ("", "candidate") and not own
        self._marks, self._is_in_doubt = marks, is_reversed
        self._is_turned = own == [1]
        self._is_between = is_reversed and sides[1][0] < place < sides[0][0]
        numbers = {cell: value for cell in values if (value := reader.parsed(cell)) is not None}
        names_winner = not WINNERS.isdisjoint(words_of(reader.table.header[place]))
        if names_winner and not any(POINTS.get(cell.lower()) == 0.5 for cell in values):
            # Where draws have no other word, a game that "none" won is one.
            nobody = {cell for cell in cells - self._players if cell.lower() == "none"}
        else:
            nobody = set()
        if self._known and numbers.keys() == {"0"}:
            self._known["0"] = [0.5] * self._count  # Beside the names of sides, as in Go, this is a draw.
        elif numbers and not (names_winner and self._players & numbers.keys()):
            self._known |= self._numbered(numbers, marks, names_winner)
        self._known |= {cell: [0.5] * self._count for cell in nobody}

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
                if points != 0.5:
                    self._check_whose()
                return [points, *[1 - points] * (self._count - 1)][order], None
            if self._count == 2 and (scores := score_line(cell)):
                return self._by_side(scores), self._by_side(scores)
        name = _WINS.sub("", cell).casefold()
        folded = [side for side, names in enumerate(wholes) if name in map(str.casefold, names)]
        if len(folded) == 1:
            return self._won_by(folded[0]), None
        playing = listing([quoted("+".join(team)) for team in teams if team], last="or")
        cause = f"{quoted(cell)} did not play in this game, and is no result that is known."
        raise self._reader.refusal(
            cause, line, self._place, f'Write {playing}, or "draw", or leave it empty.'
        )

    def _by_side(self, scores: tuple[float, float]) -> Results:
        """Put a score line in the sides' order. Chess's `1-0` is White's, whatever the order of the columns."""
        if self._is_turned or self._is_between:
            return scores[::-1]
        if tuple(self._marks) != CHESS.marks or sum(scores) != 1:
            self._check_whose()
        return scores

    def _check_whose(self) -> None:
        if self._is_in_doubt:
            first, second = (quoted(f"{mark}_result") for mark in self._marks[:2])
            raise self._unclear(
                "it is not clear which side's result this is.", f"Call it {first} or {second}."
            )

    def _unclear(self, cause: str, hint: str) -> BadInput:
        return self._reader.file.refusal(cause, column=self._reader.table.header[self._place], hint=hint)

    def _won_by(self, winner: int | None) -> Results:
        return [float(side == winner) for side in range(self._count)]

    def _numbered(
        self, numbers: dict[str, float], marks: Sequence[str], names_winner: bool
    ) -> dict[str, Results]:
        """Read numbers as the winning side's, with another for a draw, or as the first side's points or margin."""
        values = set(numbers.values())
        first = 0 if marks[0] == "0" else 1
        sides = {float(first + side): side for side in range(self._count)}
        is_bare = words_of(self._reader.table.header[self._place]) in (("result",), ("outcome",))
        if names_winner:
            is_unclear = values in ({0, 1}, {-1, 0, 1}) if first else values == {-1, 1}
        else:
            is_unclear = is_bare and not first and values == {0, 1}
        if is_unclear:
            found = listing([f"{value:g}" for value in sorted(values)])
            name = quoted("result" if first else "player_0_result")
            raise self._unclear(
                f"this has only {found}, so it is not clear whether 1 is the first side or the second.",
                f"Write the winners' names, or call the column {name} if 1 means that the first side won.",
            )
        if names_winner or self._count > 2 or (2 in values and values <= {0, 1, 2}):
            if names_winner and values == {-1, 1}:
                return {cell: [value, -value] for cell, value in numbers.items()}
            fitting = {cell: value for cell, value in numbers.items() if value in (*sides, 0, -1, 0.5, 1.5)}
            return {cell: self._won_by(sides.get(value)) for cell, value in fitting.items()}
        self._check_whose()
        if min(values) < 0:
            return {cell: [value, -value] for cell, value in numbers.items()}
        return {cell: [value, 1 - value] for cell, value in numbers.items() if value in (0, 0.5, 1)}


def marked(cell: str, marks: Sequence[str], reader: MatchCells, sides: Sequence[list[int]]) -> int | None:
    """Find the side that a cell stands for, as `b`, `model_b`, `Away`, `H`, `white wins` or a column's name do.

    A cell such as `Player1Crash` stands for the other side.
    """
    if reader.parsed(cell) is not None:
        return None
    for side, columns in enumerate(sides):
        if any(cell.lower() == reader.table.header[at].lower() for at in columns):
            return side
    if found := _WINNER_FIRST.fullmatch(cell):
        cell = found[1] or found[2]
    words = [word for word in words_of(cell) if word in marks or word not in _PRAISE]
    if len(marks) == 2 and words[1:] and words[0] in marks and _FORFEITS.issuperset(words[1:]):
        return 1 - marks.index(words[0])
    if len(words) != 1:
        return None
    if words[0] in marks:
        return marks.index(words[0])
    if marks[0] in ("0", "1", "a") and len(marks) == 2 and words[0] in _BY_ORDER:
        return _BY_ORDER[words[0]]
    # Here W may be white or a win, which are the same. D and L would be a draw and a loss too.
    initials = [mark[:1] for mark in marks]
    is_clear = initials.count(words[0]) == 1 and (
        words[0] not in POINTS or words[0] == "w" or marks[0] == "left"
    )
    return initials.index(words[0]) if is_clear else None
