"""Private folders for files in the making, which do not outlast a killed program for long."""

import shutil
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from itertools import count
from pathlib import Path

_PREFIX = ".partial-"
_FILE = "file"
_LOCK = "lock"


@contextmanager
def scratch_file(parent: Path | None = None) -> Iterator[Path]:
    """An empty file, in a new folder within `parent` or the system's temporary one. Both go when the block ends."""
    parent = parent or Path(tempfile.gettempdir())
    remove_abandoned(parent)
    folder = Path(tempfile.mkdtemp(dir=parent, prefix=_PREFIX))
    try:
        (folder / _LOCK).touch()
        with _locked(folder):
            (folder / _FILE).touch(mode=0o600)
            yield folder / _FILE
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def scratch_paths() -> Iterator[Path]:
    """Yield new paths in one scratch folder, which is made for the first and removed with the iterator."""
    with scratch_file() as file:
        yield from (file.with_name(str(number)) for number in count())


def remove_abandoned(parent: Path) -> None:
    """Remove the folders in `parent` whose programs have died."""
    with suppress(OSError):
        for file in parent.glob(f"{_PREFIX}*/{_FILE}"):
            with suppress(sqlite3.Error, OSError):
                if (file.parent / _LOCK).exists():
                    with _locked(file.parent):
                        pass
                shutil.rmtree(file.parent)


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    """SQLite's lock works on every system and between threads, and ends with its process."""
    address = f"{(folder / _LOCK).absolute().as_uri()}?mode=rw"
    with closing(sqlite3.connect(address, uri=True, timeout=0, check_same_thread=False)) as connection:
        connection.executescript("PRAGMA journal_mode=OFF; BEGIN EXCLUSIVE")
        yield
