"""A tiny strategy game: two bases mine gold, spend it on workers, towers and soldiers, and march on each other."""

from dataclasses import dataclass, field
from random import Random

TURNS = 120
WORKER, SOLDIER, TOWER = 5.0, 4.0, 6.0
# A tower fights as this many soldiers do, but cannot march.
TOWER_STRENGTH = 4
# The home side starts with this much more gold.
HEAD_START = 5.0


@dataclass(frozen=True, slots=True)
class Strategy:
    """A build order: so many towers, then workers up to a number, then soldiers, who march in armies of a size."""

    towers: int
    workers: int
    army: int


@dataclass(frozen=True, slots=True)
class Map:
    """How many turns a march takes, and how much a worker mines in a turn on average."""

    distance: int
    gold: float


@dataclass(slots=True)
class Base:
    """One side's state. `marching` has the size of each army on its way, by the turn at which it arrives."""

    strategy: Strategy
    gold: float
    workers: int = 4
    towers: int = 0
    soldiers: int = 0
    marching: dict[int, int] = field(default_factory=dict)

    def spend(self) -> None:
        if self.towers < self.strategy.towers:
            self.towers += self._buy(TOWER)
        elif self.workers < self.strategy.workers:
            self.workers += self._buy(WORKER)
        else:
            self.soldiers += self._buy(SOLDIER)

    def defend(self, attackers: int, luck: Random) -> None:
        """Fight one to one until a side is spent. Attackers who get through each kill two workers."""
        walls = self.towers * TOWER_STRENGTH
        while attackers and (defenders := walls + self.soldiers + self.workers // 4):
            if luck.random() < defenders / (attackers + defenders):
                attackers -= 1
            elif walls:
                walls -= 1
            elif self.soldiers:
                self.soldiers -= 1
            else:
                self.workers = max(self.workers - 4, 0)
        self.towers = -(-walls // TOWER_STRENGTH)
        self.workers = max(self.workers - 2 * attackers, 0)

    def _buy(self, price: float) -> int:
        bought = int(self.gold >= price)
        self.gold -= bought * price
        return bought


def play(home: Strategy, away: Strategy, land: Map, luck: Random) -> float:
    """Play one game, and return the home side's points. A side with no workers has lost, and time ends in a draw."""
    bases = Base(home, HEAD_START), Base(away, 0.0)
    mines = [land.gold * luck.uniform(0.75, 1.25) for _ in bases]
    for turn in range(TURNS):
        for base, mine in zip(bases, mines, strict=True):
            base.gold += base.workers * mine
            base.spend()
            if base.soldiers >= base.strategy.army:
                base.marching[turn + land.distance], base.soldiers = base.soldiers, 0
        for base, rival in (bases, bases[::-1]):
            if army := rival.marching.pop(turn, 0):
                base.defend(army, luck)
        if not (bases[0].workers and bases[1].workers):
            break
    return 0.5 + (bool(bases[0].workers) - bool(bases[1].workers)) / 2
