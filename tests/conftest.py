import os
from contextlib import closing
from dataclasses import dataclass

import httpx
import hypothesis
import pytest

from agentgauge.access import credentials
from agentgauge.cli.main import main
from agentgauge.features.projects import projects
from agentgauge.server import create_app
from agentgauge.settings import Settings
from agentgauge.store.database import Database
from tests.support.databases import postgres_databases, sqlite_databases
from tests.support.programs import serving

hypothesis.settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=50, database=None
)
hypothesis.settings.load_profile("seeded")


def pytest_itemcollected(item):
    if "new_database" in item.fixturenames and not item.get_closest_marker("looks"):
        item.add_marker("database")


@dataclass
class Finished:
    code: int
    out: str
    err: str


@pytest.fixture(autouse=True)
def no_outside_settings(monkeypatch, tmp_path):
    """A developer's own database or server must never receive a test's data."""
    for name in [name for name in os.environ if name.startswith("AGENTGAUGE_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("AGENTGAUGE_SPOOL", str(tmp_path / "spool"))


@pytest.fixture
def cli(capsys, tmp_path, monkeypatch):
    """Run `agentgauge` in this process, in an empty folder."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        with pytest.raises(SystemExit) as stopped:
            main([str(argument) for argument in arguments])
        return Finished(stopped.value.code, *capsys.readouterr())

    return run


@pytest.fixture(scope="session")
def new_database(tmp_path_factory):
    postgres = os.environ.get("TEST_DATABASE") == "postgresql"
    with (
        postgres_databases() if postgres else sqlite_databases(tmp_path_factory.mktemp("databases")) as create
    ):
        yield create


@pytest.fixture
def overrides():
    """Settings that differ from the defaults. Parametrize or redefine this to change them."""
    return {}


@pytest.fixture
def settings(new_database, tmp_path, overrides):
    return Settings(database_url=new_database(), data_folder=tmp_path / "data", **overrides)


@pytest.fixture
def db(settings):
    with closing(Database(settings.database_url)) as database:
        yield database


@pytest.fixture
def caller(db):
    return credentials.administrator(db)


@pytest.fixture
def project(db, caller):
    """The id of an empty project."""
    return projects.create(db, caller, name="Harbour").id


@pytest.fixture
def token(db, caller):
    return credentials.create_token(db, caller, name="tests").token


@pytest.fixture
def url(settings):
    """The address of a real server on the test's database, with its job workers running."""
    with serving(create_app(settings)) as address:
        yield address


def _client(base_url, **headers):
    return httpx.Client(
        base_url=base_url, headers=headers, timeout=120, follow_redirects=True, trust_env=False
    )


@pytest.fixture
def stranger(url):
    """A client with no credentials."""
    with _client(url) as client:
        yield client


@pytest.fixture
def api(url, token):
    """A client with a token, whose paths follow /api/v1."""
    with _client(f"{url}/api/v1", Authorization=f"Bearer {token}") as client:
        yield client


@pytest.fixture
def sign_in_link(url, db, caller):
    return f"{url}/sign-in/{credentials.create_link(db, caller)}"


@pytest.fixture
def site(url, sign_in_link):
    """A signed-in client for pages, as a browser without JavaScript. It follows redirects."""
    with _client(url) as client:
        client.get(sign_in_link, follow_redirects=False)
        yield client
