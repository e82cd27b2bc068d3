"""What a run or a league has yet to deliver, kept in a folder of its own.

The folder holds `run.json`, a file of JSON Lines for each batch, and a lock that the run's program
holds while it lives. A batch's file name is its key, so sending it twice, even from two programs, stores it
once. The token is never written down.
"""

from __future__ import annotations

import json
import os
import shutil
import sys
import time
import uuid
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

from agentgauge.client.notices import Notices
from agentgauge.wording import count, listing, without_password

if TYPE_CHECKING:
    from typing import Self

# A league's spool has a version of its own, so that a client which knows only runs leaves it be.
_VERSIONS = {"run": 1, "league": 2}
KINDS = ("points", "events", "matches")

_MANIFEST = "run.json"
_BATCH_CHARACTERS = 2_000_000


def spool_folder(folder: str | os.PathLike[str] | None = None) -> Path:
    """Return the given folder, else `AGENTGAUGE_SPOOL`, else one in the user's home."""
    chosen = folder or os.environ.get("AGENTGAUGE_SPOOL") or "~/.agentgauge/spool"
    # Path.expanduser raises for a user without a home, as in many containers.
    return Path(os.path.expanduser(chosen)).absolute()  # noqa: PTH111


class Spool:
    """The folder of one run's undelivered batches, or of a league's, whose `run` has only a key.

    One thread may add while another delivers. What the disk will not take is held in memory.
    """

    def __init__(self, folder: Path, manifest: dict[str, Any]) -> None:
        self.folder = folder
        self.url = without_password(manifest["url"])
        self.project: str = manifest["project"]
        self.run: dict[str, Any] = manifest["run"]
        self.noun = "run" if "variant" in self.run else "league"
        self.state: str = manifest["state"]
        self._held: dict[str, str] = {}
        self._lock: IO[bytes] | None = None
        self._stamp = 0
        self._notices = Notices()

    @classmethod
    def create(cls, root: Path, url: str, project: str, run: dict[str, Any] | None) -> Self:
        key = uuid.uuid4().hex
        manifest = {"url": url, "project": project, "run": {**(run or {}), "key": key}, "state": "running"}
        spool = cls(root / f"{time.time_ns()}-{key[:8]}", manifest)
        with suppress(OSError):  # Reported by the first write.
            root.mkdir(mode=0o700, parents=True, exist_ok=True)
            spool.folder.mkdir(mode=0o700)
            spool._lock = _take_lock(spool.folder)
        spool.record("running")
        return spool

    @classmethod
    def abandoned(cls, root: Path, known: Collection[Path] = ()) -> Iterator[Self]:
        """Find the spools that no living program is writing to, oldest first. An unended one has crashed."""
        for path in sorted(root.glob(f"*/{_MANIFEST}")):
            if path.parent not in known:
                with suppress(OSError, ValueError, KeyError, TypeError):
                    if spool := cls._reopen(path):
                        yield spool

    @classmethod
    def _reopen(cls, path: Path) -> Self | None:
        try:
            _take_lock(path.parent).close()
            writer_is_gone = True
        except (BlockingIOError, PermissionError):
            return None
        except OSError:  # Some network drives have no locks.
            writer_is_gone = False
        manifest = json.loads(path.read_bytes())
        if manifest["version"] not in _VERSIONS.values() or (
            manifest["state"] == "running" and not writer_is_gone
        ):
            return None
        spool = cls(path.parent, manifest)
        if spool.state == "running":
            spool.state = "crashed"
        return spool

    def is_for(self, url: str) -> bool:
        """Tell whether it was meant for this server, whatever the password."""
        return self.url == without_password(url)

    def record(self, state: str, duration: float | None = None) -> None:
        """Write down the run's state. Any state but `running` promises that no batch will follow."""
        if duration is not None:
            self.run = {**self.run, "duration": duration}
        manifest = {"url": self.url, "project": self.project, "run": self.run, "state": state}
        self._write(_MANIFEST, json.dumps({"version": _VERSIONS[self.noun], **manifest}))
        self.state = state

    def add(self, kind: str, lines: Sequence[str]) -> None:
        start = size = 0
        for end, line in enumerate(lines, 1):
            size += len(line)
            if size >= _BATCH_CHARACTERS or end == len(lines):
                self._stamp = max(self._stamp + 1, time.time_ns())
                self._write(f"{self._stamp}-{os.getpid()}.{kind}", "\n".join(lines[start:end]))
                start, size = end, 0

    def batches(self) -> list[str]:
        """List the names of the batches that wait, oldest first."""
        names = set(self._held.copy())
        with suppress(FileNotFoundError, NotADirectoryError):
            names.update(path.name for path in self.folder.iterdir())
        return sorted(name for name in names if name.rpartition(".")[2] in KINDS)

    def read(self, batch: str) -> list[str]:
        """Return a batch's lines, or none if another program has delivered it meanwhile."""
        try:
            return (self._held.get(batch) or (self.folder / batch).read_text("ascii", "replace")).splitlines()
        except FileNotFoundError:
            return []

    def remove(self, batch: str) -> None:
        if self._held.pop(batch, None) is None:
            (self.folder / batch).unlink(missing_ok=True)

    def split(self, batch: str, parts: Sequence[Sequence[str]]) -> list[str]:
        """Replace a batch by smaller ones, which keep its place in the order."""
        stem, _, kind = batch.rpartition(".")
        names = [f"{stem}{letter}.{kind}" for letter in "ab"]
        for name, lines in zip(names, parts, strict=True):
            self._write(name, "\n".join(lines))
        self.remove(batch)
        return names

    def set_aside(self, batch: str) -> Path:
        """Move a batch that the server will never take to a file that the user can mend and import."""
        path = self.folder.with_name(f"refused-{self.folder.name}-{batch.rpartition('.')[2]}.jsonl")
        with suppress(OSError):
            path.touch(mode=0o600)
            with path.open("a", encoding="utf-8") as refused:
                refused.writelines(f"{line}\n" for line in self.read(batch))
        self.remove(batch)
        return path

    def release(self) -> None:
        """Let other programs deliver what is left."""
        if self._lock:
            self._lock.close()

    def discard(self) -> None:
        self.release()
        shutil.rmtree(self.folder, ignore_errors=True)

    def _write(self, name: str, text: str) -> None:
        draft = self.folder / f"{name}.{os.getpid()}.draft"
        try:
            draft.write_text(text, "ascii", "replace")
            draft.replace(self.folder / name)
        except OSError as error:
            self._held[name] = text
            self._notices.say(
                f"Cannot write to {self.folder.parent} ({error.strerror}), so what is not delivered when the "
                "program ends will be lost. Set AGENTGAUGE_SPOOL to another folder."
            )


def described(spools: Iterable[Spool]) -> str:
    """Count spools in words, as in `2 runs and 1 league`."""
    nouns = Counter(spool.noun for spool in spools) or {"run": 0}
    return listing([count(many, noun) for noun, many in nouns.items()])


def _take_lock(folder: Path) -> IO[bytes]:
    """Lock a spool's folder. The system gives the lock up when the file is closed, however its program ends."""
    file = (folder / "lock").open("ab")
    try:
        if sys.platform == "win32":
            import msvcrt

            msvcrt.locking(file.fileno(), msvcrt.LK_NBLCK, 1)
        else:
            import fcntl

            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError:
        file.close()
        raise
    return file
