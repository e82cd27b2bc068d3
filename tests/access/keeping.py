"""Telling whether requests changed what a server has stored, and putting it back if they did."""

import shutil
from contextlib import closing

from agentgauge.store.tables import metadata
from tests.support.programs import eventually


class Keeper:
    """Keeps the database and the data folder as they are once no job is under way."""

    def __init__(self, db, folder):
        self.folder, self.copy = folder, folder.with_name("kept")
        self.connection = db.engine.raw_connection()
        # It stops checking foreign keys, so it must never go back to the pool.
        self.connection.detach()
        self._run("PRAGMA foreign_keys=OFF" if db.file else "SET session_replication_role = replica")
        self._settle()
        self._run(*(f"CREATE TEMP TABLE kept_{name} AS SELECT * FROM {name}" for name in metadata().tables))
        shutil.copytree(self.folder, self.copy)
        self.kept, self.is_sqlite, self.version = self._stored(), bool(db.file), None

    def put_back(self):
        """Undo every change, and return the names of the tables that had changed, with "files" if those had."""
        if self._surely_untouched():
            return []
        self._settle()
        changed = [name for name, held in self._stored().items() if held != self.kept[name]]
        # Putting rows back renews stamps, so those go back last.
        for name in sorted(changed, key="stamps".__eq__):
            if name == "files":
                shutil.rmtree(self.folder)
                shutil.copytree(self.copy, self.folder)
            else:
                self._run("BEGIN", f"DELETE FROM {name}", f"INSERT INTO {name} SELECT * FROM kept_{name}")
        return [name for name in changed if name != "stamps"]

    def close(self):
        self.connection.close()

    def _surely_untouched(self):
        """Whether it is certain that nothing has changed.

        SQLite counts the commits of other connections, which spares reading every table.
        """
        if not self.is_sqlite:
            return False
        earlier, self.version = self.version, self._run("PRAGMA data_version")
        return self.version == earlier and self._files() == self.kept["files"]

    def _files(self):
        return {file for file in self.folder.rglob("*") if file.is_file()}

    def _settle(self):
        eventually(lambda: not self._run("SELECT id FROM jobs WHERE state IN ('queued', 'running')"))

    def _stored(self):
        tables = {name: sorted(map(repr, self._run(f"SELECT * FROM {name}"))) for name in metadata().tables}
        return tables | {"files": self._files()}

    def _run(self, *statements):
        with closing(self.connection.cursor()) as cursor:
            for statement in statements:
                cursor.execute(statement)
            rows = cursor.fetchall() if cursor.description else None
        self.connection.commit()
        return rows
