import os
import stat
import sys

import httpx
import pytest

from agentgauge.settings import Settings
from agentgauge.store.privacy import protect_data
from tests.support.programs import server_process

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="Windows has no modes")


@pytest.fixture(autouse=True)
def usual_umask():
    earlier = os.umask(0o022)
    yield
    os.umask(earlier)


def open_to_others(folder):
    return sorted(path.name for path in folder.iterdir() if path.stat().st_mode & 0o077)


def test_new_and_existing_files_are_their_owners_alone(cli, tmp_path):
    (token,) = cli("token", "create", "x").out.split()
    assert open_to_others(tmp_path) == []
    (tmp_path / "agentgauge-data/artifacts").mkdir(parents=True)
    for ending in ("", "-wal", "-shm", ".before-0002"):
        (tmp_path / f"agentgauge.db{ending}").touch()
        (tmp_path / f"agentgauge.db{ending}").chmod(0o644)
    with server_process(f"sqlite:///{tmp_path / 'agentgauge.db'}", tmp_path) as server:
        api = {"headers": {"Authorization": f"Bearer {token}"}, "timeout": 120}
        httpx.post(f"{server.url}/api/v1/projects", json={"name": "A"}, **api)
        files = {"file": ("a.csv", "x\n1\n")}
        httpx.post(
            f"{server.url}/api/v1/projects/1/imports?preview=true", files=files, **api
        ).raise_for_status()
        assert [cli("backup").code, cli("archive", "export", "A", "a.agentgauge").code] == [0, 0]
        assert open_to_others(tmp_path) == open_to_others(tmp_path / "agentgauge-data") == []


def test_a_folder_that_is_shared_with_a_group_or_holds_other_things_keeps_its_mode(tmp_path):
    modes = {
        tmp_path: 0o755,
        tmp_path / "artifacts": 0o755,
        tmp_path / "imports": 0o770,
        tmp_path / "photos": 0o755,
    }
    for folder, mode in modes.items():
        folder.mkdir(exist_ok=True)
        folder.chmod(mode)
    protect_data(Settings(data_folder=tmp_path))
    assert {path: stat.S_IMODE(path.stat().st_mode) for path in modes} == modes | {
        tmp_path / "artifacts": 0o700
    }
