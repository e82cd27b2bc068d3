"""Tells whether a program, or a worker's task, ended well. Python tells its exit handlers no status."""

from __future__ import annotations

import functools
import os
import sys
import threading
from collections.abc import Callable
from opcode import opname
from types import FrameType
from typing import Any

_POOLS = ("multiprocessing.", "concurrent.")
# The first of the ids that `sys.monitoring` does not reserve for a kind of tool.
_MONITOR = 3

_last_exit_failed: bool | None = None


class MainThreadWork:
    """What the main thread is doing now: the script or, in a worker, the function that it was given."""

    def __init__(self) -> None:
        self._is_task = in_worker()
        self._frame: FrameType | None = None
        frame = sys._current_frames().get(threading.main_thread().ident or 0)
        while frame is not None:
            module = str(frame.f_globals.get("__name__"))
            if self._is_task and module == "multiprocessing.process":
                break  # The frames beyond are those of the worker's parent.
            if not module.startswith(_POOLS):
                self._frame = frame
            frame = frame.f_back

    def has_returned(self) -> bool:
        """Tell whether the work has returned, and if so let go of its variables."""
        frame = self._frame
        if frame is not None and opname[frame.f_code.co_code[frame.f_lasti]].startswith("RETURN"):
            self._frame = None
        return self._frame is None

    def has_failed(self) -> bool:
        """Tell, as the process ends, whether the work failed."""
        if self._is_task:
            return not self.has_returned() and _last_exit_failed is not False
        # Python keeps an uncaught exception in `last_value`; so does a prompt, which survives it.
        raised = hasattr(sys, "last_value") and not hasattr(sys, "ps1")
        return raised or (not self.has_returned() and bool(_last_exit_failed))


def in_worker() -> bool:
    processes = sys.modules.get("multiprocessing.process")
    return processes is not None and processes.parent_process() is not None


def is_failure(error: BaseException | None) -> bool:
    return error.code not in (None, 0) if isinstance(error, SystemExit) else error is not None


def _note(error: BaseException) -> None:
    global _last_exit_failed
    if isinstance(error, SystemExit) and threading.current_thread() is threading.main_thread():
        _last_exit_failed = is_failure(error)


def _forget() -> None:
    global _last_exit_failed
    _last_exit_failed = None


if sys.version_info >= (3, 12):

    def watch() -> None:
        """Note each `SystemExit` from now on."""
        if sys.monitoring.get_tool(_MONITOR) is None:
            unwinding = sys.monitoring.events.PY_UNWIND
            sys.monitoring.use_tool_id(_MONITOR, "agentgauge")
            sys.monitoring.register_callback(_MONITOR, unwinding, lambda _code, _at, error: _note(error))
            sys.monitoring.set_events(_MONITOR, unwinding)

else:

    def watch() -> None:
        """Note each call of `sys.exit`, `exit` or `quit` from now on."""
        from _sitebuiltins import Quitter

        for owner, name in ((sys, "exit"), (Quitter, "__call__")):
            setattr(owner, name, _noting(getattr(owner, name)))

    def _noting(leave: Callable[..., None]) -> Callable[..., None]:
        @functools.wraps(leave)
        def noting(*arguments: Any, **keywords: Any) -> None:
            try:
                leave(*arguments, **keywords)
            except SystemExit as error:
                _note(error)
                raise

        return noting


if sys.platform != "win32":
    os.register_at_fork(after_in_child=_forget)
