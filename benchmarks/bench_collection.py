"""Our server's start and size beside MLflow's, points of many agents, and what `run.log` costs its caller."""

import json
import tempfile
import time
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import httpx
import numpy as np

import agentgauge
from agentgauge.wording import number
from benchmarks.measure import Figure, best_of
from benchmarks.servers import Server, mlflow_server, our_server

AGENTS = 10_000
STEPS = 100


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
    idle_peer, idle = peer.megabytes(), _megabytes_after_a_page(server)
    yield _less("Start, faster than MLflow", server.seconds_to_start, peer.seconds_to_start, "s", 3)
    yield _less("Idle memory, less than MLflow", idle, idle_peer, "MB", 3)


def _megabytes_after_a_page(server: Server) -> float:
    with server.client() as client:
        for path in ("/", "/api/v1/projects"):
            client.get(path).raise_for_status()
    return server.megabytes()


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
