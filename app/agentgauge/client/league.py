"""`start_league`, and the league that games report their results to."""

from __future__ import annotations

import json
import os
from collections.abc import Mapping, Sequence
from datetime import datetime, timezone
from typing import Any, Literal, TypeVar
from weakref import WeakValueDictionary

from agentgauge.client import games
from agentgauge.client.courier import Courier
from agentgauge.client.encoding import plain
from agentgauge.client.games import Seating
from agentgauge.client.reporting import Reporter, spooled
from agentgauge.client.spool import Spool

Watched = TypeVar("Watched")


def start_league(
    project: str,
    *,
    url: str | None = None,
    token: str | None = None,
    spool: str | os.PathLike[str] | None = None,
) -> LiveLeague:
    """Begin to report matches to a project, which is made if it is new. Does not wait for the server.

    Until the league is finished, its ranking allows for looking early. The other arguments are as in `start_run`.
    """
    return LiveLeague(*spooled(str(project), None, url=url, token=token, folder=spool))


class LiveLeague(Reporter):
    """A league that is reporting. Any thread may use it. It never raises: faults go to the `agentgauge` logger.

    Only `flush` and `finish` wait, and only while the server is answering.
    """

    def __init__(self, spool: Spool, courier: Courier) -> None:
        super().__init__(spool, courier)
        # A program may make an environment for each game, so only one with a game under way is kept alive.
        self._watchers: WeakValueDictionary[int, games.GameWatcher] = WeakValueDictionary()
        self._under_way: set[games.GameWatcher] = set()
        self._checks.append(self._break_off)

    def log(
        self,
        *sides: object,
        winner: object = None,
        draw: bool = False,
        unfinished: bool = False,
        ranks: Sequence[float] | None = None,
        scores: Sequence[float] | None = None,
        score: float | None = None,
        order: Literal["nothing", "listed", "sides"] = "listed",
        scenario: object = None,
        seed: object = None,
        rater: object = None,
        criterion: object = None,
        date: datetime | None = None,
        video_url: str | None = None,
    ) -> None:
        """Record a match, as in `log("A", "B", winner="A")`. Each side is a player's name, or a list of them.

        The outcome is the `winner`, which is a side or one of its players, a `draw`, `unfinished`, or a rank or a
        score for each side. A cooperative game has one side, and its `score`.
        """
        try:
            teams = [_names(side) for side in sides]
            if winner is not None and teams.count(won := _names(winner)) == 1 and ranks is None:
                winner, ranks = None, [1 if team == won else 2 for team in teams]
            described: list[dict[str, Any]] = [{"players": team} for team in teams]
            for field, values in (("rank", ranks), ("score", scores if score is None else [score])):
                if values is not None:
                    if len(numbers := plain(values)) != len(teams):
                        raise ValueError(f"it needs one {field} for each side")
                    for side, number in zip(described, numbers):
                        side[field] = int(number) if isinstance(number, bool) else number
            labels = {"winner": winner, "scenario": scenario, "seed": seed, "rater": rater}
            labels.update(criterion=criterion, video_url=video_url, date=date or datetime.now(timezone.utc))
            match = {"sides": described, "draw": bool(draw), "unfinished": bool(unfinished), "order": order}
            match.update((name, str(plain(label))) for name, label in labels.items() if label is not None)
            self._keep("matches", [json.dumps(match)])
        except Exception as error:
            self._notices.say(f'A call like league.log("A", "B", winner="A") was skipped: {error}.')

    def watch_pettingzoo(
        self,
        env: Watched,
        players: Mapping[Any, object] | Sequence[object],
        *,
        teams: Sequence[Sequence[object]] | None = None,
        together: bool = False,
        **details: Any,
    ) -> Watched:
        """Log each game of a parallel or a turn-based (AEC) environment by its agents' total rewards. Returns it.

        `players` says who plays each agent, by its name or in the order of `possible_agents`. Call this again to
        seat others. `teams` lists each side's agents, and with `together` all are one side. `details` are as in `log`.
        """
        try:
            if (watcher := self._watchers.get(id(env))) is None:
                watcher = games.GameWatcher(env, self.log, self._notices.say, self._under_way)
                self._watchers[id(env)] = watcher
            watcher.seat(players, teams, together, details)
        except Exception as error:
            self._notices.say(f"The games of {type(env).__name__} are not logged: {error}.")
        return env

    def log_openspiel(
        self,
        state: Any,
        players: Mapping[int, object] | Sequence[object],
        *,
        teams: Sequence[Sequence[int]] | None = None,
        together: bool = False,
        **details: Any,
    ) -> None:
        """Log an OpenSpiel game by its returns. One whose state is not terminal is unfinished.

        The arguments are as in `watch_pettingzoo`, with players' numbers for agents. A game whose players always
        have the same return is cooperative by itself.
        """
        try:
            together = together or state.get_game().get_type().utility.name == "IDENTICAL"
            seating = Seating(range(state.num_players()), players, teams, together, details)
            seating.report(self.log, dict(enumerate(state.returns())) if state.is_terminal() else None)
        except Exception as error:
            self._notices.say(f"An OpenSpiel game was skipped: {error}.")

    def _break_off(self) -> None:
        for watcher in self._under_way.copy():
            watcher.break_off()


def _names(side: object) -> list[str]:
    names = side if isinstance(side := plain(side), list) else [side]
    if None in names:
        raise ValueError("a player is None")
    return [str(name) for name in names]
