"""Where a question's scale comes from, and when the user is asked."""

import openpyxl
import pytest

from agentgauge.formats.base import InputFile
from agentgauge.formats.ratings.headings import stated_scale
from agentgauge.formats.ratings.plan import SheetOptions, plan_sheet
from agentgauge.formats.ratings.scales import numbered
from agentgauge.formats.ratings.table import read_sheet
from agentgauge.rating.library import GAME
from tests.formats.ratings.plans import by_row, ends, place, roles

STATED = {
    (1, 7): [
        "From 1 to 7, how sly was the fox?",
        "How sly? (1-7)",
        "Sly [1–7]",
        "sly_1to7",
        "sly_1-7",
        "3. Give the fox a mark between 1 and 7.",
        "Sly, on a scale of one to seven",
        "Sly, from 1 (not at all) to 7 (very)",
        "Sly: 1 = never, 4 = at times, 7 = always",
        "Sly (1=low; 7=high)",
        "Sly, 1 being dull and 7 being cunning",
        "Sly, where 7 is best and 1 is worst",
        "Sly?\n1 - Not at all\n7 - Very much",
        "Sly, from not at all (1) to very much (7)",
        "Sly (never = 1, always = 7)",
        "Sly (1 dull, 7 cunning)",
        "Sly, on a 7-point scale",
        "In levels 1 to 3, how sly was it? (1..7)",
        "Wie schlau war der Fuchs, von 1 bis 7?",
        "Rate the fox from 1 to 7 [sly]",
        "The fox [sly (1-7)]",
    ],
    (1, 10): ["Sly 1-10", "Sly out of 10", "Sly /10", "How sly? (10 is the highest)"],
    (0, 10): ["Sly (0 = never, 10 = always)", "On a scale from 0-10, how sly?", "Sly (11-point scale)"],
    (1, 5): ["Sly, out of 5", "Sly (out of five stars)", "Sly (1-5 stars)", "Sly (max 5)"],
    (0, 100): ["Sly (%)", "Sly, in percent", "Sly 0%-100%", "Sly, out of 100", "Sly (0–100)"],
    (-3, 3): ["Sly (-3 to +3)", "Sly (−3 = dull, +3 = cunning)"],
}


@pytest.mark.parametrize(("heading", "stated"), [(h, it) for it, all_ in STATED.items() for h in all_])
def test_the_wording_gives_the_scale(plan_of, heading, stated):
    plan = plan_of(["rater", heading], [("Ana", 2), ("Ben", 3)])
    assert ends(plan) == [stated]
    assert place(plan) == pytest.approx((2.5 - stated[0]) / (stated[1] - stated[0]))


@pytest.mark.parametrize(
    "heading",
    [
        "How sly was it in missions 1-4?",
        "After 1 to 2 hours, was it still sly?",
        "Build 1: sly, or build 2: slow?",
        "Sly in version 1.2-3",
        "Sly on 3/4/2026",
        "I was 100% sure of its plan",
        "Q1_5",
        "Sly (1 = dull, 3 = neutral)",
    ],
)
def test_other_numbers_in_a_question_are_no_scale(heading):
    assert stated_scale(heading) is None


@pytest.mark.parametrize(
    ("cells", "found", "score"),
    [
        ((1, 5, 4), (1, 5), 7 / 12),
        ((1, 7, 4), (1, 7), 1 / 2),
        ((0, 10, 8), (0, 10), 0.6),
        ((0, 100, 62.5), (0, 100), 162.5 / 300),
        ((1, 3.5, 5), (1, 5), 6.5 / 12),
        ((1, "3,5", 5), (1, 5), 6.5 / 12),
        ((-3, 3, 2), (-3, 3), 11 / 18),
        (("40%", "70%", "85 %"), (0, 100), 0.65),
        (("2/5", "4/5", "4.5/5"), (1, 5), 7.5 / 12),
        (("1 Dull", "4", "7\nCunning"), (1, 7), 1 / 2),
        (("2 - Disagree", "4 - Agree", "4 - Agree"), (1, 5), 7 / 12),
        (("Slightly sly", "Very sly", "Very sly"), (1, 5), 7 / 12),
        (("Somewhat unlikely", "Extremely likely", "Not applicable"), (1, 5), 5 / 8),
        (("None", "Low", "High"), (1, 4), 4 / 9),
    ],
)
def test_answers_that_show_both_ends_settle_the_scale(plan_of, cells, found, score):
    plan = plan_of("rater,sly", by_row("ABC", cells))
    assert (ends(plan), place(plan), len(plan.ratings)) == ([found], pytest.approx(score), 3)


@pytest.mark.parametrize(
    "cells", [(2, 4, 5), (1, 2, 4), (1, 2, 3), (3, 6, 7), (4, 8, 9), (35, 80, 62), (2.5, 4, 3)]
)
def test_nothing_is_scored_until_unknown_ends_are_given(plan_of, cells):
    plan = plan_of("rater,sly", by_row("ABC", cells))
    assert (plan.ratings, plan.columns[1].scale_from) == ((), "guess")
    assert 'give the scale of "sly"' in plan.problem.message
    given = plan_of("rater,sly", by_row("ABC", cells), scales={"sly": numbered(0, 100)})
    assert place(given) == pytest.approx(sum(cells) / 300)


@pytest.mark.parametrize(
    "header", ["Fox [sly],Fox [fast]", "Q4_1,Q4_2", "The fox - sly,The fox - fast"], ids=str
)
def test_a_grid_has_one_scale(plan_of, header):
    assert ends(plan_of(header, by_row((1, 7, 6), (1, 5, 4)))) == [(1, 7)] * 2
    open_ended = by_row((3, 6, 6), (2, 4, 4))
    assert plan_of(header, open_ended).problem
    assert ends(plan_of(header, open_ended, scales={header.split(",")[1]: numbered(1, 9)})) == [(1, 9)] * 2


def test_a_grids_words_choose_one_ladder(plan_of):
    rows = by_row(("Agree", "Disagree"), ("Somewhat agree", "Agree"))
    assert ends(plan_of("Fox [sly],Fox [fast]", rows)) == [(1, 7)] * 2


def test_a_question_takes_its_neighbours_scale_only_if_no_shorter_one_holds_it(plan_of):
    assert ends(plan_of("sly,fast", by_row((1, 5, 3), (2, 4, 4)))) == [(1, 5)] * 2
    assert ends(plan_of("sly (1-7),fast", by_row((2, 5, 3), (3, 6, 4)))) == [(1, 7)] * 2
    assert '"fast"' in plan_of("sly,fast", by_row((1, 7, 3), (2, 4, 4))).problem.message


def test_an_answer_off_the_stated_scale_is_refused(plan_of):
    problem = plan_of("rater,sly (1-5)", by_row("ABC", (2, 7, 4))).problem
    assert 'line 3, column "sly (1-5)": "7" is off the scale' in problem.message


@pytest.mark.parametrize(
    "heading",
    ["Sly (1 = best, 5 = worst)", "Sly (1 = strongly agree, 5 = strongly disagree)", "Rank it, 1-5"],
)
def test_a_scale_that_runs_down_is_asked_about(plan_of, heading):
    assert roles(plan_of(["rater", heading], by_row("AB", (2, 3)))) == ["rater", "undecided"]


def test_a_stated_scale_is_not_read_as_a_rubrics_other_one(plan_of, warnings):
    header, rows = "rater,From 1 to 7 [Impact]", by_row("AB", (2, 3))
    assert plan_of(header, rows, GAME).ratings == ()
    assert "it states another scale than the rubric's 1 to 3" in warnings[0]
    assert len(plan_of(header.replace("7", "3"), rows, GAME).ratings) == 2


def test_a_workbooks_percentages_are_read_as_shown(tmp_path):
    book, path = openpyxl.Workbook(), tmp_path / "fox.xlsx"
    for row in [("rater", "sly (%)"), ("Ana", 0.4), ("Ben", 0.9)]:
        book.active.append(row)
    for cell in ("B2", "B3"):
        book.active[cell].number_format = "0%"
    book.save(path)
    assert place(plan_sheet(read_sheet(InputFile(path, path.name, "fox")), None, SheetOptions())) == 0.65


def test_a_slider_does_not_outvote_short_scales(plan_of):
    plan = plan_of("sly (1-5),fast (1-5),loud (%)", [(5, 5, 25)])
    assert place(plan) == pytest.approx((1 + 1 + 0.25) / 3)


@pytest.mark.parametrize(
    ("heading", "expected"),
    [
        ("Volpi, da 1 a 9", (1, 9)),
        ("Lisy od 1 do 10", (1, 10)),
        ("请从1到7给狐狸打分", (1, 7)),
        ("キツネを7段階で", (1, 7)),
        ("slyness_0_10", (0, 10)),
        ("Tame 1 2 3 4 5 6 7 Sly", (1, 7)),
        ("How was the 9-point hunt?", (1, 5)),
        ("Were foxes 1 and 7 sly?", (1, 5)),
    ],
)
def test_a_pair_of_ends_is_read_in_any_language(plan_of, heading, expected):
    assert ends(plan_of(["rater", heading], by_row("kmn", (1, 5, 3)))) == [expected]


def test_shares_of_one_are_scored(plan_of):
    assert place(plan_of(["Sly (0.0 to 1.0)"], by_row((0.25, 0.75, 0.8)))) == pytest.approx(0.6)


def test_many_answers_without_a_neutral_one_had_none_to_choose(plan_of):
    four = ["Strongly disagree", "Disagree", "Agree", "Strongly agree"]
    assert ends(plan_of("sly", by_row(four * 4))) == [(1, 4)]
    assert ends(plan_of("sly", by_row([*four, "Slightly agree", "Slightly disagree"] * 3))) == [(1, 6)]
    assert ends(plan_of("sly", by_row(four))) == [(1, 5)]
    assert ends(plan_of("sly,quick", by_row(four * 4, ["Neutral", *four[1:]] * 4))) == [(1, 5)] * 2


def test_the_opinion_scale_from_bad_to_excellent_is_known(plan_of):
    assert place(plan_of("sly", by_row(("Bad", "Fair", "Good", "Excellent", "Poor")))) == 0.5


@pytest.mark.parametrize(
    ("header", "last"),
    [
        ("sly,quick,ticket", (2,) * 5),
        ("sly (1-5),quick (1-5),booth", (1, 5, 2, 3, 4)),
        ("sly (1-7),quick (1-7),calm", (1, 5, 2, 3, 4)),
    ],
)
def test_a_column_unlike_its_neighbours_does_not_borrow_their_scale(plan_of, header, last):
    plan = plan_of(header, by_row((1, 5, 2, 3, 4), (1, 5, 2, 4, 4), last))
    assert f'give the scale of "{header.split(",")[-1]}"' in plan.problem.message
