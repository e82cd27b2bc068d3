import io
import sqlite3
from contextlib import closing, contextmanager
from datetime import timedelta

import pytest
from sqlalchemy import func, select, update

from agentgauge.errors import BadInput, NotFound
from agentgauge.features.archives import backups, importing
from agentgauge.features.archives.exporting import export
from agentgauge.features.archives.importing import import_archive
from agentgauge.features.archives.references import LEFT_BEHIND, carried
from agentgauge.features.projects import projects
from agentgauge.features.purging import purges, removal
from agentgauge.features.runs import runs
from agentgauge.store.migrate import open_database
from agentgauge.store.paging import Window
from agentgauge.store.tables import metadata
from agentgauge.store.tables.dashboards import CommentRow
from agentgauge.store.tables.ratings import RaterRow, RatingRow
from tests.support.furnished import call, furnish, portrait
from tests.support.people import add_account, add_member
from tests.support.projects import add_rivals

OF_THE_SERVER = {"users", "sign_in_attempts", "sent_forms", "library_trees"}


@pytest.fixture
def archive(db, caller, settings, project, tmp_path):
    add_rivals(db, caller, project)
    export(db, caller, settings, project_id=project, path=tmp_path / "harbour.agentgauge")
    return tmp_path / "harbour.agentgauge"


@pytest.fixture
def bring(db, caller, settings):
    return lambda content, by=caller: import_archive(
        db, by, settings, content=io.BytesIO(content), file_name="a.agentgauge"
    )


def row_counts(db, project_id):
    with db.read() as session:
        return {
            table.name: session.scalar(select(func.count()).select_from(table).where(where))
            for table, where in carried(project_id).items()
        }


def test_every_table_is_carried_or_left_behind_on_purpose():
    assert {table.name for table in carried(1)} | LEFT_BEHIND | OF_THE_SERVER == set(metadata().tables)


def test_a_project_comes_back_whole_under_new_ids(api, db):
    made = furnish(api)
    before = portrait(api, made.project_id)
    content = api.get(f"/projects/{made.project_id}/archive").content
    copy = api.post("/archives", files={"file": ("kitchen.agentgauge", content)}).json()
    assert copy["name"] == "Kitchen (2)"
    assert portrait(api, copy["id"]) == before == portrait(api, made.project_id)
    original, imported = row_counts(db, made.project_id), row_counts(db, copy["id"])
    assert imported == original | {"activity": original["activity"] + 2, "jobs": 1}
    assert api.get(f"/links/{made.rating_secret}").json()["project"] == "Kitchen"


def test_archives_and_backups_keep_a_runs_task_and_length(
    db, caller, settings, project, bring, new_database, tmp_path
):
    def kept(db, project_id):
        (run,) = runs.list_runs(db, caller, project_id=project_id, window=Window()).items
        return run.task, run.duration

    runs.start(db, caller, project_id=project, variant="A", task="maze 4", duration=12.5)
    export(db, caller, settings, project_id=project, path=tmp_path / "a")
    assert kept(db, bring((tmp_path / "a").read_bytes()).id) == ("maze 4", 12.5)
    backups.back_up(db, settings, path=tmp_path / "b")
    elsewhere = settings.model_copy(update={"database_url": new_database()})
    with closing(open_database(elsewhere.database_url)) as restored, (tmp_path / "b").open("rb") as content:
        backups.restore(restored, elsewhere, content=content, file_name="b")
        assert kept(restored, project) == ("maze 4", 12.5)


def test_an_archive_holds_no_other_project_and_nothing_to_sign_in_with(
    db, caller, settings, project, token, tmp_path
):
    add_member(db, caller, project, "editor")
    projects.create(db, add_account(db, "somebody else"), name="Secret plans")
    export(db, caller, settings, project_id=project, path=tmp_path / "a")
    content = (tmp_path / "a").read_bytes()
    assert b"editor" in content
    assert [text for text in (b"Secret plans", b"somebody else", b"argon2") if text in content] == []
    with closing(sqlite3.connect(tmp_path / "a")) as opened:
        assert opened.execute("SELECT count(*) FROM credentials").fetchone() == (0,)


def test_an_import_gives_no_role_link_authorship_or_draft_and_lists_them(api, site, db, caller):
    made = furnish(api)
    editor = add_member(db, caller, made.project_id, "editor")
    shared = call(api, "POST", f"/dashboards/{made.dashboard_id}/links", json={})
    with db.write() as session:
        session.execute(update(RatingRow).values(draft=RatingRow.answers))
    content = api.get(f"/projects/{made.project_id}/archive").content
    # With the original gone, the links' digests are free to be used again.
    call(api, "DELETE", f"/projects/{made.project_id}")
    call(api, "POST", f"/projects/{made.project_id}/erase")

    copy = call(api, "POST", "/archives", files={"file": ("a.agentgauge", content)})
    here = f"/projects/{copy['id']}"
    assert projects.list_projects(db, editor, window=Window()).items == []
    (invitation,) = call(api, "GET", f"{here}/invitations")["items"]
    call(api, "POST", f"/invitations/{invitation['id']}/restore")
    assert api.get(f"/links/{made.rating_secret}").status_code == 404
    assert site.get(shared["url"]).status_code == 404
    with db.read() as session:
        assert session.scalars(select(CommentRow.user_id)).all() == [None]
        assert session.scalars(select(RatingRow.draft)).all() == [None, None]
        assert not any(key.startswith("user:") for key in session.scalars(select(RaterRow.key)))

    page = site.post("/archives", files={"file": ("a.agentgauge", content)}).text
    for words in ("(editor)", "1 rating link", "1 dashboard link", "2 drafts", "1 comment and 1 rater"):
        assert words in " ".join(copy["left_out"])
        assert words in page


def test_others_write_during_an_import_which_shows_only_once_it_is_whole(
    db, caller, project, archive, bring, monkeypatch
):
    seen, giving_way = [], db.giving_way

    @contextmanager
    def and_look():
        with giving_way():
            yield
        runs.start(db, caller, project_id=project, variant="Meanwhile")
        lists = (projects.list_projects(db, caller, window=Window(), deleted=it) for it in (False, True))
        seen.append(sum(page.total for page in lists))

    monkeypatch.setattr(db, "giving_way", and_look)
    bring(archive.read_bytes())
    assert len(seen) > 5
    assert seen == [1] * (len(seen) - 1) + [2]


def test_a_killed_import_never_shows_and_is_cleared_away(db, caller, settings, archive, bring, monkeypatch):
    def die(*_):
        raise SystemExit

    with monkeypatch.context() as killed, pytest.raises(SystemExit):
        killed.setattr(importing, "_show", die)
        killed.setattr(removal, "condemn", die)
        bring(archive.read_bytes())
    for reach in (projects.get, projects.restore):
        with pytest.raises(NotFound):
            reach(db, caller, project_id=2)
    purges.purge_expired(db, settings)
    assert row_counts(db, 2)["runs"] == 10
    monkeypatch.setattr(removal, "ABANDONED_AFTER", timedelta(0))
    purges.purge_expired(db, settings)
    assert set(row_counts(db, 2).values()) == {0}


@pytest.mark.parametrize(
    ("statement", "words"),
    [
        ("UPDATE alembic_version SET version_num = '9999'", "newer release"),
        ("CREATE TRIGGER t AFTER INSERT ON runs BEGIN SELECT 1; END", "not an AgentGauge archive"),
        ("UPDATE runs SET parameters = 'not JSON'", "damaged"),
        ("DROP TABLE tree_versions", "damaged"),
        ("DELETE FROM projects", "damaged"),
    ],
)
def test_an_altered_archive_is_refused_and_nothing_of_it_is_stored(
    db, caller, archive, bring, statement, words
):
    with closing(sqlite3.connect(archive, isolation_level=None)) as opened:
        opened.execute(statement)
    with pytest.raises(BadInput, match=words):
        bring(archive.read_bytes())
    assert projects.list_projects(db, caller, window=Window()).total == 1
    assert set(row_counts(db, 2).values()) == {0}


def test_a_file_that_is_no_archive_is_named_for_what_it_is(db, settings, archive, bring, tmp_path):
    backups.back_up(db, settings, path=tmp_path / "all.backup")
    for content, words in [
        (b"", "not an AgentGauge archive"),
        (b"variant,x\nA,1\n" * 100, "not an AgentGauge archive"),
        (archive.read_bytes()[:150_000], "cut short"),
        ((tmp_path / "all.backup").read_bytes(), "agentgauge restore"),
    ]:
        with pytest.raises(BadInput, match=words):
            bring(content)
