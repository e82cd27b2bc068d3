"""States the rules of the test, written to be read: one episode, cell by cell, with no short cuts.

The kernel must make every move that this module makes. Both break ties with `tasks.roll`.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import product

from agentgauge.anytime.tasks import draw_tasks, roll
from agentgauge.anytime.world import Cell, evil_offset

Point = tuple[int, int]
Rewards = dict[Point, float]

MOVES: list[Point] = [(x, y) for x in (-1, 0, 1) for y in (-1, 0, 1)]


@dataclass(frozen=True)
class Torus:
    side: int

    def add(self, point: Point, move: Point) -> Point:
        return (point[0] + move[0]) % self.side, (point[1] + move[1]) % self.side

    def way(self, start: int, end: int) -> int:
        """Return the shorter way round one axis, signed; forwards on a tie."""
        forwards = (end - start) % self.side
        return forwards if 2 * forwards <= self.side else forwards - self.side

    def distance(self, a: Point, b: Point) -> int:
        return max(abs(self.way(a[0], b[0])), abs(self.way(a[1], b[1])))

    def step_toward(self, start: Point, end: Point) -> Point:
        x, y = self.way(start[0], end[0]), self.way(start[1], end[1])
        return (x > 0) - (x < 0), (y > 0) - (y < 0)

    def around(self, centre: Point, radius: int) -> list[Point]:
        reach = range(-radius, radius + 1)
        return [self.add(centre, offset) for offset in product(reach, reach)]

    def evil(self, good: Point) -> Point:
        return self.add(good, evil_offset(self.side))

    def rewards(self, good: Point) -> Rewards:
        """Return the cells whose reward is not zero."""
        evil = self.evil(good)
        rings = dict.fromkeys(self.around(good, 1), 0.5) | dict.fromkeys(self.around(evil, 1), -0.5)
        return rings | {good: 1.0, evil: -1.0}


@dataclass(frozen=True)
class Iteration:
    """Holds the world as the bodies find it, and what each of them decides."""

    cell: Cell
    torus: Torus
    places: Sequence[Point]
    dice: Sequence[int]
    good: Point
    next_good: Point

    def moves(self) -> list[Point]:
        rewards, agents = self.torus.rewards(self.good), range(self.cell.agents)
        match self.cell.mode:
            case "random":
                return [self.pick(agent, MOVES) for agent in agents]
            case "oracle":
                return [self.torus.step_toward(place, self.next_good) for place in self.places]
            case "isolated":
                return [self.seek(agent, self.view(agent), rewards) for agent in agents]
            case "direct":
                return [self.seek(agent, self.pool(agent, rewards), rewards) for agent in agents]
            case "stigmergy":
                marked = self.marks(rewards) | rewards
                return [self.seek(agent, self.view(agent), marked) for agent in agents]
            case "imitation":
                return self.imitate(rewards)
        raise ValueError("A policy brings its own rules")

    def pick(self, body: int, moves: Iterable[Point]) -> Point:
        """Pick one of `moves`, uniformly. They are sorted so that their order cannot matter."""
        ordered = sorted(moves)
        return ordered[self.dice[body] * len(ordered) >> 32]

    def seek(self, agent: int, cells: Iterable[Point], rewards: Rewards) -> Point:
        """Return a step toward one of the best of `cells`."""
        worth = {cell: rewards.get(cell, 0.0) for cell in cells}
        most = max(worth.values())
        best = (cell for cell in worth if worth[cell] == most)
        return self.pick(agent, (self.torus.step_toward(self.places[agent], cell) for cell in best))

    def view(self, agent: int) -> list[Point]:
        return self.torus.around(self.places[agent], self.cell.observation)

    def linked(self, body: int) -> list[int]:
        """Return the bodies that `body` is linked to, and itself."""
        found = [body]
        for member in found if self.cell.relay else [body]:
            for other, place in enumerate(self.places):
                near = self.torus.distance(self.places[member], place) <= self.cell.communication
                if near and other not in found:
                    found.append(other)
        return found

    def pool(self, agent: int, rewards: Rewards) -> Iterable[Point]:
        """Return all that an agent and its links see, if any of it is positive; otherwise its own view."""
        pooled = {cell for other in self.linked(agent) for cell in self.view(other)}
        return pooled if any(rewards.get(cell, 0.0) > 0 for cell in pooled) else self.view(agent)

    def marks(self, rewards: Rewards) -> Rewards:
        marks: Rewards = {}
        for agent, place in enumerate(self.places):
            best = max(rewards.get(cell, 0.0) for cell in self.view(agent))
            if best > 0:
                for cell in self.torus.around(place, self.cell.communication):
                    marks[cell] = max(marks.get(cell, 0.0), best / 4)
        return marks

    def imitate(self, rewards: Rewards) -> list[Point]:
        leader = self.cell.agents
        lead = self.lead(leader)
        goal, followers = self.torus.add(self.places[leader], lead), self.linked(leader)
        moves = [
            self.torus.step_toward(self.places[agent], goal)
            if agent in followers
            else self.seek(agent, self.view(agent), rewards)
            for agent in range(self.cell.agents)
        ]
        return [*moves, lead]

    def lead(self, leader: int) -> Point:
        if self.cell.leader == "random":
            return self.pick(leader, MOVES)
        goal = self.next_good if self.cell.leader == "oracle" else self.torus.evil(self.next_good)
        return self.torus.step_toward(self.places[leader], goal)


def play(cell: Cell, seed: int, repeat: int) -> Iterator[tuple[list[Point], float]]:
    """Play one episode, and yield after each iteration where the bodies are and the agents' summed reward."""
    torus = Torus(cell.side)
    tasks = draw_tasks(seed, range(repeat, repeat + 1), cell.side, cell.agents)
    goods = [(x, y) for x, y in (tasks.goods(cell.iterations)[0] % cell.side).tolist()]
    places = [(x, y) for x, y in tasks.starts[0, : cell.bodies].tolist()]
    for time in range(cell.iterations):
        first_turn = time * (cell.agents + 1)
        dice = [roll(int(tasks.keys[0]), first_turn + body) for body in range(cell.bodies)]
        moves = Iteration(cell, torus, places, dice, goods[time], goods[time + 1]).moves()
        places = [torus.add(place, move) for place, move in zip(places, moves, strict=True)]
        rewards = torus.rewards(goods[time + 1])
        yield places, sum(rewards.get(place, 0.0) for place in places[: cell.agents])


def score(cell: Cell, seed: int, repeat: int) -> float:
    """Return the mean reward per agent and iteration."""
    return sum(reward for _, reward in play(cell, seed, repeat)) / cell.agent_steps
