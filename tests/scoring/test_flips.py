"""Who leads as one weight changes, as the chart draws it, against scoring the tree again at each weight."""

import msgspec
import numpy as np
import pytest

from agentgauge.charts.reasons import tornado
from agentgauge.scoring.results import Firmness
from agentgauge.scoring.scores.scored import score_tree
from agentgauge.scoring.trees.files import reweigh
from agentgauge.scoring.verdicts import flips
from agentgauge.scoring.verdicts.firmness import firmness
from tests.scoring.made import evidence, group, leaf, runs, tree

# As the weight of b rises from 0, the lead passes from Ant to Bee at 1.5, and to Cat at 2.
THREE = evidence(runs("Ant", a=[9], b=[2]), runs("Bee", a=[6], b=[4]), runs("Cat", a=[2], b=[6]))


def drawn(chart):
    """The bars of each row, by its node: (start, end, variant), from left to right."""
    rows = {row[0]: [] for row in chart.rows}
    for trace in chart.traces[:-1]:
        for place, start, length in zip(trace["y"], trace["base"], trace["x"], strict=True):
            rows[chart.rows[place][0]].append((start, start + length, trace["name"]))
    return {node: sorted(bars) for node, bars in rows.items()}


def leader(made, data):
    scored = score_tree(made, data)
    return scored.variants[scored.ranking[0]]


def test_a_third_variant_takes_over_from_the_second():
    chart = tornado(firmness(score_tree(tree("a", "b"), THREE)), "Ant", {})
    assert drawn(chart)["b"] == [
        (0, pytest.approx(1.5), "Ant"),
        (pytest.approx(1.5), pytest.approx(2), "Bee"),
        (pytest.approx(2), pytest.approx(chart.layout["xaxis"]["range"][1]), "Cat"),
    ]
    assert {row[0]: row[-1] for row in chart.rows}["b"] == "Ant up to 1.5, then Bee up to 2, then Cat"


@pytest.mark.parametrize(
    ("outer", "inner"),
    [
        ("weighted_mean", "weighted_mean"),
        ("weighted_sum", "weighted_mean"),
        ("weighted_mean", "weighted_sum"),
        ("geometric_mean", "weighted_mean"),
        ("harmonic_mean", "geometric_mean"),
        ("topsis", "weighted_mean"),
        ("min", "weighted_mean"),
    ],
)
def test_every_bar_names_the_variant_that_leads_there(outer, inner):
    made = tree(group("G", "a", leaf("b", weight=2), aggregate=inner), "c", "d", aggregate=outer)
    past_the_first_flip = 0
    for seed in range(4):
        chance = np.random.default_rng(seed)
        # Each variant trades one metric for another, so that the lead changes often.
        values = {name: 1 + 16 * chance.dirichlet([4] * 4) for name in "ABCDEFGH"}
        data = evidence(
            *(runs(name, a=[a], b=[b], c=[c + 2], d=[d + 2]) for name, (a, b, c, d) in values.items())
        )
        now = leader(made, data)
        chart = tornado(firmness(score_tree(made, data)), now, {})
        for node, bars in drawn(chart).items():
            assert bars[0][0] <= 0
            assert [end for _, end, _ in bars] == pytest.approx(
                [*(start for start, _, _ in bars[1:]), chart.layout["xaxis"]["range"][1]]
            )
            for start, end, name in bars:
                weights = start + (end - start) * np.array([0.01, 0.3, 0.7, 0.99])
                assert {leader(reweigh(made, {node: w}), data) for w in weights.tolist()} == {name}
            place = [name for _, _, name in bars].index(now)
            past_the_first_flip += place > 1 or len(bars) - place > 2
    assert past_the_first_flip


def test_the_leader_can_lose_the_lead_and_win_it_back():
    made = tree(group("G", "a", leaf("b", weight=0.1)), "c", aggregate="formula", formula="abs(G - c)")
    data = evidence(runs("Ant", a=[0], b=[8], c=[4]), runs("Bee", a=[1], b=[1], c=[0]))
    bars = drawn(tornado(firmness(score_tree(made, data)), "Ant", {}))["b"]
    assert [(round(start, 3), name) for start, _, name in bars] == [(0, "Ant"), (0.6, "Bee"), (1.667, "Ant")]


def test_where_three_variants_meet_in_one_point_the_flip_names_the_one_that_goes_on_to_lead():
    data = evidence(runs("Ant", a=[8], b=[1]), runs("Bee", a=[6], b=[2]), runs("Cat", a=[4], b=[3]))
    span = next(span for span in firmness(score_tree(tree("a", "b"), data)).weights if span.node == "b")
    assert (span.higher.weight, span.higher.winner) == (pytest.approx(2), "Cat")


def test_a_verdict_saved_with_only_the_nearest_flips_draws_no_leader_beyond_them():
    kept = msgspec.to_builtins(firmness(score_tree(tree("a", "b"), THREE)))
    for span in kept["weights"]:
        del span["stretches"]
    chart = tornado(msgspec.convert(kept, Firmness), "Ant", {})
    assert drawn(chart)["b"] == [(0, pytest.approx(1.5), "Ant")]


def test_weights_that_a_large_tree_leaves_unsearched_are_counted(monkeypatch):
    monkeypatch.setattr(flips, "_SEARCH_VALUES", 1)
    firm = firmness(score_tree(tree("a", "b", aggregate="geometric_mean"), THREE))
    assert (len(firm.weights), firm.untried) == (1, 1)
