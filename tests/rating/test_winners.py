"""How often ratings name a winner, and what the page then says."""

from dataclasses import replace

import numpy as np
import pytest
import scipy

from agentgauge.rating.headline import headline
from agentgauge.rating.library import GAME
from agentgauge.rating.scores import by_variant, variant_score
from agentgauge.rating.summary import summarise
from tests.rating.makers import question, rated, rubric_of, verdict_on
from tests.rating.panels import PANELS, Panel

SURE = "unlikely to be noise"


@pytest.mark.parametrize(
    "name",
    [
        "30% cannot judge",
        "80% cannot judge, other raters",
        "60% in the heavy criterion",
        "85% in the heavy criterion, other raters",
        "the harshest raters miss B",
        "12 raters, 4 items",
        "10 raters, 4 items, 70% cannot judge",
        "4 raters, 6 runs of each variant",
    ],
)
@pytest.mark.slow
def test_equal_variants_seldom_get_a_winner(name):
    # This leaves room for chance in so few trials. The rates in the docs rest on 2,000.
    assert PANELS[name].wins(120).total() <= 0.085


@pytest.mark.parametrize(
    ("name", "least"),
    [
        ("complete", 0.8),
        ("10% cannot judge", 0.65),
        ("the harshest raters miss B", 0.75),
        ("6 raters, 30 items", 0.8),
    ],
)
@pytest.mark.slow
def test_a_real_gap_is_found(name, least):
    panel = replace(PANELS[name], gap=0.6)
    assert panel.wins(25 if panel.items else 80)["B"] >= least


@pytest.mark.parametrize("absent", [0, 2])
def test_the_raters_of_both_variants_give_the_paired_t_test(absent):
    ratings = Panel(9, absent=absent, gap=0.4).ratings(np.random.default_rng(1))
    e = {(r.variant, r.rater): variant_score(GAME, [r]).e for r in ratings}
    both = [rater for variant, rater in e if variant == "B"]
    expected = scipy.stats.ttest_rel(*([e[variant, rater] for rater in both] for variant in "BA"))
    (difference,) = verdict_on(ratings).differences
    assert (len(both), difference.first, difference.paired) == (9 - absent, "B", True)
    assert difference.p == pytest.approx(expected.pvalue, rel=1e-9)
    assert difference.interval == pytest.approx(tuple(expected.confidence_interval()), rel=1e-9)


def test_raters_who_agree_do_not_make_a_few_items_many():
    """B is better on two tasks of three, and A on the other, as twelve raters all see."""
    ratings = [
        rated(
            f"r{n}",
            [1 + (variant == best)] * 4 + [1 + (n * task + n // 5 * side) % 3],
            variant=variant,
            item=f"t{task}",
        )
        for side, variant in enumerate("AB")
        for task, best in enumerate("BBA")
        for n in range(12)
    ]
    summary = summarise(GAME, ratings, "AB")
    assert summary.design == "2 variants × 12 raters × 3 items"
    assert summary.headline.startswith("Too close to call: B leads A")
    assert summary.headline.endswith("items each.")
    assert verdict_on([replace(r, item=None, character=r.item) for r in ratings]).winner == "B"


def test_lacking_the_hard_items_makes_no_winner():
    ratings = [
        rated(f"r{n}", [1 if item < 8 else 2 + (n + item) % 2] * 5, variant=variant, item=f"t{item}")
        for variant, first in (("A", 0), ("B", 8))
        for item in range(first, 40)
        for n in range(4)
    ]
    assert verdict_on(ratings).winner is None


def test_a_change_of_scale_alone_makes_no_winner():
    """Nearly all give the top level that their form has, and the old top is no longer the top."""
    old = rubric_of(question("Pace", ("Poor", "Fair", "Good")))
    new = rubric_of(question("Pace", ("Awful", "Poor", "Fair", "Good", "Superb")))

    def panel(variant, rubric, levels):
        return [rated(f"r{n}", [levels[n % 4]], variant=variant, rubric=rubric) for n in range(40)]

    before = panel("A", old, [3, 3, 3, 2])
    assert verdict_on(before + panel("B", new, [5, 5, 4, 3]), new).outcome == "too_close"
    assert verdict_on(before + panel("B", new, [1, 1, 2, 2]), new).winner == "A"
    assert verdict_on(before + panel("B", old, [3, 3, 2, 2]), new).winner == "A"


def test_the_headline_is_sure_only_where_the_verdict_names_a_winner():
    chance, outcomes = np.random.default_rng(2), set()
    for panel in [
        Panel(1),
        Panel(5, gap=0.7),
        Panel(7, absent=2, gap=0.7),
        Panel(4, 0.6, items=3, gap=1),
    ] * 10:
        ratings = panel.ratings(chance)
        verdict, said = verdict_on(ratings), summarise(GAME, ratings, "AB").headline
        assert (SURE in said) == (verdict.winner is not None), said
        outcomes.add(verdict.outcome)
    assert outcomes >= {"winner", "too_close", "noise_unknown"}


def test_a_win_on_one_seed_is_claimed_only_for_those_runs():
    ratings = [
        replace(r, run="Friday", played="7") for r in Panel(8, gap=1.5).ratings(np.random.default_rng(3))
    ]
    assert "only for the one rated run of B and A" in summarise(GAME, ratings, "AB").headline
    assert summarise(GAME, [replace(r, player=True) for r in ratings], "AB").headline.endswith(f"{SURE}.")


def test_the_headline_says_what_keeps_a_clear_lead_from_winning():
    ratings = Panel(8, gap=1.5).ratings(np.random.default_rng(3))
    lone, unscored = rated("Ana", [1] * 5, variant="C"), rated("Ana", [None, 3, 3, 3, 3], variant="D")
    said = summarise(GAME, [*ratings, lone], "ABC").headline
    assert said.endswith("It takes more than one rater to tell whether its lead over C is noise.")
    assert summarise(GAME, [*ratings, unscored], "ABD").headline.endswith(f"{SURE}. D has no E yet.")

    withheld = replace(
        verdict_on(ratings), outcome="noise_unknown", winner=None, withheld="lone_unit", headline="Why"
    )
    scores = {name: variant_score(GAME, own) for name, own in by_variant(ratings).items()}
    assert headline(GAME, withheld, scores) == "Why"


def test_many_raters_of_one_run_each_make_no_winner():
    assert Panel(8, items=1, shared_items=False, gap=1).wins(10).total() == 0


def test_lacking_a_weak_character_makes_no_winner():
    ratings = [
        rated(f"r{n}", [level, level, level, level, 1 + (n + len(who)) % 2], variant=variant, character=who)
        for variant, who, level in (("A", "guard", 3), ("B", "guard", 3), ("B", "merchant", 1))
        for n in range(6)
    ]
    verdict = verdict_on(ratings)
    assert (verdict.winner, verdict.withheld) == (None, "missing_results")
