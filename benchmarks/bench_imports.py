"""Importing ten million points into a real server: time, memory, and how long other writers wait."""

import csv
import tempfile
import time
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from benchmarks.measure import Figure, best_of
from benchmarks.servers import Server, our_server

POINTS = 10_000_000
METRICS = 10
STEPS = 50_000
AGENTS = 10_000


@dataclass(frozen=True)
class Imported:
    """`seconds` are the server's processor time, from the upload's first byte until the runs are in view."""

    points: int
    seconds: float
    megabytes: float
    longest_wait: float

    @property
    def microseconds(self) -> float:
        return 1e6 * self.seconds / self.points


def write_table(path: Path, points: int, *, by_agent: bool = False) -> Path:
    """Ten metrics a row: runs of 50,000 steps, or one run of 10,000 agents."""
    cells = [
        ",".join(f"{value:.6f}" for value in row)
        for row in np.random.default_rng(0).normal(size=(9973, METRICS))
    ]
    keys, period = ("step,agent", AGENTS) if by_agent else ("run,step", STEPS)
    with path.open("w") as file:
        file.write(f"{keys},{','.join(f'metric {index}' for index in range(METRICS))}\n")
        file.writelines(
            f"{row // period},{row % period},{cells[row % len(cells)]}\n" for row in range(points // METRICS)
        )
    return path


def parse_only(path: Path) -> None:
    with path.open(newline="") as file:
        rows = csv.reader(file)
        next(rows)
        for row in rows:
            list(map(float, row))


def imported(server: Server, path: Path) -> Imported:
    """Import the file while a live run goes on logging to the same project."""
    with server.client("/api/v1") as api:
        project = api.post("/projects", json={"name": path.name}).json()["id"]
        run = api.post(f"/projects/{project}/runs", json={"variant": "live"}).json()["id"]
        del api.headers["Content-Type"]
        began = sum(server.process.cpu_times()[:2])
        with path.open("rb") as file:
            found = api.post(f"/projects/{project}/imports", files={"file": file}).raise_for_status().json()
        megabytes, waits = server.megabytes(), [0.0]
        while found["job"]:
            sent = time.perf_counter()
            api.post(
                f"/runs/{run}/measurements", json={"points": [{"metric": "x", "value": 1}]}
            ).raise_for_status()
            waits.append(time.perf_counter() - sent)
            for _ in range(10):
                megabytes = max(megabytes, server.megabytes())
                time.sleep(0.03)
            found = api.get(f"/imports/{found['id']}").json()
    if found["state"] != "done":
        raise RuntimeError(found["error"])
    seconds = sum(server.process.cpu_times()[:2]) - began
    return Imported(found["summary"]["totals"]["points"], seconds, megabytes, max(waits))


def measure() -> Iterable[Figure]:
    with tempfile.TemporaryDirectory() as name, our_server(Path(name, "server")) as server:
        folder = Path(name)
        imported(server, write_table(folder / "warm-up.csv", 1000))
        small_file = write_table(folder / "small.csv", POINTS // 5)
        small = imported(server, small_file)
        large = imported(server, write_table(folder / "large.csv", POINTS))
        agents = imported(server, write_table(folder / "agents.csv", POINTS // 5, by_agent=True))
        parsing = best_of(lambda: parse_only(small_file), clock=time.process_time)
    yield Figure("Server's memory while it imports ten million points", large.megabytes, "MB", at_most=500)
    yield Figure(
        "A point of ten million, beside one of two million",
        large.microseconds / small.microseconds,
        at_most=1.3,
        detail=f"{large.microseconds:.2f} µs and {small.microseconds:.2f} µs; {large.seconds:.1f} s in all",
    )
    yield Figure(
        "Upload to stored, beside only parsing with `csv` and `float`",
        small.seconds / parsing,
        detail=f"{small.seconds:.2f} s and {parsing:.2f} s for two million points",
    )
    yield Figure(
        "A point among 10,000 agents, beside one of a plain series",
        agents.microseconds / small.microseconds,
        at_most=3,
        detail=f"{agents.microseconds:.2f} µs and {small.microseconds:.2f} µs",
    )
    yield Figure("Longest wait of a live run's batch during that import", large.longest_wait, "s")
