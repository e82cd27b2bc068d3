import numpy as np
import pytest
from pymcdm.methods import TOPSIS
from pymcdm.normalizations import vector_normalization
from scipy.stats import gmean, hmean, trim_mean

from agentgauge.errors import BadInput
from agentgauge.scoring.trees.aggregators import topsis
from agentgauge.scoring.trees.formula import parse_formula, rename_in_formula
from agentgauge.scoring.verdicts.verdict import judge
from tests.scoring.made import evidence, leaf, named, runs, scores, tree

CAPACITY = [
    {"of": list(members), "value": value}
    for members, value in {"a": 0.1, "b": 0.2, "c": 0.5, "ab": 0.6, "ac": 0.5, "bc": 0.7, "abc": 1}.items()
]


def score_of(a, b, c, weights=(1, 2, 5), **keys):
    children = (leaf(name, weight=weight) for name, weight in zip("abc", weights, strict=True))
    return judge(tree(*children, **keys), evidence(runs("A", a=[a], b=[b], c=[c]))).variants[0].score


@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        ({"aggregate": "weighted_sum"}, 2 + 18 + 20),
        ({"aggregate": "weighted_mean"}, 5),
        ({"aggregate": "geometric_mean"}, gmean([2, 9, 4], weights=[1, 2, 5])),
        ({"aggregate": "harmonic_mean"}, hmean([2, 9, 4], weights=[1, 2, 5])),
        ({"aggregate": "min"}, 2),
        ({"aggregate": "max"}, 9),
        ({"aggregate": "median"}, 4),
        ({"aggregate": "owa", "positions": [3, 1, 0]}, (3 * 9 + 4) / 4),
        ({"aggregate": "choquet", "capacity": CAPACITY}, 2 * 1 + 2 * 0.7 + 5 * 0.2),
        ({"aggregate": "formula", "formula": "b / (a + c)"}, 1.5),
    ],
)
def test_each_aggregator_gives_its_value(keys, expected):
    assert score_of(2, 9, 4, **keys) == pytest.approx(expected)


@pytest.mark.parametrize("name", ["geometric_mean", "harmonic_mean"])
def test_a_child_at_zero_sinks_the_strict_means_unless_it_has_no_weight(name):
    assert score_of(0, 3, 3, aggregate=name) == 0
    assert score_of(0, 3, 3, weights=(0, 1, 1), aggregate=name) == pytest.approx(3)
    assert score_of(-1, 3, 3, aggregate=name) is None


def test_dividing_by_zero_leaves_a_variant_bound_but_without_a_score():
    verdict = judge(
        tree("a", aggregate="formula", formula="1 / a"), evidence(runs("A", a=[0]), runs("B", a=[4]))
    )
    assert scores(verdict) == {"B": 0.25, "A": None}
    assert named(verdict, "A").status == "BOUND"
    assert 'no score for "A"' in verdict.warnings[0]


def test_the_pooled_iqm_trims_all_runs_together():
    a, b = [1, 2, 3, 50, 60], [4, 5, 900]
    verdict = judge(tree("a", "b", aggregate="pooled_iqm"), evidence(runs("A", a=a, b=b), runs("B", a=a)))
    assert scores(verdict) == {"A": pytest.approx(trim_mean(a + b, 0.25)), "B": None}


@pytest.mark.filterwarnings("ignore:Alternatives with indices")
def test_topsis_agrees_with_pymcdm():
    chance = np.random.default_rng(4)
    for _ in range(50):
        matrix = chance.uniform(0.01, 50, chance.integers(2, 9, size=2))
        weights = chance.dirichlet(np.ones(matrix.shape[1]))
        expected = TOPSIS(vector_normalization)(matrix, weights, np.ones(len(weights)))
        assert topsis(matrix, weights, matrix) == pytest.approx(expected)


def test_topsis_ignores_a_child_that_is_zero_everywhere_and_a_variant_that_lacks_one():
    data = evidence(
        runs("A", a=[1], b=[0]), runs("B", a=[2], b=[0]), runs("C", a=[5], b=[0]), runs("D", a=[99])
    )
    verdict = judge(tree("a", "b", aggregate="topsis"), data)
    assert scores(verdict) == {"C": 1, "B": pytest.approx(0.25), "A": 0, "D": None}
    assert "relative" in verdict.warnings[0]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("1 + 2 * x - 8 / 4 / 2", 6),
        ("-x ^ 2 + 2 ** 3 ** 2", 503),
        ("2 ^ -1 * x", 1.5),
        ("max(1, x, 2) + min(x, 1e-1) + sqrt(abs(-4)) + log(exp(x))", 8.1),
        ('return * "hit rate" + `hit rate` + доверие', 9),
    ],
)
def test_a_formula_is_ordinary_arithmetic(text, expected):
    children = {"x": 3.0, "return": 3.0, "hit rate": 2.0, "доверие": 1.0}
    assert parse_formula(text).value({k: np.array(v) for k, v in children.items()}) == pytest.approx(expected)


@pytest.mark.parametrize(
    "text", ["x.real", "x[0]", "open(x)", "x if x else 1", "x +", "(x", "abs(x, x)", "(" * 999 + "x"]
)
def test_a_formula_is_nothing_else(text):
    with pytest.raises(BadInput, match="formula"):
        parse_formula(text)


def test_renaming_a_child_touches_only_its_name():
    renamed = rename_in_formula("max(max, maxim) + 'max'", "max", 'top "1"')
    assert parse_formula(renamed).names == ['top "1"', "maxim", 'top "1"']
