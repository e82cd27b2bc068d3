"""What a killed program leaves is finished, cleared away, or said to have failed."""

import os
import signal
import subprocess
import sys
from types import SimpleNamespace

import httpx
import pytest

from agentgauge import upkeep, workers
from agentgauge import upkeep as startup
from agentgauge.demo import stage
from agentgauge.features.archives import backups
from agentgauge.features.imports import history
from agentgauge.features.projects import demo
from agentgauge.features.runs import runs
from agentgauge.scratch import scratch_file
from agentgauge.store.paging import Window
from tests.support.programs import free_port, server_process

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="These use Linux's signals and limits")


def killed_at(place, code, settings, folder, by=signal.SIGKILL):
    """Run code in a process that gets a signal when it calls the function at `place`."""
    module, _, name = place.rpartition(".")
    dying = f"import os, {module}\n{module}.{name} = lambda *_, **__: os.kill(os.getpid(), {by:d})\n"
    variables = {
        "AGENTGAUGE_DATABASE_URL": settings.database_url,
        "AGENTGAUGE_DATA_FOLDER": str(settings.data_folder),
    }
    done = subprocess.run(
        [sys.executable, "-c", dying + code], cwd=folder, env=os.environ | variables, check=False
    )
    assert done.returncode in (-by, 130)


SMALL_IMPORT = """
import io
from agentgauge import settings
from agentgauge.formats.base import ReadOptions
from agentgauge.access import credentials
from agentgauge.features.imports import drafts, uploads
from agentgauge.store.database import Database
db = Database((config := settings.from_environment()).database_url)
files = [uploads.UploadedFile("a.csv", io.BytesIO(b"variant,seed,x\\nA,1,5\\nA,2,6\\n"))]
caller = credentials.administrator(db)
drafts.start(db, caller, config, project_id=1, files=files, options=ReadOptions(), confirmed=True)
"""
BACKUP = "from agentgauge.cli.main import main\nmain(['backup', 'nightly.backup'])"


@pytest.mark.slow
def test_a_small_import_goes_on_after_its_server_was_killed(db, caller, project, settings, tmp_path):
    killed_at("agentgauge.features.imports.recognising.record", SMALL_IMPORT, settings, tmp_path)
    assert history.get(db, caller, import_id=1).state == "storing"
    assert workers.run_next(db, settings.model_copy(update={"job_timeout_seconds": 0}), "import")
    assert history.get(db, caller, import_id=1).state == "done"
    assert runs.list_runs(db, caller, project_id=project, window=Window()).total == 2


@pytest.mark.slow
def test_a_killed_backup_leaves_nothing_that_restores_or_stays(db, project, settings, tmp_path, cli):
    killed_at(
        "agentgauge.features.archives.backups.pack_artifacts", BACKUP, settings, tmp_path, signal.SIGTERM
    )
    assert list(tmp_path.iterdir()) == []
    killed_at("agentgauge.features.archives.backups.pack_artifacts", BACKUP, settings, tmp_path)
    (left,) = tmp_path.iterdir()
    assert cli("restore", left / "file").code == 2
    with scratch_file(tmp_path) as in_the_making:
        assert not left.exists()
        backups.back_up(db, settings, path=tmp_path / "next.backup")
        upkeep.tidy(db, settings)
        assert in_the_making.exists()


@pytest.mark.slow
def test_a_killed_server_that_can_write_nothing_starts_and_is_read(db, project, token, settings, tmp_path):
    if not db.file:
        pytest.skip("PostgreSQL's files are another process's, which this limit does not reach.")
    with server_process(settings.database_url, tmp_path):
        pass
    # The log cannot grow, as on a full disk.
    size = db.file.with_name(f"{db.file.name}-wal").stat().st_size
    limited = f"import resource, runpy\nresource.setrlimit(resource.RLIMIT_FSIZE, ({size}, {size}))\n"
    port = free_port()
    command = [sys.executable, "-c", f"{limited}runpy.run_module('agentgauge', run_name='__main__')"]
    variables = os.environ | {"AGENTGAUGE_DATABASE_URL": settings.database_url}
    with subprocess.Popen(
        [*command, "serve", "--port", str(port)],
        cwd=tmp_path,
        env=variables,
        stdout=subprocess.PIPE,
        text=True,
    ) as server:
        try:
            assert "The disk is full" in server.stdout.readline()
            asked = {"headers": {"Authorization": f"Bearer {token}"}, "timeout": 120}
            address = f"http://127.0.0.1:{port}/api/v1/projects"
            assert httpx.get(address, **asked).json()["total"] == 1
            assert httpx.post(address, json={"name": "More"}, **asked).status_code == 507
        finally:
            server.kill()


def test_a_demo_that_fails_or_is_killed_says_so_and_is_made_again(db, caller, settings, site, monkeypatch):
    def fail(_stage):
        raise TimeoutError

    monkeypatch.setattr(stage, "QUICK_PROGRAMS", ())
    monkeypatch.setattr(stage, "SLOW_PROGRAMS", ("bad", "good"))
    for name, build in (("bad", fail), ("good", lambda _stage: None)):
        program = SimpleNamespace(NAME=name, DESCRIPTION="", build=build)
        monkeypatch.setitem(sys.modules, f"agentgauge.demo.{name}", program)

    def states():
        page = site.get("/").text
        return page.count("stopped before it was complete"), page.count("are running"), "data-refresh" in page

    stage.start_demo(db, caller, settings, url="").join()
    assert states() == (1, 0, False)
    again = demo.begin(db, caller, program="bad", name="bad", description="")
    assert states() == (0, 1, True)
    startup.prepare(db, settings)
    assert states() == (1, 0, False)
    assert "stopped before it was complete" in site.get(f"/projects/{again}").text
