"""Ratings of items, from a sheet to everywhere that they go."""

from contextlib import closing
from dataclasses import replace
from itertools import product

import pytest

from agentgauge.features.archives import backups
from agentgauge.features.ratings import answers, forms, sheets
from agentgauge.features.ratings.rater_context import RatingSubject
from agentgauge.features.runs import runs
from agentgauge.formats.ratings.plan import SheetOptions
from agentgauge.formats.spreadsheet import csv_pieces
from agentgauge.records.limits import Limits
from agentgauge.store.migrate import open_database
from agentgauge.store.paging import Window
from tests.support.furnished import call
from tests.support.ratings import guest, replies

ITEMS = ("Nightjar in the maze", "- a list,\nin two lines", "<b>bold</b>", "Tell a tale. " * 30)
COLUMNS = ["rater", "build", "prompt", "impact", "knowledge", "success", "interaction", "deliberation"]
ROWS = [
    [rater, build, item, 1 + n % 3, 2, "cannot judge" if n == 5 else 3, 1 + n % 2, 2]
    for n, (rater, build, item) in enumerate(product(("Ana", "Ben", "Cy"), ("Nightjar", "Owl"), ITEMS))
]


def bring(studio, columns, rows):
    content = "".join(csv_pieces(columns, rows)).encode()
    sheet = studio.call(sheets.upload, name="panel.csv", content=content, limits=Limits())
    asked = {"sheet_id": sheet.id, "options": SheetOptions(), "limits": Limits()}
    preview = sheets.preview(studio.db, studio.caller, **asked)
    return preview, sheets.confirm(studio.db, studio.caller, **asked)


def held(studio):
    found = studio.call(answers.list_ratings, key="game", window=Window(100)).items
    return sorted((r.rater, r.variant, r.item or "", [a.label for a in r.answers.values()]) for r in found)


def test_every_row_is_previewed_imported_and_counted_once(studio):
    preview, imported = bring(studio, COLUMNS, ROWS)
    assert (preview.ratings, preview.warnings, imported.ratings, len(held(studio))) == (24, (), 24, 24)
    assert studio.summary().design == preview.summary.design == "2 variants × 3 raters × 4 items"
    assert studio.summary().headline == preview.summary.headline
    assert bring(studio, COLUMNS, ROWS)[1].ratings == 0
    bring(studio, COLUMNS, [*ROWS, ["Ana", "Owl", "One more", 1, 1, 1, 1, 1]])
    assert len(held(studio)) == 25


@pytest.mark.parametrize("first", [0, 1], ids=["named", "anonymous"])
def test_a_download_adds_nothing_to_its_project_and_all_to_an_empty_one(studio, first):
    imported = bring(studio, COLUMNS[first:], [row[first:] for row in ROWS])[0].sheet
    studio.rate("Owl", [2] * 5)
    before, download = held(studio), studio.call(answers.as_sheet, key="game")
    assert (len(before), bring(studio, *download)[1].ratings) == (25, 0)
    sheets.undo(studio.db, studio.caller, sheet_id=imported.id)
    bring(studio, *download)
    assert held(studio) == before


def test_archives_and_backups_keep_the_items(studio, api, settings, new_database, tmp_path):
    bring(studio, COLUMNS, ROWS)
    archive = api.get(f"/projects/{studio.project}/archive").content
    copy = call(api, "POST", "/archives", files={"file": ("a.agentgauge", archive)})["id"]
    assert held(replace(studio, project=copy)) == held(studio)
    backups.back_up(studio.db, settings, path=tmp_path / "b")
    elsewhere = settings.model_copy(update={"database_url": new_database()})
    with closing(open_database(elsewhere.database_url)) as restored, (tmp_path / "b").open("rb") as content:
        backups.restore(restored, elsewhere, content=content, file_name="b")
        assert held(replace(studio, db=restored)) == held(studio)


def test_pages_show_an_item_as_text(studio, site):
    bring(studio, COLUMNS, ROWS)
    results = site.get(f"/projects/{studio.project}/ratings", params={"disputes": 100}).text
    assert "2 variants × 3 raters × 4 items" in results
    for page in (results, site.get(f"/projects/{studio.project}/ratings/answers").text):
        assert "&lt;b&gt;bold" in page
        assert "<b>bold" not in page


def test_deleting_a_rating_uncovers_no_copy_from_an_earlier_export(studio):
    bring(studio, COLUMNS, ROWS[:4])
    bring(studio, COLUMNS, ROWS[:5])
    listed = studio.call(answers.list_ratings, key="game", window=Window(), variant="Nightjar").items
    for deleted, left in ((True, 4), (False, 5)):
        answers.set_deleted(studio.db, studio.caller, rating_id=listed[0].id, deleted=deleted)
        assert len(held(studio)) == left


def test_a_blind_judge_is_shown_no_item_and_replaces_none(studio):
    bring(studio, COLUMNS, ROWS)
    ana = guest(studio.invite("Nightjar", hide_names=True, rater="Ana").secret)
    form = forms.save(studio.db, ana, subject=RatingSubject(1), replies=replies([2] * 5))
    assert (form.rater, form.others) == ("Ana", ())
    assert "Nightjar" not in repr(form)
    assert len(held(studio)) == 25


@pytest.mark.parametrize(("shared", "is_clear"), [("seed", True), ("task", True), ("name", False)])
def test_rated_runs_are_paired_by_their_seed_or_task(studio, shared, is_clear):
    """B is a little better on each of four runs, which differ far more from one another."""
    for side, variant in enumerate("AB"):
        for n, level in enumerate((1, 3, 1, 3)):
            given = {"parameters": {"seed": str(n)}} if shared == "seed" else {shared: str(n)}
            run = studio.call(runs.start, variant=variant, **given)
            for rater in range(3):
                levels = [level, level, level, 1 + side, 1 + side * ((rater + n) % 3 == rater % 2)]
                studio.rate(variant, levels, rater=f"r{rater}", run_id=run)
    assert ("unlikely to be noise" in studio.summary().headline) == is_clear
