"""Add data and Runs, in a browser without JavaScript."""

import html
import io
import re

import openpyxl
import pytest
from sqlalchemy import select

from agentgauge.features.projects import projects
from agentgauge.features.runs import runs, variants
from agentgauge.store.tables.imports import ImportRow

SCORES = "brain,seed,reach\n<i>old</i>,1,2\nnew,1,9\n"


def test_a_file_is_previewed_remapped_confirmed_and_undone(site, db, caller, project):
    here = f"/projects/{project}/imports"
    assert "No file came" in site.post(here, data={"text": " "}).text
    preview = site.post(here, files={"file": ("scores.csv", SCORES)})
    own = preview.url.path
    assert "Ready to add 1 run of 1 variant" in preview.text
    other = projects.create(db, caller, name="Other").id
    assert site.get(own.replace(f"/projects/{project}/", f"/projects/{other}/")).status_code == 404

    faulty = site.post(own, data={"column": ["brain", "seed", "reach"], "role": ["step", "", ""]})
    assert (
        "is not a step" in faulty.text
        and "the role “Step”" in faulty.text
        and "Add to project" not in faulty.text
    )
    roles = {"column": ["brain", "seed", "reach"], "role": ["variant", "", ""]}
    mended = site.post(own, data=roles)
    assert "2 runs of 2 variants" in mended.text and "<i>" not in mended.text
    assert site.get(f"{own}/mapping").json() == {"version": 1, "roles": {"brain": "variant"}}

    confirmed = site.post(f"{own}/confirm", data=roles, follow_redirects=False)
    assert confirmed.headers["location"] == f"/projects/{project}"
    assert "nothing to add" in site.post(here, files={"file": ("scores.csv", SCORES)}).text

    later = site.post(here, data={"text": SCORES + "newer,1,3\n", "name": "later"})
    assert "remembers roles" in later.text and "2 known, 1 new, 0 replaced" in later.text
    assert "Read it like scores.csv" in site.post(later.url.path, data={"overlap": "keep_both"}).text
    assert "3 runs of 3 variants" in site.post(later.url.path, data={"like": own.rsplit("/")[-1]}).text
    assert "Nothing was added" in site.post(f"{later.url.path}/discard").text

    assert "Redo" in site.post(f"{own}/undo").text
    assert variants.names(db, caller, project_id=project) == []
    site.post(f"{own}/redo")
    assert "This import added 2 runs" in site.get(own).text


@pytest.mark.parametrize(
    "rows",
    [
        [
            ["build", "run", "scenario", "agent", "step", "mood", "reach"],
            ["1.10", "first", "Dock", "Ann", "1", "calm", 2],
            ["beta", "first", "Dock", "7", "1", "tense", "3.5"],
        ],
        [["build", "metric", "value", "unit"], ["1.10", "reach", 2, "m"], ["beta", "mood", "calm", None]],
        [["build", "agent", "kind", "zone"], ["1.10", "Ann", "stuck", "Dock"], ["beta", "7", "fled", "Inn"]],
    ],
    ids=["wide", "long", "journal"],
)
def test_a_workbook_with_names_in_its_cells_is_previewed_and_added(site, db, caller, project, rows):
    book, saved = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    book.save(saved)
    preview = site.post(f"/projects/{project}/imports", files={"file": ("night.xlsx", saved.getvalue())})
    assert "Ready to add 2 runs of 2 variants" in preview.text
    site.post(f"{preview.url.path}/confirm")
    assert variants.names(db, caller, project_id=project) == ["1.10", "beta"]


def test_a_log_with_its_own_field_names_is_led_to_being_a_journal(site, project):
    log = 2 * '{"npc": "Ann", "verb": "barter", "gold": 2, "x": 4, "y": 7}\n'
    preview = site.post(f"/projects/{project}/imports", files={"file": ("inn.jsonl", log)})
    assert "Is this a log of events?" in preview.text

    def with_roles(*roles):
        return site.post(preview.url.path, data={"column": ["npc", "verb"], "role": roles}).text

    halfway = with_roles("", "kind")
    assert "needs a column for the agent" in halfway and 'name="column" value="npc"' in halfway
    done = with_roles("agent", "kind")
    assert "(2 events)" in done and "Is this a log of events?" not in done


def test_the_token_in_the_lines_of_code_reaches_only_this_project(site, stranger, db, caller, project):
    (token,) = set(re.findall(r"ag_[\w-]+", site.post(f"/projects/{project}/imports/token").text))
    other = projects.create(db, caller, name="Other").id
    sent = {"files": {"file": ("a.csv", SCORES)}, "headers": {"Authorization": f"Bearer {token}"}}
    assert stranger.post(f"/api/v1/projects/{project}/imports", **sent).status_code == 201
    assert stranger.post(f"/api/v1/projects/{other}/imports", **sent).status_code == 404


@pytest.mark.parametrize("overrides", [{"silent_after_seconds": 1e-6}])
def test_runs_show_their_state_and_can_be_arranged(site, db, caller, project):
    here = f"/projects/{project}/runs"
    assert "No runs yet" in site.get(here).text
    first, second = (
        runs.start(
            db, caller, project_id=project, variant="grid", parameters={"<b>": size}, collector="rig-2"
        )
        for size in "12"
    )
    runs.change(db, caller, run_id=first, state="finished")
    page = site.get(here).text
    assert "1 finished and 1 gone silent" in page and "rig-2" in page and "<b>" not in page

    assert "Regrouped 2 runs" in site.post(f"{here}/regroup", data={"by": "<b>"}).text
    assert "Verdicts leave out 1" in site.post(here, data={"runs": second, "action": "leave-out"}).text
    refused = site.post(here, data={"runs": second, "action": "move", "variant": " "})
    assert refused.status_code == 422 and re.search(rf'value="{second}"[^>]* checked', refused.text)
    site.post(f"{here}/{first}/rename", data={"name": "opening night"})
    run = runs.get(db, caller, run_id=first)
    site.post(f"{here}/variants/{run.variant_id}", data={"name": "small", "revision": 1})
    assert (run.name, variants.names(db, caller, project_id=project)) == ("opening night", ["small", "<b>=2"])
    assert (
        site.post(f"{here}/variants/{run.variant_id}", data={"name": "late", "revision": 1}).status_code
        == 409
    )
    assert "Put 2 runs back" in site.post(f"{here}/restore").text


def test_a_rating_sheet_among_the_files_is_pointed_out(site, project):
    def preview(text):
        return site.post(f"/projects/{project}/imports", files={"file": ("votes.csv", text)}).text

    assert "votes.csv looks like people" in preview("rater,build,fun\nAda,old,3\n")
    assert "like people" not in preview(SCORES)


def test_a_hint_names_the_forms_control_and_a_column_keeps_its_name(site, project):
    rows = "--run-by,reach\n,2\n,3\nx,4\n"
    own = site.post(f"/projects/{project}/imports", files={"file": ("a.csv", rows)}).url.path
    page = html.unescape(site.post(own, data={"column": "--run-by", "role": "variant"}).text)
    assert 'a.csv, line 2, column "--run-by": the cell is empty' in page
    assert "drop the column with the role “Left out”." in page

    page = site.post(f"/projects/{project}/imports", files={"file": ("b.csv", "gain,cost\n1,2\n3,4\n")}).text
    assert "name it with the role “Run” or the role “Step”." in page and "--run-by" not in page


def test_the_faulty_file_is_shown_and_not_one_whose_name_begins_alike(site, project):
    files = [("file", ("log", "step,reach\n1,2\n")), ("file", ("log2", "step,reach\n1,77,88\n"))]
    page = site.post(f"/projects/{project}/imports", files=files).text
    assert "log2, line 2" in page and "1,77,88" in page


def test_an_import_that_was_stored_with_only_sentences_shows_them(site, db, project):
    own = site.post(f"/projects/{project}/imports", files={"file": ("a.csv", SCORES)}).url.path
    with db.write() as session:
        row = session.scalars(select(ImportRow)).one()
        older = {key: value for key, value in row.summary.items() if key not in ("diagnostics", "refusal")}
        row.summary, row.error = older | {"warnings": ["a.csv: an old warning."]}, "a.csv: an old refusal."
    page = site.get(own).text
    assert "a.csv: an old warning." in page and "a.csv: an old refusal." in page
