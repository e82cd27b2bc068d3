import sqlite3
from contextlib import closing

from agentgauge.access import credentials
from agentgauge.features.ratings import invitations
from agentgauge.store.migrate import open_database
from agentgauge.store.paging import Window
from tests.frozen.test_releases import frozen
from tests.support.ratings import Studio


def test_a_released_link_keeps_its_letters_hands_them_on_and_gets_its_maker(tmp_path):
    file = tmp_path / "old.db"
    file.write_bytes(frozen("0001", ".db.gz"))
    with closing(sqlite3.connect(file)) as old, old:
        old.execute("UPDATE invitations SET hide_names = 1")
        old.execute("INSERT INTO invited_variants VALUES (1, 2, 1)")
    with closing(open_database(file)) as db:
        studio = Studio(db, credentials.administrator(db), 1)
        (stored,) = studio.call(invitations.list_invitations, window=Window()).items
        assert (stored.aliases, stored.variants[0], stored.maker) == (
            ("Version A", "Version B"),
            "new",
            "admin",
        )
        later = studio.invite(stored.variants[1], hide_names=True).invitation
        assert later.aliases == ("Version B",)
