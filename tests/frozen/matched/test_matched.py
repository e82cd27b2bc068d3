"""Matchings, nested runs and deleted rubrics that an earlier release stored answer as they did in that release."""

import gzip
import io
import json
import sqlite3
from contextlib import closing
from pathlib import Path

import httpx
import pytest
from alembic import command
from alembic.config import Config
from sqlalchemy import JSON, MetaData, create_engine, event, func, select, text

from agentgauge import bundled
from agentgauge.access import credentials
from agentgauge.features.archives import backups
from agentgauge.server import create_app
from agentgauge.settings import Settings
from agentgauge.store.database import Database
from agentgauge.store.migrate import open_database
from agentgauge.store.rows import copy_rows
from agentgauge.store.tables.mlflow import MlflowRunRow
from agentgauge.store.tables.series import ChunkRow, SeriesRow
from tests.frozen.matched.story import story
from tests.support.databases import postgres_databases
from tests.support.programs import serving

pytestmark = [pytest.mark.slow, pytest.mark.parametrize("schema", ["0001", "0003"])]


def frozen(schema, kind):
    return gzip.decompress(Path(__file__).with_name(f"{schema}.{kind}.gz").read_bytes())


def check_story(api, project, schema, kind):
    told = json.loads(frozen(schema, "json"))
    # Undoing a matching dropped this posted point in those releases.
    told[kind][-1]["damage"]["dented"] = [1, 9]
    # They also placed a nested run without its parent's parameters, and took the parent for an attempt.
    undone = told[kind][-1]
    del undone["scores"]["algo=steady"]
    for name in ("env=port-2", "env=port-4"):
        undone["scores"][f"algo=steady, {name}"] = undone["scores"].pop(name)
    for place in undone["places"].values():
        place[0] = f"algo=steady, {place[0]}" if place[0].startswith("env=") else place[0]
    assert story(api, project, told["key"]) == told[kind]


def check_database(settings, schema):
    with closing(open_database(settings.database_url)) as db:
        token = credentials.create_token(db, credentials.administrator(db), name="now").token
        with db.read() as session:
            aliases = select(func.count()).select_from(SeriesRow).where(SeriesRow.alias_of.is_not(None))
            assert (session.scalar(aliases), session.scalar(aliases.join(ChunkRow))) == (28, 0)
            assert "agentgauge" not in str(session.scalars(select(MlflowRunRow.tags)).all())
    headers = {"Authorization": f"Bearer {token}"}
    with (
        serving(create_app(settings)) as url,
        httpx.Client(base_url=f"{url}/api/v1", headers=headers, timeout=120) as api,
    ):
        check_story(api, 1, schema, "backup")


@pytest.fixture
def old_file(schema, tmp_path):
    """The backup of an SQLite database is that database, with two more tables."""
    (tmp_path / "old.db").write_bytes(frozen(schema, "backup"))
    return tmp_path / "old.db"


def test_sqlite_is_upgraded_in_place(schema, old_file, tmp_path):
    check_database(Settings(database_url=f"sqlite:///{old_file}", data_folder=tmp_path), schema)


def fill_at_schema(url, schema, file):
    """Give a PostgreSQL database an earlier release's tables, with the rows of an SQLite file."""
    tables, source = MetaData(), create_engine(f"sqlite:///{file}")

    @event.listens_for(tables, "column_reflect")
    def make_portable(_inspector, _table, column):
        is_json = isinstance(column["type"], JSON)
        column["type"] = JSON(none_as_null=True) if is_json else column["type"].as_generic()

    with closing(Database(url)) as db, db.migrating() as target, source.connect() as rows:
        target.execute(text("DROP SCHEMA public CASCADE; CREATE SCHEMA public"))
        config = Config(attributes={"connection": target})
        config.set_main_option("script_location", str(bundled.folder("migrations")))
        command.upgrade(config, schema)
        tables.reflect(rows, only=lambda name, _: not name.startswith(("copy_", "alembic_")))
        for table in tables.sorted_tables:
            copy_rows(rows, target, table)
    source.dispose()


@pytest.fixture(scope="module")
def new_postgres():
    with postgres_databases() as create:
        yield create


def test_postgresql_is_upgraded_in_place(schema, old_file, new_postgres, tmp_path):
    settings = Settings(database_url=new_postgres(), data_folder=tmp_path)
    fill_at_schema(settings.database_url, schema, old_file)
    check_database(settings, schema)


def test_a_backup_is_restored(schema, db, settings):
    backups.restore(db, settings, content=io.BytesIO(frozen(schema, "backup")), file_name="old.backup")
    check_database(settings, schema)


def test_an_archive_is_imported(schema, api, project):
    imported = api.post("/archives", files={"file": ("old.agentgauge", frozen(schema, "agentgauge"))})
    check_story(api, imported.json()["id"], schema, "archive")


def test_an_archive_with_an_unreadable_matching_is_refused_in_words(schema, api, tmp_path):
    path = tmp_path / "old.agentgauge"
    path.write_bytes(frozen(schema, "agentgauge"))
    with closing(sqlite3.connect(path)) as archive, archive:
        archive.execute("UPDATE mlflow_runs SET tags = ?", [json.dumps({"mlflow.agentgauge.matching": "{"})])
    refused = api.post("/archives", files={"file": (path.name, path.read_bytes())})
    assert refused.status_code == 422 and "old.agentgauge is damaged" in refused.json()["detail"]
