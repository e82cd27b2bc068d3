"""Catches the end of a `multiprocessing` worker, which skips `atexit`, and which a pool ends with SIGTERM."""

from __future__ import annotations

import os
import signal
import sys
import threading
from collections.abc import Callable
from contextlib import suppress


class WorkerEnd:
    """Calls `finish` when this worker exits and, while it is armed, before SIGTERM ends it."""

    def __init__(self, finish: Callable[[], None]) -> None:
        from multiprocessing.util import Finalize

        Finalize(None, finish, exitpriority=0)
        self._finish = finish
        self._reader, self._writer = os.pipe()
        self._armed = False
        if sys.platform != "win32":
            os.set_blocking(self._writer, False)
            threading.Thread(target=self._wait, name="agentgauge-end", daemon=True).start()

    def arm(self) -> None:
        """Start catching SIGTERM, unless the program handles signals itself."""
        if sys.platform == "win32" or signal.getsignal(signal.SIGTERM) != signal.SIG_DFL:
            return
        with suppress(ValueError):  # Only the main thread may set handlers.
            # A handler alone would wait for the main thread, which may be blocked in compiled code for ever.
            if (theirs := signal.set_wakeup_fd(self._writer)) != -1:
                signal.set_wakeup_fd(theirs)
                return
            signal.signal(signal.SIGTERM, self._terminated)
            self._armed = True

    def disarm(self) -> None:
        if self._armed:
            with suppress(ValueError):
                if signal.getsignal(signal.SIGTERM) == self._terminated:
                    signal.signal(signal.SIGTERM, signal.SIG_DFL)
                if (theirs := signal.set_wakeup_fd(-1)) != self._writer:
                    signal.set_wakeup_fd(theirs)
                self._armed = False

    def _terminated(self, *_: object) -> None:
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
        os.write(self._writer, bytes([signal.SIGTERM]))

    def _wait(self) -> None:
        ours = (self._terminated, signal.SIG_DFL)
        while os.read(self._reader, 1)[0] != signal.SIGTERM or signal.getsignal(signal.SIGTERM) not in ours:
            pass
        try:
            self._finish()
        finally:
            signal.raise_signal(signal.SIGTERM)
            os._exit(128 + signal.SIGTERM)
