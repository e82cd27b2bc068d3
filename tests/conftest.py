import gc
import os
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from unittest import mock

import hypothesis
import pytest
from pwdlib import PasswordHash
from pwdlib.hashers.argon2 import Argon2Hasher

from agentgauge import workers
from agentgauge.access import credentials
from agentgauge.cli.main import main
from agentgauge.features.projects import projects
from agentgauge.server import create_app
from agentgauge.settings import Settings
from agentgauge.store.database import Database
from tests.support.clients import client, in_process
from tests.support.databases import postgres_databases, sqlite_databases
from tests.support.programs import serving

hypothesis.settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=50, database=None
)
hypothesis.settings.load_profile("seeded")


# A developer's own database or server must never receive a test's data.
for name in [name for name in os.environ if name.startswith("AGENTGAUGE_")]:
    del os.environ[name]

# A full collection walks every library and every test that is loaded, so it should be rare.
gc.set_threshold(50_000, 20, 20)


def pytest_collection_finish():
    gc.freeze()


def pytest_itemcollected(item):
    if "browser" in item.fixturenames:
        item.add_marker("slow")
    if "new_database" in item.fixturenames and not any(map(item.get_closest_marker, ("looks", "simulation"))):
        item.add_marker("database")


@dataclass
class Finished:
    code: int
    out: str
    err: str


@pytest.fixture(autouse=True)
def own_spool(monkeypatch, tmp_path):
    monkeypatch.setenv("AGENTGAUGE_SPOOL", str(tmp_path / "spool"))


@pytest.fixture(autouse=True, scope="session")
def shortcuts():
    """Passwords are hashed at Argon2's lowest cost, and workers look for jobs more often, in this process only.

    Builds are not summed up in the background, where the writes would come at any point of a test.
    """
    cheap = PasswordHash([Argon2Hasher(time_cost=1, memory_cost=8, parallelism=1)])
    with (
        mock.patch.object(PasswordHash, "recommended", lambda: cheap),
        mock.patch.object(workers, "POLL_SECONDS", 0.1),
        mock.patch.object(workers, "ROUND_SECONDS", 3600),
    ):
        yield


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


@pytest.fixture
def connect(request, settings):
    """Makes clients of the test's one server. That runs in this process, unless the test also asks for `url`."""
    if "url" in request.fixturenames:
        yield partial(client, request.getfixturevalue("url"))
    else:
        with in_process(create_app(settings)) as new_client:
            yield new_client


@pytest.fixture
def stranger(connect):
    """A client with no credentials."""
    with connect() as stranger:
        yield stranger


@pytest.fixture
def api(connect, token):
    """A client with a token, whose paths follow /api/v1."""
    with connect("/api/v1", Authorization=f"Bearer {token}") as api:
        yield api


@pytest.fixture
def sign_in_link(url, db, caller):
    return f"{url}/sign-in/{credentials.create_link(db, caller)}"


@pytest.fixture
def site(connect, db, caller):
    """A signed-in client for pages, as a browser without JavaScript. It follows redirects."""
    with connect() as site:
        site.get(f"/sign-in/{credentials.create_link(db, caller)}", follow_redirects=False)
        yield site
