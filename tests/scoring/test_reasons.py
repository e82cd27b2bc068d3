from dataclasses import replace

import numpy as np
import pytest
from msgspec import structs

from agentgauge.scoring.scores.scored import score_tree
from agentgauge.scoring.scores.shapley import split_gap
from agentgauge.scoring.trees.files import reweigh
from agentgauge.scoring.verdicts.firmness import firmness
from agentgauge.scoring.verdicts.verdict import judge
from tests.scoring.made import evidence, group, leaf, runs, tree


def random_evidence(seed, metrics, variants="ABC"):
    chance = np.random.default_rng(seed)
    return evidence(*(runs(name, **{m: chance.uniform(1, 9, 3) for m in metrics}) for name in variants))


def parts(made, data):
    return {part.leaf: part.part for part in split_gap(score_tree(made, data), "A", "B").parts}


def test_the_headline_gives_the_main_reason_in_its_own_unit():
    made = tree(leaf("Stalls", scale={"worst": 5, "best": 0}), leaf("y", scale={"worst": 0, "best": 9}))
    samples = runs("v1", Stalls=[0.3, 0.4, 0.5], y=[1, 1, 1]) + runs(
        "v2", Stalls=[3.0, 3.1, 3.2], y=[2, 2, 2]
    )
    data = evidence([structs.replace(s, metric=replace(s.metric, unit="an hour")) for s in samples])
    assert judge(made, data).headline == (
        "v1 is better than v2, and that is unlikely to be noise. Mostly: Stalls is 0.4 an hour, against 3.1."
    )


def test_a_linear_gap_splits_by_the_weights_on_each_path():
    made = tree(
        group("G", "a", leaf("b", weight=3), weight=2), leaf("c", weight=-1), aggregate="weighted_sum"
    )
    data = evidence(runs("A", a=[5], b=[1], c=[4]), runs("B", a=[1], b=[2], c=[1]))
    assert parts(made, data) == pytest.approx({"a": 2, "b": -1.5, "c": -3})


def test_a_product_splits_by_shapleys_rule():
    made = tree("a", "b", "c", aggregate="formula", formula="a * b + c")
    data = evidence(runs("A", a=[3], b=[5], c=[7]), runs("B", a=[1], b=[1], c=[7]))
    assert parts(made, data) == pytest.approx({"a": 2 * 3, "b": 4 * 2, "c": 0})


@pytest.mark.parametrize("aggregate", ["min", "median", "geometric_mean", "topsis", "pooled_iqm"])
@pytest.mark.parametrize("metrics", ["abc", "abcdefghi"])
def test_the_parts_add_up_to_the_gap(aggregate, metrics):
    made = tree(group("Inner", *metrics[:2], aggregate="max"), *metrics[2:], aggregate=aggregate)
    gap = split_gap(score_tree(made, random_evidence(1, metrics)), "A", "B")
    assert sum(part.part for part in gap.parts) == pytest.approx(gap.gap)
    assert gap.exact == (len(metrics) == 3)


@pytest.mark.parametrize("aggregate", ["weighted_mean", "weighted_sum", "geometric_mean", "topsis"])
def test_the_lead_changes_hands_just_past_each_flip_point_and_nowhere_nearer(aggregate):
    made = tree(group("G", "a", leaf("b", weight=2)), "c", leaf("d", weight=0.5), aggregate=aggregate)
    flips = 0
    for seed in range(3):
        data = random_evidence(seed, "abcd")

        def leader(node, weight, data=data):
            scored = score_tree(reweigh(made, {node: weight}), data)
            return scored.variants[scored.ranking[0]]

        for span in firmness(score_tree(made, data)).weights:
            now = leader(span.node, span.weight)
            for flip, far in ((span.lower, 0.001), (span.higher, 100)):
                change = (flip.weight if flip else far) - span.weight
                assert {leader(span.node, span.weight + share * change) for share in (0.5, 0.999)} == {now}
                if flip:
                    assert leader(span.node, span.weight + 1.001 * change) == flip.winner != now
                    flips += 1
    assert flips >= 5


def test_wobbling_weights_split_the_wins_of_a_trade_off_and_give_none_to_the_dominated():
    data = evidence(runs("A", a=[9], b=[1]), runs("B", a=[1], b=[8.9]), runs("C", a=[8], b=[1]))
    firm = judge(tree("a", "b"), data).firmness
    assert firm.wins == pytest.approx({"A": 0.51, "B": 0.49, "C": 0}, abs=0.05)
    assert firm.dominated == {"C": "A"}


def test_on_a_subtracted_leaf_less_is_what_dominates():
    made = tree("gain", leaf("cost", weight=-1), aggregate="weighted_sum")
    data = evidence(runs("A", gain=[5], cost=[1]), runs("B", gain=[5], cost=[2]))
    assert judge(made, data).firmness.dominated == {"B": "A"}
