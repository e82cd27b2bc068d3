"""Three guards walk their route for three minutes, a cell a second, while intruders come and go."""

import random
from dataclasses import dataclass, field

from agentgauge.demo.guards.levels import Cell, Level, neighbours, ways_to

_SECONDS = 180
_GUARDS = 3
_STUCK_AFTER = 3
_SIGHT = 3.0
_INTRUDER_EVERY = 12
_INTRUDER_STAYS = 11
_LOOKS_AROUND = 0.1
_SLIPS_PAST_CORNER = 0.3


@dataclass(slots=True)
class PatrolGuard:
    name: str
    cell: Cell
    heading_for: int
    blocked: int = 0


@dataclass(slots=True)
class Patrol:
    """One patrol of a level.

    With `cut_corners`, paths are planned diagonally past walls that the guards then bump into.
    """

    level: Level
    cut_corners: bool
    chance: random.Random
    guards: list[PatrolGuard] = field(default_factory=list)
    events: list[dict[str, object]] = field(default_factory=list)
    time: int = 0
    _intruder: Cell | None = None

    def play(self) -> None:
        route = self.level.route
        for number, post in enumerate(self.chance.sample(range(len(route)), _GUARDS), start=1):
            self.guards.append(PatrolGuard(f"Guard {number}", route[post], (post + 1) % len(route)))
            self._log(self.guards[-1], "start", "starts the patrol")
        for self.time in range(1, _SECONDS + 1):
            for guard in self.guards:
                self._walk(guard)
            self._watch()
        for guard in self.guards:
            self._log(guard, "end", "ends the patrol")

    def _log(self, guard: PatrolGuard, kind: str, text: str) -> None:
        self.events.append({"time": self.time, "agent": guard.name, "kind": kind, "text": text})

    def _walk(self, guard: PatrolGuard) -> None:
        if not guard.blocked and self.chance.random() < _LOOKS_AROUND:
            return
        goal = self.level.route[guard.heading_for]
        _, step = ways_to(self.level, goal, self.cut_corners)[guard.cell]
        if obstacle := self._obstacle(guard, step):
            self._wait(guard, obstacle)
            return
        guard.cell, guard.blocked = step, 0
        if step == goal:
            self._log(guard, "checkpoint", f"reaches checkpoint {guard.heading_for + 1}")
            guard.heading_for = (guard.heading_for + 1) % len(self.level.route)

    def _obstacle(self, guard: PatrolGuard, step: Cell) -> str | None:
        if self.level.clips_corner(guard.cell, step) and self.chance.random() > _SLIPS_PAST_CORNER:
            return "the corner of a wall"
        return next((other.name for other in self.guards if other is not guard and other.cell == step), None)

    def _wait(self, guard: PatrolGuard, obstacle: str) -> None:
        guard.blocked += 1
        if guard.blocked >= _STUCK_AFTER:
            self._log(guard, "stuck", f"blocked at {guard.cell} by {obstacle}, and steps aside")
            guard.cell, guard.blocked = self.chance.choice(neighbours(self.level, guard.cell, False)), 0

    def _watch(self) -> None:
        if self.time % _INTRUDER_EVERY == 1:
            self._intruder = self.chance.choice(self.level.loot)
        elif self.time % _INTRUDER_EVERY == _INTRUDER_STAYS:
            self._intruder = None
        if self._intruder is not None:
            ways = ways_to(self.level, self._intruder, False)
            nearest = min(self.guards, key=lambda guard: ways[guard.cell])
            if ways[nearest.cell][0] <= _SIGHT:
                self._log(nearest, "caught", f"catches an intruder at {self._intruder}")
                self._intruder = None
