import numpy as np
import pytest

from tests.formats.ratings.plans import by_row, roles

SLY = (1, 5, 4, 2)


@pytest.mark.parametrize(
    ("heading", "role"),
    [
        ("Foxes (1-5; lower scores are better)", "reversed"),
        ("Foxes (higher = worse)", "reversed"),
        ("Difficulty (higher is better)", "question"),
        ("Foxes (rev.)", "undecided"),
        ("Foxes (1 = great, 5 = meh)", "undecided"),
        ("Foxes (1 = gripping, 5 = dull)", "undecided"),
        ("The foxes were cheating", "undecided"),
        ("The foxes were unresponsive", "undecided"),
        ("Clumsy - Natural", "question"),
        ("Rate the foxes [not sly / sly]", "question"),
        ("Natural - Clumsy", "undecided"),
        ("Bugs - Combat", "undecided"),
        ("SUS_04", "undecided"),
        ("Grid position", "undecided"),
        ("The foxes were understandable", "question"),
        ("Foxes (1 = hated them, 5 = loved them)", "question"),
    ],
)
def test_a_stated_direction_is_followed_and_a_hinted_one_is_asked_about(plan_of, heading, role):
    assert roles(plan_of(["rater", heading], by_row("kmno", SLY))) == ["rater", role]


def answers(signs, rows, noise):
    """Answers from 1 to 5 that follow one opinion in each row, or run against it where the sign is -1."""
    random = np.random.default_rng(3)
    levels = 3 + np.outer(random.normal(size=rows), signs) + random.normal(0, noise, (rows, len(signs)))
    return levels.round().clip(1, 5).astype(int).tolist()


def suspects(plan):
    return [column.name for column in plan.columns if column.suspect]


def test_two_opposed_blocks_of_questions_are_asked_about(plan_of):
    plan = plan_of(list("klmnopqrst"), answers([1, -1] * 5, 30, 1.5))
    assert suspects(plan) == list("lnprt")


def test_unrelated_questions_are_no_opposed_blocks(plan_of):
    assert suspects(plan_of(list("klmnopqrst"), answers([0] * 10, 30, 1.5))) == []


def test_one_plain_pair_of_opposites_speaks_for_the_others(plan_of):
    plan = plan_of("dull - exciting,clumsy - nimble,robotic - alive", by_row(SLY, SLY, SLY))
    assert roles(plan) == ["question"] * 3


@pytest.mark.parametrize(
    ("other", "heading", "sign", "rows", "is_asked"),
    [
        ("I had fun", "I never wanted it to end", 1, 30, False),
        ("I had fun", "I never wanted it to end", 1, 8, True),
        ("I had fun", "I never knew where to go", 0, 30, True),
        ("I had fun", "I never knew where to go", -1, 30, True),
        ("I had fun", "I wanted it to end (R)", 1, 30, True),
        ("It wore me out", "I never knew where to go", 1, 30, True),
    ],
)
def test_a_complaints_words_give_way_only_to_many_answers_that_run_with_praise(
    plan_of, other, heading, sign, rows, is_asked
):
    plan = plan_of([other, "Time dragged or flew", heading], answers([1, 1, sign], rows, 0.5))
    assert (heading in suspects(plan)) == is_asked
