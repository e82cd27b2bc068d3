"""What is not scored unasked, and that the user hears of it."""

import pytest

from agentgauge.rating.library import GAME
from tests.formats.ratings.plans import by_row, scored

SLY = (1, 5, 4, 2)


@pytest.mark.parametrize(
    "heading",
    [
        "age",
        "How old are you?",
        "Experience",
        "chessexp",
        "Gaming experience (1-5)",
        "How much experience do you have with stealth games?",
        "How often do you play video games? (1 = never, 5 = daily)",
        "How familiar are you with the genre?",
        "I play puzzle games regularly",
        "Rate your own skill",
        "Hours per week",
        "About you [years of play]",
        "round",
        "deaths",
        "How many times did you restart?",
        "Attention check: choose 4",
        "I would call myself a strategist",
        "How rested do you feel? (1-5)",
        "Do you usually finish what you start?",
        "I enjoy puzzle games",
        "Previous headset use",
        "I confirm that I am over 18",
        "Pick 2 for this question",
        "Booth number",
        "Chapter reached",
        "Where did you hear of us?",
    ],
)
def test_a_background_question_is_named_and_scored_only_if_asked(plan_of, warnings, heading):
    rows = by_row((2, 1, 5, 3), SLY)
    assert scored(plan_of([heading, "sly"], rows)) == ["sly"]
    (warning,) = warnings
    assert "not scored" in warning
    assert heading in warning
    assert len(scored(plan_of([heading, "sly"], rows, **{heading: "question"}))) == 2


@pytest.mark.parametrize(
    "heading",
    [
        "How was your experience?",
        "Overall experience",
        "Rate your experience with the fox",
        "How often did the fox surprise you?",
        "How often would you play this?",
        "skill",
        "How was your gaming experience?",
        "Rate your teammate skill",
        "The number of foxes felt right",
        "score",
        "Level of detail",
        "The foxes acted their age",
        "Player experience (1-5)",
        "In general, how did you like the foxes?",
        "How satisfied are you?",
        "What did you think of the foxes?",
        "I usually knew where to go",
        "How engaged are you with the story?",
        "I would play more games like this",
    ],
)
def test_a_judgement_in_similar_words_is_scored(plan_of, heading):
    assert scored(plan_of([heading, "sly"], by_row((2, 1, 5, 3), SLY))) == [heading, "sly"]


def test_what_never_changes_between_a_raters_variants_is_not_scored(plan_of, warnings):
    rows = by_row("AABBCC", ["Oak", "Elm"] * 3, (5, 5, 1, 1, 3, 3), (1, 2, 4, 4, 5, 3))
    assert scored(plan_of("rater,build,zeal,sly", rows)) == ["sly"]
    assert 'every variant the same answer: "zeal"' in warnings[0]
    assert scored(plan_of("rater,build,zeal", [row[:3] for row in rows])) == ["zeal"]


def test_background_answers_say_nothing_of_a_questions_ends(plan_of):
    assert '"sly"' in plan_of("experience,sly", by_row(SLY, (2, 3, 4, 4))).problem.message


def test_every_column_of_answers_that_is_left_out_is_named(plan_of, warnings):
    rows = by_row(SLY, (12, 3, 19, 7), ("yes", "no") * 2, ("gaie", "sombre") * 2, (1500, 900, 20, 340))
    assert scored(plan_of("sly,score,again,humeur,gold", rows)) == ["sly"]
    assert all(f'"{name}"' in " ".join(warnings) for name in ("score", "again", "humeur", "gold"))
    plan_of("impact,sly", by_row((1, 2, 3, 1), SLY), GAME)
    assert 'the rubric has no such question: "sly"' in warnings[0]


@pytest.mark.parametrize(
    ("heading", "role"),
    [
        ("Final place", "ignore"),
        ("Number of times I was seen", "ignore"),
        ("Number of foxes seemed right", "question"),
    ],
)
def test_a_count_is_a_record_but_a_sentence_about_one_is_a_question(plan_of, heading, role):
    assert plan_of(["sly", heading], [(1, 1), (5, 5), (3, 2)]).columns[1].role == role
