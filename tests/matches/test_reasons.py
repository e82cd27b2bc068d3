"""The cross-table, cycles, the Nash mix, results by scenario and side, and the pairings to play next."""

from itertools import combinations, permutations

import numpy as np
import pytest
from scipy.stats import binomtest

from agentgauge.matches.breakdown import by_scenario, by_side, upsets
from agentgauge.matches.cross_table import cross_table
from agentgauge.matches.cycles import cycles_of, nash_mix, widest_equilibrium
from agentgauge.matches.league import League
from agentgauge.matches.pairings import Pairing, next_pairings
from tests.support.leagues import games, league, played


def circle(wins, losses):
    return [
        games(*pair, wins, losses)
        for pair in (("Paper", "Rock"), ("Rock", "Scissors"), ("Scissors", "Paper"))
    ]


def test_the_cross_table_is_sorted_by_strength_and_has_the_sign_tests_p():
    table = cross_table(league(games("B", "A", 2, 7, draws=1), games("A", "B", 8, 2), games("C", "B", 1, 9)))
    assert table.players == ("A", "B", "C")
    assert table.games.tolist() == [[0, 20, 0], [20, 0, 10], [0, 10, 0]]
    np.testing.assert_allclose(table.shares[:2], [[np.nan, 0.775, np.nan], [0.225, np.nan, 0.9]])
    assert table.p[0, 1] == table.p[1, 0] == pytest.approx(binomtest(15, 19).pvalue)


def test_a_cell_counts_a_seeds_games_together_and_allows_for_the_side():
    assert cross_table(league(*(games("A", "B", 50, seed=seed) for seed in "xyz"))).p[0, 1] == pytest.approx(
        0.25
    )
    sided = league(games("A", "B", 400, 100, order="sides"), games("B", "A", 80, 20, order="sides"))
    assert cross_table(sided).p[0, 1] > 0.5


def test_a_cycle_is_told_and_marked_only_where_it_is_beyond_noise():
    firm, slight = (cycles_of(cross_table(league(*circle(*result)))) for result in ((40, 10), (6, 4)))
    assert firm.sentence.startswith(
        "Paper beats Rock (80%), Rock beats Scissors (80%) and Scissors beats Paper (80%), and"
    )
    assert (firm.total, firm.firmest[0].clear) == (1, True)
    assert (slight.total, slight.firmest[0].clear) == (1, False)
    assert slight.sentence.endswith("but that could be noise.")


@pytest.mark.parametrize("seed", range(3))
def test_every_cycle_is_found_once(seed):
    table = cross_table(
        League.of(played(np.random.default_rng(seed), np.zeros(9), list(combinations(range(9), 2)), 6))
    )
    expected = {
        tuple(table.players[corner] for corner in corners)
        for corners in permutations(range(9), 3)
        if corners[0] == min(corners) and (table.shares[corners, np.roll(corners, -1)] > 0.5).all()
    }
    found = cycles_of(table)
    assert sorted(cycle.players for cycle in found.firmest) == sorted(expected)
    assert found.total == len(expected) > 0


def test_beating_many_weak_players_does_not_sway_the_nash_mix():
    weak = [
        games(name, f"weak {n}", wins, 20 - wins)
        for n in range(4)
        for name, wins in (("Rock", 19), ("Paper", 12), ("Scissors", 12))
    ]
    whole = league(*circle(15, 5), *weak)
    weights = {share.name: share.weight for share in nash_mix(whole, cross_table(whole)) if share.weight}
    assert weights == pytest.approx(dict.fromkeys(["Rock", "Paper", "Scissors"], 1 / 3))


@pytest.mark.parametrize("seed", range(10))
def test_nobody_beats_the_mix_and_copies_of_a_player_share_its_weight(seed):
    upper = np.triu(np.random.default_rng(seed).uniform(-0.5, 0.5, (7, 7)), 1)
    margins = upper - upper.T
    mix = widest_equilibrium(margins)
    assert (margins @ mix).max() < 1e-7
    copied = [*range(7), mix.argmax()]
    assert widest_equilibrium(margins[np.ix_(copied, copied)])[-1] == pytest.approx(mix.max() / 2, abs=1e-4)


def test_the_next_pairing_is_the_one_in_doubt_at_the_top():
    whole = league(
        games("A", "B", 11, 9), games("A", "C", 90, 10), games("B", "C", 88, 12), games("C", "D", 80, 20)
    )
    assert next_pairings(whole)[0] == Pairing("A", "B", "settle")


def test_pools_are_joined_and_fixed_teams_split_first():
    whole = league(games("A+B", "C+D", 6, 4), games("X", "Y", 6, 4))
    assert [pairing.reason for pairing in next_pairings(whole, 4)] == ["connect", "split", "split", "settle"]


def test_results_split_by_scenario_and_side():
    whole = league(
        games("A", "B", 90, 10, order="sides", scenario="plain"),
        games("B", "A", 20, 80, order="sides", scenario="plain"),
        games("A", "B", 3, 17, order="sides", scenario="maze"),
        games("B", "A", 19, 1, order="sides", scenario="maze"),
    )
    scenarios, sides = by_scenario(whole), by_side(whole)
    assert (scenarios.parts, scenarios.games[0].tolist()) == (("maze", "plain"), [40, 200])
    np.testing.assert_allclose(scenarios.shares, [[0.1, 0.85], [0.9, 0.15]])
    np.testing.assert_allclose(sides.shares[0], [93 / 120, 81 / 120])
    assert upsets(whole) == "A does not lead everywhere: it is clearly behind B in maze."


def test_numbered_scenarios_are_in_the_order_of_their_numbers():
    whole = league(*(games("A", "B", 2, 1, scenario=name) for name in ("map 10", "map 2")))
    assert by_scenario(whole).parts == ("map 2", "map 10")


def test_a_scenario_that_is_lost_by_chance_is_no_upset():
    whole = league(games("A", "B", 90, 10, scenario="plain"), games("A", "B", 4, 6, scenario="maze"))
    assert (upsets(whole), by_side(whole)) == ("", None)


def test_a_cycle_among_players_listed_by_name_is_no_advantage_of_the_first():
    results = (("Paper", "Rock", 20, 0), ("Rock", "Scissors", 20, 0), ("Paper", "Scissors", 0, 20))
    whole = league(*(games(*result, order="listed") for result in results))
    assert whole.advantage is None
    assert cycles_of(cross_table(whole)).firmest[0].clear
