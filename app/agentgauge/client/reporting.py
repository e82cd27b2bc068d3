"""What a run and a league share: spooling what is logged, and ending with the program or the worker."""

from __future__ import annotations

import atexit
import os
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from agentgauge.client import exits
from agentgauge.client.connection import server_url
from agentgauge.client.courier import Courier
from agentgauge.client.notices import Notices
from agentgauge.client.spool import KINDS, Spool, described, spool_folder
from agentgauge.client.workers import WorkerEnd
from agentgauge.errors import BadInput

if TYPE_CHECKING:
    from typing import Self

WAIT_SECONDS = 60.0
_PACK_SECONDS = 0.5

_couriers: dict[tuple[str, str | None, Path], Courier] = {}
_open: set[Reporter] = set()
# The open reporters that no `with` block will end, each with the work whose outcome is then its own.
_unattended: dict[Reporter, exits.MainThreadWork] = {}
_worker_end: WorkerEnd | None = None


def spooled(
    project: str,
    run: dict[str, Any] | None,
    *,
    url: str | None,
    token: str | None,
    folder: str | os.PathLike[str] | None,
) -> tuple[Spool, Courier]:
    """Make the spool of a run or, without one, of matches. Returns it with the courier for its server."""
    try:
        address = server_url(url)
    except BadInput:  # The courier says so, and the spool waits for a better address.
        address = url or os.environ["AGENTGAUGE_URL"]
    route = (address, token or os.environ.get("AGENTGAUGE_TOKEN"), spool_folder(folder))
    courier = _couriers.get(route) or _couriers.setdefault(route, Courier(*route))
    return Spool.create(route[2], address, project, run), courier


class Reporter:
    """Takes lines from any thread, and sees that they are spooled and delivered."""

    def __init__(self, spool: Spool, courier: Courier) -> None:
        self._has_forked = False
        self._spool = spool
        self._courier = courier
        self._notices = Notices()
        self._lines: dict[str, list[str]] = {kind: [] for kind in KINDS}
        self._packing = threading.RLock()
        self._ended = threading.Event()
        self._in_fork = False
        self._delivery = courier.add(spool)
        self._checks: list[Callable[[], None]] = []
        _open.add(self)
        _end_with_process(self)
        threading.Thread(target=self._keep_packing, name="agentgauge-spool", daemon=True).start()

    def flush(self, timeout: float = WAIT_SECONDS) -> bool:
        """Send what has been logged. Returns whether the server has it all; if not, it waits on disk."""
        self._pack()
        if not self._in_fork:
            self._courier.settle(timeout)
        with suppress(OSError):
            return self._delivery.project_id is not None and not self._spool.batches()
        return False

    def finish(
        self, state: Literal["finished", "crashed"] = "finished", timeout: float = WAIT_SECONDS
    ) -> bool:
        """End, then do as `flush` does. Leaving the `with` block or the program calls it."""
        if self._in_fork:
            return False
        with self._packing:
            if not self._ended.is_set():
                while self._checks:
                    self._checks.pop()()
                self._ended.set()
                self._pack()
                self._record_end("finished" if state == "finished" else "crashed")
        _open.discard(self)
        self._courier.settle(timeout)
        self._spool.release()
        _attend(self)
        return self._delivery.done

    def __enter__(self) -> Self:
        _attend(self)
        return self

    def __exit__(self, _type: object, error: BaseException | None, _traceback: object) -> None:
        self.finish("crashed" if exits.is_failure(error) else "finished")

    def _record_end(self, state: str) -> None:
        self._spool.record(state)

    def _keep(self, kind: str, lines: list[str]) -> None:
        if self._ended.is_set():
            self._notices.say(f"The {self._spool.noun} has ended, so what is logged to it now is skipped.")
            return
        self._lines[kind].extend(lines)
        if self._in_fork:
            self._pack()

    def _keep_packing(self) -> None:
        """Spool what is logged, in a thread of its own, so that a server that hangs leaves nothing in memory."""
        while not self._ended.wait(_PACK_SECONDS):
            if any(self._lines.values()):
                self._pack()
                self._courier.nudge()

    def _pack(self) -> None:
        with self._packing:
            for kind, buffer in self._lines.items():
                # Other threads append meanwhile, which neither of these two steps disturbs.
                lines = buffer[:]
                del buffer[: len(lines)]
                self._spool.add(kind, lines)

    def _continue_in_fork(self) -> None:
        """Spool at once for the parent, because a forked worker has no threads and may end without notice."""
        self._in_fork = True
        self._lines = {kind: [] for kind in KINDS}
        self._packing = threading.RLock()
        self._spool.release()


def _end_with_process(reporter: Reporter) -> None:
    global _worker_end
    if exits.in_worker():
        # A pool's earlier tasks must not keep their variables until the worker ends.
        for work in _unattended.copy().values():
            work.has_returned()
        _worker_end = _worker_end or WorkerEnd(_finish_all)
        _worker_end.arm()
    _unattended[reporter] = exits.MainThreadWork()


def _attend(reporter: Reporter) -> None:
    _unattended.pop(reporter, None)
    if _worker_end and not _unattended:
        _worker_end.disarm()


def _note_fork() -> None:
    for reporter in _open.copy():
        reporter._has_forked = True


def _after_fork() -> None:
    global _worker_end
    if _worker_end:
        _worker_end.disarm()
    _worker_end = None
    _unattended.clear()
    for reporter in _open:
        reporter._continue_in_fork()
    _open.clear()
    _couriers.clear()


@atexit.register
def _finish_all() -> None:
    whole = exits.MainThreadWork()
    failed = {reporter: _unattended.get(reporter, whole).has_failed() for reporter in _open.copy()}
    for reporter, crashed in failed.items():
        reporter.finish("crashed" if crashed else "finished")
    for courier in _couriers.copy().values():
        courier.settle(WAIT_SECONDS)
        if left := [spool for spool in courier.undelivered() if spool.folder.exists()]:
            Notices().say(
                f"{described(left)} for {left[0].url} could not be delivered yet. The next program that starts "
                f"a run or a league sends what is in {left[0].folder.parent}; so does `python -m agentgauge send`."
            )


if sys.version_info >= (3, 12):
    exits.watch()
if sys.platform != "win32":
    os.register_at_fork(after_in_parent=_note_fork, after_in_child=_after_fork)
