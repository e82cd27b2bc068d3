"""Sheets as survey tools write them."""

import pytest

from tests.formats.ratings.plans import ends, place, scored

MICROSOFT = "ID,Start time,Completion time,Email,Name,Total points,Last modified time,Name2,Sly,Points - Sly"


def microsoft_rows(email, typed):
    return [
        (n, f"5/6/26 9:0{n}:10", f"5/6/26 9:1{n}:20", email, "", n, "", name, sly, n % 2)
        for n, name, sly in zip((1, 2, 3), typed, (1, 5, 4), strict=True)
    ]


@pytest.mark.parametrize(
    ("header", "nobody"),
    [(MICROSOFT, "anonymous"), (MICROSOFT, ""), (MICROSOFT.replace("time", "Zeit"), "névtelen")],
)
def test_microsoft_forms_has_a_rater_for_each_anonymous_row(plan_of, header, nobody):
    plan = plan_of(header, microsoft_rows(nobody, [""] * 3))
    assert (scored(plan), place(plan), plan.players) == (["Sly"], pytest.approx(7 / 12), True)
    assert [rating.rater.name for rating in plan.ratings] == [f"Anonymous, line {n}" for n in (2, 3, 4)]


def test_a_name_that_people_typed_beats_the_forms_anonymous(plan_of):
    plan = plan_of(MICROSOFT, microsoft_rows("anonymous", ["Ana", "Ben", "Cy"]))
    assert [rating.rater.name for rating in plan.ratings] == ["Ana", "Ben", "Cy"]


@pytest.mark.parametrize(
    ("real", "preview", "spam", "yes", "no"),
    [(0, 1, 8, 1, 0), ("IP Address", "Survey Preview", "Spam", True, False)],
)
def test_qualtrics_counts_only_real_finished_responses(plan_of, warnings, real, preview, spam, yes, no):
    header = (
        "StartDate,Status,Progress,Duration (in seconds),Finished,ResponseId,Q1_NPS_GROUP,Q1,Q2_1,fox_2,Q3"
    )
    wording = ["Start Date", "Response Type", "Progress", "Duration (in seconds)", "Finished", "Response ID"]
    wording += [
        "Again? - Group",
        "Again? (0 - 10)",
        "Fox, 1 to 7 - Sly",
        "Fox, 1 to 7 - Fast",
        "How old are you?",
    ]
    rows = [
        ("2026-05-06 09:00:00", preview, 100, 9, yes, "R_a", 1, 0, 1, 1, 30),
        ("2026-05-06 09:10:00", real, 100, 80, yes, "R_b", 2, 8, 4, 5, 41),
        ("2026-05-06 09:20:00", real, 40, 20, no, "R_c", 1, 2, "", "", ""),
        ("2026-05-06 09:30:00", real, 100, 70, yes, "R_d", 3, 9, -99, 3, 25),
        ("2026-05-06 09:40:00", spam, 100, 2, yes, "R_e", 1, 0, 1, 1, 99),
    ]
    plan = plan_of(header, [wording, ['{"ImportId":"x"}'] * 11, *rows])
    assert (scored(plan), ends(plan)) == (["Again? (0 - 10)", "Sly", "fox_2"], [(0, 10), (1, 7), (1, 7)])
    assert place(plan) == pytest.approx((8.5 + 3 + 3) / 22)
    assert "2 rows left out as a preview, a test or spam (lines 4 and 8)" in warnings[0]
    assert "1 row left out as unfinished (line 6)" in warnings[1]


def test_surveymonkey_has_a_grids_rows_in_its_second_header(plan_of):
    header = [
        "Respondent ID",
        "Collector ID",
        "Start Date",
        "Email Address",
        "Which build?",
        "The fox was",
        "",
        "Fun",
    ]
    rows = [
        ("", "", "", "", "Response", "sly", "fast", "Response"),
        (11800000001, 7, "05/06/2026 09:00:00 AM", "", "Oak", 7, 5, "Agree"),
        (11800000002, 7, "05/06/2026 09:10:00 AM", "", "Elm", 1, 2, "Neutral"),
    ]
    plan = plan_of(header, rows)
    assert (scored(plan), ends(plan)) == (["sly", "fast", "Fun"], [(1, 7), (1, 7), (1, 5)])
    assert [rating.variant for rating in plan.ratings] == ["Oak", "Elm"]


def test_rows_of_two_grids_that_read_alike_stay_apart_in_any_order(plan_of):
    first = plan_of("Fox [sly],Owl [sly]", [(1, 2), (5, 4)])
    again = plan_of("Owl [sly],Fox [sly]", [(2, 1), (4, 5)], first.rubric)
    assert [rating.answers for rating in again.ratings] == [rating.answers for rating in first.ratings]


def test_an_empty_row_among_qualtrics_headers_makes_none_of_them_an_answer(plan_of):
    rows = [("Start Date", "Sly (1-5)"), (), ('{"ImportId":"x"}',) * 2, ("2026-05-06 09:00:00", 4)]
    assert place(plan_of("StartDate,Q1", rows)) == 0.75
