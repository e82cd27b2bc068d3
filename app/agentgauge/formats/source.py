"""What kind of file some bytes are. That is decided once, and every format is told."""

import zipfile
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Literal

from agentgauge.decoding import encoding_of

CHUNK_BYTES = 1 << 20
GZIP = b"\x1f\x8b"
ZIP = b"PK\x03\x04"
# Ends the whole lines that were saved from a cut-off `.gz` file. It is in the bytes, as uploads are kept unpacked.
CUT = b"\x1a\x1a\x1a\x1a\x1a"

Kind = Literal["text", "workbook", "parquet", "old workbook", "archive", "binary"]
TABLES: frozenset[Kind] = frozenset({"text", "workbook", "parquet"})

_START_BYTES = 512
_SIGNATURES: dict[bytes, Kind] = {
    b"PAR1\x15": "parquet",
    b"\xd0\xcf\x11\xe0": "old workbook",
    **dict.fromkeys((GZIP, b"7z\xbc\xaf", b"\xfd7zXZ", b"\x28\xb5\x2f\xfd"), "archive"),
}


@dataclass(frozen=True)
class FileHead:
    """What a file's bytes show it to be.

    `start` is the first few bytes. A text has an `encoding`, and is `unended` if its last line has no end. One that
    is `cut` is known to have lost what came after its last line.
    """

    kind: Kind
    start: bytes
    encoding: str | None = None
    unended: bool = False
    cut: bool = False


def open_source(path: Path) -> FileHead:
    with path.open("rb") as stream:
        start = stream.read(_START_BYTES)
        if kind := next((kind for mark, kind in _SIGNATURES.items() if start.startswith(mark)), None):
            return FileHead(kind, start)
        if start.startswith(ZIP):
            return FileHead(_kind_of_zip(path), start)
        if start[257:263] == b"ustar\0" or start[257:265] == b"ustar  \0":
            return FileHead("archive", start)
        # A small number in eight bytes opens an event file, and would pass for wide text.
        if any(start[:4]) and start[4:8] == bytes(4):
            return FileHead("binary", start)
        stream.seek(0)
        if (encoding := encoding_of(iter(partial(stream.read, CHUNK_BYTES), b""))) is None:
            return FileHead("binary", start)
        stream.seek(max(0, path.stat().st_size - _START_BYTES))
        end = stream.read()
        ended, cut = end.rstrip(b"\0\x1a").endswith((b"\n", b"\r")), end.endswith(CUT)
        return FileHead("text", start, encoding, cut or not ended, cut)


def _kind_of_zip(path: Path) -> Kind:
    # A zip file that cannot be listed passes for a workbook, whose reader says that it is damaged.
    try:
        with zipfile.ZipFile(path) as archive:
            return "workbook" if "xl/workbook.xml" in archive.namelist() else "archive"
    except (zipfile.BadZipFile, NotImplementedError, ValueError):
        return "workbook"
