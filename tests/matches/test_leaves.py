"""Elo and win rate as leaves of a tree, against the ranking that they come from."""

from itertools import combinations, pairwise
from pathlib import Path

import numpy as np
import pytest

from agentgauge.errors import BadInput
from agentgauge.features.matches.keys import leagues_by_metric
from agentgauge.matches.fit import ELO
from agentgauge.matches.league import League
from agentgauge.matches.opponents import non_builds
from agentgauge.matches.ranking import rank
from agentgauge.matches.samples import LeagueSource
from agentgauge.records.samples import Evidence, Reduction, Samples, Unit
from agentgauge.records.series import Metric
from agentgauge.scoring.builds.history import score_history
from agentgauge.scoring.gates.gate import run_gate
from agentgauge.scoring.gates.options import GateOptions
from agentgauge.scoring.starter.observed import observe
from agentgauge.scoring.trees.files import parse_tree
from agentgauge.scoring.verdicts.verdict import judge
from tests.support.leagues import by_name, games, league, played

ELO_LEAF = {"name": "Elo", "metric": "match.elo"}
WIN_LEAF = {"name": "Wins", "metric": "match.win_rate"}
SCALED = ELO_LEAF | {"scale": {"worst": -400, "best": 400}}
SPEED = {"name": "Speed", "metric": "speed"}


def tree(*leaves):
    return parse_tree({"name": "T", "root": {"name": "All", "children": list(leaves)}})


def evidence(fitted, early=False, variants=None, **speeds):
    runs = [(Unit(v, "run", f"{v}{n}", str(n)), x) for v, own in speeds.items() for n, x in enumerate(own)]
    samples = [Samples(unit, Metric("speed"), Reduction.of({None: x})) for unit, x in runs]
    source = LeagueSource(leagues_by_metric(["games"]), lambda _: fitted, ["games"] * early)
    return Evidence(tuple(variants or fitted.names), samples, [unit for unit, _ in runs], matches=source)


def by_units(unit, units):
    return [games("A", "B", 19, 1, **{unit: str(n)}) for n in range(units)]


BEATEN = [games("A", "B", 10, 40), games("A", "C", 900, 100), games("B", "C", 500, 500)]
CASES = {
    "57-43": ([games("A", "B", 57, 43)], None),
    "60-40": ([games("A", "B", 60, 40)], None),
    "61-39": ([games("A", "B", 61, 39)], "A"),
    "5-0": ([games("A", "B", 5)], None),
    "6-0": ([games("A", "B", 6)], "A"),
    "draws": ([games("A", "B", 14, 1, draws=185)], "A"),
    "one rater": (by_units("rater", 1), None),
    "five seeds": (by_units("seed", 5), None),
    "six seeds": (by_units("seed", 6), "A"),
    "pools": ([games("A", "B", 90, 10), games("C", "D", 5, 5)], None),
    "a team": ([games("A+B", "C+D", 90, 10)], None),
    "beaten": (BEATEN, None),
    "unfinished": ([games("A", "B", 30, 10, unfinished=30)], None),
    "one side": ([games("A", "B", 65, 35, order="sides")], None),
    "weak rivals": ([games("A", "B", 140, 60), games("B", "C", 1800, 200)], "A"),
}


@pytest.mark.parametrize("leaf", [ELO_LEAF, WIN_LEAF, ELO_LEAF | {"scale": {"relative": "higher"}}])
@pytest.mark.parametrize("case", CASES)
def test_one_leaf_names_the_winner_that_the_ranking_names(case, leaf):
    parts, winner = CASES[case]
    fitted = league(*parts)
    assert judge(tree(leaf), evidence(fitted)).winner == rank(fitted).winner == winner


def test_the_sentences_speak_of_games():
    close = judge(tree(WIN_LEAF), evidence(league(games("A", "B", 57, 43))))
    assert close.headline.startswith("Too close to call: A leads B, but that could be noise.")
    assert close.headline.endswith("games each.") and close.runs_needed > 300
    assert close.design == "100 finished games among 2 players"
    first = close.variants[0]
    assert (first.score, first.used, first.nodes["Wins"].used) == (pytest.approx(0.57), 100, 100)
    assert first.interval[0] == pytest.approx(0.4722, abs=1e-3)
    beaten = judge(tree(ELO_LEAF), evidence(league(*BEATEN)))
    assert beaten.withheld == "matches" and "only 20% of the points from B" in beaten.headline
    early = judge(tree(ELO_LEAF), evidence(league(games("A", "B", 63, 37)), early=True))
    assert early.withheld == "still_running" and "matches are still coming in" in early.headline


@pytest.mark.parametrize("units", [0, 12])
def test_gaps_on_a_ladder_have_the_rankings_intervals(units):
    pairs = list(pairwise(range(13)))
    fitted = League.of(played(np.random.default_rng(1), np.arange(13) / 3, pairs, 48, units=units, taste=0.3))
    verdict, ranking = judge(tree(ELO_LEAF), evidence(fitted)), rank(fitted)
    for difference, lead in zip(verdict.differences, ranking.pools[0].leads, strict=True):
        assert difference.gap == pytest.approx(lead.gap)
        assert 0.999 < np.ptp(difference.interval) / np.ptp(lead.interval) < 1.1
    for variant in verdict.variants:
        assert variant.score == pytest.approx(by_name(ranking)[variant.name].elo)


def test_the_scale_takes_the_estimate_even_near_its_end():
    fitted = league(games("A", "B", 57, 43))
    first = judge(tree(ELO_LEAF | {"scale": {"worst": -25, "best": 25}}), evidence(fitted)).variants[0]
    assert first.score == pytest.approx((rank(fitted).players[0].elo + 25) / 50)


def test_a_leaf_reads_its_scenarios_alone_and_other_games_err_apart():
    fitted = league(games("A", "B", 70, 30, scenario="sea"), games("A", "B", 30, 70, scenario="land"))
    leaves = [WIN_LEAF | {"name": name, "scenario": name[0] + "*"} for name in ("sea", "land")]
    first = judge(tree(*leaves), evidence(fitted)).variants[0]
    assert [first.nodes[name].score for name in ("sea", "land")] == pytest.approx([0.7, 0.3])
    assert np.ptp(first.interval) == pytest.approx(np.ptp(first.nodes["sea"].interval) / 2**0.5, rel=0.02)
    twice = judge(tree(leaves[0], leaves[0] | {"name": "again"}), evidence(fitted)).variants[0]
    assert twice.interval == pytest.approx(first.nodes["sea"].interval)
    nowhere = judge(tree(WIN_LEAF | {"scenario": "air"}), evidence(fitted))
    assert nowhere.outcome == "no_score" and 'in the scenario "air"' in nowhere.warnings[0]


def test_in_a_mixed_tree_a_doubted_rating_cannot_carry_the_win():
    def winner(lead):
        speeds = {name: np.linspace(0, 0.02, 8) + lead * (name == "A") for name in "ABC"}
        return judge(tree(SCALED, SPEED), evidence(league(*BEATEN), **speeds)).winner

    assert (winner(0), winner(0.5)) == (None, "A")


def test_runs_that_may_be_the_games_themselves_do_not_count_twice():
    def winner(runs):
        speeds = {"A": [1.0] * 60 + [0.0] * (runs - 60), "B": [0.0] * 55 + [1.0] * (runs - 55)}
        leaves = WIN_LEAF | {"weight": 0.7}, SPEED
        return judge(tree(*leaves), evidence(league(games("A", "B", 57, 43)), **speeds)).winner

    assert (winner(100), winner(101)) == (None, "A")


def test_the_editor_sees_one_value_for_each_player():
    (seen,) = observe(list(tree(WIN_LEAF).root.leaves()), evidence(league(games("A", "B", 57, 43))))
    assert {name: own.tolist() for name, own in seen.values.items()} == {"A": [0.57], "B": [0.43]}


def test_an_estimate_has_no_worst_run():
    with pytest.raises(BadInput, match="over_runs: min"):
        judge(tree(ELO_LEAF | {"over_runs": "min"}), evidence(league(games("A", "B", 5, 5))))


@pytest.mark.slow
@pytest.mark.parametrize(("players", "units"), [(2, 0), (2, 10), (5, 0)])
def test_equal_bots_seldom_get_a_winner(players, units):
    chance, pairs, winners = np.random.default_rng(2), list(combinations(range(players), 2)), 0
    for _ in range(300):
        fitted = League.of(played(chance, np.zeros(players), pairs, 200, units=units, taste=0.5))
        winner = judge(tree(SCALED), evidence(fitted)).winner
        assert winner in (None, rank(fitted).winner)
        winners += winner is not None
    assert (0.02 if players == 2 else 0) <= winners / 300 <= 0.075


@pytest.mark.slow
def test_a_mixed_trees_intervals_cover_the_truth():
    chance, strengths, covered = np.random.default_rng(3), np.array([0.4, 0, -0.4]), []
    truth = dict(zip("012", ((strengths * ELO + 400) / 800 + 0.5) / 2, strict=True))
    for _ in range(300):
        fitted = League.of(played(chance, strengths, [(0, 1), (1, 2)], 80))
        speeds = {name: chance.normal(0.5, 0.1, 10) for name in truth}
        verdict = judge(tree(SCALED, SPEED), evidence(fitted, **speeds))
        own = next(variant for variant in verdict.variants if variant.name == "0")
        gap = next(d for d in verdict.differences if {d.first, d.second} in ({"0", "1"}, {"0", "2"}))
        true_gap = truth[gap.first] - truth[gap.second]
        covered.append(
            [own.interval[0] < truth["0"] < own.interval[1], gap.interval[0] < true_gap < gap.interval[1]]
        )
    assert np.mean(covered, axis=0) == pytest.approx(0.95, abs=0.03)


def nightly(seed, strengths, each=100):
    """Each build plays the one before it."""
    pairs = list(pairwise(range(len(strengths))))
    return evidence(
        League.of(played(np.random.default_rng(seed), np.array(strengths), pairs, each)),
        variants=map(str, range(len(strengths))),
    )


def test_history_and_the_gate_find_the_build_that_plays_worse():
    builds = nightly(0, [0.0] * 11 + [-1.2] * 3)
    (drop,) = score_history(tree(ELO_LEAF), builds).drops
    assert drop.variant == "11" and drop.worst is None
    gates = [run_gate(tree(ELO_LEAF), builds, GateOptions("previous", name)) for name in ("10", "11")]
    assert [gate.outcome for gate in gates] == ["passed", "failed"]


@pytest.mark.slow
def test_errors_that_add_up_along_a_chain_of_builds_are_no_drops():
    lines = [nightly(seed, [0.0] * 20) for seed in range(100)]
    drops = sum(bool(score_history(tree(ELO_LEAF), line).drops) for line in lines)
    alarms = sum(not run_gate(tree(ELO_LEAF), line, GateOptions("previous")).passed for line in lines)
    assert drops <= 8 and alarms <= 3


@pytest.mark.parametrize("leaf", [WIN_LEAF, ELO_LEAF | {"scale": {"worst": 300, "best": 900}}])
def test_the_gate_allows_for_noise_at_any_level_and_waits_for_games(leaf):
    def outcome(*counts, early=False, **more):
        fitted = league(games("new", "old", *counts, **more))
        return run_gate(tree(leaf), evidence(fitted, early), GateOptions("old", "new")).outcome

    assert [outcome(*counts) for counts in ((45, 55), (0, 2), (30, 70), (0, 12))] == ["passed"] * 2 + [
        "failed"
    ] * 2
    assert outcome(50, 50, early=True) == outcome(20, 20, unfinished=20) == "cannot_tell"


@pytest.mark.parametrize(
    ("pairs", "with_runs", "fixed"),
    [
        ("v1-random v1-bot1 v1-bot2 v2-random v2-bot1 v2-bot2", "", "random bot1 bot2"),
        ("v2-v1 v3-v2 v3-v1 release-v3", "", ""),
        ("a1b2c3d-greedy 9f8e7d6-greedy", "", "greedy"),
        ("alpha-bot1 alpha-bot2 beta-bot1 beta-bot2", "alpha beta", "bot1 bot2"),
        ("rock-paper paper-scissors", "", ""),
        ("v1-easy v1-hard v2-easy v2-hard v2-boss", "", "easy hard boss"),
        ("v1-easy v1-hard v2-easy v2-hard hotfix-easy hotfix-hard", "", "easy hard"),
        ("v1-easy v1-hard", "v1", "easy hard"),
        ("night1-easy night1-hard", "", "easy hard"),
        ("ash-easy ash-hard elm-easy elm-hard", "", "easy hard"),
        ("ash-easy ash-hard elm-boss elm-easy elm-hard", "", "easy hard boss"),
        ("ash-level1 ash-level2 elm-level1 elm-level2", "", "level1 level2"),
        ("night1-level1 night1-level2", "", "level1 level2"),
        ("bot1-easy bot1-hard bot2-easy bot2-hard", "", "easy hard"),
        ("bot1-random bot2-random", "", "random"),
        ("v1-sf1 v1-sf2 v2-sf1 v2-sf2 v2-sf3", "", "sf1 sf2 sf3"),
        ("ash-stockfish16 elm-stockfish16", "", ""),
        ("ash-elm elm-oak oak-yew", "", ""),
        ("ash-elm ash-oak ash-yew elm-oak elm-yew oak-yew", "", ""),
    ],
)
def test_fixed_opponents_are_told_from_builds(pairs, with_runs, fixed):
    matches = league(*(games(*pair.split("-"), 1) for pair in pairs.split())).matches
    assert non_builds(matches, with_runs.split()).fixed == set(fixed.split())


@pytest.mark.parametrize(("newest", "code"), [("zombie", 2), ("v4", 0)])
def test_the_gate_asks_for_its_candidate_where_the_newest_player_may_be_a_bot(cli, newest, code):
    rows = "".join(f"{a},{b},50,50\n" for a, b in (("v2", "v1"), ("v3", "v2"), (newest, "v3")))
    Path("games.csv").write_text(f"a,b,wins,losses\n{rows}")
    Path("tree.yaml").write_text("root: {name: Elo, metric: match.elo, scale: {worst: -400, best: 400}}")
    done = cli("evaluate", "tree.yaml", "games.csv", "--baseline", "previous")
    assert (done.code, "Name the build with --candidate" in done.err) == (code, bool(code))
