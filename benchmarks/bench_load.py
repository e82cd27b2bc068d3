"""Page latency under a crowd of readers and writers during a sweep, on both databases."""

import random
import sys
import tempfile
import time
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import httpx
import numpy as np

from benchmarks.measure import Figure
from benchmarks.postgres import postgres_server, programs_folder
from benchmarks.servers import Server, our_server

READERS, WRITERS, SECONDS = 50, 8, 20
# On average, each reader opens a page and each writer sends a batch this often.
READER_PAUSE, WRITER_PAUSE = 5.0, 1.0
BATCH_POINTS = 1000
PAGES = ("", "/verdict", "/metrics", "/runs", "/trees")

Outcome = tuple[float, bool]


def measure() -> Iterable[Figure]:
    with tempfile.TemporaryDirectory() as folder:
        with our_server(Path(folder, "sqlite")) as server:
            yield from _under_load(server, "SQLite")
        if programs_folder() is None:
            print("PostgreSQL is not installed, so its rows are left out.", file=sys.stderr)
            return
        with (
            postgres_server(fsync=True) as address,
            our_server(Path(folder, "pg"), database_url=f"{address}/postgres") as server,
        ):
            yield from _under_load(server, "PostgreSQL")


def _under_load(server: Server, database: str) -> Iterable[Figure]:
    with server.client("/api/v1") as api, server.client() as site:
        project = _project(api)
        pages = [f"{project}{page}" for page in PAGES]
        alone = np.median([_timed(partial(site.get, page))[0] for page in pages * 6][len(pages) :])
        sweep = api.post(f"{project}/sweeps", json={"repeats": 100_000}).raise_for_status().json()["id"]
        while not api.get(f"/sweeps/{sweep}").json()["repeats"]:
            time.sleep(0.2)

        def read(number: int) -> list[Outcome]:
            choose = random.Random(number)
            return _repeat(lambda: site.get(choose.choice(pages)), READER_PAUSE, choose)

        def write(number: int) -> list[Outcome]:
            run = (
                api.post(f"{project}/runs", json={"variant": f"v{number % 4}"})
                .raise_for_status()
                .json()["id"]
            )
            batch = {
                "points": [{"metric": f"m{n % 5}", "value": n / BATCH_POINTS} for n in range(BATCH_POINTS)]
            }
            return _repeat(
                lambda: api.post(f"/runs/{run}/measurements", json=batch), WRITER_PAUSE, random.Random(number)
            )

        with ThreadPoolExecutor(READERS + WRITERS) as pool:
            reading, writing = pool.map(read, range(READERS)), pool.map(write, range(WRITERS))
            reads, writes = ([outcome for own in crowd for outcome in own] for crowd in (reading, writing))
        assert api.get(f"/sweeps/{sweep}").json()["job"]["state"] == "running"
    median, slow = np.quantile([seconds for seconds, _ in reads], (0.5, 0.95))
    yield Figure(
        f"{database}: a page's median time with {READERS} readers, {WRITERS} writers and a sweep, over its time alone",
        float(median / alone),
        detail=f"{median * 1000:.0f} ms and {alone * 1000:.0f} ms; 95% within {slow * 1000:.0f} ms",
    )
    yield Figure(
        f"{database}: requests that failed under that load",
        sum(not fine for _, fine in reads + writes),
        unit="",
        at_most=0,
        detail=f"of {len(reads)} pages and {len(writes)} batches of {BATCH_POINTS:,} points, in {SECONDS} s",
    )


def _project(api: httpx.Client) -> str:
    """Four variants of five runs, with five metrics and a tree. Returns its path."""
    project = f"/projects/{api.post('/projects', json={'name': 'Load'}).raise_for_status().json()['id']}"
    generator = np.random.default_rng(0)
    for number in range(20):
        run = api.post(f"{project}/runs", json={"variant": f"v{number % 4}"}).raise_for_status().json()["id"]
        points = [{"metric": f"m{n % 5}", "value": generator.random(), "step": n // 5} for n in range(500)]
        api.post(f"/runs/{run}/measurements", json={"points": points}).raise_for_status()
        api.patch(f"/runs/{run}", json={"state": "finished"}).raise_for_status()
    leaves = [{"name": f"m{n}", "metric": f"m{n}", "scale": {"worst": 0, "best": 1}} for n in range(5)]
    api.post(
        f"{project}/trees", json={"name": "All", "root": {"name": "Root", "children": leaves}}
    ).raise_for_status()
    return project


def _repeat(request: Callable[[], httpx.Response], pause: float, choose: random.Random) -> list[Outcome]:
    outcomes, end = [], time.monotonic() + SECONDS
    while time.monotonic() + (wait := choose.expovariate(1 / pause)) < end:
        time.sleep(wait)
        outcomes.append(_timed(request))
    return outcomes


def _timed(request: Callable[[], httpx.Response]) -> Outcome:
    start = time.perf_counter()
    try:
        fine = request().is_success
    except httpx.TransportError:
        fine = False
    return time.perf_counter() - start, fine
