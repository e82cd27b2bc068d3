"""`start_run`, and the run that a simulation reports to."""

from __future__ import annotations

import atexit
import json
import math
import os
import platform
import sys
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from datetime import datetime, timedelta, timezone
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, TypeVar

from agentgauge import __version__
from agentgauge.client import exits, hooks
from agentgauge.client.connection import server_url
from agentgauge.client.courier import Courier
from agentgauge.client.encoding import PointEncoder, plain, shortened
from agentgauge.client.notices import Notices
from agentgauge.client.spool import Spool, spool_folder
from agentgauge.client.workers import WorkerEnd
from agentgauge.errors import BadInput
from agentgauge.records.limits import LONGEST_TEXT, LONGEST_VALUE
from agentgauge.wording import count, quoted

if TYPE_CHECKING:
    from typing import Self

Watched = TypeVar("Watched")

_PACK_SECONDS = 0.5
_WAIT_SECONDS = 60.0
_NOW_SECONDS = 2.0
_CLOCKS = frozenset({"time", "timestamp", "seconds", "step", "tick", "frame", "cycle"})

_couriers: dict[tuple[str, str | None, Path], Courier] = {}
_open_runs: set[LiveRun] = set()
# The open runs that no `with` block will end, each with the work whose outcome is then its own.
_unattended: dict[LiveRun, exits.MainThreadWork] = {}
_worker_end: WorkerEnd | None = None


def start_run(
    project: str,
    variant: str,
    *,
    name: str | None = None,
    parameters: object = None,
    scenario: str | None = None,
    task: str | int | None = None,
    duration: float | None = None,
    units: Mapping[str, str] | None = None,
    collector: str | None = None,
    url: str | None = None,
    token: str | None = None,
    spool: str | os.PathLike[str] | None = None,
) -> LiveRun:
    """Begin a run, creating its project and variant if they are new. Does not wait for the server.

    `parameters` is a dict, or an object such as argparse's namespace. One named `seed` pairs the run with
    other variants' runs, as does its `task`. `units` maps metrics to their units. For `duration`, see `LiveRun`.
    `url`, `token` and `spool` default to `AGENTGAUGE_URL`, `AGENTGAUGE_TOKEN` and `AGENTGAUGE_SPOOL`.
    """
    try:
        address = server_url(url)
    except BadInput:  # The courier says so, and the run waits in its spool for a better address.
        address = url or os.environ["AGENTGAUGE_URL"]
    labels = {
        "variant": variant,
        "name": name,
        "scenario": scenario,
        "task": task,
        "collector": collector or _this_program(),
    }
    run: dict[str, Any] = {key: str(label) for key, label in labels.items() if label is not None}
    _shorten(run, LONGEST_TEXT)
    try:
        given = parameters if parameters is None or isinstance(parameters, Mapping) else vars(parameters)
        run["parameters"] = plain(given or {})
        _shorten(run["parameters"], LONGEST_VALUE)
    except Exception as error:
        Notices().say(f"The parameters were left out: give them as a dict ({error}).")
    route = (address, token or os.environ.get("AGENTGAUGE_TOKEN"), spool_folder(spool))
    courier = _couriers.get(route) or _couriers.setdefault(route, Courier(*route))
    return LiveRun(Spool.create(route[2], address, str(project), run), courier, units or {}, duration)


def _shorten(fields: dict[str, Any], most: int) -> None:
    """Shorten over-long texts in place.

    One text past the server's limit would keep the whole run from being delivered.
    """
    for key, value in fields.items():
        text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
        if len(text) > most:
            fields[key] = shortened(text, most)
            Notices().say(f"{quoted(key)} was shortened to {most:,} characters.")


class LiveRun:
    """A run that is reporting. Any thread may use it. It never raises: faults go to the `agentgauge` logger.

    Only `flush` and `finish` wait, and only while the server is answering.

    `duration` is the run's length in seconds, on the clock of its events, and may be set until it ends. If it
    is not, the time that passed is recorded, unless the events keep a clock of their own.
    """

    def __init__(
        self, spool: Spool, courier: Courier, units: Mapping[str, str], duration: float | None
    ) -> None:
        self.duration = duration
        self._began = time.monotonic()
        self._by_time_of_day: bool | None = None
        self._has_forked = False
        self._spool = spool
        self._courier = courier
        self._notices = Notices()
        self._encoder = PointEncoder(units, self._notices.say)
        self._points: list[str] = []
        self._events: list[str] = []
        self._latest_time = 0.0
        self._has_own_clock = False
        self._packing = threading.RLock()
        self._ended = threading.Event()
        self._in_fork = False
        self._delivery = courier.add(spool)
        self._checks: list[Callable[[], None]] = []
        _open_runs.add(self)
        _end_with_process(self)
        threading.Thread(target=self._keep_packing, name="agentgauge-spool", daemon=True).start()

    @property
    def id(self) -> int | None:
        """The run's id on the server; None until the server has been reached."""
        return self._delivery.run_id

    def log(self, values: Mapping[str, Any], step: Any = None, agent: Any = None) -> None:
        """Record numbers, booleans or categories, by metric. None is skipped.

        With a list of agents, each value is a list or an array that has one element for each.
        """
        # Points without a step are ordered by time, which must not run back when the clock is set.
        now = self._latest_time = max(time.time(), self._latest_time)
        try:
            self._keep(self._points, self._encoder.lines(values, step, agent, now))
        except Exception as error:
            self._notices.say(f"A call like run.log({{metric: value}}, step=1) was skipped: {error}.")

    def event(self, kind: str, **fields: Any) -> None:
        """Add an event to the run's journal, with fields such as `agent`, `to` and `text`.

        Events are stamped with the time of day, unless the run gives its own `time` or `step`.
        """
        try:
            given = {name: value for name, value in fields.items() if value is not None}
            # A journal keeps to one clock. In it, an event without a time takes that of the one before.
            self._has_own_clock |= not _CLOCKS.isdisjoint(given)
            stamp = {} if self._has_own_clock else {"time": datetime.now(timezone.utc)}
            if self._by_time_of_day is not False:
                self._by_time_of_day = all(_is_now(given[name]) for name in _CLOCKS & given.keys())
            self._keep(self._events, [json.dumps(plain({**stamp, "kind": kind, **given}))])
        except Exception as error:
            self._notices.say(f"An event was skipped: {error}.")

    def watch_mesa(self, model: Watched) -> Watched:
        """Log whatever the model's `DataCollector` collects, as it does. Returns the model."""
        hooks.watch_mesa(model, self.log, self._notices.say)
        return model

    def watch_pettingzoo(
        self, env: Watched, *, every_step: bool = True, agents: Sequence[object] = ()
    ) -> Watched:
        """Log each agent's `episode_reward`, the `episode_length` and, at every step, its `reward`.

        Takes a parallel or a turn-based (AEC) environment, or SuperSuit's vector of them, and returns it.
        A vector whose copies are in other processes needs `agents`, the `possible_agents` of one copy.
        """
        say = self._notices.say
        if check := hooks.watch_pettingzoo(env, self.log, say, every_step=every_step, agents=agents):
            self._checks.append(check)
        return env

    def flush(self, timeout: float = _WAIT_SECONDS) -> bool:
        """Send what has been logged. Returns whether the server has it all; if not, it waits on disk."""
        self._pack()
        if not self._in_fork:
            self._courier.settle(timeout)
        with suppress(OSError):
            return self.id is not None and not self._spool.batches()
        return False

    def finish(
        self,
        state: Literal["finished", "crashed"] = "finished",
        timeout: float = _WAIT_SECONDS,
        *,
        duration: float | None = None,
    ) -> bool:
        """End the run, then do as `flush` does. Leaving the `with` block or the program calls it."""
        if self._in_fork:
            return False
        with self._packing:
            if not self._ended.is_set():
                self._ended.set()
                while self._checks:
                    self._checks.pop()()
                self._pack()
                self.duration = self._length(self.duration if duration is None else duration)
                self._spool.record("finished" if state == "finished" else "crashed", self.duration)
        _open_runs.discard(self)
        self._courier.settle(timeout)
        self._spool.release()
        _attend(self)
        return self._delivery.done

    def __enter__(self) -> Self:
        _attend(self)
        return self

    def __exit__(self, _type: object, error: BaseException | None, _traceback: object) -> None:
        self.finish("crashed" if exits.is_failure(error) else "finished")

    def _length(self, stated: Any) -> float | None:
        if stated is None:
            # The clock of a forked worker's events is not known here.
            by_time_of_day = not self._has_forked if self._by_time_of_day is None else self._by_time_of_day
            return time.monotonic() - self._began if by_time_of_day else None
        with suppress(Exception):
            seconds = stated.total_seconds() if isinstance(stated, timedelta) else float(stated)
            if 0 <= seconds < math.inf:
                return float(seconds)
        self._notices.say(f"The duration {quoted(stated)} was left out: give it as a number of seconds.")
        return None

    def _keep(self, buffer: list[str], lines: list[str]) -> None:
        if self._ended.is_set():
            self._notices.say("The run has ended, so what is logged to it now is skipped.")
            return
        buffer += lines
        if self._in_fork:
            self._pack()

    def _keep_packing(self) -> None:
        """Spool what is logged, in a thread of its own, so that a server that hangs leaves nothing in memory."""
        while not self._ended.wait(_PACK_SECONDS):
            if self._points or self._events:
                self._pack()
                self._courier.nudge()

    def _pack(self) -> None:
        with self._packing:
            for kind, buffer in (("points", self._points), ("events", self._events)):
                # Other threads append meanwhile, which neither of these two steps disturbs.
                lines = buffer[:]
                del buffer[: len(lines)]
                self._spool.add(kind, lines)

    def _continue_in_fork(self) -> None:
        """Spool at once for the parent, because a forked worker has no threads and may end without notice."""
        self._in_fork = True
        self._points, self._events = [], []
        self._packing = threading.RLock()
        self._spool.release()


def _this_program() -> str:
    script = Path(sys.argv[0]).name if sys.argv and sys.argv[0].endswith(".py") else "Python"
    return f"{script} on {platform.node()} (agentgauge {__version__})"


def _is_now(moment: object) -> bool:
    seconds = moment.timestamp() if isinstance(moment, datetime) and moment.year > 1970 else moment
    now = time.time()
    return isinstance(seconds, (int, float)) and now - _NOW_SECONDS < seconds < now + _NOW_SECONDS


def _end_with_process(run: LiveRun) -> None:
    global _worker_end
    if exits.in_worker():
        # A pool's earlier tasks must not keep their variables until the worker ends.
        for work in _unattended.copy().values():
            work.has_returned()
        _worker_end = _worker_end or WorkerEnd(_finish_all)
        _worker_end.arm()
    _unattended[run] = exits.MainThreadWork()


def _attend(run: LiveRun) -> None:
    _unattended.pop(run, None)
    if _worker_end and not _unattended:
        _worker_end.disarm()


def _note_fork() -> None:
    for run in _open_runs.copy():
        run._has_forked = True


def _after_fork() -> None:
    global _worker_end
    if _worker_end:
        _worker_end.disarm()
    _worker_end = None
    _unattended.clear()
    for run in _open_runs:
        run._continue_in_fork()
    _open_runs.clear()
    _couriers.clear()


@atexit.register
def _finish_all() -> None:
    whole = exits.MainThreadWork()
    failed = {run: _unattended.get(run, whole).has_failed() for run in _open_runs.copy()}
    for run, crashed in failed.items():
        run.finish("crashed" if crashed else "finished")
    for courier in _couriers.copy().values():
        courier.settle(_WAIT_SECONDS)
        if left := [spool for spool in courier.undelivered() if spool.folder.exists()]:
            Notices().say(
                f"{count(len(left), 'run')} for {left[0].url} could not be delivered yet. The next program "
                f"that starts a run sends what is in {left[0].folder.parent}; so does `python -m agentgauge send`."
            )


if sys.version_info >= (3, 12):
    exits.watch()
if sys.platform != "win32":
    os.register_at_fork(after_in_parent=_note_fork, after_in_child=_after_fork)
