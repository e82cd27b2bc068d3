import shutil
import sqlite3
import textwrap
from contextlib import closing
from pathlib import Path

import pytest
from alembic.autogenerate import compare_metadata
from alembic.runtime.migration import MigrationContext
from sqlalchemy import text
from sqlalchemy.exc import IntegrityError

from agentgauge import bundled
from agentgauge.errors import BadInput
from agentgauge.features.verdicts import verdicts
from agentgauge.store.migrate import open_database
from agentgauge.store.tables import metadata
from tests.support.projects import add_rivals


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


@pytest.fixture
def next_release(tmp_path, monkeypatch):
    """Adds a migration, with the given body, after this release's newest."""
    folder = Path(shutil.copytree(bundled.folder("migrations"), tmp_path / "migrations"))
    newest = max(path.name[:4] for path in folder.glob("versions/*.py"))

    def add(body):
        head = (
            f"import sqlalchemy as sa\nfrom alembic import op\nrevision, down_revision = 'next', '{newest}'\n"
        )
        (folder / "versions" / "next.py").write_text(
            f"{head}def upgrade():\n{textwrap.indent(body, '    ')}\n"
        )
        monkeypatch.setattr(bundled, "folder", lambda _name: folder)

    return add


def test_an_upgrade_backs_up_first_and_keeps_the_rows_that_depend_on_an_altered_table(
    db, caller, project, settings, next_release
):
    add_rivals(db, caller, project)
    next_release(
        "with op.batch_alter_table('projects') as table:\n    table.alter_column('description', nullable=True)"
    )
    with closing(open_database(settings.database_url)) as upgraded:
        assert (
            verdicts.ask(
                upgraded, caller, project_id=project, question=verdicts.VerdictQuestion()
            ).verdict.winner
            == "Hare"
        )
        with pytest.raises(IntegrityError), upgraded.write() as session:
            session.execute(text("UPDATE runs SET variant_id = 99"))
    if db.file:
        with closing(sqlite3.connect(f"{db.file}.before-next")) as backup:
            assert backup.execute("SELECT count(*) FROM runs").fetchone() == (10,)
            assert backup.execute("SELECT version_num FROM alembic_version").fetchone() != ("next",)


def test_a_failed_upgrade_changes_nothing(db, settings, next_release):
    next_release("op.drop_table('receipts')\nop.execute('SELECT * FROM no_such_table')")
    with pytest.raises(BadInput, match="no_such_table"):
        open_database(settings.database_url)
    test_the_migrations_arrive_at_the_tables(db)
