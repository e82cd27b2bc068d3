"""Taking measurements in and giving them back, beside a real MLflow server.

Both servers get the same bytes from the same client, and answer only once a batch is on disk. Bodies are
encoded before the clock starts and replies decoded after it stops, so that the times are the servers'.
"""

import json
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import httpx
import numpy as np

import agentgauge
from agentgauge.wording import number
from benchmarks.measure import Figure, best_of
from benchmarks.servers import Server, mlflow_server, our_server

BATCH = 1_000
SERIES = 100_000
AGENTS = 10_000
STEPS = 100


@dataclass(frozen=True)
class Tracker:
    seconds_to_start: float
    seconds_to_first_call: float
    megabytes: float
    points_per_second: float
    seconds_to_read: float


def measure() -> Iterable[Figure]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        # A first start makes the tables, and is not timed.
        with mlflow_server(folder / "theirs"), our_server(folder / "ours"):
            pass
        with mlflow_server(folder / "theirs") as server:
            theirs = _as_tracker(server)
        with our_server(folder / "ours", job_workers=0) as server:
            yield from _compared(_as_tracker(server, _open_other_doors), theirs)
            yield _many_agents(server)
            yield from _logging(server, folder / "spool")


def _open_other_doors(server: Server) -> float:
    """Our megabytes once all is loaded, since each door is loaded only at its first request."""
    with server.client() as client:
        for path in ("/", "/api/v1/projects"):
            client.get(path).raise_for_status()
    return server.megabytes()


def _as_tracker(server: Server, weigh_again: Callable[[Server], float] | None = None) -> Tracker:
    megabytes = server.megabytes()
    with server.client(f"{server.tracking.removeprefix(server.url)}/api/2.0/mlflow") as client:
        began = time.perf_counter()
        experiment = _post(client, "/experiments/create", {"name": "Speed"})["experiment_id"]
        first_call = server.seconds_to_start + time.perf_counter() - began
        megabytes = weigh_again(server) if weigh_again else megabytes
        new_run = {"experiment_id": experiment, "start_time": 1}
        run = _post(client, "/runs/create", new_run)["run"]["info"]["run_id"]
        values = np.random.default_rng(0).normal(size=SERIES).tolist()
        points = [
            {"key": "reward", "value": value, "timestamp": 1_800_000_000_000 + step, "step": step}
            for step, value in enumerate(values)
        ]
        batches = [{"run_id": run, "metrics": points[at : at + BATCH]} for at in range(0, SERIES, BATCH)]
        writing = _seconds_to_post(client, "/runs/log-batch", batches)
        replies = []
        query = {"run_id": run, "metric_key": "reward"}
        reading = best_of(lambda: replies.append(client.get("/metrics/get-history", params=query)), times=2)
    if [point["value"] for point in replies[-1].json()["metrics"]] != values:
        raise RuntimeError(f"{server.url} did not give back the points that it took.")
    return Tracker(server.seconds_to_start, first_call, megabytes, SERIES / writing, reading)


def _compared(ours: Tracker, theirs: Tracker) -> Iterator[Figure]:
    def figure(
        name: str, field: str, unit: str, at_least: float | None, *, more_is_better: bool = False
    ) -> Figure:
        own, other = getattr(ours, field), getattr(theirs, field)
        detail = f"{number(own)} {unit}; MLflow {number(other)} {unit}"
        return Figure(name, own / other if more_is_better else other / own, at_least=at_least, detail=detail)

    yield figure(
        "`log-batch` of 1,000 points, faster than MLflow",
        "points_per_second",
        "points/s",
        20,
        more_is_better=True,
    )
    yield figure("Reading a series of 100,000 points, faster than MLflow", "seconds_to_read", "s", 30)
    yield figure("Start, faster than MLflow", "seconds_to_start", "s", 3)
    yield figure(
        "Start and a first call of MLflow's protocol, faster than MLflow", "seconds_to_first_call", "s", None
    )
    yield figure("Idle memory, less than MLflow", "megabytes", "MB", 3)


def _many_agents(server: Server) -> Figure:
    def microseconds_a_point(
        client: httpx.Client, variant: str, batches: Iterable[list[dict[str, object]]]
    ) -> float:
        project = _post(client, "/projects", {"name": "Crowd", "exist_ok": True})["id"]
        run = _post(client, f"/projects/{project}/runs", {"variant": variant})["id"]
        bodies = ({"points": points} for points in batches)
        return _seconds_to_post(client, f"/runs/{run}/measurements", bodies) / (AGENTS * STEPS) * 1e6

    values = list(enumerate(np.random.default_rng(0).normal(size=AGENTS).tolist()))
    one_series = (
        [{"metric": "energy", "value": value, "step": batch * AGENTS + at} for at, value in values]
        for batch in range(STEPS)
    )
    by_agent = (
        [{"metric": "energy", "value": value, "step": step, "agent": f"a{at}"} for at, value in values]
        for step in range(STEPS)
    )
    with server.client("/api/v1") as client:
        long, wide = (
            microseconds_a_point(client, "long", one_series),
            microseconds_a_point(client, "wide", by_agent),
        )
    return Figure(
        "A point of 10,000 agents × 100 steps, against one of a long series",
        wide / long,
        at_most=3,
        detail=f"{number(wide)} µs; {number(long)} µs",
    )


def _logging(server: Server, spool: Path) -> Iterator[Figure]:
    """With the collector's threads at work, since the caller shares the interpreter with them."""
    calls = 50_000
    samples: dict[str, dict[str, Any]] = {
        "one number": {"energy": 25.0},
        "ten numbers": {f"metric {index}": index / 7 for index in range(10)},
        "one NumPy number": {"energy": np.float32(25.5)},
    }
    for name, values in samples.items():
        with agentgauge.start_run("Logging", name, url=server.url, token=server.token, spool=spool) as run:
            began = time.perf_counter()
            for step in range(calls):
                run.log(values, step=step, agent="prey-7")
            logging = (time.perf_counter() - began) / calls
        dumping = _seconds_to_dump({metric: float(value) for metric, value in values.items()}, calls)
        detail = f"{number(logging * 1e6)} µs; {number(dumping * 1e6)} µs"
        yield Figure(
            f"`run.log` of {name}, against `json.dumps`", logging / dumping, at_most=10, detail=detail
        )


def _seconds_to_dump(values: dict[str, float], calls: int) -> float:
    return best_of(lambda: [json.dumps(values) for _ in range(calls)]) / calls


def _post(client: httpx.Client, path: str, body: object) -> Any:
    return client.post(path, json=body).raise_for_status().json()


def _seconds_to_post(client: httpx.Client, path: str, bodies: Iterable[object]) -> float:
    encoded = [json.dumps(body).encode() for body in bodies]
    began = time.perf_counter()
    for content in encoded:
        client.post(path, content=content).raise_for_status()
    return time.perf_counter() - began
