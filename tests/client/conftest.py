import asyncio
import os
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest
from starlette.responses import PlainTextResponse

import agentgauge
from agentgauge.client import courier
from agentgauge.server import create_app
from tests.support import programs
from tests.support.distributions import CLIENT, Environment, built, oldest_python, unpacked

# The collector leaves its points in the spool if an answer is slow, as on a busy machine it may be.
PATIENCE_SECONDS = 90
PRELUDE = (
    f"import agentgauge.client.courier\nagentgauge.client.courier.PATIENCE_SECONDS = {PATIENCE_SECONDS}\n"
)


class Line:
    """What lies between the collector and a real server. Set `fault` to make it fail."""

    def __init__(self, app):
        self.app = app
        self.fault = None
        self.failed = 0

    async def __call__(self, scope, receive, send):
        if scope["type"] != "http" or scope["method"] == "GET":
            return await self.app(scope, receive, send)
        while self.fault == "hangs":
            await asyncio.sleep(0.01)
        if self.fault == "loses replies" and scope["path"].endswith(("/measurements", "/events", "/matches")):
            await self.app(scope, receive, lambda _message: asyncio.sleep(0))
        elif self.fault != "down":
            return await self.app(scope, receive, send)
        self.failed += 1
        return await PlainTextResponse("Bad Gateway", 502)(scope, receive, send)


@pytest.fixture(autouse=True)
def patient(monkeypatch):
    monkeypatch.setattr(courier, "PATIENCE_SECONDS", PATIENCE_SECONDS)


@pytest.fixture
def line(settings):
    return Line(create_app(settings))


@pytest.fixture
def url(line):
    with programs.serving(line) as address:
        yield address


@pytest.fixture
def spool():
    return Path(os.environ["AGENTGAUGE_SPOOL"])


@pytest.fixture
def start(url, token):
    def start_run(variant="calm", **options):
        return agentgauge.start_run("Reef", variant, url=url, token=token, **options)

    return start_run


@pytest.fixture
def read(api):
    def read_series(run_id, metric, **query):
        return api.get(f"/runs/{run_id}/series", params={"metric": metric, **query}).raise_for_status().json()

    return read_series


@pytest.fixture
def reserved_port():
    with programs.reserved_port() as port:
        yield port


@pytest.fixture(scope="session")
def light(tmp_path_factory):
    """An environment of the oldest Python that holds only the light client, from the wheel of its sdist."""
    folder = tmp_path_factory.mktemp("light")
    environment = Environment.empty(folder / "environment", oldest_python())
    environment.pip("install", built("wheel", unpacked(built("sdist", CLIENT, folder)), folder))
    return environment


@pytest.fixture(params=["product", pytest.param("light client", marks=pytest.mark.slow)])
def python(request, monkeypatch):
    """The interpreter of users' scripts."""
    if request.param == "product":
        return sys.executable
    monkeypatch.delenv("PYTHONPATH", raising=False)
    return request.getfixturevalue("light").python


@pytest.fixture
def program(python, token):
    """Run a user's script to its end, as a process of its own."""

    def run(code, url, **environment):
        return subprocess.run(
            [python, "-W", "error", "-c", PRELUDE + textwrap.dedent(code)],
            env={**os.environ, "AGENTGAUGE_URL": url, "AGENTGAUGE_TOKEN": token, **environment},
            capture_output=True,
            text=True,
            timeout=100,
        )

    return run
