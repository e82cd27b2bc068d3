"""The files that are inside `.gz` and `.zip` files."""

import filecmp
import gzip
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath

from agentgauge.errors import BadInput, Place, TooLarge
from agentgauge.formats.paths import NamedPath, is_clutter
from agentgauge.formats.sizes import check_packing, check_unpacked
from agentgauge.formats.source import CHUNK_BYTES, CUT, GZIP, ZIP
from agentgauge.records.limits import Limits
from agentgauge.wording import natural_order

MOST_MEMBERS = 20_000

_DEEPEST = 3
# A password raises RuntimeError.
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, OSError)


@dataclass
class Unpacker:
    """Copies what is packed to the paths that `new_path` gives. A member's own name never becomes a path.

    All that one unpacker copies is held to the limit of one upload.
    """

    new_path: Callable[[], Path]
    limits: Limits
    _size: int = 0
    _members: int = 0

    def entries(self, entry: NamedPath, depth: int = 0) -> Iterator[NamedPath]:
        """The entry itself, or what it holds. Zip files in folders stay shut, as those are models and backups."""
        try:
            with entry.path.open("rb") as stream:
                start = stream.read(len(ZIP))
        except OSError as error:
            raise BadInput(f"the file cannot be read ({error.strerror}).", place=Place(entry.name)) from None
        is_zip = start == ZIP and entry.named and entry.name.lower().endswith(".zip")
        if not (is_zip or start.startswith(GZIP)):
            yield entry
            return
        if depth == _DEEPEST:
            raise BadInput("this is packed too many times over. Add it unpacked.", place=Place(entry.name))
        try:
            held = list(self._unzipped(entry)) if is_zip else [self._gunzipped(entry)]
        except _DAMAGE:
            cause = "this is damaged, cut short or locked with a password. Pack it again, or add it unpacked."
            raise BadInput(cause, place=Place(entry.name)) from None
        for inner in held:
            yield from self.entries(inner, depth + 1)

    def _gunzipped(self, entry: NamedPath) -> NamedPath:
        name = PurePosixPath(entry.name)
        inner = name.with_suffix("") if name.suffix.lower() in (".gz", ".gzip") else name
        with gzip.open(entry.path) as stream:
            return NamedPath(str(inner), self._copy(_whole_lines(stream), entry.name), entry.named)

    def _unzipped(self, entry: NamedPath) -> Iterator[NamedPath]:
        # `night.zip` stands for the folder `night`, and `a.csv.zip` for the `a.csv` that it holds.
        folder = PurePosixPath(entry.name).with_suffix("")
        with zipfile.ZipFile(entry.path) as archive:
            check_packing(entry.name, archive)
            members = [(parts, member) for member in archive.infolist() if (parts := _parts(member))]
            members.sort(key=lambda pair: natural_order("/".join(pair[0])))
            if not members:
                raise BadInput("there are no files in this.", place=Place(entry.name))
            self._members += len(members)
            if self._members > MOST_MEMBERS:
                raise TooLarge(
                    f"this brings more than {MOST_MEMBERS:,} files. Add fewer at a time.",
                    place=Place(entry.name),
                )
            check_unpacked(entry.name, self._size + sum(it.file_size for _, it in members), self.limits)
            root = folder.parent if all(parts[0] == folder.name for parts, _ in members) else folder
            for parts, member in members:
                name = root.joinpath(*parts)
                with archive.open(member) as stream:
                    pieces = iter(partial(stream.read, CHUNK_BYTES), b"")
                    yield NamedPath(str(name), self._copy(pieces, entry.name), named=name == folder)

    def _copy(self, pieces: Iterable[bytes], name: str) -> Path:
        path = self.new_path()
        with path.open("wb") as copy:
            for data in pieces:
                self._size += len(data)
                check_unpacked(name, self._size, self.limits)
                try:
                    copy.write(data)
                except OSError as error:
                    raise BadInput(
                        f"this cannot be unpacked here ({error.strerror}).", place=Place(name)
                    ) from None
        return path


def unpacked(entries: Iterable[NamedPath], scratch: Iterator[Path], limits: Limits) -> list[NamedPath]:
    """The files with each packed one replaced by what it holds. A file beside its packed copy comes once."""
    first: dict[str, NamedPath] = {}
    for given in entries:
        for entry in Unpacker(scratch.__next__, limits).entries(given):
            other = first.setdefault(entry.name, entry)
            if other is not entry and not filecmp.cmp(other.path, entry.path, shallow=False):
                raise BadInput(
                    "once unpacked, two different files have this name. Rename one.", place=Place(entry.name)
                )
    return list(first.values())


def _whole_lines(stream: gzip.GzipFile) -> Iterator[bytes]:
    """Yield all that is packed. Of a text that is cut off, its whole lines, since the last may end in half a number."""
    held, has_lines, is_text = b"", False, True
    try:
        while data := stream.read1(CHUNK_BYTES):
            is_text = is_text and b"\0" not in data
            lines, end, held = (held + data).rpartition(b"\n")
            yield lines + end
            has_lines = has_lines or bool(end)
            if len(held) > CHUNK_BYTES:
                yield held
                held, has_lines = b"", False
    except EOFError:
        if not (is_text and has_lines):
            raise
        held = CUT
    yield held


def _parts(member: zipfile.ZipInfo) -> list[str]:
    """The folders and the name of a member; nothing for a folder, or for what systems leave behind."""
    name = member.filename.replace("\\", "/")
    parts = [part for part in name.split("/") if part not in ("", ".", "..")]
    return [] if name.endswith("/") or any(map(is_clutter, parts)) else parts
