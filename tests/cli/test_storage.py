import sqlite3
import threading
from contextlib import closing

import httpx
import pytest

from agentgauge.server import create_app
from agentgauge.settings import Settings
from tests.support.furnished import furnish, portrait
from tests.support.programs import eventually, serving


@pytest.fixture
def on(cli, monkeypatch):
    """Runs a command on the database and data folder of these settings."""

    def run(settings, *arguments):
        monkeypatch.setenv("AGENTGAUGE_DATABASE_URL", settings.database_url)
        monkeypatch.setenv("AGENTGAUGE_DATA_FOLDER", str(settings.data_folder))
        return cli(*arguments)

    return run


def test_a_backup_taken_while_serving_restores_with_whole_batches_accounts_and_artifacts(
    api, settings, on, new_database, tmp_path
):
    made = furnish(api)
    before = portrait(api, made.project_id)
    busy = api.post("/projects", json={"name": "Busy"}).json()["id"]
    run = api.post(f"/projects/{busy}/runs", json={"variant": "A"}).json()["id"]
    done, sent = threading.Event(), []

    def write():
        while not done.wait(0.01):
            points = [{"metric": metric, "value": len(sent)} for metric in "ab" for _ in range(5)]
            sent.append(api.post(f"/runs/{run}/measurements", json={"points": points}).status_code)

    writer = threading.Thread(target=write)
    writer.start()
    eventually(lambda: sent)
    finished = on(settings, "backup", "all.backup")
    done.set()
    writer.join()
    assert (finished.code, finished.out, set(sent)) == (0, "all.backup\n", {200})

    fresh = Settings(database_url=new_database(), data_folder=tmp_path / "fresh")
    assert on(fresh, "restore", "all.backup").code == 0
    assert "in use" in on(fresh, "restore", "all.backup").err
    with (
        serving(create_app(fresh)) as url,
        httpx.Client(base_url=f"{url}/api/v1", headers=api.headers) as again,
    ):
        assert portrait(again, made.project_id) == before
        a, b = (
            again.get(f"/runs/{run}/series", params={"metric": metric}).json()["values"] for metric in "ab"
        )
        assert a == b == [batch for batch in range(len(a) // 5) for _ in range(5)]
        assert again.post("/projects", json={"name": "After"}).json()["id"] > busy


def test_an_archive_moves_a_project_from_sqlite_to_the_tested_database(api, settings, on, tmp_path):
    laptop = Settings(database_url=f"sqlite:///{tmp_path / 'laptop.db'}", data_folder=tmp_path / "laptop")
    headers = {"Authorization": f"Bearer {on(laptop, 'token', 'create', 'x').out.strip()}"}
    with (
        serving(create_app(laptop)) as url,
        httpx.Client(base_url=f"{url}/api/v1", headers=headers, timeout=120) as old,
    ):
        made = furnish(old)
        before = portrait(old, made.project_id)
    assert on(laptop, "archive", "export", "Kitchen", "kitchen.agentgauge").code == 0
    imported = on(settings, "archive", "import", "kitchen.agentgauge", "--name", "Moved")
    assert imported.out == "Moved\n"
    assert '"admin" (owner)' in imported.err
    assert "1 rating link" in imported.err
    (moved,) = api.get("/projects").json()["items"]
    assert portrait(api, moved["id"]) == before
    assert api.get(f"/links/{made.rating_secret}").status_code == 404


def test_a_backup_neither_makes_a_database_nor_replaces_a_file(cli, tmp_path):
    assert "There is no database" in cli("backup").err
    assert "There is no database" in cli("archive", "export", "Kitchen", "kitchen.agentgauge").err
    assert list(tmp_path.iterdir()) == []
    cli("token", "create", "x")
    assert "exists already" in cli("backup", "agentgauge.db").err
    assert "cannot be written" in cli("backup", "missing/a.backup").err
    with closing(sqlite3.connect(cli("backup").out.strip())) as backup:
        assert backup.execute("SELECT name FROM users").fetchall() == [("admin",)]
