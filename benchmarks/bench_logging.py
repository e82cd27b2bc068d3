"""Logging over MLflow's protocol and reading it back, beside real servers of MLflow and FastTrackML.

Every server gets the same bytes from the same client, but for the run's id. Bodies are encoded before the clock starts
and replies decoded after it stops. They take short turns, so that a slow spell of the machine falls on all alike.

We and MLflow answer once a call is on disk. FastTrackML as it comes answers before: it leaves SQLite's `synchronous`
at its driver's NORMAL, which syncs only at a checkpoint. So it is timed both ways.
"""

import json
import tempfile
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from functools import partial
from itertools import repeat
from pathlib import Path
from typing import Any

import httpx
import numpy as np

from agentgauge.wording import number
from benchmarks.measure import Figure, best_in_turns
from benchmarks.servers import fasttrackml_server, mlflow_server, our_server

PROTOCOL = "/api/2.0/mlflow"
TURNS = 10
WRITERS = 8

OURS, MLFLOW, FASTTRACK, SYNCED = "ours", "MLflow", "FastTrackML", "FastTrackML with each commit synced"

Point = dict[str, Any]
Targets = Mapping[str, float | None]


class Run:
    """A new run on one server."""

    def __init__(self, client: httpx.Client, experiment: str) -> None:
        self._client = client
        made = client.post("/runs/create", json={"experiment_id": experiment, "start_time": 1})
        self._id = made.raise_for_status().json()["run"]["info"]["run_id"]

    def seconds_to_log(self, calls: Iterable[Sequence[Point]]) -> float:
        """A call of one point is `log-metric`, and any other `log-batch`."""
        requests = [
            (path, json.dumps({"run_id": self._id, **body}).encode())
            for points in calls
            for path, body in [
                ("/runs/log-metric", points[0])
                if len(points) == 1
                else ("/runs/log-batch", {"metrics": points})
            ]
        ]
        began = time.perf_counter()
        for path, content in requests:
            self._client.post(path, content=content).raise_for_status()
        return time.perf_counter() - began

    def read(self, metric: str) -> httpx.Response:
        return self._client.get("/metrics/get-history", params={"run_id": self._id, "metric_key": metric})

    def check_holds(self, calls: Iterable[Sequence[Point]]) -> None:
        sent = sorted(_facts(point) for points in calls for point in points)
        metrics = {metric for metric, *_ in sent}
        if sent != sorted(
            _facts(point) for metric in metrics for point in self.read(metric).json()["metrics"]
        ):
            raise RuntimeError(f"{self._client.base_url} did not give back the points that it took.")


class Together:
    """Runs on one server, which each get the same calls at the same time."""

    def __init__(self, runs: Sequence[Run]) -> None:
        self._runs = runs

    def seconds_to_log(self, calls: Sequence[Sequence[Point]]) -> float:
        with ThreadPoolExecutor(len(self._runs)) as threads:
            return max(threads.map(Run.seconds_to_log, self._runs, repeat(calls)))

    def check_holds(self, calls: Sequence[Sequence[Point]]) -> None:
        for run in self._runs:
            run.check_holds(calls)


class Servers:
    """An experiment on each server."""

    def __init__(self, clients: Mapping[str, httpx.Client]) -> None:
        self._experiments = {
            name: (client, client.post("/experiments/create", json={"name": "Speed"}).json()["experiment_id"])
            for name, client in clients.items()
        }

    def runs(self, peers: Iterable[str]) -> dict[str, Run]:
        return {name: Run(*self._experiments[name]) for name in (OURS, *peers)}


def measure() -> Iterable[Figure]:
    with tempfile.TemporaryDirectory() as name, ExitStack() as stack:
        folder = Path(name)
        starts = {
            OURS: our_server(folder / "ours", job_workers=0),
            MLFLOW: mlflow_server(folder / "mlflow"),
            FASTTRACK: fasttrackml_server(folder / "fasttrack"),
            SYNCED: fasttrackml_server(folder / "synced", synced=True),
        }
        bases = dict.fromkeys(starts, PROTOCOL) | {OURS: f"/mlflow{PROTOCOL}"}
        servers = Servers(
            {
                name: stack.enter_context(stack.enter_context(start).client(bases[name]))
                for name, start in starts.items()
            }
        )
        one_point = _calls(3000, metrics=1, steps=1)
        yield from _logging("`log-metric`", servers, one_point, {FASTTRACK: 1, SYNCED: None})
        yield from _logging("`log-metric`", servers, one_point[:300], {MLFLOW: None})
        yield from _at_once(servers, one_point[:200])
        yield from _long_series(servers)
        wide, one_step = _calls(40, metrics=20, steps=50), _calls(100, metrics=100, steps=1)
        peers = {FASTTRACK: None, MLFLOW: None}
        yield from _logging("`log-batch` of 20 metrics × 50 steps", servers, wide, peers)
        yield from _logging("`log-batch` of 100 metrics × one step", servers, one_step, peers)


def _at_once(servers: Servers, calls: list[list[Point]]) -> Iterator[Figure]:
    writers = [servers.runs([FASTTRACK, SYNCED]) for _ in range(WRITERS)]
    runs = {name: Together([each[name] for each in writers]) for name in writers[0]}
    return _timed(f"`log-metric` by {WRITERS} programs at once", runs, calls, {FASTTRACK: None, SYNCED: None})


def _long_series(servers: Servers) -> Iterator[Figure]:
    runs = servers.runs([FASTTRACK, MLFLOW])
    calls = _calls(100, metrics=1, steps=1000)
    yield from _timed("`log-batch` of one metric × 1,000 steps", runs, calls, {FASTTRACK: 6, MLFLOW: 50})
    best = best_in_turns([partial(run.read, "metric 0") for run in runs.values()], 3)
    seconds = dict(zip(runs, best, strict=True))
    for peer, target in {FASTTRACK: 16, MLFLOW: 30}.items():
        yield Figure(
            f"Reading a series of 100,000 points, faster than {peer}",
            seconds[peer] / seconds[OURS],
            at_least=target,
            detail=f"{number(seconds[OURS])} s against {number(seconds[peer])} s",
        )


def _logging(what: str, servers: Servers, calls: list[list[Point]], targets: Targets) -> Iterator[Figure]:
    return _timed(what, servers.runs(targets), calls, targets)


def _timed(
    what: str, runs: Mapping[str, Run | Together], calls: list[list[Point]], targets: Targets
) -> Iterator[Figure]:
    seconds, size = dict.fromkeys(runs, 0.0), len(calls) // TURNS
    for at in range(0, len(calls), size):
        for name, run in runs.items():
            seconds[name] += run.seconds_to_log(calls[at : at + size])
    for run in runs.values():
        run.check_holds(calls)
    for peer, target in targets.items():
        own, other = (number(seconds[name] / len(calls) * 1000) for name in (OURS, peer))
        yield Figure(
            f"{what}, faster than {peer}",
            seconds[peer] / seconds[OURS],
            at_least=target,
            detail=f"{own} ms a call against {other} ms",
        )


def _calls(count: int, *, metrics: int, steps: int) -> list[list[Point]]:
    values = iter(np.random.default_rng(0).normal(size=count * metrics * steps).tolist())
    return [
        [
            {
                "key": f"metric {metric}",
                "value": next(values),
                "timestamp": 1_800_000_000_000 + step,
                "step": step,
            }
            for step in range(call * steps, (call + 1) * steps)
            for metric in range(metrics)
        ]
        for call in range(count)
    ]


def _facts(point: Point) -> tuple[str, int, int, float]:
    return point["key"], point.get("step", 0), point["timestamp"], point["value"]
