import pytest

from agentgauge.errors import BadInput
from agentgauge.rating.answers import Answer, check_answer
from agentgauge.rating.checks import checked
from agentgauge.rating.library import BUILT_IN, GAME
from agentgauge.rating.rubric import Rubric
from tests.rating.makers import question, rubric_of


@pytest.mark.parametrize("rubric", BUILT_IN.values(), ids=BUILT_IN)
def test_the_built_in_rubrics_pass_their_own_checks(rubric):
    assert checked(rubric) == rubric


def test_keys_are_made_from_titles_and_never_repeat():
    rubric = rubric_of(
        question("Доверие %"),
        question("Pace"),
        question("Pace!"),
        question("???"),
        question("Mood", subscale="Mood"),
        question("The guards noticed me exactly when I would have expected them to"),
    )
    assert list(rubric.weights) == [
        "доверие",
        "pace",
        "pace_2",
        "question",
        "mood_2",
        "the_guards_noticed_me_exactly_when_i",
    ]


def test_a_new_question_does_not_take_a_removed_ones_key():
    rubric = Rubric.model_validate({"name": "Feel", "criteria": [question("Pace")]})
    assert checked(rubric, retired={"pace"}).criteria[0].key == "pace_2"


@pytest.mark.parametrize(
    ("criteria", "field", "words"),
    [
        ([question("Pace", ["Only"])], "criteria.0.scale.labels", "1 level. Give 2 to 101"),
        ([question("Pace", ["Poor", *[""] * 100, "Great"])], "criteria.0.scale.labels", "102 levels"),
        ([question("Pace", ["", "Mid", "Top"])], "criteria.0.scale.labels", "lowest and the highest"),
        ([question("Pace", ["Good", "GOOD"])], "criteria.0.scale.labels", '2 levels are labelled "good"'),
        ([question("Pace"), question("Fun", weight=1.5)], "criteria.1.weight", 'Criterion 2, "Fun"'),
        ([question("Pace", weight=float("nan"))], "criteria.0.weight", "between 0 and 1"),
        ([question("Pace", weight=0)], "criteria", "Every weight is 0"),
        ([question("Pace", key="a.b")], "criteria.0.key", "no spaces or dots"),
        ([question("Pace", key="E")], "criteria.0.key", "the total score"),
        ([question("Pace", key="k"), question("Fun", key="k")], "criteria.1.key", "criterion 1 and"),
        ([question(" ")], "criteria.0.title", "is empty"),
        ([{"title": "Anything else?"}], "criteria", "at least one criterion with a scale"),
    ],
)
def test_an_unusable_rubric_is_refused_by_place_and_cause(criteria, field, words):
    with pytest.raises(BadInput, match=words) as refusal:
        rubric_of(*criteria)
    assert refusal.value.field == field


def test_a_mistyped_criterion_or_game_type_gets_a_hint():
    with pytest.raises(BadInput, match='Did you mean "impact"'):
        GAME.with_weights({"impcat": 1})
    with pytest.raises(BadInput, match='Choose "rts"'):
        GAME.for_game_type("shooter")


@pytest.mark.parametrize(
    ("answer", "words"),
    [
        (Answer(GAME.criteria[0], 2, lines=("line 4",)), "not a journal line"),
        (Answer(GAME.criteria[0], 2, note="x" * 5001), "the limit is 5,000"),
        (Answer(GAME.criteria[0], 2, note="\ud83d"), "half a character"),
    ],
)
def test_an_impossible_answer_is_refused(answer, words):
    with pytest.raises(BadInput, match=words):
        check_answer(answer)
