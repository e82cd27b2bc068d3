"""Cooperative games."""

from itertools import product

import numpy as np
import pytest
from scipy.stats import ttest_1samp

from agentgauge.errors import BadInput
from agentgauge.matches.together import together
from agentgauge.records.matches import Match, Matches, Side
from tests.support.leagues import games


def play(score, names="ABC", seeds=12, seed=0, **more):
    """Every ordered pair on every seed, each of which is harder or easier for all."""
    chance = np.random.default_rng(seed)
    luck = chance.normal(0, 3, seeds)
    return [
        Match((Side(pair, None, score(*pair) + luck[n] + chance.normal(0, 0.5)),), seed=str(n), **more)
        for pair, n in product(product(names, repeat=2), range(seeds))
    ]


def team(players, *scores, **more):
    return [Match((Side(tuple(players), None, score),), **more) for score in scores]


def test_self_play_and_cross_play_weigh_each_line_up_alike():
    found = together(
        Matches.of([*team("AA", 10, 10, 10, 10), *team("BB", 6), *team("AB", 1, 3), *team("BA", 4, None)])
    )
    assert (found.self_play, found.cross_play) == (8, 3)
    assert found.table == ((10, 2), (4, 6))
    assert found.warnings == ("This leaves out 1 game that is unfinished, with no score.",)


def test_the_gap_is_a_paired_test_over_the_seeds():
    matches = play(lambda a, b: 0.3 * (a == b))
    scores = np.array([match.sides[0].score for match in matches]).reshape(9, -1)
    gaps = scores[::4].mean(axis=0) - np.delete(scores, [0, 4, 8], axis=0).mean(axis=0)
    found = together(Matches.of(matches)).gap
    assert (found.value, found.p) == pytest.approx((gaps.mean(), ttest_1samp(gaps, 0).pvalue))


def test_the_best_partner_and_a_dependence_are_named():
    found = together(Matches.of(play(lambda *pair: 2 * ("A" in pair) + 5 * (pair == ("D", "D")), "ABCD")))
    assert found.winner == "A"
    assert "D depends most on its partner" in found.headline
    assert found.players[[player.name for player in found.players].index("D")].best_partners == ("D",)


def test_a_partner_that_all_share_is_no_rival():
    found = together(Matches.of([*team("AH", 9, 8, 9, 8), *team("BH", 2, 3, 2, 3), *team("HH", 9, 10)]))
    assert found.winner == "A"


def test_an_easy_scenario_flatters_nobody():
    found = together(
        Matches.of([*play(lambda *_: 0, scenario="hard"), *team("AB", 50, 51, 52, scenario="easy")])
    )
    assert found.winner is None
    assert found.cross_play == pytest.approx(found.self_play, abs=0.5)


def test_one_game_a_line_up_cannot_tell():
    found = together(Matches.of([*team("AA", 9), *team("AB", 1), *team("BB", 8)]))
    assert "no telling whether that is noise" in found.headline


def test_equal_partners_seldom_get_a_finding():
    found = [together(Matches.of(play(lambda *_: 0, seed=seed))) for seed in range(60)]
    assert sum(bool(each.winner or any(player.depends for player in each.players)) for each in found) <= 6


def test_contests_are_refused():
    with pytest.raises(BadInput, match="no cooperative game"):
        together(Matches.of(games("A", "B", 1)))
