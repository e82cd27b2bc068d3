"""Prepares files that have been read for sending to a server."""

import os
from pathlib import Path

from agentgauge.errors import BadInput
from agentgauge.formats.base import ReadOptions
from agentgauge.formats.reading import Reading
from agentgauge.formats.tables.parquet import folder_cells


def files_to_send(reading: Reading, options: ReadOptions) -> list[tuple[str, tuple[str, "_LazyFile"]]]:
    return [("file", (name, _LazyFile(path))) for path, name in _upload_names(reading, options).items()]


def _upload_names(reading: Reading, options: ReadOptions) -> dict[Path, str]:
    """Name the files with as many folders as variants may be named after, and no more of this machine's paths."""
    places = {file.path: Path(file.location) for file in reading.formats}
    try:
        root = Path(os.path.commonpath([place.parent for place in places.values()]))
    except ValueError:
        raise BadInput("These files are on different drives. Import them a drive at a time.") from None
    by_folder = options.variant_from == "folder" or any(
        f.name == "tensorboard" for f in reading.formats.values()
    )
    for file in reading.formats:
        # A partitioned table's folders are its columns.
        if file.source.kind == "parquet" and (cells := folder_cells(file)):
            root = min(root, Path(file.location.parents[len(cells)]), key=lambda path: len(path.parts))
    if by_folder or reading.bundles or reading.has_folders:
        root = root.parent
    while any(
        file.label in root.parts
        and file.label not in places[file.path].relative_to(root).parts
        and file.label != file.location.stem
        for file in reading.formats
    ):
        root = root.parent
    return {path: place.relative_to(root).as_posix() for path, place in places.items()}


class _LazyFile:
    """A file that is open only while it is read. A folder may hold more files than a process may have open."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._at = 0

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        self._at = offset + (self._path.stat().st_size if whence == os.SEEK_END else 0)
        return self._at

    def tell(self) -> int:
        return self._at

    def read(self, size: int = -1) -> bytes:
        with self._path.open("rb") as stream:
            stream.seek(self._at)
            data = stream.read(size)
        self._at += len(data)
        return data
