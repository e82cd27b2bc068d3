"""Empty databases for tests: SQLite files or, with TEST_DATABASE=postgresql, databases on a server of our own."""

import itertools
import shutil
from contextlib import closing, contextmanager
from functools import partial
from unittest import mock

import psycopg
import sqlalchemy

from agentgauge.store import database
from agentgauge.store.migrate import open_database
from benchmarks.postgres import postgres_server, programs_folder
from tests.support.programs import required


@contextmanager
def sqlite_databases(folder):
    """Yields a function that returns the URL of a new, migrated database."""
    template, numbers = folder / "template.db", itertools.count()
    with closing(open_database(f"sqlite:///{template}")) as first:
        create_engine = partial(_engine_like, first.engine, {})
    with mock.patch.object(database, "create_engine", create_engine):
        yield lambda: f"sqlite:///{shutil.copy(template, folder / f'{next(numbers)}.db')}"


def _engine_like(first, compiled, url, **options):
    """A new engine that shares its compiled statements with the others. Those are kept by dialect."""
    engine = sqlalchemy.create_engine(url, **options)
    if engine.name == first.name:
        engine.dialect = first.dialect
        engine.update_execution_options(compiled_cache=compiled)
    return engine


@contextmanager
def postgres_databases():
    """Yields a function that returns the URL of a new, migrated database."""
    if programs_folder() is None:
        required("initdb")
    with (
        postgres_server(fsync=False) as server,
        closing(psycopg.connect(f"{server}/postgres", autocommit=True)) as admin,
    ):
        admin.execute("CREATE DATABASE migrated")
        open_database(f"{server}/migrated").close()
        numbers = itertools.count()

        def create():
            name = f"test_{next(numbers)}"
            admin.execute(f"CREATE DATABASE {name} TEMPLATE migrated")
            return f"{server}/{name}"

        yield create
