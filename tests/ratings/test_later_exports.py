"""A survey that was changed between two exports."""

import pytest

from agentgauge.errors import BadInput
from agentgauge.features.ratings import sheets
from tests.ratings.test_sheets import run, upload

HEADER = "Timestamp,Build,Sly (1-5),Quick (1-5)"
ROWS = ["Fox,5,4", "Owl,1,2", "Fox,3,4", "Owl,3,2", "Fox,4,1", "Owl,2,5"]


def export(rows, header=HEADER, hour="2026-05-06 23", minutes=0):
    return "\n".join([header, *(f"{hour}:{minutes + 3 * n:02}:{n + 11},{row}" for n, row in enumerate(rows))])


def imported(studio, text, **options):
    sheet = upload(studio, text, "hunt.csv")
    run(sheets.confirm, studio, sheet, **options)
    return sheet


def raters(studio):
    return {variant.name: variant.raters for variant in studio.summary("hunt").variants}


@pytest.mark.parametrize(
    "later",
    [
        export(ROWS, hour="2026-05-07 04", minutes=30),
        export([row.replace("Fox", "Red fox") for row in ROWS]),
        export(ROWS, HEADER.replace("Quick", "Fleet of foot")),
    ],
    ids=["time zone", "renamed build", "reworded question"],
)
def test_everybody_counts_once_with_all_their_answers(studio, later):
    imported(studio, export(ROWS[:4]))
    imported(studio, later)
    assert (raters(studio), studio.e("hunt")) == ({"Fox": 3, "Owl": 3}, {"Fox": 7, "Owl": 5})


def test_another_question_in_an_old_ones_place_is_not_taken_for_it(studio):
    imported(studio, export(ROWS[:4]))
    later = export([row[:-1] + "3" for row in ROWS], HEADER.replace("Quick", "Quiet"))
    assert run(sheets.preview, studio, upload(studio, later)).columns[-1].role == "ignore"


def test_other_peoples_ratings_of_another_build_are_no_renaming(studio):
    imported(studio, export(["Fox,5,4", "Fox,3,4"]))
    imported(studio, export(["Owl,5,4", "Owl,3,4"], minutes=7))
    assert raters(studio) == {"Fox": 2, "Owl": 2}


def test_a_new_question_joins_the_rubric_until_its_sheet_is_undone(studio):
    imported(studio, export(ROWS[:4]))
    rows = [f"{row},{calm}" for row, calm in zip(ROWS, ("", "", "", "", 5, 1), strict=True)]
    one_sided = upload(studio, export(rows[:5], f"{HEADER},Calm (1-5)"))
    assert run(sheets.preview, studio, one_sided).columns[-1].role == "ignore"
    later = imported(studio, export(rows, f"{HEADER},Calm (1-5)"))
    assert studio.e("hunt") == {"Fox": 12, "Owl": 6}
    sheets.undo(studio.db, studio.caller, sheet_id=later)
    assert studio.e("hunt") == {"Fox": 8, "Owl": 4}


def test_roles_that_are_sent_with_every_export_add_no_question(studio):
    for rows in (ROWS[:4], ROWS):
        imported(studio, export(rows), columns={"Quick (1-5)": "reversed"})
    assert studio.e("hunt") == {"Fox": 7, "Owl": 5}
    with pytest.raises(BadInput, match="the other way round"):
        imported(studio, export(ROWS), columns={"Quick (1-5)": "question"})


def test_an_anonymous_row_about_two_builds_is_known_again(studio):
    header = "Timestamp,Sly [Build A],Sly [Build B]"
    imported(studio, export(["5,1", "4,"], header))
    later = upload(studio, export(["5,1,x", "4,2,y", "3,3,z"], f"{header},Seat"))
    preview = run(sheets.preview, studio, later)
    assert (preview.ratings, preview.raters) == (6, 3)
    run(sheets.confirm, studio, later)
    assert raters(studio) == {"Build A": 3, "Build B": 3}


def test_the_projects_variants_are_known_in_headings(studio):
    imported(studio, export(ROWS))
    preview = run(sheets.preview, studio, upload(studio, "Calm [Fox],Calm [Owl]\n5,1\n4,2\n"))
    assert [variant.name for variant in preview.summary.variants] == ["Fox", "Owl"]
    assert 'Only a few answers show the scale of "Calm" (1 to 5). Check it.' in preview.warnings
