"""A later export, and our own download, count nobody twice and lose nobody."""

import pytest
from sqlalchemy import update

from agentgauge.features.ratings import answers, raters, rubrics, sheets
from agentgauge.formats.ratings.plan import SheetOptions
from agentgauge.formats.ratings.scales import numbered
from agentgauge.formats.spreadsheet import csv_pieces
from agentgauge.records.limits import Limits
from agentgauge.store.paging import Window
from agentgauge.store.tables.ratings import RatingRow

SURVEY = {
    "Timestamp": [f"2026/05/06 1:0{n}:1{n} PM GMT+2" for n in range(6)],
    "Build": ["Oak", "Oak", "Elm", "Elm", "Oak", "Elm"],
    "Sly": [5, 5, 1, 2, 5, 3],
    "Fast": [4, 4, 2, 3, 4, 1],
    "Loud": [3, 3, 1, 2, 3, 5],
}
NAMES = ["Ana", "Ben", "Cy", "Di", "Ed", "Flo"]


def bring(studio, columns, rows=slice(None), name="fox.csv"):
    return bring_rows(studio, list(columns), list(zip(*columns.values(), strict=True))[rows], name)


def bring_rows(studio, header, rows, name="download.csv"):
    content = "".join(csv_pieces(header, rows)).encode()
    sheet = studio.call(sheets.upload, name=name, content=content, limits=Limits())
    return sheets.confirm(
        studio.db, studio.caller, sheet_id=sheet.id, options=SheetOptions(), limits=Limits()
    )


def without(columns, *names):
    return {name: cells for name, cells in columns.items() if name not in names}


def held(studio):
    """Each variant's raters and E, and the number of ratings."""
    total = studio.call(answers.list_ratings, key="fox", window=Window()).total
    return {it.name: (it.raters, pytest.approx(it.score.e)) for it in studio.summary("fox").variants}, total


ALL_SIX = {"Oak": (3, 12), "Elm": (3, 20 / 3)}, 6
CHANGES = {
    "none": lambda columns: columns,
    "one more question": lambda columns: columns | {"Tall": [1, 2, 3, 4, 5, 1]},
    "one more name": lambda columns: {"Email": [f"{name}@example.org" for name in NAMES]} | columns,
    "a session": lambda columns: columns | {"Session": list("aabbcc")},
    "reordered": lambda columns: dict(reversed(columns.items())),
}


@pytest.mark.parametrize("change", CHANGES.values(), ids=CHANGES)
@pytest.mark.parametrize(
    "first",
    [SURVEY, without(SURVEY, "Timestamp"), SURVEY | {"Name": NAMES}],
    ids=["timed", "untimed", "named"],
)
def test_a_later_export_adds_only_its_new_rows(studio, first, change):
    bring(studio, first, slice(4))
    bring(studio, change(first), name="fox (1).csv")
    assert held(studio) == ALL_SIX
    bring(studio, first)
    assert held(studio) == ALL_SIX


@pytest.mark.parametrize("gone", [["Loud"], ["Loud", "Fast"], ["Name"], ["Timestamp"]], ids=str)
def test_an_export_with_fewer_columns_takes_nothing_away(studio, gone):
    named = SURVEY | {"Name": NAMES}
    bring(studio, named)
    bring(studio, without(named, *gone))
    assert held(studio) == ALL_SIX
    more = {name: [*cells, cells[0]] for name, cells in named.items()}
    more["Name"][-1], more["Timestamp"][-1] = "Gil", "2026/05/07 9:00:05 AM GMT+2"
    bring(studio, without(more, *gone))
    assert held(studio) == ({"Oak": (4, 12), "Elm": (3, 20 / 3)}, 7)


@pytest.mark.parametrize("spelling", ["5/6/2026 13:0{n}:1{n}", "06.05.26 13:0{n}", "2026-05-06T13:0{n}:1{n}"])
def test_times_are_known_however_a_spreadsheet_writes_them(studio, spelling):
    bring(studio, SURVEY, slice(4))
    bring(
        studio,
        SURVEY | {"Timestamp": [spelling.format(n=n) for n in range(6)]},
        slice(None, None, -1),
        "x.csv",
    )
    assert held(studio) == ALL_SIX


def test_a_corrected_cell_replaces_its_answer(studio):
    bring(studio, SURVEY | {"Sly": [5, 5, 1, 2, 5, 1]})
    assert "replaces 1 earlier rating" in bring(studio, SURVEY).warnings[-1]
    assert held(studio) == ALL_SIX


def test_other_people_with_the_same_answers_all_count(studio):
    bring(studio, SURVEY)
    bring(studio, SURVEY | {"Timestamp": [time.replace("/06", "/07") for time in SURVEY["Timestamp"]]})
    bring(studio, without(SURVEY, "Timestamp"), name="on paper.csv")
    assert held(studio) == ({"Oak": (9, 12), "Elm": (9, 20 / 3)}, 18)


def test_two_forms_that_both_number_from_one_have_different_raters(studio):
    for day in ("06", "07"):
        times = [f"5/{day}/26 9:0{n}:30" for n in range(6)]
        bring(studio, {"ID": range(1, 7), "Completion time": times} | without(SURVEY, "Timestamp"))
    assert held(studio)[1] == 12


def test_qualtrics_ids_outlast_another_time_zone(studio):
    ids = {"ResponseId": [f"R_2aB4cD6eF8gH0i{n}" for n in range(6)]}
    bring(studio, SURVEY | ids, slice(4))
    bring(studio, SURVEY | ids | {"Timestamp": [time.replace(" 1:", " 4:") for time in SURVEY["Timestamp"]]})
    assert held(studio) == ALL_SIX


def test_a_later_export_under_another_file_name_is_no_new_variant(studio):
    bring(studio, without(SURVEY, "Build"), slice(4))
    bring(studio, without(SURVEY, "Build"), name="fox_May 7.csv")
    assert held(studio) == ({"fox": (6, 28 / 3)}, 6)
    bring(studio, without(SURVEY, "Build") | {"Sly": [1, 2, 3, 4, 5, 3]}, name="owl.csv")
    assert list(held(studio)[0]) == ["fox", "owl"]


def test_rows_that_were_stored_without_their_times_are_known_again(studio):
    bring(studio, SURVEY, slice(4))
    with studio.db.write() as session:
        session.execute(update(RatingRow).values(response=None))
    bring(studio, CHANGES["one more question"](SURVEY))
    assert held(studio) == ALL_SIX


def test_a_deleted_anonymous_rater_stays_out_of_a_changed_export(studio):
    bring(studio, SURVEY)
    last = next(r for r in studio.call(raters.list_raters, window=Window()).items if r.name.endswith("7"))
    raters.delete(studio.db, studio.caller, rater_id=last.id)
    bring(studio, CHANGES["one more question"](SURVEY))
    assert held(studio) == ({"Oak": (3, 12), "Elm": (2, 5.5)}, 5)


def test_our_download_adds_nothing_though_its_raters_share_names(studio):
    bring(studio, SURVEY, slice(3))
    bring(studio, SURVEY, slice(3, 6))
    header, rows = studio.call(answers.as_sheet, key="fox")
    assert len({(row[0].removesuffix(" (2)"), row[1]) for row in rows}) < len({row[0] for row in rows}) == 6
    assert bring_rows(studio, header, rows).ratings == 0
    rows[0][header.index("sly")] = 2
    bring_rows(studio, header, rows)
    assert held(studio) == ({"Oak": (3, 11), "Elm": (3, 20 / 3)}, 6)


def test_an_edited_download_replaces_a_members_own_rating(studio):
    studio.rate("Oak", [1] * 5)
    header, rows = studio.call(answers.as_sheet, key="game")
    rows[0][header.index("success")] = 3
    bring_rows(studio, header, rows)
    assert [(it.raters, it.score.e) for it in studio.summary().variants] == [(1, 5.9)]


def test_a_download_keeps_the_scale_that_its_answers_were_given_on(studio):
    bring(studio, SURVEY)
    rubric = studio.call(rubrics.get, key="fox").newest.rubric
    longer = tuple(c.model_copy(update={"scale": numbered(1, 9)}) for c in rubric.criteria)
    studio.call(rubrics.change, key="fox", rubric=rubric.model_copy(update={"criteria": longer}), seen=1)
    before, (header, rows) = held(studio), studio.call(answers.as_sheet, key="fox")
    rows[0][header.index("sly note")] = "Hid behind the barn"
    assert "replaces 1 earlier rating" in bring_rows(studio, header, rows).warnings[-1]
    assert held(studio) == before


def test_a_sheet_that_states_another_scale_gets_a_rubric_of_its_own(studio):
    bring(studio, {"From 1 to 5 [sly]": [2, 4]})
    assert bring(studio, {"From 1 to 7 [sly]": [3, 5]}, name="owl.csv").rubric == "owl"
