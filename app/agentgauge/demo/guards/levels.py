"""The guards' levels, and the shortest ways through them."""

import heapq
import math
from dataclasses import dataclass
from functools import cache

Cell = tuple[int, int]

# `#` is a wall, a digit is a checkpoint on the patrol route, and `$` is where intruders turn up.
_PLANS = {
    "Courtyard": """
        ###################
        #1...............2#
        #.................#
        #........$........#
        #..$...#####...$..#
        #......#####......#
        #........$........#
        #.................#
        #4...............3#
        ###################""",
    "Barracks": """
        ###################
        #1.......#.......2#
        #........#........#
        #...$.........$...#
        #.................#
        ####..#######..####
        #.................#
        #...$.........$...#
        #4.......#.......3#
        ###################""",
    "Warehouse": """
        ###################
        #1...##....2..##..#
        #....##..#....##.$#
        #.##.....#.##.....#
        #.##.$##...##.##..#
        #.....##.$....##.3#
        #..##....##.......#
        #5.##.#..##..##...#
        #.....#$...4.##...#
        ###################""",
    "Catacombs": """
        #########################
        #1..#.....#...2.#......$#
        #...#..#..#.....#..###..#
        ##..#..#..###..##..#....#
        #...#..#...........#..###
        #..##..#######..####...3#
        #......#$....#..#.....#.#
        #..#####.....#..#..####.#
        #..#$..#..#..#..#..#$...#
        #5........#.....#4.######
        #########################""",
}
_MOVES = ((1, 0), (-1, 0), (0, 1), (0, -1), (1, 1), (1, -1), (-1, 1), (-1, -1))


@dataclass(frozen=True, slots=True, eq=False)
class Level:
    floor: frozenset[Cell]
    route: tuple[Cell, ...]
    loot: tuple[Cell, ...]

    def clips_corner(self, here: Cell, there: Cell) -> bool:
        """Whether a diagonal step brushes a wall, which a guard's body cannot do."""
        return (here[0], there[1]) not in self.floor or (there[0], here[1]) not in self.floor


@cache
def level_named(name: str) -> Level:
    rows = enumerate(_PLANS[name].split())
    cells = {(x, y): mark for y, row in rows for x, mark in enumerate(row) if mark != "#"}
    route = sorted((mark, cell) for cell, mark in cells.items() if mark.isdigit())
    loot = tuple(cell for cell, mark in cells.items() if mark == "$")
    return Level(frozenset(cells), tuple(cell for _, cell in route), loot)


@cache
def neighbours(level: Level, cell: Cell, cut_corners: bool) -> tuple[Cell, ...]:
    around = ((cell[0] + dx, cell[1] + dy) for dx, dy in _MOVES)
    return tuple(n for n in around if n in level.floor and (cut_corners or not level.clips_corner(cell, n)))


@cache
def ways_to(level: Level, goal: Cell, cut_corners: bool) -> dict[Cell, tuple[float, Cell]]:
    """From every cell, the distance to the goal and the next step towards it, by Dijkstra's method."""
    ways: dict[Cell, tuple[float, Cell]] = {}
    frontier = [(0.0, goal, goal)]
    while frontier:
        distance, cell, onward = heapq.heappop(frontier)
        if cell not in ways:
            ways[cell] = distance, onward
            for other in neighbours(level, cell, cut_corners):
                heapq.heappush(frontier, (distance + math.dist(cell, other), other, cell))
    return ways
