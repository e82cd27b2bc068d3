"""Writing a file that is there whole or not at all, such as a snapshot of an SQLite database in use."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from agentgauge.errors import writing
from agentgauge.store.database import Database
from agentgauge.store.faults import as_refusals


@contextmanager
def whole_file(path: Path) -> Iterator[Path]:
    """Yields a path to write. What is there when the block ends moves to `path`, readable by its owner alone."""
    with (
        writing(path),
        as_refusals(),
        tempfile.TemporaryDirectory(dir=path.parent, prefix=".partial-") as folder,
    ):
        draft = Path(folder, "file")
        yield draft
        draft.chmod(0o600)
        with draft.open("rb+") as stream:
            os.fsync(stream.fileno())
        draft.replace(path)


def write_snapshot(db: Database, path: Path) -> None:
    """An SQLite database as it is at one moment, whatever its schema. Writers go on meanwhile."""
    with as_refusals(), db.engine.connect() as connection:
        connection.exec_driver_sql("VACUUM INTO ?", (str(path),))
