"""Taking measurements in and giving them back, beside a real MLflow server.

Both servers get the same bytes from the same client, and answer only once a batch is on disk. Bodies are
encoded before the clock starts and replies decoded after it stops, so that the times are the servers'.
"""

import json
import tempfile
import time
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import httpx
import numpy as np

import agentgauge
from agentgauge.wording import number
from benchmarks.measure import Figure, best_in_turns, best_of
from benchmarks.servers import Server, mlflow_server, our_server

BATCH = 1_000
SERIES = 100_000
AGENTS = 10_000
STEPS = 100
POINTS_A_TURN = 20_000
PROTOCOL = "/api/2.0/mlflow"


class Tracker:
    """One run, reached through MLflow's protocol."""

    def __init__(self, client: httpx.Client) -> None:
        self._client = client
        experiment = _post(client, "/experiments/create", {"name": "Speed"})["experiment_id"]
        new_run = {"experiment_id": experiment, "start_time": 1}
        self._run = _post(client, "/runs/create", new_run)["run"]["info"]["run_id"]

    def seconds_to_log(self, points: Sequence[object]) -> float:
        starts = range(0, len(points), BATCH)
        batches = ({"run_id": self._run, "metrics": points[at : at + BATCH]} for at in starts)
        return _seconds_to_post(self._client, "/runs/log-batch", batches)

    def read(self) -> httpx.Response:
        return self._client.get("/metrics/get-history", params={"run_id": self._run, "metric_key": "reward"})


def measure() -> Iterable[Figure]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        # A first start makes the tables, and is not timed.
        with mlflow_server(folder / "theirs"), our_server(folder / "ours"):
            pass
        with our_server(folder / "ours", job_workers=0) as server:
            with mlflow_server(folder / "theirs") as peer:
                yield from _beside_mlflow(server, peer)
            yield _many_agents(server)
            yield from _logging(server, folder / "spool")


def _beside_mlflow(server: Server, peer: Server) -> Iterator[Figure]:
    idle_peer = peer.megabytes()
    with server.client(f"/mlflow{PROTOCOL}") as own_client, peer.client(PROTOCOL) as peers_client:
        ours, theirs = Tracker(own_client), Tracker(peers_client)
        idle = _megabytes_after_a_page(server)
        yield from _writing_and_reading(ours, theirs)
    yield _less("Start, faster than MLflow", server.seconds_to_start, peer.seconds_to_start, "s", 3)
    yield _less("Idle memory, less than MLflow", idle, idle_peer, "MB", 3)


def _megabytes_after_a_page(server: Server) -> float:
    with server.client() as client:
        for path in ("/", "/api/v1/projects"):
            client.get(path).raise_for_status()
    return server.megabytes()


def _writing_and_reading(ours: Tracker, theirs: Tracker) -> Iterator[Figure]:
    """In turns, since our whole share takes half a second, and one slow spell of the machine could cover it."""
    values = np.random.default_rng(0).normal(size=SERIES).tolist()
    points = [
        {"key": "reward", "value": value, "timestamp": 1_800_000_000_000 + step, "step": step}
        for step, value in enumerate(values)
    ]
    turns = [points[at : at + POINTS_A_TURN] for at in range(0, SERIES, POINTS_A_TURN)]
    own, other = np.sum([[each.seconds_to_log(turn) for each in (ours, theirs)] for turn in turns], axis=0)
    detail = f"{number(SERIES / own)} points/s; MLflow {number(SERIES / other)} points/s"
    yield Figure("`log-batch` of 1,000 points, faster than MLflow", other / own, at_least=20, detail=detail)

    own, other = best_in_turns([ours.read, theirs.read], 3)
    if any([point["value"] for point in each.read().json()["metrics"]] != values for each in (ours, theirs)):
        raise RuntimeError("A server did not give back the points that it took.")
    yield _less("Reading a series of 100,000 points, faster than MLflow", own, other, "s", 30)


def _less(name: str, own: float, other: float, unit: str, at_least: float | None) -> Figure:
    return Figure(
        name, other / own, at_least=at_least, detail=f"{number(own)} {unit}; MLflow {number(other)} {unit}"
    )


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
