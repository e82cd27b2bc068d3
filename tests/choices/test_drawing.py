"""Which variants, sides and runs a rater is shown next."""

from collections import Counter
from itertools import combinations
from math import comb
from random import Random

import pytest

from agentgauge.features.choices.drawing import EarlierPair, by_information, draw_runs, draw_variants
from agentgauge.features.choices.exhibits import ShownRun
from agentgauge.records.matches import Matches


def sitting(variants, pairs, others, informative, random):
    own = []
    for _ in range(pairs):
        earlier = [
            EarlierPair(p, (None, None), "fun", is_own)
            for ps, is_own in ((others, False), (own, True))
            for p in ps
        ]
        own.append(draw_variants(range(variants), "fun", earlier, informative, random))
    return own


@pytest.mark.parametrize("variants", [2, 3, 6])
def test_a_rater_meets_every_variant_at_once_and_every_pair_before_any_again(variants):
    every = comb(variants, 2)
    own = sitting(variants, 2 * every, [], [frozenset((0, 1))], Random(variants))
    assert {variant for pair in own[: (variants + 1) // 2] for variant in pair} == set(range(variants))
    assert len(set(map(frozenset, own[:every]))) == every
    assert sorted(own) == sorted((a, b) for a in range(variants) for b in range(variants) if a != b)


def test_raters_who_answer_once_meet_all_variants_between_them_and_then_get_the_most_informative_pair():
    random, offered = Random(1), []
    for _ in range(9):
        offered += sitting(6, 1, offered, [frozenset((4, 5))], random)
    assert {variant for pair in offered[:3] for variant in pair} == set(range(6))
    assert set(offered[3:]) == {(4, 5), (5, 4)}


def test_each_variant_is_a_about_as_often_as_b():
    random, offered = Random(2), []
    for _ in range(30):
        informative = random.sample(list(map(frozenset, combinations(range(5), 2))), 10)
        offered += sitting(5, 3, offered, informative, random)
    sides = Counter(offered)
    assert max(abs(sides[a, b] - sides[b, a]) for a, b in offered) <= 1
    assert max(abs(sum((a == v) - (b == v) for a, b in offered)) for v in range(5)) <= 2


def test_the_closest_race_for_first_is_the_most_informative_and_other_players_are_passed_over():
    games = [("A", "B", 1)] * 6 + [("B", "A", 1)] * 5 + [("C", "Other", 1)] * 3
    games += [(top, "C", point) for top in "AB" for point in [1] * 18 + [0] * 2]
    matches = Matches.of_pairs(*zip(*games, strict=True), order="nothing")
    ranked = by_information(matches, {"A": 1, "B": 2, "C": 3})
    assert ranked[0] == {1, 2}
    assert len(ranked) == 3
    assert by_information(Matches.of([]), {"A": 1, "B": 2}) == []


def test_runs_share_a_scenario_and_seed_where_they_can_and_take_turns():
    firsts = [ShownRun(1, "cave", seed="1"), ShownRun(2, "cave", seed="2"), ShownRun(3, "dune", seed="3")]
    seconds = [ShownRun(4, "cave", seed="2"), ShownRun(5, "dune", seed="1"), ShownRun(6, "dune", seed="3")]

    def drawn(firsts, seconds, *seen):
        earlier = [EarlierPair((1, 2), runs, "fun", True) for runs in seen]
        return {tuple(run.id for run in draw_runs(firsts, seconds, earlier, Random(n))) for n in range(20)}

    assert drawn(firsts, seconds) == {(2, 4), (3, 6)}
    assert drawn(firsts, seconds, (2, 4)) == {(3, 6)}
    assert drawn(firsts[:1], seconds) == {(1, 4)}
    assert drawn(firsts[:1], seconds[1:2]) == {(1, 5)}
