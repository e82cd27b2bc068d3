"""Ratings in Elo: against other libraries, and where the data has no finite or no single fit."""

import math
from itertools import combinations, permutations

import choix
import numpy as np
import pytest
from scipy.special import expit

from agentgauge.errors import BadInput
from agentgauge.matches.fit import ELO
from agentgauge.matches.league import League
from agentgauge.matches.ranking import rank
from agentgauge.records.matches import Match, Side
from tests.support.leagues import by_name, games, league, played, ranked


def elos(ranking):
    return {player.name: player.elo for player in ranking.players}


def test_two_players_have_the_elo_of_their_share_and_wilsons_interval():
    ash = ranked(games("Ash", "Birch", 57, 43), anchor="Birch").players[0]
    assert ash.elo == pytest.approx(400 * math.log10(57 / 43))
    assert expit(np.array(ash.interval) / ELO) == pytest.approx([0.4722, 0.6627], abs=1e-4)
    assert (ash.games, ash.wins, ash.draws, ash.losses, ash.pool) == (100, 57, 0, 43, 1)


def test_a_draw_is_half_a_win_and_an_unfinished_game_is_nothing():
    ranking = ranked(games("A", "B", 2, 0, draws=2, unfinished=30))
    assert elos(ranking) == pytest.approx({"A": 200 * math.log10(3), "B": -200 * math.log10(3)})
    assert (ranking.players[0].draws, ranking.players[0].unfinished) == (2, 30)
    assert ranking.warnings == ("30 unfinished games are left out.",)


@pytest.mark.parametrize("seed", range(5))
def test_random_leagues_agree_with_choix(seed):
    chance = np.random.default_rng(seed)
    pairs = [pair for pair in combinations(range(9), 2) if pair[1] == pair[0] + 1 or chance.random() < 0.4]
    matches = played(chance, chance.normal(0, 0.6, 9), pairs, 40)
    players = np.array(matches.players.names, int)[matches.players.codes].reshape(-1, 2)
    won = [pair if result else pair[::-1] for pair, result in zip(players, matches.results[::2], strict=True)]
    expected = choix.ilsr_pairwise(9, won, tol=1e-12, max_iter=10_000) * ELO
    assert elos(rank(League.of(matches))) == pytest.approx(
        {str(p): e for p, e in enumerate(expected)}, abs=1e-2
    )


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(3))
def test_teams_with_a_side_and_shared_seeds_agree_with_statsmodels(seed):
    from statsmodels.api import GLM, families

    chance, rows, matches = np.random.default_rng(seed), np.zeros((3000, 7)), []
    strengths, tastes = np.append(chance.normal(0, 0.5, 6), 0.4), chance.normal(0, 0.7, (300, 7))
    for game, row in enumerate(rows):
        members = chance.permutation(6)[:4]
        row[members], row[-1] = (1, 1, -1, -1), 1
        won = float(chance.random() < expit(row @ (strengths + tastes[game % 300])))
        sides = Side(tuple(map(str, members[:2])), won), Side(tuple(map(str, members[2:])), 0.5)
        matches.append(Match(sides, "sides", seed=str(game % 300)))
    model = GLM([match.sides[0].result for match in matches], rows[:, 1:], families.Binomial())
    oracle = model.fit(cov_type="cluster", cov_kwds={"groups": np.arange(3000) % 300})
    ranking = ranked(matches, anchor="0")
    found = [*(by_name(ranking)[str(player)] for player in range(1, 6)), ranking.advantage]
    assert [each.elo for each in found] == pytest.approx(oracle.params * ELO, abs=0.1)
    assert [each.interval[1] - each.elo for each in found] == pytest.approx(1.96 * oracle.bse * ELO, rel=0.02)


def test_the_first_sides_advantage_is_not_credited_to_whoever_has_it_most():
    ranking = ranked(games("A", "B", 630, 270, order="sides"), games("B", "A", 70, 30, order="sides"))
    assert elos(ranking) == pytest.approx({"A": 0, "B": 0}, abs=0.5)
    assert (ranking.winner, ranking.advantage.clear) == (None, True)
    assert ranking.advantage.share == pytest.approx(0.7, abs=1e-3)


def test_an_order_that_is_only_listed_counts_only_where_it_clearly_matters():
    def advantage(wins):
        return ranked(
            *(games(*pair, wins, 100 - wins, order="listed") for pair in permutations("AB"))
        ).advantage

    assert advantage(54) is None
    assert advantage(70).share == pytest.approx(0.7, abs=1e-3)


def test_a_first_side_that_always_wins_makes_nobody_better():
    ranking = ranked(games("A", "B", 40, order="sides"), games("B", "A", 4, order="sides"))
    assert ranking.winner is None
    assert ranking.advantage.share > 0.9


def test_perfect_scores_are_finite_bounds_and_leave_the_others_alone():
    others = games("A", "B", 12, 8), games("B", "C", 15, 5), games("A", "C", 9, 11)
    perfect = games("Top", "A", 10), games("Top", "C", 3), games("B", "Low", 7), games("Low", "Lower", 1, 1)
    before, after = by_name(ranked(*others, anchor="B")), by_name(ranked(*others, *perfect, anchor="B"))
    for name in "ABC":
        assert (after[name].elo, *after[name].interval) == pytest.approx(
            (before[name].elo, *before[name].interval), abs=0.5
        )
    assert [after[name].bound for name in ("Top", "A", "Low", "Lower")] == [
        "at_least",
        None,
        "at_most",
        "at_most",
    ]
    assert after["A"].elo + 400 < after["Top"].elo < 1000
    assert after["Low"].elo == pytest.approx(after["Lower"].elo, abs=1e-3)


def test_a_member_whose_team_always_wins_is_a_bound():
    mixed = [games(f"{a}+{b}", f"{c}+{d}", 3, 2) for a, b, c, d in ("ABCD", "ACBD", "ADBC")]
    players = by_name(ranked(*mixed, games("Ace+A", "B+C", 9), games("Ace+D", "A+B", 9)))
    assert {name for name, player in players.items() if player.bound} == {"Ace"}
    assert max(players.values(), key=lambda player: player.elo).name == "Ace"


def test_a_long_ladder_with_a_finite_fit_has_no_bounds():
    rungs = [games(str(rung), str(rung + 1), 99, 1) for rung in range(8)]
    ranking = ranked(*rungs, games("0", "8", 5), anchor="8")
    assert not any(player.bound for player in ranking.players)
    assert ranking.players[0].elo == pytest.approx(8 * 400 * math.log10(99), abs=0.1)


def test_players_that_no_games_connect_are_separate_pools():
    ranking = ranked(games("A", "B", 90, 10), games("B", "C", 50, 50), games("X", "Y", 30, 10), anchor="Y")
    assert (ranking.outcome, ranking.winner) == ("not_connected", None)
    assert [(player.name, player.pool) for player in ranking.players] == list(
        zip("ABCXY", [1, 1, 1, 2, 2], strict=True)
    )
    assert sum(elos(ranking)[name] for name in "ABC") == pytest.approx(0, abs=1e-6)
    assert elos(ranking)["Y"] == 0


def test_roles_that_never_swap_are_separate_pools():
    ranking = ranked(
        games("Tank 1+Medic 1", "Tank 2+Medic 2", 30, 10), games("Tank 1+Medic 2", "Tank 2+Medic 1", 25, 15)
    )
    assert [player.name for player in ranking.players] == ["Medic 1", "Medic 2", "Tank 1", "Tank 2"]
    assert [player.pool for player in ranking.players] == [1, 1, 2, 2]


@pytest.mark.parametrize("rivals", ["C+D", "C"])
def test_members_who_always_play_together_cannot_be_told_apart(rivals):
    ranking = ranked(games("A+B", rivals, 80, 20))
    assert (ranking.winner, ranking.withheld) == (None, "always_together")
    assert elos(ranking)["A"] == pytest.approx(elos(ranking)["B"])
    assert by_name(ranking)["A"].always_with == ("B",)
    assert ranking.headline.startswith("No winner: A and B lead C")


def test_a_free_for_all_counts_once_and_its_winner_is_whoever_came_first():
    places = [(1, 2, 3), (1, 3, 2), (2, 1, 3), (1, 1, 3), (3, 2, 1), (None, 1, 2)]
    matches = [
        Match(tuple(Side((n,), p and -p) for n, p in zip("ABC", each, strict=True))) for each in places
    ]
    ranking = ranked(matches)
    tallies = {p.name: (p.wins, p.draws, p.losses, p.unfinished) for p in ranking.players}
    assert tallies == {"A": (2, 1, 2, 1), "B": (2, 1, 3, 0), "C": (1, 0, 5, 0)}
    assert ranking.design == "6 finished games among 3 players."


def test_a_game_against_oneself_rates_nobody():
    ranking = ranked(games("A", "A", 5), games("B", "C", 3, 1))
    assert (by_name(ranking)["A"].elo, by_name(ranking)["A"].games) == (None, 0)
    assert rank(league()).outcome == "no_score"


def test_the_order_of_the_games_changes_nothing():
    parts = games("A", "B", 7, 3, 2, seed="x"), games("C", "A", 4, seed="y"), games("B", "D", 2, 5)
    forwards, backwards = ranked(*parts), ranked(*(part[::-1] for part in parts[::-1]))
    assert forwards.headline == backwards.headline
    assert elos(forwards) == pytest.approx(elos(backwards), abs=1e-3)


def test_an_unknown_anchor_is_refused():
    with pytest.raises(BadInput, match='Did you mean "Birch"'):
        ranked(games("Ash", "Birch", 1, 1), anchor="Brch")


def test_without_an_anchor_two_players_share_their_gap_and_its_interval():
    centred, anchored = (ranked(games("A", "B", 9, 1), anchor=name).players[0] for name in (None, "B"))
    assert 2 * np.array(centred.interval) == pytest.approx(anchored.interval)


def test_a_winner_who_is_always_listed_first_has_no_advantage():
    ranking = ranked(games("A", "B", 70, order="listed"), games("B", "A", 30, order="listed"))
    assert (ranking.winner, ranking.advantage) == ("A", None)
