"""The columns that say who had which side, where the players' own columns do not."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from agentgauge.formats.matches.cells import Cells, MatchCells, name_in, score_line
from agentgauge.formats.matches.headings import CHESS, FAMILIES, PLAYERS, Family, named
from agentgauge.formats.matches.outcomes import marked
from agentgauge.records.matches import Side, SideOrder

_NAMES = ("color", "colour", "side", "venue", "seat", "role")
# Columns such as `is_home` and `went_first` hold a yes or a no.
_FLAGS = ("home", "white", "first", "starts", "started")
_MOVED = ("who", "went", "goes", "to", "move", "moved", "mover", "plays", "played")
_ANSWERS = (Family(("true", "false"), "sides"), Family(("yes", "no"), "sides"), Family(("1", "0"), "sides"))


@dataclass(frozen=True, slots=True)
class OwnSide:
    """The side that a `player` had against its `opponent`. `sides` gives each cell its side in this family."""

    place: int
    family: Family
    sides: dict[str, int]

    @classmethod
    def of(cls, reader: MatchCells) -> Self | None:
        flags = named(reader.header, _FLAGS, beside=(*_MOVED, *PLAYERS))
        for place in named(reader.header, _NAMES, beside=("own", "my", *PLAYERS)) + flags:
            cells = sorted({cell.lower() for cell in reader.distinct([place])} - {"", "neutral"})
            for family in _ANSWERS if place in flags else FAMILIES:
                for marks in (family.marks[:2], tuple(mark[:1] for mark in family.marks[:2])):
                    if cells and set(cells) <= set(marks):
                        return cls(place, family, {mark: side for side, mark in enumerate(marks)})
            if len(cells) == 2:
                return cls(place, Family(tuple(cells)), {cells[0]: 0, cells[1]: 1})
        return None

    def retold(self, cells: Cells, outcome: int) -> Cells:
        """Put a result that names a side, as `white` and chess's `1-0` do, in the player's own terms."""
        cell, own = cells[outcome].lower(), self.sides.get(cells[self.place].lower())
        if own is None or self.family in _ANSWERS:
            return cells
        if cell in self.family.marks[:2] and not cell.isdigit():
            cell = "win" if self.family.marks.index(cell) == own else "loss"
        elif self.family == CHESS and (points := score_line(cell)) and set(points) == {0, 1}:
            cell = "win" if points[own] else "loss"
        else:
            return cells
        return [*cells[:outcome], cell, *cells[outcome + 1 :]]

    def in_order(self, cells: Cells, sides: tuple[Side, ...]) -> tuple[tuple[Side, ...], SideOrder]:
        own = self.sides.get(cells[self.place].lower())
        return sides[::-1] if own else sides, "nothing" if own is None else self.family.order


@dataclass(frozen=True, slots=True)
class Starter:
    """A column such as `first_player`, which names who began. `marked` has the cells that stand for a side."""

    place: int
    marked: dict[str, int]

    @classmethod
    def of(cls, reader: MatchCells, marks: Sequence[str], sides: Sequence[list[int]]) -> Self | None:
        taken = [at for side in sides for at in side]
        for place in named(reader.header, (*_FLAGS, "starter", "starting"), beside=(*_MOVED, *PLAYERS)):
            if place in taken:
                continue
            given = reader.distinct([place]) - {""}
            cells = given - reader.distinct(taken)
            found = {
                cell: marks.index(cell) if cell in marks else marked(cell, marks, reader, sides)
                for cell in cells
            }
            if given and None not in found.values():
                return cls(place, {cell: side for cell, side in found.items() if side is not None})
        return None

    def in_order(self, cells: Cells, sides: tuple[Side, ...]) -> tuple[tuple[Side, ...], SideOrder]:
        cell = cells[self.place]
        own = (place for place, side in enumerate(sides) if name_in(cell) in side.players)
        first = next(own, self.marked.get(cell))
        return sides[::-1] if first else sides, "nothing" if first is None else "sides"
