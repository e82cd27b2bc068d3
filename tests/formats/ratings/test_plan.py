"""What is guessed of a sheet's items, and what is never guessed of its questions."""

from itertools import product

import numpy as np
import pytest

from agentgauge.rating.library import GAME
from tests.formats.ratings.plans import roles

RATERS, BUILDS = ("Ana", "Ben", "Cy"), ("Oak", "Elm")


def answered(*factors):
    """Every combination of the factors, each with a random answer from 1 to 3."""
    chance = np.random.default_rng(0)
    return [(*row, chance.integers(1, 4)) for row in product(*factors)]


@pytest.mark.parametrize("rubric", [GAME, None])
@pytest.mark.parametrize("items", [(1, 2, 3, 4), ("fog", "rain", "a very long day", "dusk")])
@pytest.mark.parametrize(
    "name", ["task", "Prompt", "clip_id", "Which clip did you watch?", "level", "Situation"]
)
def test_the_item_column_is_found_and_every_row_is_kept(plan_of, name, items, rubric):
    plan = plan_of(f"rater,build,{name},impact", answered(RATERS, BUILDS, items), rubric)
    assert roles(plan)[2] == "item"
    assert [rating.item for rating in plan.ratings] == [str(item) for item in items] * 6


def test_items_are_found_where_each_rater_saw_only_some(plan_of):
    rows = [row for n, row in enumerate(answered(RATERS, BUILDS, "abcdefg")) if n % 3]
    assert roles(plan_of("rater,build,Situation,fun", rows))[2] == "item"


def test_the_trials_of_a_task_are_not_items_of_their_own(plan_of):
    plan = plan_of("rater,build,task,seed,fun", answered(RATERS, BUILDS, "xyz", (1, 2)))
    assert roles(plan) == ["rater", "variant", "item", "run", "question"]
    assert (len(plan.ratings), {rating.item for rating in plan.ratings}) == (36, set("xyz"))


def test_neither_answers_nor_row_numbers_are_taken_for_items(plan_of):
    rows = [
        (n + 100, rater, build, level)
        for n, (rater, build, _, level) in enumerate(answered(RATERS, BUILDS, range(6)))
    ]
    plan = plan_of("row,rater,build,Dialogue", rows)
    assert roles(plan) == ["ignore", "rater", "variant", "question"]
    assert len({(rating.rater, rating.subject) for rating in plan.ratings}) == 36


def test_the_user_can_overrule_an_item(plan_of):
    plan = plan_of("rater,build,Situation,fun", answered(RATERS, BUILDS, "xyz"), Situation="ignore")
    assert (len(plan.ratings), {rating.item for rating in plan.ratings}) == (18, {None})


def test_long_prompts_that_start_alike_stay_apart(plan_of):
    plan = plan_of("rater,prompt,fun", answered(RATERS * 2, ["Tell a tale. " * 40 + end for end in "ab"]))
    items = {rating.item for rating in plan.ratings}
    assert len(items) == 2
    assert all(item.startswith("Tell a tale.") and len(item) <= 120 for item in items)


@pytest.mark.parametrize(
    ("second", "opposed"), [("I got lost", False), ("Toxicity", False), ("latency", False), ("Q2", True)]
)
def test_a_sheet_that_may_have_a_reversed_question_waits_for_the_user(plan_of, second, opposed):
    rows = [(fun, 6 - fun if opposed else 3 + n // 4) for n, fun in enumerate((1, 2, 4, 5, 5, 4, 2, 1))]
    plan = plan_of(f"fun,{second}", rows)
    assert (roles(plan), plan.ratings) == (["undecided"] * 2, ())
    assert f'which way is better for "fun" and "{second}"' in plan.problem.message
    settled = plan_of(f"fun,{second}", rows, **{second: "reversed"})
    assert [criterion.reverse for criterion in settled.rubric.scored] == [False, True]


def test_questions_that_point_one_way_need_no_answer(plan_of):
    plan = plan_of("fun,pace", [(1, 2), (2, 1), (4, 4), (5, 3), (3, 5), (4, "")])
    assert (roles(plan), len(plan.ratings)) == (["question"] * 2, 6)


def test_answers_in_scientific_notation_are_a_question(plan_of):
    plan = plan_of("rater,build,Sly", [("Ana", "Oak", "5E+00"), ("Ben", "Oak", "1.00e+00")])
    assert [answer.level for rating in plan.ratings for answer in rating.answers.values()] == [5, 1]


def test_a_survey_is_read_by_its_wording_and_without_its_bookkeeping(plan_of):
    rows = [
        ("Start Date", "Response Type", "Finished", "Which build did you play?", "The fox - Sly"),
        ('{"ImportId":"id"}',) * 5,
        ("2026-01-05", 0, 1, "Oak", 5),
        ("2026-01-06", 0, 1, "Elm", 1),
    ]
    plan = plan_of("StartDate,Status,Finished,Q1,Q2_1", rows, Q2_1="reversed")
    assert [(criterion.title, criterion.reverse) for criterion in plan.rubric.criteria] == [("Sly", True)]
    assert [rating.variant for rating in plan.ratings] == ["Oak", "Elm"]


def test_a_row_of_averages_is_no_rater(plan_of):
    rows = [("Ana", "Oak", 2), ("Ben", "Oak", 5), ("Average", "Oak", 3.5)]
    rows += [("Ana", "Elm", 1), ("Ben", "Elm", 2), ("Average", "Elm", 1.5)]
    assert [rating.rater.name for rating in plan_of("rater,build,Sly", rows).ratings] == ["Ana", "Ben"] * 2


def test_one_stray_cell_does_not_hide_a_question_of_a_short_sheet(plan_of):
    rows = [(*row, fun, 3) for row, fun in zip(product(RATERS[:2], BUILDS), (4, 1, "#REF!", 5), strict=True)]
    assert 'line 4, column "fun"' in plan_of("rater,build,fun,pace", rows).problem.message
