"""Pins of every view, and their links, outlast an upgrade, an archive and a backup.

The pins in `pins/` were stored as addresses. In `pins/0003`, another tree and another agent came after them, so
their addresses had come to mean something else. `shown` is what each showed when it was pinned. The one exception
is a journal's curves under a title of the user's own: nothing tells whose they were, so they stay as last shown.
"""

import gzip
import json
from contextlib import closing
from pathlib import Path

import pytest
from sqlalchemy import select

from agentgauge.access import credentials
from agentgauge.access.roles import Caller
from agentgauge.features.dashboards import boards
from agentgauge.features.dashboards.views.files import as_json
from agentgauge.features.dashboards.views.panels import resolve_old_pins, shared_contents
from agentgauge.server import VIEWS
from agentgauge.store.migrate import open_database
from agentgauge.store.paging import Window
from agentgauge.store.tables.activity import ActivityRow
from agentgauge.store.tables.dashboards import PinRow
from tests.frozen.pinned import shown
from tests.support.furnished import call, furnish

HERE = Path(__file__).parent
COPIES = ["pins/0001", "pins/0003"]


def held(copy):
    return json.loads((HERE / f"{copy}.json").read_text())


def unpacked(copy, suffix):
    return gzip.decompress((HERE / f"{copy}.{suffix}.gz").read_bytes())


@pytest.fixture
def upgraded(copy, tmp_path):
    (tmp_path / "old.db").write_bytes(unpacked(copy, "db"))
    with closing(open_database(tmp_path / "old.db")) as db:
        yield db


@pytest.mark.parametrize("copy", COPIES)
def test_a_link_shows_what_was_pinned_after_an_upgrade(copy, upgraded):
    resolve_old_pins(upgraded, VIEWS)
    with upgraded.read() as session:
        pins = session.execute(select(PinRow.view, PinRow.resolved).where(PinRow.kind != "note")).all()
    assert set(pins) == {(view.name, True) for view in VIEWS}
    contents = shared_contents(upgraded, Caller(None, "guest", link=held(copy)["secret"]), VIEWS)
    assert shown(json.loads(as_json(contents).body)) == held(copy)["shown"]


@pytest.mark.parametrize("copy", COPIES[:2])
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
