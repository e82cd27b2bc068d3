"""The wheel, away from the checkout."""

import os
import subprocess
import sys
import zipfile
from pathlib import Path

import httpx
import pytest

from tests.support.programs import eventually, server_process

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parents[1]


def test_the_wheel_serves_the_whole_demo_from_anywhere(tmp_path):
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path], cwd=ROOT, check=True
    )
    (wheel,) = tmp_path.glob("*.whl")
    with zipfile.ZipFile(wheel) as opened:
        assert {name.split("/")[0].split("-")[0] for name in opened.namelist()} == {"agentgauge"}
        opened.extractall(tmp_path / "site")
    environment = {"PYTHONPATH": str(tmp_path / "site")}
    where = [sys.executable, "-c", "from agentgauge import bundled; print(bundled.folder('static'))"]
    found = subprocess.check_output(where, env=os.environ | environment, cwd=tmp_path, text=True)
    assert Path(found.strip()).is_relative_to(tmp_path / "site")

    with (
        server_process(f"sqlite:///{tmp_path / 'demo.db'}", tmp_path, "--demo", **environment) as server,
        httpx.Client(base_url=server.url, follow_redirects=True, timeout=120) as site,
    ):
        assert site.get(server.sign_in_link).status_code == 200

        def scored():
            projects = site.get("/api/v1/projects").json()["items"]
            findings = [
                site.get(f"/api/v1/projects/{item['id']}/finding").json()
                for item in projects
                if item["ready"]
            ]
            done = [
                found["answer"]["verdict"]["outcome"] != "no_score" for found in findings if found["answer"]
            ]
            played = [found["played"]["league"]["matches"] for found in findings if found["played"]]
            return (done, played) == ([True] * 4, [900]) and projects

        projects = eventually(scored, seconds=300)
        for project in projects:
            for section in (
                "",
                "/verdict",
                "/matches",
                "/dashboards",
                "/history",
                "/metrics",
                "/ratings",
                "/journals",
                "/sweeps",
            ):
                assert site.get(f"/projects/{project['id']}{section}").status_code == 200
        assert "E = 8.5" in site.get(f"/projects/{projects[0]['id']}/ratings").text
        for asset in ("css/base.css", "js/page.js", "plotly/plotly.min.js"):
            assert site.get(f"/static/{asset}").status_code == 200
