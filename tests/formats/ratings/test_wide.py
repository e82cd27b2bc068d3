"""One row that rates several variants."""

import pytest

from tests.formats.ratings.plans import scored

ROWS = [(5, 1, 4, 2), (4, 2, 5, 1)]


def levels(plan):
    assert plan.problem is None
    return [(r.variant, *(answer.level for answer in r.answers.values())) for r in plan.ratings]


@pytest.mark.parametrize(
    ("pattern", "first", "second"),
    [
        ("{v}: {q}", "Build A", "Build B"),
        ("{q} [{v}]", "Version 1.2", "Version 1.3"),
        ("{v} [{q}]", "Prototype Fox", "Prototype Owl"),
        ("How {q} was {v}? (1-5)", "Build 7", "Build 8"),
        ("How {q} was {v}?", "Bot A", "Bot B"),
        ("{v} - {q}", "Old AI", "New AI"),
        ("{q} ({v})", "A", "B"),
        ("{q}_{v}", "v1", "v2"),
        ("{v}: {q}", "A", "B"),
        ("{v} - {q}", "Mk-2", "Heron"),
        ("{q} (1-5) - {v}", "mk-2", "mk-3"),
        ("{q}_{v}", "control", "tuned"),
        ("{v} {q} (1-5)", "Reply A", "Reply B"),
        ("{v}: How {q} was it?", "Fox", "Owl"),
        ("Say how {q} each build was [{v}]", "Fox", "Owl"),
    ],
)
def test_variants_in_the_headings_get_a_rating_each_by_the_same_rater(plan_of, pattern, first, second):
    plan = plan_of([pattern.format(v=v, q=q) for q in ("sly", "quick") for v in (first, second)], ROWS)
    assert levels(plan) == [(first, 5, 4), (second, 1, 2), (first, 4, 5), (second, 2, 1)]
    a, b, c, d = (rating.rater for rating in plan.ratings)
    assert a == b != c == d


def test_the_parts_of_a_named_build_are_no_variants(plan_of):
    plan = plan_of("Build,Bot 1 was sly,Bot 2 was sly", [("Fox", 5, 1), ("Owl", 2, 4)])
    assert levels(plan) == [("Fox", 5, 1), ("Owl", 2, 4)]


@pytest.mark.parametrize("pattern", ["Sly [{}]", "How sly was {}?"])
def test_a_preference_names_the_builds_but_is_not_the_variant(plan_of, pattern):
    header = [*map(pattern.format, ("Fox", "Owl")), "Which version did you like best?", "Music (1-5)"]
    plan = plan_of(header, [(5, 1, "Fox", 2), (3, 4, "Owl", 5)])
    assert levels(plan) == [("Fox", 5), ("Owl", 1), ("Fox", 3), ("Owl", 4)]


@pytest.mark.parametrize(
    ("header", "rows"),
    [
        ("First build,Sly,Second build,Sly", [("Fox", 5, "Owl", 1), ("Owl", 2, "Fox", 4)]),
        ("Build 1,Sly?,Build 2,And that one?", [("Fox", 5, "Owl", 1), ("Owl", 2, "Fox", 4)]),
        ("Build 1,Build 2,Sly 1,Sly 2", [("Fox", "Owl", 5, 1), ("Owl", "Fox", 2, 4)]),
        ("Build,Sly,Build,Sly", [("Fox", 5, "Owl", 1), ("Owl", 2, "Fox", 4)]),
        ("Which build did you play first?,Sly,Sly2", [("Fox", 5, 1), ("Owl", 2, 4)]),
        (
            "Which build did you try first?,How sly was the first build?,How sly was the second build?",
            [("Fox", 5, 1), ("Owl", 2, 4)],
        ),
        ("Build,Sly,Sly", [("Fox", 5, ""), ("Owl", "", 1), ("Owl", "", 2), ("Fox", 4, "")]),
    ],
)
def test_repeated_questions_go_to_the_variant_that_the_row_names(plan_of, header, rows):
    assert levels(plan_of(header, rows)) == [("Fox", 5), ("Owl", 1), ("Owl", 2), ("Fox", 4)]


@pytest.mark.parametrize(
    "header",
    [
        "Rate [Enemy AI],Rate [Companion AI],Rate [Build variety],Rate [Build speed]",
        "Calm_1,Calm_2,Dread_1,Dread_2",
        "Level 1 - Fun,Level 1 - Wit,Level 2 - Fun,Level 2 - Wit",
        "I felt sly,I felt quick,They were sly,They were quick",
        "Q1_A,Q1_B,Q2_A,Q2_B",
        "Foxes [sly],Foxes [quick],Owls [sly],Owls [quick]",
        "Sly (level 1),Sly (level 2),Sly,Quick",
    ],
)
def test_other_grids_stay_as_they_are(plan_of, header):
    plan = plan_of(header, ROWS)
    assert (len(scored(plan)), len(plan.ratings)) == (4, 2)


def test_two_labels_that_take_three_questions_in_turn_are_variants(plan_of):
    plan = plan_of(
        "fox_sly,fox_quick,fox_bold,owl_sly,owl_quick,owl_bold", [(5, 1, 5, 1, 5, 1), (1, 5, 1, 5, 1, 5)]
    )
    assert [rating.variant for rating in plan.ratings] == ["fox", "owl"] * 2


def test_labels_that_may_as_well_be_the_questions_are_pointed_out(plan_of, warnings):
    assert len(plan_of("fox_sly,fox_quick,owl_sly,owl_quick", ROWS).ratings) == 2
    assert "the answers are pooled" in warnings[0]


def test_headings_that_the_user_gave_a_role_stay_whole(plan_of):
    assert len(scored(plan_of("old_sly,old_quick,new_sly,new_quick", ROWS, old_sly="question"))) == 4


def test_repeats_that_name_no_variant_are_pointed_out(plan_of, warnings):
    plan_of("Sly,Sly,Quick,Quick", ROWS)
    assert 'asks "Sly" more than once' in warnings[0]
