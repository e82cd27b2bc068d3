"""The paper's three modes as an ordinary Mesa model: the peer that the kernel is timed against."""

from collections.abc import Iterable

import mesa

from agentgauge.anytime.rules import MOVES, Point, Torus
from agentgauge.anytime.world import Cell


class Seeker(mesa.Agent):  # type: ignore[misc]
    def observe(self) -> None:
        self.view = self.model.around(self.pos, self.model.cell.observation)
        self.best = max(self.model.rewards.get(place, 0) for place in self.view)

    def mark(self) -> None:
        if self.best > 0:
            for place in self.model.around(self.pos, self.model.cell.communication):
                self.model.marks[place] = max(self.model.marks.get(place, 0), self.best / 4)

    def decide(self) -> None:
        model, view = self.model, self.view
        if self in model.followers:
            self.goal = model.leader.destination()
            return
        if model.cell.mode == "direct":
            informed = [other.view for other in model.linked(self) if other.best > 0]
            view = list(set().union(*informed)) or view
        worth = [model.rewards.get(place) or model.marks.get(place, 0) for place in view]
        most = max(worth)
        self.goal = self.random.choice(
            [place for place, each in zip(view, worth, strict=True) if each == most]
        )

    def destination(self) -> Point:
        torus: Torus = self.model.torus
        return torus.add(self.pos, torus.step_toward(self.pos, self.goal))

    def move(self) -> None:
        self.model.grid.move_agent(self, self.destination())


class Leader(Seeker):
    """An oracle. The model tells it where Good will be."""


class AnytimeTest(mesa.Model):  # type: ignore[misc]
    def __init__(self, cell: Cell, seed: int) -> None:
        super().__init__(seed=seed)
        self.cell, self.torus, self.earned = cell, Torus(cell.side), 0.0
        self.grid = mesa.space.MultiGrid(cell.side, cell.side, torus=True)
        path = [self.anywhere()]
        for _ in range(self.random.randrange(cell.side, 2 * cell.side) - 1):
            path.append(self.torus.add(path[-1], self.random.choice(MOVES)))
        self.walk, self.rewards = path + path[::-1], self.torus.rewards(path[0])
        self.seekers = Seeker.create_agents(self, cell.agents)
        self.leader = Leader(self) if cell.mode == "imitation" else None
        for agent in self.agents:
            self.grid.place_agent(agent, self.anywhere())

    def anywhere(self) -> Point:
        return self.random.randrange(self.cell.side), self.random.randrange(self.cell.side)

    def around(self, place: Point, radius: int) -> Iterable[Point]:
        cells: Iterable[Point] = self.grid.get_neighborhood(
            place, moore=True, include_center=True, radius=radius
        )
        return cells

    def linked(self, agent: Seeker) -> list[Seeker]:
        found, radius = [agent], self.cell.communication
        for member in found if self.cell.relay else [agent]:
            near = self.grid.get_neighbors(member.pos, moore=True, include_center=True, radius=radius)
            found += [other for other in near if other not in found]
        return found

    def step(self) -> None:
        next_good = self.walk[self.steps % len(self.walk)]
        self.marks: dict[Point, float] = {}
        self.followers = self.linked(self.leader) if self.leader else []
        if self.leader:
            self.leader.goal = next_good
        self.seekers.do("observe")
        if self.cell.mode == "stigmergy":
            self.seekers.do("mark")
        self.seekers.do("decide")
        self.agents.do("move")
        self.rewards = self.torus.rewards(next_good)
        self.earned += sum(self.rewards.get(agent.pos, 0) for agent in self.seekers)


def score(cell: Cell, seed: int) -> float:
    model = AnytimeTest(cell, seed)
    for _ in range(cell.iterations):
        model.step()
    return model.earned / cell.agent_steps
