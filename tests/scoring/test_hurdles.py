"""What is missing never helps, and neither does looking early."""

from dataclasses import replace

import numpy as np
import pytest
from msgspec import structs
from scipy import stats

from agentgauge.scoring.intervals.contrasts import Contrast
from agentgauge.scoring.verdicts.comparison import always_valid_p, log_e_value
from agentgauge.scoring.verdicts.verdict import judge
from tests.scoring.made import crossed, evidence, named, runs, tree

TREE = tree("x")
NOISE = np.linspace(-0.2, 0.2, 5)


@pytest.mark.parametrize("fate", ["diverged", "crashed", "silent", "blank"])
def test_survivors_are_shown_but_win_only_with_the_failed_at_the_worst_value(fate):
    def verdict(survivors, failed):
        found = evidence(runs("A", x=np.linspace(8.8, 9.2, survivors)), runs("B", x=5 + NOISE))
        state = fate if fate in ("crashed", "silent") else "finished"
        lost = runs("A", x=[None] * survivors + [np.nan if fate == "diverged" else 9] * failed, state=state)
        samples = [*found.samples, *(() if fate == "blank" else lost)]
        return judge(TREE, replace(found, samples=samples, runs=[*found.runs, *(s.unit for s in lost)]))

    few = verdict(2, 3)
    own = named(few, "A")
    assert (own.score, own.used, own.total) == (9, 2, 5)
    assert (few.winner, few.withheld) == (None, "failed_runs")
    assert "3 of its 5 runs failed" in few.headline
    assert verdict(19, 1).winner == "A"


def levels(variant, **means):
    return [s for level, mean in means.items() for s in runs(variant, x=mean + NOISE, scenario=level)]


def test_a_variant_that_failed_throughout_a_scenario_has_no_score():
    verdict = judge(TREE, evidence(levels("A", bay=9, fog=np.nan), levels("B", bay=5, fog=1)))
    assert (named(verdict, "A").score, named(verdict, "B").score, verdict.winner) == (None, 3, None)


def test_an_incomplete_variant_takes_no_scenario_from_the_others():
    complete = levels("A", bay=5, fog=9), levels("B", bay=6, fog=1)
    verdict = judge(TREE, evidence(*complete, levels("C", bay=7)))
    assert (verdict.winner, named(verdict, "A").score) == ("A", 7)
    assert "C has no score, as it has no result in fog" in verdict.headline


def test_the_e_process_is_the_published_one():
    d = np.random.default_rng(0).normal(0.5, 1, 23)
    n, g = len(d), 0.5
    expected = (1 + n * g) ** -0.5 * (1 - g * d.sum() ** 2 / ((1 + n * g) * (d @ d))) ** (-n / 2)
    assert np.exp(log_e_value(stats.ttest_1samp(d, 0).statistic, n, n - 1)) == pytest.approx(expected)


def test_stopping_at_the_first_winner_is_seldom_wrong():
    d, n = np.random.default_rng(1).normal(size=(400, 200)), np.arange(1, 201)
    means = d.cumsum(axis=1) / n
    errors = np.sqrt(((d**2).cumsum(axis=1) / n - means**2) / np.maximum(n - 1, 1))
    stopped = [
        any(
            always_valid_p(Contrast(gap, error, units - 1, True, units), 1) <= 0.05
            for gap, error, units in zip(own, spread, n.tolist(), strict=True)
        )
        for own, spread in zip(means.tolist(), errors.tolist(), strict=True)
    ]
    assert 0 < np.mean(stopped) < 0.04


@pytest.mark.parametrize(("n", "gap", "winner"), [(6, 9, None), (12, 0.5, None), (12, 2, "A")])
def test_while_runs_are_going_a_winner_needs_the_always_valid_test(n, gap, winner):
    done = (
        runs("A", x=gap + np.linspace(-1, 1, n), seeded=True),
        runs("B", x=np.linspace(0, 1e-3, n), seeded=True),
    )
    assert judge(TREE, evidence(*done)).winner == "A"
    early = judge(TREE, evidence(*done, runs("B", x=[0], state="running")))
    assert early.winner == winner
    assert ("A leads so far" in early.headline) == (winner is None)


def test_a_variant_whose_bad_runs_end_last_only_leads_so_far():
    values = np.sort(np.random.default_rng(2).normal(size=60))
    verdict = judge(
        TREE, evidence(runs("A", x=values), runs("B", x=values[30:]), runs("B", x=[0] * 30, state="running"))
    )
    assert (verdict.winner, verdict.withheld) == (None, "still_running")


@pytest.mark.parametrize(("unit", "silent"), [("task", 0.5), ("task", 0.9), ("seed", 0.9)])
@pytest.mark.slow
def test_a_variant_does_not_win_by_writing_no_row_where_it_failed(unit, silent):
    chance, won = np.random.default_rng(3), []
    for _ in range(40):
        a, b = (chance.random((2, 100)) < chance.beta(0.7, 0.5, 100)).astype(float)
        b = np.where((b == 0) & (chance.random(100) < silent), None, b)
        parts = (
            [
                structs.replace(s, unit=replace(s.unit, pairing=s.unit.pairing and s.unit.pairing[1:]))
                for s in own
            ]
            for own in (crossed("A", a, unit), crossed("B", b, unit))
        )
        won.append(judge(TREE, evidence(*parts)).winner == "B")
    assert np.mean(won) <= 0.1


def test_a_variant_that_only_played_fewer_seeds_can_win():
    values = np.random.default_rng(4).normal(0, 10, 20)
    shorter = runs("B", x=values[:8] + 1 + np.linspace(-0.1, 0.1, 8), seeded=True)
    assert judge(TREE, evidence(runs("A", x=values, seeded=True), shorter)).winner == "B"


@pytest.mark.parametrize(("lead", "winner"), [(0, None), (9, "B")])
def test_a_variant_does_not_win_by_lacking_its_worst_agents(lead, winner):
    a, b = np.random.default_rng(5).normal(size=(2, 8, 10))
    crews = [{f"a{n}": x + lead for n, x in enumerate(run) if x > -0.3} for run in b]
    whole = [{f"a{n}": x for n, x in enumerate(run)} for run in a]
    verdict = judge(TREE, evidence(runs("A", x=whole), runs("B", x=crews)))
    assert (verdict.winner, verdict.withheld) == (winner, None if winner else "missing_results")
