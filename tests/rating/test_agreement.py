from itertools import permutations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agentgauge.rating.agreement import agreement, disputes, ordinal_alpha, shared_items
from agentgauge.rating.library import GAME
from tests.rating.makers import rated


def units_of(*coders):
    """Each coder is a line of digits, with a dot where a unit was not rated."""
    return [[int(digit) for digit in unit if digit != "."] for unit in zip(*coders, strict=True)]


def test_alpha_meets_the_example_in_krippendorffs_2011_note():
    units = units_of("123321412...", "1233224125.3", ".3332342251.", "12332441251.")
    assert ordinal_alpha(units) == pytest.approx(0.815, abs=5e-4)


@given(st.lists(st.lists(st.integers(1, 5), max_size=4), max_size=6))
def test_ordinal_alpha_equals_the_sum_over_pairs(units):
    units = [unit for unit in units if len(unit) > 1]
    pool = [value for unit in units for value in unit]

    def distance(a, b):
        between = sum(min(a, b) <= value <= max(a, b) for value in pool)
        return (between - (pool.count(a) + pool.count(b)) / 2) ** 2

    def disagreement(values):
        return sum(distance(a, b) for a, b in permutations(values, 2)) / (len(values) - 1)

    expected = 1 - sum(map(disagreement, units)) / disagreement(pool) if len(set(pool)) > 1 else None
    assert ordinal_alpha(units) == pytest.approx(expected)


@pytest.mark.parametrize(
    "other", [{"variant": "B"}, {"character": "Guard"}, {"run": "7"}, {"player": True}], ids=str
)
def test_agreement_is_not_measurable_unless_two_judges_rated_the_same_thing(other):
    items = shared_items(GAME, [rated("Ana", [1, 2, 3, 1, 2]), rated("Ben", [1, 2, 3, 1, 2], **other)])
    assert (agreement(items).reading, agreement(items).alpha) == ("not measurable", None)


def test_identical_answers_are_unanimous_even_where_alpha_has_no_value():
    found = agreement(shared_items(GAME, [rated("Ana", [2] * 5), rated("Ben", [2] * 5)]))
    assert (found.reading, found.alpha, found.same) == ("unanimous", None, 1)


def test_opposite_answers_agree_less_than_chance():
    found = agreement(shared_items(GAME, [rated("Ana", [1, 3, 1, 3, 2]), rated("Ben", [3, 1, 3, 1, 2])]))
    assert (found.reading, found.same) == ("low", 0.2)
    assert found.alpha < 0


def test_the_widest_dispute_comes_first_and_cannot_judge_disputes_nothing():
    ratings = [rated("Ana", [2, 1, 2, None, 3]), rated("Ben", [3, 3, 2, 1, 3]), rated("Cy", [2, 2, 2, 1, 3])]
    first, second = disputes(shared_items(GAME, ratings))
    assert (first.criterion.key, second.criterion.key) == ("knowledge", "impact")
    assert [rating.rater.name for rating in first.ratings] == ["Ben", "Cy", "Ana"]
    assert first.spread == pytest.approx((1 + 0.5 + 0.5) / 3)
