"""Pins of every view, and their links, outlast an upgrade, an archive and a backup.

The pins in `pins/` were stored as addresses. In `pins/0003`, another tree and another agent came after them, so
their addresses had come to mean something else. `shown` is what each showed when it was pinned. The one exception
is a journal's curves under a title of the user's own: nothing tells whose they were, so they stay as last shown.
"""

import gzip
import json
import sqlite3
from contextlib import closing
from io import BytesIO
from pathlib import Path

import pytest
from alembic import command
from alembic.config import Config
from sqlalchemy import MetaData, NullPool, create_engine, select

from agentgauge import bundled
from agentgauge.access import credentials
from agentgauge.access.roles import Caller
from agentgauge.features.archives import backups
from agentgauge.features.dashboards import boards
from agentgauge.features.dashboards.views.files import as_json
from agentgauge.features.dashboards.views.panels import guests_reading, reading_of, resolve_old_pins
from agentgauge.server import VIEWS
from agentgauge.store.migrate import open_database
from agentgauge.store.paging import Window
from agentgauge.store.tables.dashboards import PinRow
from agentgauge.store.tables.projects import ActivityRow
from tests.frozen.pinned import shown
from tests.support.furnished import call, furnish
from tests.support.projects import add_variant

pytestmark = pytest.mark.slow

HERE = Path(__file__).parent
BY_ADDRESS = ["pins/0001", "pins/0003"]
COPIES = [*BY_ADDRESS, *sorted(path.stem for path in HERE.glob("*.json") if path.stem >= "0006")]


def held(copy):
    return json.loads((HERE / f"{copy}.json").read_text())


def unpacked(copy, suffix):
    return gzip.decompress((HERE / f"{copy}.{suffix}.gz").read_bytes())


@pytest.fixture
def upgraded(copy, db, settings, tmp_path):
    """The old database after its upgrade, on whichever kind of database the tests use."""
    (tmp_path / "old.db").write_bytes(unpacked(copy, "db"))
    if not db.file:
        _move_over(tmp_path / "old.db", db.engine)
    with closing(open_database(tmp_path / "old.db" if db.file else settings.database_url)) as database:
        resolve_old_pins(database, VIEWS)
        yield database


def _move_over(file, engine):
    """Give a PostgreSQL database the old schema and the old rows."""
    old_engine, old, new = create_engine(f"sqlite:///{file}", poolclass=NullPool), MetaData(), MetaData()
    with old_engine.connect() as source, engine.begin() as target:
        target.exec_driver_sql("DROP SCHEMA public CASCADE; CREATE SCHEMA public")
        config = Config(attributes={"connection": target})
        config.set_main_option("script_location", str(bundled.folder("migrations")))
        command.upgrade(config, source.exec_driver_sql("SELECT version_num FROM alembic_version").scalar())
        old.reflect(source)
        new.reflect(target)
        for table in new.sorted_tables:
            rows = source.execute(old.tables[table.name].select()).mappings().all()
            if rows and table.name != "alembic_version":
                target.execute(table.insert(), rows)


def shown_by_link(db, copy):
    reading = guests_reading(db, Caller(None, "guest", link=held(copy)["secret"]), VIEWS)
    return shown(json.loads(as_json(reading).body))


@pytest.mark.parametrize("copy", COPIES)
def test_a_link_shows_what_was_pinned_after_an_upgrade(copy, upgraded):
    with upgraded.read() as session:
        pins = session.scalars(select(PinRow).where(PinRow.kind != "note")).all()
    assert all(pin.resolved for pin in pins)
    rated = {pin.view: pin.uses_ratings for pin in pins}
    assert len(rated) >= 10
    assert [rated[view] for view in ("ratings", "metric", "journal", "sweep")] == [True, False, False, False]
    assert shown_by_link(upgraded, copy) == held(copy)["shown"]


@pytest.mark.parametrize("copy", BY_ADDRESS)
def test_a_link_shows_what_was_pinned_once_a_backup_is_restored(copy, db, settings):
    backups.restore(db, settings, content=BytesIO(unpacked(copy, "backup")), file_name="old.backup")
    assert shown_by_link(db, copy) == held(copy)["shown"]


@pytest.mark.parametrize("copy", ["pins/0003-renamed"])
def test_an_old_pin_finds_what_was_renamed_before_the_upgrade(upgraded):
    """The variant new became newer, and another took its name. Energy became Power, and its tree was deleted."""
    panels = reading_of(upgraded, credentials.administrator(upgraded), VIEWS, 1).contents().panels
    assert [panel.problem for panel in panels] == [None] * len(panels)
    assert {
        "/projects/1/verdict?tree=1&node=Power&variant=old&variant=newer",
        "/projects/1/verdict?tree=1&leaf=Power&all_variants=true&first=old&second=newer&weight.Power=3.0",
        "/projects/1/history?tree=1&node=Power",
        "/projects/1/metrics?metric=energy&variant=newer&by=run",
    } <= {panel.address for panel in panels}
    assert {panel.address for panel in panels if "/ratings" in str(panel.address)} == {
        "/projects/1/ratings?rubric=game"
    }


@pytest.mark.parametrize("copy", BY_ADDRESS)
def test_a_dashboards_changes_become_its_entries_of_the_activity_log(copy, upgraded):
    changes = boards.list_changes(
        upgraded, credentials.administrator(upgraded), dashboard_id=1, window=Window()
    )
    assert [[each.author, each.deed] for each in changes.items] == held(copy)["changes"]
    with upgraded.read() as session:
        entries = session.scalars(select(ActivityRow).where(ActivityRow.deed.contains("dashboard"))).all()
        entries = [entry for entry in entries if not entry.deed.startswith("commented")]
        assert [entry.deed for entry in entries] == [
            deed.replace("this dashboard", 'the dashboard "Weekly"')
            for _, deed in held(copy)["changes"][::-1]
        ]


@pytest.mark.parametrize("copy", COPIES)
def test_pins_follow_the_new_ids_of_an_imported_archive(copy, api):
    furnish(api, "Earlier")
    project = call(api, "POST", "/archives", files={"file": ("old.agentgauge", unpacked(copy, "agentgauge"))})
    (board,) = call(api, "GET", f"/projects/{project['id']}/dashboards")["items"]
    assert shown(call(api, "GET", f"/dashboards/{board['id']}/contents")) == held(copy)["shown"]


def upgraded_after(tmp_path, script):
    """Open the released database after changing it as that release would have."""
    (tmp_path / "old.db").write_bytes(unpacked("pins/0001", "db"))
    with closing(sqlite3.connect(tmp_path / "old.db")) as connection:
        connection.executescript(script)
    return closing(open_database(tmp_path / "old.db"))


def test_an_old_pin_keeps_the_tree_that_was_chosen_then_however_often_it_was_chosen_since(tmp_path):
    script = """
        INSERT INTO trees VALUES (2, 1, 'Secret', 1, '2099-01-02 00:00:00', NULL);
        CREATE TEMP TABLE copied AS SELECT * FROM tree_versions WHERE version = 2;
        UPDATE copied SET tree_id = 2, version = 1, document = json_set(document, '$.name', 'Secret');
        INSERT INTO tree_versions SELECT * FROM copied;
        UPDATE trees SET chosen_at = '2099-01-01 00:00:00' WHERE id = 1;
        INSERT INTO activity (project_id, author, deed, created_at)
        SELECT 1, 'admin', 'made the project open on the tree "Kitchen"', min(created_at) FROM dashboard_changes;
    """
    with upgraded_after(tmp_path, script) as database:
        assert shown_by_link(database, "pins/0001") == held("pins/0001")["shown"]


def test_an_old_pin_whose_data_had_gone_takes_no_later_metric(tmp_path):
    script = """
        DELETE FROM pins WHERE page IS NOT 'metrics';
        UPDATE pins SET title = 'Win rate';
        DELETE FROM series; DELETE FROM chunks; DELETE FROM journals; DELETE FROM ratings; DELETE FROM attached_cells;
        PRAGMA foreign_keys = ON; DELETE FROM runs;
    """
    with upgraded_after(tmp_path, script) as database:
        resolve_old_pins(database, VIEWS)
        caller = credentials.administrator(database)
        add_variant(database, caller, 1, "Later", salary=5)
        problems = {
            panel.problem
            for panel in reading_of(database, caller, VIEWS, 1, for_outsiders=True).contents().panels
        }
    assert problems == {"What was pinned here has gone."}
