"""Importing ten million points, and years of nightly builds, into a real server: time, memory and others' waits."""

import csv
import tempfile
import time
import zipfile
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import product
from pathlib import Path

import numpy as np

from benchmarks.measure import Figure, best_of
from benchmarks.servers import Server, our_server

POINTS = 10_000_000
METRICS = 10
STEPS = 50_000
AGENTS = 10_000
FEW_NIGHTS, MANY_NIGHTS = 36, 365
LEVELS, SEEDS, NIGHT_METRICS = 5, 10, 20


@dataclass(frozen=True)
class Imported:
    """`seconds` are the server's processor time, from the upload's first byte until the runs are in view."""

    id: int
    project: int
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


def table_of_nights(builds: Iterable[int]) -> str:
    """A row for each build, level and seed."""
    lines = ["build,level,seed," + ",".join(f"metric {index}" for index in range(NIGHT_METRICS))]
    for build in builds:
        chance = np.random.default_rng(build)
        for level, seed in product("abcdefgh"[:LEVELS], range(SEEDS)):
            cells = ",".join(f"{value:.4f}" for value in chance.normal(0.7, 0.05, NIGHT_METRICS))
            lines.append(f"build {build},level {level},{seed},{cells}")
    return "\n".join(lines)


def write_nights(path: Path, nights: int) -> Path:
    """One table of them all or, if the path is a zip file's, a table for each night."""
    if path.suffix != ".zip":
        path.write_text(table_of_nights(range(nights)))
        return path
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for build in range(nights):
            archive.writestr(f"nights/{build}.csv", table_of_nights([build]))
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
    return Imported(
        found["id"], project, found["summary"]["totals"]["points"], seconds, megabytes, max(waits)
    )


@dataclass(frozen=True)
class Nights:
    """The server's processor seconds: a night's share of importing them all and of undoing that, and one more."""

    at_once: float
    undone: float
    one_more: float


def nights_imported(server: Server, path: Path, nights: int) -> Nights:
    whole, runs = imported(server, write_nights(path, nights)), LEVELS * SEEDS
    assert whole.points == nights * runs * NIGHT_METRICS
    further = map(table_of_nights, zip(range(nights, nights + 5)))

    def busy() -> float:
        return float(sum(server.process.cpu_times()[:2]))

    with server.client("/api/v1") as api:
        del api.headers["Content-Type"]

        def add_night() -> None:
            files = {"file": ("results.csv", next(further))}
            found = api.post(f"/projects/{whole.project}/imports", files=files).raise_for_status().json()
            assert found["summary"]["counts"] == {"known": 0, "new": runs, "replaced": 0}

        one_more = best_of(add_night, 5, busy)
        undone = best_of(lambda: api.post(f"/imports/{whole.id}/undo").raise_for_status(), 1, busy)
        # Five further nights are left, and the run that was logging meanwhile.
        assert api.get(f"/projects/{whole.project}/runs").json()["total"] == 5 * runs + 1
    return Nights(whole.seconds / nights, undone / nights, one_more)


def measure() -> Iterable[Figure]:
    yield from _points()
    yield from _nights()


def _nights() -> Iterable[Figure]:
    with tempfile.TemporaryDirectory() as name, our_server(Path(name, "server")) as server:
        imported(server, write_nights(Path(name, "warm-up.csv"), 2))
        few = nights_imported(server, Path(name, "few.csv"), FEW_NIGHTS)
        many = nights_imported(server, Path(name, "many.csv"), MANY_NIGHTS)
        zipped = imported(server, write_nights(Path(name, "nights.zip"), FEW_NIGHTS)).seconds / FEW_NIGHTS
    sizes = f"{MANY_NIGHTS} over {FEW_NIGHTS}"
    for title, long, short in (
        (f"A night's share of importing one table, of {sizes}", many.at_once, few.at_once),
        (f"A night's share of undoing that, of {sizes}", many.undone, few.undone),
        (f"Importing one more night, after {sizes}", many.one_more, few.one_more),
        ("A night's share of a zip file of tables, over that of one table", zipped, few.at_once),
    ):
        detail = f"{1000 * long:.1f} ms and {1000 * short:.1f} ms"
        yield Figure(title, long / short, at_most=2, detail=detail)


def _points() -> Iterable[Figure]:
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
