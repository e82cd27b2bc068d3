import pytest
from hypothesis import given
from hypothesis import strategies as st

from agentgauge.rating.library import GAME, PLAYER
from agentgauge.rating.samples import rating_samples
from agentgauge.rating.scores import variant_score
from tests.rating.makers import question, rated, rubric_of, verdict_on


def test_the_supermarket_scene_scores_as_published():
    score = variant_score(GAME.for_game_type("role"), [rated("Ana", [1, 2, 2, 3, 3])])
    assert score.e == 8.5
    assert GAME.e_range == pytest.approx((3.9, 11.7))
    assert score.place == pytest.approx((8.5 - 3.9) / 7.8)


@pytest.mark.parametrize(
    ("game_type", "e"), [("rts", 5.8), ("global_simulation", 7.7), ("local_simulation", 4.7), ("sim", 4.0)]
)
def test_each_game_type_has_its_own_weights(game_type, e):
    rubric = GAME.for_game_type(game_type)
    assert variant_score(rubric, [rated("Ana", [1, 2, 2, 3, 3])]).e == pytest.approx(e)
    assert rubric.game_type.key == game_type
    assert not rubric.weighs_like(GAME)


def test_a_question_that_becomes_free_text_leaves_the_game_type_as_it_was():
    first, *others = GAME.criteria
    rubric = GAME.model_copy(update={"criteria": (first.model_copy(update={"scale": None}), *others)})
    assert rubric.game_type.key == "role"


def test_edited_weights_belong_to_no_game_type():
    assert GAME.with_weights({"impact": 0.3}).game_type is None


def test_a_rater_of_many_characters_counts_once():
    ratings = [
        rated("Ana", [3] * 5, character="Guard"),
        rated("Ana", [3] * 5, character="Cook"),
        rated("Ana", [1] * 5, character="Thief", run="1"),
        rated("Ana", [2] * 5, character="Thief", run="2"),
        rated("Ben", [1] * 5),
    ]
    assert variant_score(GAME, ratings).values["impact"] == pytest.approx((2.5 + 1) / 2)


def test_cannot_judge_is_missing_rather_than_low():
    score = variant_score(GAME, [rated("Ana", [None, 3, 3, 3, 3]), rated("Ben", [3] * 5)])
    assert score.place == 1


def test_a_criterion_that_nobody_could_judge_leaves_only_bounds():
    ratings = [rated("Ana", [None, 2, 2, 3, 3])]
    score = variant_score(GAME, ratings)
    assert (score.e, score.place, score.missing) == (None, None, ("impact",))
    assert score.bounds == pytest.approx((8.5, 10.1))
    assert variant_score(GAME.with_weights({"impact": 0}), ratings).e == pytest.approx(7.7)
    assert "rating.game.E" not in {s.metric.name for s in rating_samples(GAME, ratings)}


def test_reversed_questions_are_turned_before_they_join_a_subscale():
    score = variant_score(PLAYER, [rated("Ana", [5, 1, 4, 4, 2, None], rubric=PLAYER)])
    assert score.subscales == {"Body expression": 5, "Facial expression": 3}


def test_reversal_respects_a_scale_that_starts_at_zero():
    rubric = rubric_of(question("Lag", lowest=0, reverse=True))
    assert variant_score(rubric, [rated("Ana", [1], rubric=rubric)]).place == 0.75


@pytest.mark.parametrize(
    ("labels", "value"),
    [
        (("Weak", "Fine", "Strong"), 3),
        (("Awful", "Poor", "Fair", "Good", "Superb"), 4),
        (("Worst", "", "", "", "", "", "Best"), 7),
        (("Good", "Fair", "Poor"), 1),
        (("Good", "", "", "", "Poor"), 1),
    ],
)
def test_an_answer_outlives_a_change_of_scale(labels, value):
    before = rubric_of(question("Pace", ("Poor", "Fair", "Good")))
    rating = rated("Ana", [3], rubric=before)
    assert variant_score(rubric_of(question("Pace", labels)), [rating]).e == value
    assert rating.answers["pace"].label == "Good (3)"


@pytest.mark.parametrize(
    ("before", "after", "values"),
    [
        ("Low Medium High", "None Low Medium", [2, 3, 3]),
        ("Bad Medium Good", "Bad Good Great", [1, 1.5, 2]),
        ("Never Rarely Sometimes Often Always", "Rarely Sometimes Often", [1, 1, 2, 3, 3]),
        ("1 2 3 4 5", "1 2 3", [1, 1.5, 2, 2.5, 3]),
    ],
)
def test_an_answer_follows_its_label_and_the_others_keep_their_order(before, after, values):
    old, new = (rubric_of(question("Pace", tuple(labels.split()))) for labels in (before, after))
    ratings = [rated("Ana", [level], rubric=old) for level in old.scales["pace"].levels]
    assert [variant_score(new, [rating]).e for rating in ratings] == values


def test_a_removed_criterion_still_reaches_trees():
    before = rubric_of(question("Pace"), question("Humour"))
    samples = rating_samples(rubric_of(question("Pace")), [rated("Ana", [2, 5], rubric=before)])
    values = {s.metric.name: s.reduction.table[0, 0] for s in samples}
    assert values == {"rating.feel.pace": 2, "rating.feel.humour": 5, "rating.feel.E": 2}


def test_raters_are_paired_units_and_characters_their_agents():
    ratings = [
        rated("Ana", [1] * 5, character="Guard"),
        rated("Ana", [3] * 5, character="Cook"),
        rated("Ana", [2] * 5, variant="B"),
    ]
    a, b = (s for s in rating_samples(GAME, ratings) if s.metric.name == "rating.game.E")
    assert (a.unit.kind, a.unit.variant, b.unit.variant) == ("rater", "A", "B")
    assert a.unit.pairing == b.unit.pairing is not None
    assert dict(zip(a.reduction.agents, a.reduction.table[:, 0], strict=True)) == {"Guard": 3.9, "Cook": 11.7}


answers = st.lists(st.sampled_from([1, 2, 3, None]), min_size=5, max_size=5)


forms = st.tuples(
    st.sampled_from("abc"), st.sampled_from([None, "x", "y"]), st.sampled_from([None, "1", "2"])
)


@given(st.dictionaries(forms, answers))
def test_the_verdicts_score_is_the_variants_e_whatever_is_missing(forms):
    ratings = [rated(name, levels, character=who, item=item) for (name, who, item), levels in forms.items()]
    (variant,) = verdict_on(ratings, variants=("A",)).variants
    assert variant.score == pytest.approx(variant_score(GAME, ratings).e)
