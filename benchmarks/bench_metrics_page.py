"""The Metrics page on ten million points, against the same page on a thousandth of them, and on very many texts."""

import tempfile
import time
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import closing
from functools import partial
from pathlib import Path

import httpx
import numpy as np

from agentgauge.access import credentials
from agentgauge.features.projects import projects
from agentgauge.features.runs import runs
from agentgauge.records.series import Metric, Series
from agentgauge.store.database import Database
from agentgauge.wording import number
from benchmarks.measure import Figure, best_of
from benchmarks.servers import our_server

# Runs, agents and steps; and the view that is hardest for that shape.
SHAPES = {
    "100 runs": (100, 0, 100_000, "run"),
    "one run": (1, 0, 10_000_000, "variant"),
    "10,000 agents": (1, 10_000, 1_000, "agent"),
}
TEXTS = 500_000
_POINTS_AT_ONCE = 100_000


def measure() -> Iterable[Figure]:
    yield from _many_points()
    (few_seconds, few_megabytes, _), (seconds, megabytes, size) = _with_texts(5), _with_texts(TEXTS)
    yield Figure(
        f"Metrics page on {TEXTS:,} answers that all differ, against as many with 5 values",
        seconds / few_seconds,
        at_most=3,
        detail=f"{number(seconds, 2)} s for {size / 1e3:.0f} kB; {number(few_seconds, 2)} s",
    )
    yield Figure(
        "The server's peak memory for that",
        megabytes,
        "MB",
        at_most=400,
        detail=f"{few_megabytes:.0f} MB with 5",
    )


def _with_texts(different: int) -> tuple[float, float, int]:
    """Open the page on a new server. Returns its processor seconds, its peak megabytes and the page's bytes."""
    with (
        tempfile.TemporaryDirectory() as folder,
        our_server(Path(folder), job_workers=0) as server,
        closing(Database(f"sqlite:///{Path(folder) / 'agentgauge.db'}")) as db,
        server.client() as client,
        ThreadPoolExecutor() as pool,
    ):
        caller = credentials.administrator(db)
        project_id = projects.create(db, caller, name="Answers").id
        run_id = runs.start(db, caller, project_id=project_id, variant="first")
        texts, codes = tuple(f"answer number {n}" for n in range(different)), np.arange(TEXTS) % different
        said = Series(
            Metric("answer", "category"), codes.astype(np.float64), categories=texts, averaging="ties"
        )
        runs.record_measurements(db, caller, run_id=run_id, series=[said])
        began, megabytes = sum(server.process.cpu_times()[:2]), server.megabytes()
        reply = pool.submit(client.get, f"/projects/{project_id}/metrics")
        while wait([reply], 0.005).not_done:
            megabytes = max(megabytes, server.megabytes())
        page = reply.result().raise_for_status()
        assert (f"{TEXTS:,} different values" if different == TEXTS else texts[-1]) in page.text
        return sum(server.process.cpu_times()[:2]) - began, megabytes, len(page.content)


def _many_points() -> Iterable[Figure]:
    with (
        tempfile.TemporaryDirectory() as folder,
        our_server(Path(folder), job_workers=0) as server,
        closing(Database(f"sqlite:///{Path(folder) / 'agentgauge.db'}")) as db,
        server.client() as client,
    ):
        for name, (run_count, agents, steps, by) in SHAPES.items():
            small = _project(
                db, f"{name}, small", run_count, agents // 10, steps // (100 if agents else 1000)
            )
            large = _project(db, name, run_count, agents, steps)
            baseline = best_of(partial(_open, client, small, by))
            began = time.perf_counter()
            _open(client, large, by)
            first = time.perf_counter() - began
            later = best_of(partial(_open, client, large, by))
            yield Figure(
                f"Metrics page by {by}, 10⁷ points in {name}, against 10⁴",
                later / baseline,
                detail=f"{number(later, 2)} s, and {number(first, 2)} s the first time; {number(baseline, 2)} s",
            )


def _open(client: httpx.Client, project_id: int, by: str) -> None:
    client.get(f"/projects/{project_id}/metrics", params={"by": by}).raise_for_status()


def _project(db: Database, name: str, run_count: int, agents: int, steps: int) -> int:
    caller = credentials.administrator(db)
    project_id = projects.create(db, caller, name=name).id
    for index in range(run_count):
        run_id = runs.start(db, caller, project_id=project_id, variant=f"variant {index % 5}")
        for part in _parts(np.random.default_rng(index), agents, steps):
            runs.record_measurements(db, caller, run_id=run_id, series=[part])
        runs.change(db, caller, run_id=run_id, state="finished")
    return project_id


def _parts(random: np.random.Generator, agents: int, steps: int) -> Iterator[Series]:
    names, width = tuple(f"agent {index}" for index in range(agents)), max(agents, 1)
    for start in range(0, steps * width, _POINTS_AT_ONCE):
        step, agent = np.divmod(np.arange(start, min(start + _POINTS_AT_ONCE, steps * width)), width)
        codes = agent.astype(np.int32) if agents else None
        yield Series(
            Metric("energy"), random.normal(size=len(step)), step.astype(np.float64), None, codes, names
        )
