"""Which column is the variant, the rater or the item, and which rows are nobody's."""

import pytest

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


def test_unknown_columns_of_recurring_labels_are_pointed_out(plan_of, warnings):
    plan_of("Gruppe,Wer,sly", by_row(BUILDS, "kkmmnn", SLY))
    assert 'If it is "Gruppe" ("Fox" and "Owl"), give that column the role "variant"' in warnings[0]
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
