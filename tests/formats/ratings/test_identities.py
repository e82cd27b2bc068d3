"""Which column is the variant, the rater or the item, and which rows are nobody's."""

import pytest

from agentgauge.formats.ratings.sheets import download_names
from tests.formats.ratings.plans import by_row, roles

SLY = (1, 5, 4, 2, 3, 5)
BUILDS = ("Fox", "Owl") * 3


@pytest.mark.parametrize(
    ("heading", "cells"),
    [
        ("App version", (1, 2) * 3),
        ("Build no.", (3, 4) * 3),
        ("Choose the prototype that you tried", BUILDS),
        ("Bot type", BUILDS),
        ("Companion AI", BUILDS),
        ("Who did you play against?", BUILDS),
    ],
)
def test_the_variant_is_found_by_its_heading_and_its_cells(plan_of, heading, cells):
    assert roles(plan_of([heading, "sly"], by_row(cells, SLY))) == ["variant", "question"]


@pytest.mark.parametrize("heading", ["Companion AI", "Rate this version", "Overall build", "Prototype (1-5)"])
def test_marks_under_such_a_heading_are_a_question(plan_of, heading):
    assert roles(plan_of([heading, "sly"], by_row(SLY, SLY))) == ["question"] * 2


def test_the_raters_own_equipment_is_not_the_variant(plan_of):
    header = ["What version of Android do you have?", "Which build were you given?", "sly"]
    assert roles(plan_of(header, by_row("aaabbb", BUILDS, SLY))) == ["ignore", "variant", "question"]


@pytest.mark.parametrize(
    "heading", ["Steam name", "Your alias", "Subject no.", "Respondent ID", "tester_code"]
)
def test_one_persons_rows_are_one_raters(plan_of, heading):
    plan = plan_of(["id", heading, "build", "sly"], by_row(range(6), "kkmmnn", BUILDS, SLY))
    assert {rating.rater.name for rating in plan.ratings} == set("kmn")


@pytest.mark.parametrize(
    "heading", ["Brain", "Group", "Agent", "Which helper joined you?", "Quelle version as-tu vue ?"]
)
@pytest.mark.parametrize("people", ["kkmmnn", "klmnop"])
def test_the_only_column_of_a_few_labels_is_the_variant(plan_of, warnings, heading, people):
    plan = plan_of(["rater", heading, "sly"], by_row(people, BUILDS, SLY))
    assert tuple(rating.variant for rating in plan.ratings) == BUILDS
    assert f'"{heading}" ("Fox" and "Owl") is taken for it' in warnings[0]


@pytest.mark.parametrize(
    "heading", ["Scenario", "Task", "NPC", "Gender", "Device", "Favourite", "How was the pace?"]
)
def test_labels_that_are_known_to_be_something_else_are_no_variants(plan_of, heading):
    assert "variant" not in roles(plan_of(["rater", heading, "sly"], by_row("kkmmnn", BUILDS, SLY)))


def test_labels_that_change_within_a_rater_beat_those_that_do_not(plan_of):
    plan = plan_of("rater,Office,Brain,sly", by_row("kkmmnn", "xxyyxx", BUILDS, SLY))
    assert roles(plan) == ["rater", "ignore", "variant", "question"]


def test_a_guess_gives_way_to_the_user(plan_of):
    plan = plan_of("rater,Brain,sly", by_row("kkmmnn", BUILDS, SLY), Brain="item")
    assert {rating.variant for rating in plan.ratings} == {"panel"}


def test_numbers_that_may_be_the_variant_are_pointed_out(plan_of, warnings):
    plan_of("rater,epoch,sly", by_row("kkmmnn", (200, 900) * 3, SLY))
    assert 'all rows count for one. If it is "epoch"' in warnings[0]


def test_our_own_download_keeps_an_anonymous_raters_rows_together_and_namesakes_apart(plan_of):
    names = download_names([(7, "Anonymous, line 2"), (9, "Anonymous, line 2")])
    rows = [
        (names[rater], build, "2025-05-01T09:00:00+00:00", 1, sly)
        for rater, build, sly in ((7, "Fox", 1), (7, "Owl", 5), (9, "Elk", 3))
    ]
    fox, owl, elk = (r.rater for r in plan_of("rater,variant,timestamp,rubric version,sly", rows).ratings)
    assert fox == owl != elk
    assert elk.name == "Anonymous, line 2"


def test_unknown_columns_of_recurring_labels_are_pointed_out(plan_of, warnings):
    plan_of("Gruppe,Wer,sly", by_row(BUILDS, "kkmmnn", SLY))
    assert 'If it is "Gruppe" ("Fox" and "Owl") or "Wer" ("k", "m" and "n"), give' in warnings[0]
    assert 'If it is "Wer", give that column the role "rater"' in warnings[1]


def test_a_question_that_happens_to_split_the_rows_evenly_is_no_item(plan_of):
    rows = by_row("kkmmnn", (4, 5) * 3, (1, 1, 5, 5, 3, 3))
    assert roles(plan_of("rater,sly (1-5),quick (1-5)", rows)) == ["rater", "question", "question"]


@pytest.mark.parametrize(
    ("footer", "ratings"),
    [
        ([("Median", 2, 4)], 3),
        ([("Min", 1, 3), ("Max", 5, 5), ("Std. dev.", 2.08, 1)], 3),
        ([("", 2.67, 4)], 3),
        ([("Max", 5, 4)], 4),
        ([("", 2, 4)], 4),
    ],
)
def test_a_last_row_is_left_out_only_if_it_is_that_statistic(plan_of, footer, ratings):
    rows = [("Kim", 1, 3), ("Lou", 2, 4), ("Noa", 5, 5), *footer]
    assert len(plan_of("rater,sly (1-5),quick (1-5)", rows).ratings) == ratings
