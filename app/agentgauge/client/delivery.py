"""Sends one spool to a server."""

from __future__ import annotations

import json
import time
from collections.abc import Callable, Iterator
from contextlib import suppress

from agentgauge.client.connection import Connection
from agentgauge.client.spool import Spool
from agentgauge.errors import BadInput, Conflict, Refusal, TooLarge

HEARTBEAT_SECONDS = 15

_ROUTES = {"points": "measurements", "events": "events"}


class Delivery:
    """The sending of one spool, which is `done` once the run has ended and the server has all of it."""

    def __init__(self, spool: Spool, warn: Callable[[str], None]) -> None:
        self.spool = spool
        self.project_id: int | None = None
        self.run_id: int | None = None
        self.done = False
        self._warn = warn
        self._opened = False
        self._last_heard = time.monotonic()

    def send(self, server: Connection) -> Iterator[None]:
        """Send what waits now, yielding after each answer. After a refusal it may be called again."""
        # Read before the batches are listed: a run's last batch is added before its end is recorded.
        state = self.spool.state
        try:
            if not self._opened:
                self._open(server)
                yield
            for batch in self.spool.batches():
                yield from self._send_batch(server, batch)
            if state != "running" or time.monotonic() - self._last_heard > HEARTBEAT_SECONDS:
                self._tell(server, state)
                self._last_heard = time.monotonic()
        except Refusal:
            # The server may come back with another database, in which this id is another run's.
            self._opened = False
            raise
        if state != "running":
            self.spool.discard()
            self.done = True

    def _open(self, server: Connection) -> None:
        project = server.call("POST", "/projects", json={"name": self.spool.project, "exist_ok": True})
        if self.spool.noun == "run":
            self.run_id = server.call("POST", f"/projects/{project['id']}/runs", json=self.spool.run)["id"]
        self.project_id, self._opened = project["id"], True

    def _tell(self, server: Connection, state: str) -> None:
        if self.spool.noun == "run":
            change = {"state": state, "duration": self.spool.run.get("duration")}
            server.call("PATCH", f"/runs/{self.run_id}", json=change)
        else:
            change = {"collector": self.spool.run["key"], "playing": state == "running"}
            server.call("POST", f"/projects/{self.project_id}/matches/collectors", json=change)

    def _address(self, kind: str, key: str) -> tuple[str, str]:
        """Return the path that takes a batch, and the fields that go before its lines."""
        if self.spool.noun == "run":
            return f"/runs/{self.run_id}/{_ROUTES[kind]}", f'"key":"{key}"'
        # Keys of matches are the whole project's, and another machine may name a batch alike.
        own = self.spool.run["key"]
        return f"/projects/{self.project_id}/matches", f'"key":"{own}-{key}","collector":"{own}"'

    def _send_batch(self, server: Connection, batch: str) -> Iterator[None]:
        # The server takes all of a batch or nothing, so a refused one is halved until the fault is alone.
        key, _, kind = batch.rpartition(".")
        lines = self.spool.read(batch)
        path, fields = self._address(kind, key)
        try:
            if lines:
                server.call(
                    "POST",
                    path,
                    content=f'{{{fields},"{kind}":[{",".join(lines)}]}}',
                    headers={"Content-Type": "application/json"},
                )
        except (BadInput, Conflict) as refusal:
            halves = _halves(lines, by_metric=kind == "points" and not isinstance(refusal, TooLarge))
            if all(halves):
                for half in self.spool.split(batch, halves):
                    yield from self._send_batch(server, half)
            else:
                kept = self.spool.set_aside(batch)
                self._warn(f"The server refused some {kind}, which are kept in {kept}. {refusal.message}")
        else:
            self.spool.remove(batch)
        self._last_heard = time.monotonic()
        yield


def _halves(lines: list[str], *, by_metric: bool) -> tuple[list[str], list[str]]:
    # Points of one metric and type share their fate, and halving them further would be in vain.
    groups = [_metric_and_type(line) for line in lines] if by_metric else list(range(len(lines)))
    distinct = list(dict.fromkeys(groups))
    first = set(distinct[: len(distinct) // 2])
    return (
        [line for line, group in zip(lines, groups) if group in first],
        [line for line, group in zip(lines, groups) if group not in first],
    )


def _metric_and_type(line: str) -> object:
    with suppress(ValueError):  # A power cut can leave half a line.
        point = json.loads(line)
        value = point["value"]
        is_number = type(value) is int or value in ("NaN", "Infinity", "-Infinity")
        return point["metric"], float if is_number else type(value)
    return None
