import io

import openpyxl
import pytest
from sqlalchemy import select

from agentgauge.errors import BadInput, Conflict
from agentgauge.features.ratings import answers, invitations, raters, rubrics, sheets, unused_rubrics
from agentgauge.features.runs import variants
from agentgauge.formats.ratings.plan import SheetOptions
from agentgauge.records.limits import Limits
from agentgauge.store.paging import Window
from agentgauge.store.tables.ratings import RatingRow

PANEL = "rater,build,impact,knowledge,success,interaction,deliberation\nAna,A,1,2,2,3,3\nBen,B,3,3,3,3,3\n"
SURVEY = (
    "Timestamp,The guards felt fair,I got lost\n3/4/2026 10:00,Agree,Disagree\n3/4/2026 10:09,Agree,Agree\n"
)


def upload(studio, content, name="panel.csv"):
    content = content.encode() if isinstance(content, str) else content
    return studio.call(sheets.upload, name=name, content=content, limits=Limits()).id


def run(service, studio, sheet_id, **options):
    return service(
        studio.db, studio.caller, sheet_id=sheet_id, options=SheetOptions(**options), limits=Limits()
    )


def test_a_preview_stores_no_rating_and_the_same_sheet_twice_adds_nothing(studio):
    sheet = upload(studio, PANEL)
    preview = run(sheets.preview, studio, sheet)
    assert (preview.rubric.key, preview.ratings, preview.players, studio.e()) == ("game", 2, False, {})
    assert run(sheets.confirm, studio, sheet).ratings == 2
    assert studio.e() == {"A": 8.5, "B": 11.7}
    with pytest.raises(Conflict, match="imported already"):
        run(sheets.confirm, studio, sheet)
    assert run(sheets.confirm, studio, upload(studio, PANEL)).ratings == 0


def test_a_name_with_an_invisible_mark_is_the_rater_whom_the_project_has(studio):
    studio.rate("C", [1] * 5, rater="Ana")
    run(sheets.confirm, studio, upload(studio, PANEL.replace("Ana", "Ana\u200e")))
    listed = studio.call(raters.list_raters, window=Window()).items
    assert {rater.name: rater.variants for rater in listed} == {"Ana": 2, "Ben": 1}


def test_one_bad_cell_keeps_the_whole_sheet_out(studio):
    sheet = upload(studio, PANEL + "Cy,C,1,1,7,1,1\n")
    assert 'line 4, column "success": "7" is off the scale' in run(sheets.preview, studio, sheet).problem
    with pytest.raises(BadInput, match="line 4"):
        run(sheets.confirm, studio, sheet)
    assert studio.call(variants.names) == []


def test_undoing_a_sheet_uncovers_what_it_replaced_and_takes_away_what_it_brought(studio):
    studio.rate("A", [1] * 5, rater="Ana")
    sheet = upload(studio, PANEL)
    assert "replaces 1 earlier rating" in run(sheets.confirm, studio, sheet).warnings[0]
    assert studio.e() == {"A": 8.5, "B": 11.7}
    sheets.undo(studio.db, studio.caller, sheet_id=sheet)
    assert (studio.e(), studio.call(variants.names)) == ({"A": 3.9}, ["A"])
    assert [rater.name for rater in studio.call(raters.list_raters, window=Window()).items] == ["Ana"]


def test_a_later_export_of_a_survey_finds_its_rubric_and_adds_only_the_new_rows(studio):
    first = upload(studio, SURVEY, "Playtest.csv")
    assert run(sheets.confirm, studio, first, columns={"I got lost": "reversed"}).rubric == "playtest"
    assert studio.e("playtest") == {"Playtest": 7}
    run(sheets.confirm, studio, upload(studio, SURVEY + "3/5/2026 9:00,Disagree,Agree\n", "Playtest.csv"))
    summary = studio.summary("playtest")
    assert (summary.variants[0].raters, summary.variants[0].score.e) == (3, 6)
    assert summary.agreement.reading == "not measurable"


def test_a_workbook_reads_like_its_csv(studio):
    book, saved = openpyxl.Workbook(), io.BytesIO()
    for line in PANEL.splitlines():
        book.active.append([int(cell) if cell.isdigit() else cell for cell in line.split(",")])
    book.save(saved)
    run(sheets.confirm, studio, upload(studio, saved.getvalue(), "panel.xlsx"))
    assert studio.e() == {"A": 8.5, "B": 11.7}


@pytest.mark.parametrize("content", [b"", b"\x89PNG\r\n\x1a\n" + bytes(range(256)), b"PK\x03\x04 cut short"])
def test_what_is_not_a_table_is_refused_at_once(studio, content):
    with pytest.raises(BadInput, match=r"panel\.csv"):
        upload(studio, content)
    assert studio.call(sheets.list_sheets, window=Window()).total == 0


def test_the_preview_warns_of_a_variant_that_the_project_spells_otherwise(studio):
    sheet = upload(studio, PANEL.replace(",A,", ",Biuld 7,"))
    assert run(sheets.preview, studio, sheet).warnings == ()
    studio.variant("Build 7")
    studio.variant("B")
    assert run(sheets.preview, studio, sheet).warnings == (
        'The project has no variant "Biuld 7", so importing adds it. Did you mean "Build 7"?',
    )


def test_a_variant_in_another_case_is_the_projects_own(studio):
    studio.variant("Build 7")
    run(sheets.confirm, studio, upload(studio, PANEL.replace(",A,", ",build 7,")))
    assert studio.e() == {"Build 7": 8.5, "B": 11.7}


def test_a_later_export_does_not_bring_back_a_deleted_rater(studio):
    run(sheets.confirm, studio, upload(studio, PANEL))
    ben = next(r for r in studio.call(raters.list_raters, window=Window()).items if r.name == "Ben")
    raters.delete(studio.db, studio.caller, rater_id=ben.id)
    imported = run(sheets.confirm, studio, upload(studio, PANEL + "Cy,B,1,1,1,1,1\n"))
    assert 'the rows of 1 deleted rater are left out ("Ben")' in imported.warnings[0]
    assert studio.e() == {"A": 8.5, "B": 3.9}


def test_a_sheets_rubric_can_be_deleted_once_nothing_rests_on_it_and_its_name_is_then_free(studio):
    def delete(key="playtest", *, deleted=True):
        studio.call(unused_rubrics.set_deleted, key=key, deleted=deleted)

    def keys(**which):
        return [stored.rubric.key for stored in studio.call(rubrics.list_rubrics, **which)]

    sheet = upload(studio, SURVEY, "Playtest.csv")
    run(sheets.confirm, studio, sheet, columns={"I got lost": "question"})
    with pytest.raises(Conflict, match="every project has it"):
        delete("game")
    with pytest.raises(Conflict, match="it has 2 ratings"):
        delete()
    sheets.undo(studio.db, studio.caller, sheet_id=sheet)
    link = studio.invite("A", rubric="playtest").invitation
    with pytest.raises(Conflict, match="invitation"):
        delete()
    invitations.set_revoked(studio.db, studio.caller, invitation_id=link.id, revoked=True)
    delete()
    assert (keys(), keys(deleted=True)) == (["game", "player"], ["playtest"])
    with pytest.raises(Conflict, match="is deleted"):
        studio.invite("A", rubric="playtest")
    delete(deleted=False)
    assert keys() == ["game", "player", "playtest"]
    delete()
    run(sheets.confirm, studio, upload(studio, SURVEY, "Playtest.csv"), columns={"I got lost": "reversed"})
    assert (studio.e("playtest"), keys(deleted=True)) == ({"Playtest": 7}, [])


def test_nothing_is_restored_onto_a_deleted_rubric(studio):
    db, caller = studio.db, studio.caller
    run(sheets.confirm, studio, upload(studio, SURVEY, "Playtest.csv"), columns={"I got lost": "reversed"})
    link = studio.invite("A", rubric="playtest").invitation
    with db.read() as session:
        first, second = session.scalars(select(RatingRow))
    invitations.set_revoked(db, caller, invitation_id=link.id, revoked=True)
    answers.set_deleted(db, caller, rating_id=first.id, deleted=True)
    raters.delete(db, caller, rater_id=second.rater_id)
    studio.call(unused_rubrics.set_deleted, key="playtest", deleted=True)
    for restore in (
        lambda: invitations.set_revoked(db, caller, invitation_id=link.id, revoked=False),
        lambda: answers.set_deleted(db, caller, rating_id=first.id, deleted=False),
        lambda: raters.restore(db, caller, rater_id=second.rater_id),
    ):
        with pytest.raises(Conflict, match="is deleted"):
            restore()
