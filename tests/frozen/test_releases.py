"""What any release stored opens whole and can be added to."""

import gzip
import json
from contextlib import closing
from pathlib import Path

import httpx
import pytest

from agentgauge import bundled
from agentgauge.access import credentials
from agentgauge.server import create_app
from agentgauge.settings import Settings
from agentgauge.store.migrate import open_database
from tests.frozen.league import league_portrait
from tests.support.furnished import furnish, portrait
from tests.support.people import PASSWORD
from tests.support.programs import serving

HERE = Path(__file__).parent
SCHEMAS = sorted(path.stem for path in HERE.glob("*.json"))


def frozen(schema, suffix):
    content = (HERE / f"{schema}{suffix}").read_bytes()
    return json.loads(content) if suffix == ".json" else gzip.decompress(content)


def test_the_newest_schema_is_frozen():
    assert max(path.name[:4] for path in bundled.folder("migrations").glob("versions/*.py")) == SCHEMAS[-1]


@pytest.mark.parametrize("schema", SCHEMAS)
def test_a_released_database_opens_whole(schema, tmp_path):
    (tmp_path / "old.db").write_bytes(frozen(schema, ".db.gz"))
    settings = Settings(database_url=f"sqlite:///{tmp_path / 'old.db'}", data_folder=tmp_path)
    settings.artifact_folder.mkdir()
    for name, content in frozen(schema, ".json")["artifacts"].items():
        (settings.artifact_folder / name).write_bytes(content.encode())
    with closing(open_database(settings.database_url)) as db:
        token = credentials.create_token(db, credentials.administrator(db), name="now").token
    headers = {"Authorization": f"Bearer {token}"}
    with (
        serving(create_app(settings)) as url,
        httpx.Client(base_url=f"{url}/api/v1", headers=headers, timeout=120) as api,
    ):
        assert portrait(api, 1) == frozen(schema, ".json")["portrait"]
        assert httpx.post(f"{url}/sign-in", data={"name": "editor", "password": PASSWORD}).status_code == 303
        if league := frozen(schema, ".json").get("league"):
            assert league_portrait(api, 2) == league
        assert furnish(api, "Later").project_id == (3 if league else 2)


@pytest.mark.parametrize("schema", SCHEMAS)
def test_a_released_archive_imports_whole(schema, api, project):
    imported = api.post(
        "/archives", files={"file": ("old.agentgauge", frozen(schema, ".agentgauge.gz"))}
    ).json()
    assert portrait(api, imported["id"]) == frozen(schema, ".json")["portrait"]


@pytest.mark.parametrize("schema", [schema for schema in SCHEMAS if "league" in frozen(schema, ".json")])
def test_a_released_archive_of_matches_imports_whole(schema, api, project):
    imported = api.post("/archives", files={"file": ("old.agentgauge", frozen(schema, ".league.gz"))}).json()
    assert league_portrait(api, imported["id"]) == frozen(schema, ".json")["league"]
