from itertools import combinations

import numpy as np
import pytest

from agentgauge.errors import BadInput
from agentgauge.scoring.weights.pairwise import PairwiseAnswer, prioritise


def answers_from(names, times):
    return [PairwiseAnswer(*pair, each) for pair, each in zip(combinations(names, 2), times, strict=True)]


def consistent_answers(weights):
    return [PairwiseAnswer(a, b, weights[a] / weights[b]) for a, b in combinations(weights, 2)]


def test_saatys_drinks_get_their_published_weights():
    """From Saaty (2008), doi:10.1504/IJSSCI.2008.017590."""
    drinks = ["coffee", "wine", "tea", "beer", "soda", "milk", "water"]
    rows = [
        [9, 5, 2, 1, 1, 1 / 2],
        [1 / 3, 1 / 9, 1 / 9, 1 / 9, 1 / 9],
        [1 / 3, 1 / 4, 1 / 3, 1 / 9],
        [1 / 2, 1, 1 / 3],
        [2, 1 / 2],
        [1 / 3],
    ]
    found = prioritise(drinks, answers_from(drinks, [times for row in rows for times in row]))
    published = [0.177, 0.019, 0.042, 0.116, 0.190, 0.129, 0.327]
    assert list(found.weights.values()) == pytest.approx(published, abs=1e-3)
    assert found.consistency_ratio == pytest.approx(0.022, abs=1e-3)
    assert found.consistent


def test_answers_that_agree_give_back_their_weights_and_no_doubt():
    weights = {"a": 0.5, "b": 0.25, "c": 0.15, "d": 0.1}
    found = prioritise(list(weights), consistent_answers(weights))
    assert found.weights == pytest.approx(weights)
    assert (found.consistency_ratio, found.most_inconsistent) == (0, [])


def test_one_reversed_answer_is_pointed_at_with_what_the_others_imply():
    random = np.random.default_rng(4)
    for size in range(4, 10):
        weights = {f"n{i}": weight for i, weight in enumerate(random.uniform(1, 8, size))}
        answers = consistent_answers(weights)
        right = max(answers, key=lambda answer: abs(np.log(answer.times)))
        wrong = PairwiseAnswer(right.first, right.second, 1 / right.times)
        (doubt,) = prioritise(list(weights), [wrong if a is right else a for a in answers]).most_inconsistent
        assert (doubt.answer, doubt.implied) == (wrong, pytest.approx(right.times))


def test_three_answers_in_a_circle_are_equally_to_blame():
    found = prioritise(
        "abc", [PairwiseAnswer("a", "b", 3), PairwiseAnswer("b", "c", 3), PairwiseAnswer("c", "a", 3)]
    )
    assert not found.consistent
    assert len(found.most_inconsistent) == 3


def test_a_chain_of_answers_is_enough_but_cannot_be_checked():
    found = prioritise("abc", [PairwiseAnswer("a", "b", 2), PairwiseAnswer("c", "b", 1 / 3)])
    assert found.weights == pytest.approx({"a": 0.6, "b": 0.3, "c": 0.1})
    assert found.consistency_ratio is None


def test_random_answers_have_a_ratio_near_one_even_with_pairs_unanswered():
    random, names = np.random.default_rng(1), "abcde"
    steps = [*range(1, 10), *(1 / step for step in range(2, 10))]
    for kept in (10, 8):
        trials = (answers_from(names, random.choice(steps, 10))[:kept] for _ in range(150))
        assert np.mean([prioritise(names, t).consistency_ratio for t in trials]) == pytest.approx(1, abs=0.2)


@pytest.mark.parametrize(
    ("answers", "message"),
    [
        ([("a", "b", 2)], 'No answer links "c" to "a"'),
        ([("a", "b", 2), ("b", "a", 2)], "compared twice"),
        ([("a", "a", 2)], "one and the same"),
        ([("a", "z", 2)], 'no child "z"'),
        *(([("a", "b", times)], "from 1/9 to 9") for times in (0, -3, 10, float("nan"))),
    ],
)
def test_unusable_answers_are_refused(answers, message):
    with pytest.raises(BadInput, match=message):
        prioritise("abc", [PairwiseAnswer(*answer) for answer in answers])
