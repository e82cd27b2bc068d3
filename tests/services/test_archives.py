import io
import sqlite3
from contextlib import closing

import pytest
from sqlalchemy import func, select

from agentgauge.errors import BadInput
from agentgauge.services import backups, projects, runs
from agentgauge.services.archives.contents import LEFT_BEHIND, carried
from agentgauge.services.archives.exporting import export
from agentgauge.services.archives.importing import import_archive
from agentgauge.services.paging import Window
from agentgauge.store.migrate import open_database
from agentgauge.store.tables import metadata
from tests.support.furnished import furnish, portrait
from tests.support.people import add_account, add_member
from tests.support.projects import add_rivals

OF_THE_SERVER = {"users", "sign_in_attempts", "library_trees"}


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
    assert imported == original | {"activity": original["activity"] + 2}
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


def test_only_an_administrators_import_gives_members_their_roles_again(
    db, caller, settings, project, bring, tmp_path
):
    editor = add_member(db, caller, project, "editor")
    export(db, caller, settings, project_id=project, path=tmp_path / "a")
    theirs = bring((tmp_path / "a").read_bytes(), by=add_account(db, "outsider"))
    ours = bring((tmp_path / "a").read_bytes())
    assert (theirs.name, theirs.role) == ("Harbour", "owner")
    assert [item.id for item in projects.list_projects(db, editor, window=Window()).items] == [
        ours.id,
        project,
    ]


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
