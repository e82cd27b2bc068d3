"""Writes files that are there whole or not at all, such as a snapshot of an SQLite database in use."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from agentgauge.errors import writing
from agentgauge.scratch import scratch_file
from agentgauge.store.database import Database
from agentgauge.store.faults import as_refusals


@contextmanager
def whole_file(path: Path) -> Iterator[Path]:
    """Yields an empty file to write. When the block ends it moves to `path`, readable by its owner alone."""
    with writing(path), as_refusals(), scratch_file(path.parent) as draft:
        yield draft
        with draft.open("rb+") as stream:
            os.fsync(stream.fileno())
        draft.replace(path)


def write_snapshot(db: Database, path: Path) -> None:
    """Copy an SQLite database as it is at one moment, whatever its schema. Writers go on meanwhile."""
    with as_refusals(), db.engine.connect() as connection:
        connection.exec_driver_sql("VACUUM INTO ?", (str(path),))
