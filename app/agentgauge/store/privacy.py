"""Closes the database and the data folder to the machine's other users."""

import logging
import stat
from contextlib import suppress
from glob import escape
from pathlib import Path

from agentgauge.settings import Settings

log = logging.getLogger(__name__)


def protect_database(file: Path) -> None:
    """Close an SQLite file to other users, making it if need be.

    SQLite gives its `-wal` and `-shm` the mode that the file has.
    """
    # Never open one that exists: closing it would drop the locks that this process holds on it.
    with suppress(OSError):
        file.touch(mode=0o600, exist_ok=False)
    file = file.resolve()
    for ending in ("", "-wal", "-shm", ".before-*"):
        for path in file.parent.glob(escape(file.name) + ending):
            _protect(path)


def protect_data(settings: Settings) -> None:
    """Close the data folder to other users.

    A data folder that also holds other things, such as a home folder, keeps its own mode.
    """
    ours = {settings.artifact_folder, settings.upload_folder}
    with suppress(OSError):
        if set(settings.data_folder.iterdir()) <= ours:
            _protect(settings.data_folder)
    for folder in ours:
        _protect(folder)


def make_folder(folder: Path) -> None:
    """Make one of the data folder's own, and the data folder if need be."""
    for path in (folder.parent, folder):
        path.mkdir(mode=0o700, parents=True, exist_ok=True)
    _protect(folder)


def _protect(path: Path) -> None:
    """Give its owner alone a file or folder that everybody can reach. What was shared with only a group stays so."""
    try:
        mode = path.stat().st_mode
        if mode & stat.S_IRWXO:
            path.chmod(mode & stat.S_IRWXU)
    except (FileNotFoundError, NotADirectoryError):
        pass
    except OSError as error:
        log.warning("%s could not be closed to this machine's other users: %s.", path, error.strerror)
