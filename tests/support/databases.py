"""Empty databases for tests: SQLite files or, with TEST_DATABASE=postgresql, databases on a server of our own."""

import itertools
import os
import shutil
import subprocess
import tempfile
from contextlib import closing, contextmanager
from pathlib import Path

import psycopg

from agentgauge.store.migrate import open_database
from tests.support.programs import free_port, required


@contextmanager
def sqlite_databases(folder):
    """Yields a function that returns the URL of a new, migrated database."""
    template, numbers = folder / "template.db", itertools.count()
    open_database(f"sqlite:///{template}").close()
    yield lambda: f"sqlite:///{shutil.copy(template, folder / f'{next(numbers)}.db')}"


@contextmanager
def postgres_databases():
    """Yields a function that returns the URL of a new, migrated database."""
    with (
        _postgres_server() as server,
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


@contextmanager
def _postgres_server():
    debian = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
    programs = (debian[-1] if debian else Path(required("initdb")).resolve()).parent
    # PostgreSQL refuses to run as root.
    user = "postgres" if hasattr(os, "geteuid") and os.geteuid() == 0 else None
    port = free_port()
    with tempfile.TemporaryDirectory() as folder:
        if user:
            shutil.chown(folder, user)

        def run(program, *arguments):
            command = [programs / program, "-D", f"{folder}/data", *arguments]
            subprocess.run(command, user=user, cwd=folder, check=True, stdout=subprocess.DEVNULL)

        run("initdb", "--username=test", "--auth=trust", "--encoding=UTF8", "--locale=C", "--no-sync")
        options = f"-p {port} -c listen_addresses=127.0.0.1 -c unix_socket_directories= -c fsync=off"
        run("pg_ctl", "--wait", "--log", f"{folder}/log", "-o", options, "start")
        try:
            yield f"postgresql://test@127.0.0.1:{port}"
        finally:
            run("pg_ctl", "--mode=immediate", "stop")
