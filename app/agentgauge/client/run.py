"""`start_run`, and the run that a simulation reports to."""

from __future__ import annotations

import json
import math
import os
import platform
import sys
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import datetime, timedelta, timezone
from pathlib import Path
from typing import Any, Literal, TypeVar

from agentgauge import __version__
from agentgauge.client import hooks
from agentgauge.client.courier import Courier
from agentgauge.client.encoding import PointEncoder, plain, shortened
from agentgauge.client.notices import Notices
from agentgauge.client.reporting import WAIT_SECONDS, Reporter, spooled
from agentgauge.client.spool import Spool
from agentgauge.records.limits import LONGEST_TEXT, LONGEST_VALUE
from agentgauge.wording import quoted

Watched = TypeVar("Watched")

_NOW_SECONDS = 2.0
_CLOCKS = frozenset({"time", "timestamp", "seconds", "step", "tick", "frame", "cycle"})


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
    return LiveRun(*spooled(str(project), run, url=url, token=token, folder=spool), units or {}, duration)


def _shorten(fields: dict[str, Any], most: int) -> None:
    """Shorten over-long texts in place.

    One text past the server's limit would keep the whole run from being delivered.
    """
    for key, value in fields.items():
        text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
        if len(text) > most:
            fields[key] = shortened(text, most)
            Notices().say(f"{quoted(key)} was shortened to {most:,} characters.")


class LiveRun(Reporter):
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
        self._latest_time = 0.0
        self._has_own_clock = False
        super().__init__(spool, courier)
        self._encoder = PointEncoder(units, self._notices.say)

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
            self._keep("points", self._encoder.lines(values, step, agent, now))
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
            self._keep("events", [json.dumps(plain({**stamp, "kind": kind, **given}))])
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

    def finish(
        self,
        state: Literal["finished", "crashed"] = "finished",
        timeout: float = WAIT_SECONDS,
        *,
        duration: float | None = None,
    ) -> bool:
        """End the run, then do as `flush` does. Leaving the `with` block or the program calls it."""
        if duration is not None and not self._ended.is_set():
            self.duration = duration
        return super().finish(state, timeout)

    def _record_end(self, state: str) -> None:
        self.duration = self._length(self.duration)
        self._spool.record(state, self.duration)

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


def _this_program() -> str:
    script = Path(sys.argv[0]).name if sys.argv and sys.argv[0].endswith(".py") else "Python"
    return f"{script} on {platform.node()} (agentgauge {__version__})"


def _is_now(moment: object) -> bool:
    seconds = moment.timestamp() if isinstance(moment, datetime) and moment.year > 1970 else moment
    now = time.time()
    return isinstance(seconds, (int, float)) and now - _NOW_SECONDS < seconds < now + _NOW_SECONDS
