"""When a league's leader is its winner, and how often that is wrong."""

from itertools import combinations, pairwise

import numpy as np
import pytest
from scipy.stats import binomtest

from agentgauge.matches.fit import ELO
from agentgauge.matches.league import League
from agentgauge.matches.ranking import rank
from tests.support.leagues import games, played, ranked


@pytest.mark.parametrize(
    ("wins", "losses"), [(57, 43), (60, 40), (61, 39), (5, 0), (6, 0), (7, 1), (9, 1), (531, 469)]
)
def test_two_players_get_the_answer_of_the_exact_sign_test(wins, losses):
    ranking, exact = ranked(games("A", "B", wins, losses)), binomtest(wins, wins + losses).pvalue
    assert ranking.pools[0].leads[0].p == pytest.approx(exact, abs=0.008)
    assert ranking.winner == ("A" if exact <= 0.05 else None)


def test_a_close_match_says_how_many_games_would_settle_it():
    assert ranked(games("Ash", "Birch", 57, 43)).headline == (
        "Too close to call: Ash leads Birch, but that could be noise. "
        "Telling them apart should take 183 to 1,472 games each."
    )


def test_a_perfect_score_is_as_clear_when_its_rival_has_played_others():
    assert ranked(games("Ace", "A", 9, 0), games("A", "B", 6, 4)).winner == "Ace"


def test_choices_are_not_called_games():
    assert ranked(games("A", "B", 3, 1, rater="Kim")).design.startswith("4 choices among 2 players.")


def test_many_draws_do_not_hide_a_clear_lead():
    assert ranked(games("A", "B", 14, 1, draws=185)).winner == "A"
    assert ranked(games("A", "B", 4, 0, draws=196)).winner is None


@pytest.mark.parametrize("unit", ["rater", "seed"])
def test_choices_of_one_rater_or_games_of_one_seed_are_one_piece_of_evidence(unit):
    def winner(units, wins):
        return ranked(*(games("A", "B", wins, 20 - wins, **{unit: str(n)}) for n in range(units))).winner

    assert [winner(units, 20) for units in (1, 2, 5, 6)] == [None, None, None, "A"]
    assert [winner(units, 19) for units in (1, 3, 5, 6)] == [None, None, None, "A"]
    lone = ranked(games("A", "B", 30, 10, **{unit: "only"}))
    assert (lone.outcome, lone.players[0].interval) == ("noise_unknown", None)


def test_openings_played_from_both_sides_give_a_narrower_interval():
    def width(named):
        parts = []
        for opening in range(200):
            more = {"order": "sides", "seed": str(opening) if named else None}
            white_wins, upset = opening % 2, opening % 10 == 0
            parts += games("A", "B", white_wins or upset, not (white_wins or upset), **more)
            parts += games("B", "A", white_wins, 1 - white_wins, **more)
        low, high = ranked(parts).pools[0].leads[0].interval
        return high - low

    assert width(named=True) < width(named=False) / 2


def test_a_lead_from_one_side_only_must_outlast_a_large_advantage():
    assert ranked(games("A", "B", 70, 30, order="sides")).withheld == "one_side"
    assert ranked(games("A", "B", 95, 5, order="sides")).winner == "A"
    assert ranked(games("A", "B", 70, 30, order="listed")).winner == "A"


def test_a_leader_that_a_rival_clearly_beats_is_no_winner():
    weak = [
        games(name, f"weak {n}", wins, 200 - wins)
        for n in range(5)
        for name, wins in (("A", 195), ("B", 140))
    ]
    ranking = ranked(*weak, games("B", "A", 30, 10))
    assert (ranking.players[0].name, ranking.winner, ranking.withheld) == ("A", None, "beaten")
    assert "only 25% of the points from B" in ranking.headline


def test_a_lead_must_hold_with_the_leaders_unfinished_games_lost():
    assert ranked(games("A", "B", 30, 10, unfinished=15)).withheld == "unfinished_games"
    assert ranked(games("A", "B", 30, 10, unfinished=2)).winner == "A"


def test_an_early_lead_needs_more():
    assert ranked(games("A", "B", 61, 39), early=True).withheld == "still_running"
    assert ranked(games("A", "B", 75, 25), early=True).winner == "A"


PAIR, ALL_PAIRS = [(0, 1)], list(combinations(range(5), 2))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("pairs", "each", "options", "least"),
    [
        (PAIR, 400, {}, 0.025),
        (PAIR, 400, {"draws": 0.8}, 0.025),
        ([(0, 1), (0, 1), (0, 1), (1, 0)], 100, {"advantage": 0.8}, 0.02),
        (PAIR, 600, {"units": 30, "taste": 1.5, "kind": "raters"}, 0.02),
        (PAIR, 160, {"units": 8, "taste": 1.5}, 0.005),
        (ALL_PAIRS, 40, {"units": 20, "taste": 1.0}, 0),
    ],
)
def test_equal_players_get_a_winner_about_one_time_in_twenty_at_most(pairs, each, options, least):
    chance = np.random.default_rng(0)
    leagues = (League.of(played(chance, np.zeros(5), pairs, each, **options)) for _ in range(600))
    rate = np.mean([rank(league).winner is not None for league in leagues])
    print(f"false winners: {rate:.3f}")
    assert least <= rate <= 0.065


@pytest.mark.slow
def test_looking_after_every_ten_games_gives_few_false_winners():
    chance, named = np.random.default_rng(0), []
    for _ in range(100):
        matches = played(chance, np.zeros(2), PAIR, 200)
        looks = (League.of(matches.take(np.arange(200) < seen)) for seen in range(10, 201, 10))
        named.append(any(rank(league, early=True).winner for league in looks))
    print(f"false winners: {np.mean(named):.3f}")
    assert np.mean(named) <= 0.05


@pytest.mark.slow
@pytest.mark.parametrize(("each", "options"), [(20, {}), (100, {}), (40, {"draws": 0.6})])
def test_intervals_on_a_ladder_hold_the_truth_about_95_times_in_100(each, options):
    chance, strengths, held = np.random.default_rng(0), 0.6 * np.arange(8), []
    for _ in range(400):
        matches = played(chance, strengths, list(pairwise(range(8))), each, **options)
        for player in rank(League.of(matches), anchor="0").players:
            if player.name != "0":
                held.append(player.interval[0] <= strengths[int(player.name)] * ELO <= player.interval[1])
    print(f"coverage: {np.mean(held):.3f}")
    assert 0.925 <= np.mean(held) <= 0.975
