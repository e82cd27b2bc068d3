"""Files that wait in the data folder until their import is confirmed or dropped."""

import hashlib
import shutil
import tempfile
from collections.abc import Container, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from itertools import count
from pathlib import Path
from typing import BinaryIO

from agentgauge.errors import BadInput
from agentgauge.formats.packed import Unpacker
from agentgauge.formats.paths import NamedPath, check_size, is_clutter, printable
from agentgauge.settings import Settings
from agentgauge.store.lengths import checked_name
from agentgauge.store.privacy import make_folder
from agentgauge.wording import natural_order, quoted


@dataclass(frozen=True, slots=True)
class UploadedFile:
    """A file that a request brought.

    `name` may have folders, as in `night-3/results.csv`. It never becomes a path on the server.
    """

    name: str
    content: BinaryIO


@dataclass(frozen=True, slots=True)
class ReceivedFile:
    name: str
    path: Path
    digest: str

    @classmethod
    def of(cls, name: str, path: Path) -> "ReceivedFile":
        with path.open("rb") as stream:
            return cls(name, path, hashlib.file_digest(stream, "sha256").hexdigest())


def new_folder(settings: Settings) -> str:
    try:
        make_folder(settings.upload_folder)
        return Path(tempfile.mkdtemp(dir=settings.upload_folder)).name
    except OSError as error:
        cause = f"The server cannot keep uploads in {settings.data_folder} ({error.strerror})."
        raise BadInput(f"{cause} Set AGENTGAUGE_DATA_FOLDER to a folder that it may write to.") from None


def path_of(settings: Settings, folder: str, position: int) -> Path:
    return settings.upload_folder / folder / str(position)


def remove(settings: Settings, folder: str | None) -> None:
    if folder:
        shutil.rmtree(settings.upload_folder / folder, ignore_errors=True)


def remove_strays(settings: Settings, in_use: Container[str | None], *, before: datetime) -> None:
    """Remove the folders that `new_folder` made before then, and that are not in use."""
    for path in settings.upload_folder.glob("tmp*"):
        with suppress(OSError):
            if path.name not in in_use and path.stat().st_mtime < before.timestamp():
                remove(settings, path.name)


def keep(settings: Settings, folder: str, uploads: Iterable[UploadedFile]) -> list[ReceivedFile]:
    """Copy each file once and unpacked, less those that systems leave in folders."""
    named = [(_tidy_name(upload.name), upload.content) for upload in uploads]
    # Browsers list a folder in any order, and the last variant to appear counts as the newest.
    if all("/" in name for name, _ in named):
        named.sort(key=lambda pair: natural_order(pair[0]))
    sources: dict[str, ReceivedFile] = {}
    for entry in _received(settings, folder, named):
        name = _tidy_name(entry.name)
        path = entry.path if name in sources else entry.path.rename(path_of(settings, folder, len(sources)))
        source = ReceivedFile.of(name, path)
        if sources.setdefault(name, source).digest != source.digest:
            raise BadInput(
                f"Two different files are named {quoted(name)}. Add their folders instead; with curl, "
                f'name them like -F "file=@a/{name};filename=a/{name}".',
                field="file",
            )
    if not sources:
        raise BadInput("No file came. Choose files or a folder, or paste some text.", field="file")
    return list(sources.values())


def _received(settings: Settings, folder: str, named: Iterable[tuple[str, BinaryIO]]) -> Iterator[NamedPath]:
    """Each upload as a file in the folder; or, if it is packed, each file that it holds."""
    paths = (settings.upload_folder / folder / f"new-{index}" for index in count())
    unpacker = Unpacker(paths.__next__, settings.limits)
    for name, content in named:
        if "/" in name and any(map(is_clutter, name.split("/")[1:])):
            continue
        path = next(paths)
        with path.open("wb") as copy:
            shutil.copyfileobj(content, copy)
        check_size(name, path.stat().st_size, settings.limits)
        yield from unpacker.entries(NamedPath.uploaded(name, path))
        path.unlink(missing_ok=True)


def _tidy_name(name: str) -> str:
    parts = [part for part in printable(name).replace("\\", "/").split("/") if part not in ("", ".", "..")]
    return checked_name("/".join(parts), "A file's name", "file")
