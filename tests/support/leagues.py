"""Leagues for tests: written out by hand, or played at random from known strengths."""

import numpy as np
from scipy.special import expit

from agentgauge.matches.league import League
from agentgauge.matches.ranking import rank
from agentgauge.records.matches import Match, Matches, Side


def games(first, second, wins=0, losses=0, draws=0, unfinished=0, order="nothing", **more):
    """Games of one side against another. A side is a name, or names joined by +."""
    results = [(1, 0)] * wins + [(0, 1)] * losses + [(0, 0)] * draws + [(None, None)] * unfinished
    sides = tuple(first.split("+")), tuple(second.split("+"))
    return [Match(tuple(map(Side, sides, result)), order, **more) for result in results]


def league(*parts):
    return League.of(Matches.of([match for part in parts for match in part]))


def ranked(*parts, **options):
    return rank(league(*parts), **options)


def by_name(ranking):
    return {player.name: player for player in ranking.players}


def played(chance, strengths, pairs, each, *, draws=0.0, advantage=0.0, units=0, taste=0.0, kind="seeds"):
    """Play each pair `each` times. The players are named 0, 1, and so on.

    With `units`, the games take turns over that many seeds or raters, each of which moves every strength by `taste`.
    """
    first, second = np.repeat(np.array(pairs), each, axis=0).T
    odds, shared = strengths[first] - strengths[second] + advantage, {}
    if units:
        unit, tastes = np.arange(len(first)) % units, chance.normal(0, taste, (units, len(strengths)))
        odds, shared = odds + tastes[unit, first] - tastes[unit, second], {kind: list(map(str, unit))}
    share, luck = expit(odds), chance.random(len(first))
    drawn = draws * np.minimum(share, 1 - share)
    points = np.where(luck < share - drawn, 1.0, np.where(luck < share + drawn, 0.5, 0.0))
    names = list(map(str, first)), list(map(str, second))
    return Matches.of_pairs(*names, points, order="sides" if advantage else "nothing", **shared)
