import gzip
import io
import sqlite3
from contextlib import closing
from datetime import timedelta
from pathlib import Path

import pytest
from sqlalchemy import func, select

from agentgauge.access import credentials
from agentgauge.features.archives import backups
from agentgauge.features.projects import projects
from agentgauge.features.purging import purges
from agentgauge.store import space
from agentgauge.store.migrate import open_database
from agentgauge.store.tables import metadata
from agentgauge.store.tables.base import now
from tests.support.furnished import ANSWERS, SWEEP, TREE, call, furnish, portrait
from tests.support.programs import eventually

SECRET = "Zanzibar"
EVERY_KIND = {
    "comment": 1,
    "pin": 1,
    "dashboard": 1,
    "tree": 1,
    "sweep": 1,
    "rating": 1,
    "rater": 1,
    "import": 1,
}


def add_and_delete(api, made):
    """One of each kind, with the secret in what it holds but not in its name, which the list of changes keeps."""
    here, board = f"/projects/{made.project_id}", f"/dashboards/{made.dashboard_id}"
    table = f"build,seed,{SECRET}\n" + "".join(f"{SECRET},{seed},{SECRET}\n" for seed in range(30))
    imported = call(api, "POST", f"{here}/imports", files={"file": ("wrong.csv", table)})
    call(api, "POST", f"/imports/{imported['id']}/undo")
    other = call(api, "POST", f"{here}/dashboards", json={"name": "Other"})["id"]
    note = {"kind": "note", "note": SECRET}
    call(api, "POST", f"/dashboards/{other}/pins", json=note)
    call(api, "POST", f"{here}/ratings", json={"variant": "old", "answers": ANSWERS, "rater": SECRET})
    rater = next(it for it in call(api, "GET", f"{here}/raters")["items"] if it["name"] == SECRET)
    sweep = call(api, "POST", f"{here}/sweeps", json=SWEEP)
    eventually(lambda: call(api, "GET", f"/jobs/{sweep['job']['id']}")["state"] == "done")
    comment = {"dashboard": made.dashboard_id, "text": SECRET}
    for path in (
        f"/dashboards/{other}",
        f"/raters/{rater['id']}",
        f"/sweeps/{sweep['id']}",
        f"/pins/{call(api, 'POST', f'{board}/pins', json=note)['id']}",
        f"/comments/{call(api, 'POST', f'{here}/comments', json=comment)['id']}",
        f"/trees/{call(api, 'POST', f'{here}/trees', json=TREE | {'name': 'B', 'description': SECRET})['id']}",
    ):
        call(api, "DELETE", path)


def stored(db):
    """The bytes of an SQLite database's files, or else the text of every row."""
    if db.file:
        return b"".join(path.read_bytes() for path in db.file.parent.glob(f"{db.file.name}*"))
    with db.read() as session:
        return repr([session.execute(select(table)).all() for table in metadata().sorted_tables]).encode()


@pytest.fixture
def purge_in(settings, monkeypatch):
    """What the server's upkeep purges so many days from now."""

    def purge(db, days, settings=settings):
        monkeypatch.setattr(purges, "now", lambda: now() + timedelta(days=days))
        return purges.purge_expired(db, settings).counts

    return purge


def test_what_is_deleted_is_in_no_archive_and_leaves_the_disk_in_its_time(api, db, settings, purge_in):
    made = furnish(api)
    here, before = f"/projects/{made.project_id}", portrait(api, made.project_id)
    add_and_delete(api, made)
    call(api, "POST", f"{here}/imports?preview=true", files={"file": ("draft.csv", "unconfirmed\n1\n")})
    archive = api.get(f"{here}/archive").content
    assert SECRET.encode() not in archive
    assert b"unconfirmed" not in archive
    copy = call(api, "POST", "/archives", files={"file": ("a.agentgauge", archive)})
    assert portrait(api, copy["id"]) == before

    assert call(api, "GET", f"{here}/purge")["counts"] == EVERY_KIND
    assert purge_in(db, 29) == purge_in(db, 999, settings.model_copy(update={"purge_after_days": 0})) == {}
    assert SECRET.encode() in stored(db)
    assert purge_in(db, 31) == EVERY_KIND
    assert SECRET.encode() not in stored(db)
    before["imports"].insert(0, ["draft.csv", "draft"])
    assert portrait(api, made.project_id) == before


def test_a_deleted_tree_stays_while_a_saved_verdict_or_a_pin_rests_on_it(api, site):
    made = furnish(api)
    here = f"/projects/{made.project_id}"
    pinned = call(api, "POST", f"{here}/trees", json=TREE | {"name": "Pinned"})["id"]
    pin = {"kind": "verdict", "address": f"{here}/verdict?tree={pinned}"}
    pin_id = call(api, "POST", f"/dashboards/{made.dashboard_id}/pins", json=pin)["id"]
    saved = call(api, "GET", f"/verdicts/{made.verdict_id}")
    for tree in (made.tree_id, pinned):
        call(api, "DELETE", f"/trees/{tree}")
    call(api, "POST", f"/imports/{made.import_id}/undo")
    assert "1 undone import" in site.get(f"{here}/purge").text
    assert "Purged 1 import." in site.post(f"{here}/purge").text
    assert api.post(f"/imports/{made.import_id}/redo").status_code == 404
    assert call(api, "GET", f"/verdicts/{made.verdict_id}") == saved
    assert site.get(f"{here}/verdicts/{made.verdict_id}").status_code == 200
    call(api, "DELETE", f"/pins/{pin_id}")
    assert call(api, "POST", f"{here}/purge")["counts"] == {"pin": 1, "tree": 1}
    assert call(api, "POST", f"{here}/trees", json=TREE | {"name": "Next"})["id"] > pinned


def test_an_erased_project_leaves_no_row_file_or_id_behind(api, db, settings, cli, monkeypatch):
    made = furnish(api, SECRET)
    here = f"/projects/{made.project_id}"
    call(api, "POST", f"{here}/imports?preview=true", files={"file": ("draft.csv", "x\n1\n")})
    assert api.post(f"{here}/erase").status_code == 409
    call(api, "DELETE", here)
    monkeypatch.setenv("AGENTGAUGE_DATABASE_URL", settings.database_url)
    monkeypatch.setenv("AGENTGAUGE_DATA_FOLDER", str(settings.data_folder))
    assert "would remove 1 project. Add --yes" in cli("purge").out
    assert cli("purge", "--yes").out == "Purged 1 project.\n"
    with db.read() as session:
        tables = metadata().sorted_tables
        filled = {table.name for table in tables if session.scalar(select(func.count()).select_from(table))}
    assert filled == {"users", "credentials"}
    assert [path for path in settings.data_folder.rglob("*") if path.is_file()] == []
    assert SECRET.encode() not in stored(db)
    assert call(api, "POST", "/projects", json={"name": "Next"})["id"] > made.project_id


def test_a_large_sqlite_file_shrinks_without_being_written_anew(api, db, project, monkeypatch):
    if not db.file:
        pytest.skip("PostgreSQL looks after its own files.")
    monkeypatch.setattr(space, "_REWRITTEN_BYTES", 0)
    space.empty_log(db)
    empty = len(stored(db))
    table = "step,x\n" + "".join(f"{step},{SECRET} {step % 900}\n" for step in range(60_000))
    imported = call(api, "POST", f"/projects/{project}/imports", files={"file": ("a.csv", table)})
    call(api, "POST", f"/imports/{imported['id']}/undo")
    assert len(stored(db)) > empty + 300_000
    call(api, "POST", f"/projects/{project}/purge")
    assert len(stored(db)) < empty + 50_000
    assert SECRET.encode() not in stored(db)


@pytest.mark.parametrize(("names", "timed"), [(["Ana", "Ben"], {"rating": 1}), (["anonymous"] * 2, {})])
def test_time_leaves_what_keeps_a_deleted_rater_out_of_later_sheets(api, db, project, purge_in, names, timed):
    here = f"/projects/{project}"
    rows = "".join(f"2026-03-0{n} 10:00:07,{name},A,{n},2,2,3,3\n" for n, name in enumerate(names, 1))

    def add_survey():
        files = {"file": ("survey.csv", f"Timestamp,Name,variant,{','.join(ANSWERS)}\n{rows}")}
        sheet = call(api, "POST", f"{here}/rating-sheets", files=files)["id"]
        api.post(f"/rating-sheets/{sheet}/confirm", json={})
        return call(api, "GET", f"{here}/raters")["items"]

    first, _ = add_survey()
    call(api, "DELETE", f"/raters/{first['id']}")
    assert purge_in(db, 31) == timed
    assert len(add_survey()) == 1
    assert call(api, "POST", f"{here}/purge")["counts"]["rater"] == 1


def test_a_deleted_rubric_is_purged_and_one_in_use_is_not(api, project):
    here = f"/projects/{project}"
    for key in ("kept", "dropped"):
        rubric = call(api, "GET", f"{here}/rubrics/game")["rubric"] | {"key": key, "name": key}
        call(api, "POST", f"{here}/rubrics", json={"rubric": rubric})
    call(api, "DELETE", f"{here}/rubrics/dropped")
    assert call(api, "POST", f"{here}/purge")["counts"] == {"rubric": 1}
    assert [api.get(f"{here}/rubrics/{key}").status_code for key in ("kept", "dropped")] == [200, 404]


def test_the_time_of_what_a_release_had_deleted_starts_at_the_upgrade(tmp_path, purge_in):
    file = tmp_path / "old.db"
    file.write_bytes(gzip.decompress((Path(__file__).parents[1] / "frozen/0001.db.gz").read_bytes()))
    with closing(sqlite3.connect(file, isolation_level=None)) as old:
        old.execute("UPDATE projects SET deleted_at = '2020-01-01 00:00:00.000000'")
    with closing(open_database(file)) as db:
        assert purge_in(db, 29) == {}
        assert purge_in(db, 31) == {"project": 1}


def test_the_time_starts_again_when_a_backup_is_restored(
    db, caller, project, settings, new_database, tmp_path, monkeypatch
):
    monkeypatch.setattr(projects, "now", lambda: now() - timedelta(days=99))
    projects.delete(db, caller, project_id=project)
    backups.back_up(db, settings, path=tmp_path / "b")
    assert purges.purge_expired(db, settings).counts == {"project": 1}
    with closing(open_database(new_database())) as restored:
        backups.restore(restored, settings, content=io.BytesIO((tmp_path / "b").read_bytes()), file_name="b")
        purges.purge_expired(restored, settings)
        assert (
            projects.restore(restored, credentials.administrator(restored), project_id=project).name
            == "Harbour"
        )


@pytest.mark.parametrize("overrides", [{"purge_after_days": 1e-6}])
def test_a_running_server_purges_by_itself(api, project):
    call(api, "DELETE", f"/projects/{project}")
    assert eventually(lambda: call(api, "GET", "/projects", params={"deleted": True})["total"] == 0)
