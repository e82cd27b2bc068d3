"""Rating a million games, with every interval and the winner, beside evalica working out the ratings alone."""

from collections.abc import Iterable

import evalica
import numpy as np
import scipy

from agentgauge.matches.fit import ELO
from agentgauge.matches.league import League
from agentgauge.matches.ranking import rank
from agentgauge.matches.results import Ranking
from agentgauge.records.arrays import Floats
from agentgauge.records.matches import Matches
from benchmarks.measure import Figure, best_in_turns, best_of

GAMES, PLAYERS = 1_000_000, 200


def measure() -> Iterable[Figure]:
    firsts, seconds, points = games = _games(GAMES)
    winners = [evalica.Winner.X if won else evalica.Winner.Y for won in points]
    theirs = evalica.bradley_terry(firsts, seconds, winners).scores
    logs = np.log(theirs) - np.log(theirs).mean()
    if max(abs(player.elo - logs[player.name] * ELO) for player in _ranked(*games).players) > 1:
        raise AssertionError("Our ratings are not evalica's.")
    own, peer = best_in_turns(
        [lambda: _ranked(*games), lambda: evalica.bradley_terry(firsts, seconds, winners)], 5
    )
    name = f"Ratings of {GAMES:,} games among {PLAYERS} players with every interval, over evalica's ratings alone"
    yield Figure(
        name, own / peer, at_most=1, detail=f"{own:.2f} s and {peer:.2f} s, both from lists of names"
    )
    openings = [str(game // 2) for game in range(GAMES)]
    paired = best_of(lambda: _ranked(*games, openings))
    yield Figure("The same with an opening for every two games", paired / own, detail=f"{paired:.2f} s")
    more = _games(10 * GAMES)
    longer = best_of(lambda: _ranked(*more), 2)
    yield Figure("The same on ten times the games", longer / own, at_most=12, detail=f"{longer:.2f} s")


def _ranked(firsts: list[str], seconds: list[str], points: Floats, seeds: list[str] | None = None) -> Ranking:
    return rank(League.of(Matches.of_pairs(firsts, seconds, points, seeds=seeds)))


def _games(games: int) -> tuple[list[str], list[str], Floats]:
    chance, names = np.random.default_rng(0), np.array([f"bot {n}" for n in range(PLAYERS)], object)
    strengths, first = chance.normal(size=PLAYERS), chance.integers(PLAYERS, size=games)
    second = (first + chance.integers(1, PLAYERS, size=games)) % PLAYERS
    won = chance.random(games) < scipy.special.expit(strengths[first] - strengths[second])
    return names[first].tolist(), names[second].tolist(), won.astype(np.float64)
