import pytest
from alembic.autogenerate import compare_metadata
from alembic.runtime.migration import MigrationContext
from sqlalchemy import text

from agentgauge.errors import BadInput
from agentgauge.store.migrate import open_database
from agentgauge.store.tables import metadata


def test_the_migrations_arrive_at_the_tables(db):
    with db.read() as session:
        assert compare_metadata(MigrationContext.configure(session.connection()), metadata()) == []


def test_a_database_from_a_newer_release_is_refused(db, settings):
    with db.write() as session:
        session.execute(text("UPDATE alembic_version SET version_num = '9999'"))
    with pytest.raises(BadInput, match="newer release"):
        open_database(settings.database_url)


@pytest.mark.parametrize(
    ("address", "words"),
    [
        ("results.db", "not a database address"),
        ("mysql://127.0.0.1/x", "neither an SQLite file nor PostgreSQL"),
        ("sqlite:///{folder}/missing/a.db", "cannot be opened"),
        ("sqlite:///{folder}/notes.txt", "not a database"),
    ],
)
def test_a_bad_address_is_refused_in_words(tmp_path, address, words):
    (tmp_path / "notes.txt").write_text("These are somebody's notes. " * 50)
    with pytest.raises(BadInput, match=words):
        open_database(address.format(folder=tmp_path))
