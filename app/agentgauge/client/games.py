"""Turns the rewards of a game's seats into a match. It goes by the shape of what it is given."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence
from numbers import Integral
from statistics import fmean
from typing import Any

from agentgauge.client.hooks import After, Log, Warn, all_done


class Seating:
    """Who plays in each of a game's seats, and which seats are one side."""

    def __init__(
        self,
        seats: Sequence[Any],
        players: Mapping[Any, object] | Sequence[object],
        teams: Sequence[Sequence[Any]] | None,
        together: bool,
        details: Mapping[str, Any],
    ) -> None:
        self._players = dict(players) if isinstance(players, Mapping) else dict(zip(seats, players))
        if isinstance(players, str) or len(players) != len(seats) or set(self._players) != set(seats):
            raise ValueError(f"name one player for each of {list(seats)}")
        self.sides = [list(team) for team in ([seats] if together else teams or [[seat] for seat in seats])]
        placed = [seat for side in self.sides for seat in side]
        if len(placed) != len(seats) or set(placed) != set(seats):
            raise ValueError(f"put each of {list(seats)} in one team")
        self._details = details

    def report(self, log: Log, totals: Mapping[Any, float] | None, seed: object = None) -> None:
        """Log a game, which without `totals` is unfinished. A side's score is the mean of its seats' totals."""
        sides = [[self._players[seat] for seat in side] for side in self.sides]
        scores = (
            None if totals is None else [fmean(totals.get(seat, 0) for seat in side) for side in self.sides]
        )
        log(
            *sides,
            **{"order": "sides", "seed": seed, **self._details},
            scores=scores,
            unfinished=totals is None,
        )


class GameWatcher:
    """Follows the games of one PettingZoo environment, and is in `under_way` during each.

    A game's players are those who are seated at its first move.
    """

    def __init__(self, env: Any, log: Log, warn: Warn, under_way: set[GameWatcher]) -> None:
        if not hasattr(env, "possible_agents"):
            raise TypeError("it is not a single PettingZoo environment")
        self._env, self._log, self._under_way = env, log, under_way
        self._seated: Seating | None = None
        self._playing: Seating | None = None
        self._totals: dict[Any, float] = defaultdict(float)
        self._begin(None)
        After(env, "step", self._after_turn if hasattr(env, "agent_iter") else self._after_step, warn)
        After(env, "reset", self._after_reset, warn)

    def seat(
        self,
        players: Mapping[Any, object] | Sequence[object],
        teams: Sequence[Sequence[Any]] | None,
        together: bool,
        details: Mapping[str, Any],
    ) -> None:
        # If the new seating is refused, later games must not go to the earlier players.
        self._seated = None
        self._seated = Seating(self._env.possible_agents, players, teams, together, details)

    def break_off(self) -> None:
        """Log a game that is under way as unfinished."""
        self._end(None)

    def _begin(self, seed: object) -> None:
        self._seed, self._has_moved, self._is_decided = seed, False, False
        self._totals.clear()

    def _end(self, totals: Mapping[Any, float] | None) -> None:
        playing, self._playing = self._playing, None
        self._under_way.discard(self)
        if playing:
            playing.report(self._log, totals, self._seed)

    def _after_reset(self, _result: object, *arguments: object) -> None:
        self.break_off()
        self._begin(next((given for given in arguments if isinstance(given, Integral)), None))

    def _after_step(self, result: tuple[Any, ...], *_: object) -> None:
        self._count(*result[1:4])

    def _after_turn(self, _result: None, action: object) -> None:
        if action is not None:  # An agent that is done leaves by a step without an action.
            self._count(self._env.rewards, self._env.terminations, self._env.truncations)

    def _count(
        self, rewards: Mapping[Any, Any], terminations: Mapping[Any, Any], truncations: Mapping[Any, Any]
    ) -> None:
        if not self._has_moved:
            self._has_moved, self._playing = True, self._seated
            self._under_way.add(self)
        for agent, reward in rewards.items():
            self._totals[agent] += float(reward)
        # Many games end at their time limit, but a contest that is cut off before any reward is no draw.
        self._is_decided |= any(terminations.values()) or any(rewards.values())
        if all_done(self._env.agents, terminations, truncations):
            is_cooperative = self._playing is not None and len(self._playing.sides) == 1
            self._end(self._totals if self._is_decided or is_cooperative else None)
