"""A full verdict from the database, beside MLflow merely listing the same runs.

Our database also holds the larger projects, 440,000 series in all. MLflow's holds only the runs that it lists.
"""

import tempfile
from collections.abc import Callable, Iterable
from contextlib import closing
from itertools import count
from pathlib import Path

import httpx
import numpy as np

from agentgauge.access import credentials
from agentgauge.features.projects import projects
from agentgauge.features.runs import variants
from agentgauge.features.trees import trees
from agentgauge.records.series import Metric, Series
from agentgauge.scoring.trees.files import parse_tree
from agentgauge.store import series as stored_series
from agentgauge.store.database import Database
from agentgauge.store.migrate import open_database
from agentgauge.store.tables.projects import RunRow
from benchmarks.measure import Figure, best_in_turns
from benchmarks.servers import mlflow_server, our_server

VARIANTS, RUNS, LEAVES, STEPS = 50, 20, 20, 10
TIMINGS = 7
MLFLOW = "/api/2.0/mlflow"


def measure() -> Iterable[Figure]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        with closing(open_database(folder / "agentgauge.db")) as db:
            sizes = ((RUNS, LEAVES), (10 * RUNS, LEAVES), (RUNS, 10 * LEAVES))
            ids = [*(_fill(db, *size, "mean") for size in sizes), _fill(db, RUNS, LEAVES, "iqm")]
        with (
            our_server(folder, job_workers=0) as server,
            server.client("/api/v1") as client,
            mlflow_server(folder / "mlflow") as peer,
            peer.client(MLFLOW) as peers_client,
        ):
            requests = [_listing(peers_client), *(_verdict(client, project_id) for project_id in ids)]
            theirs, ours, more_runs, more_leaves, trimmed = best_in_turns(requests, TIMINGS)
    yield Figure(
        f"A verdict on {VARIANTS} variants × {RUNS} runs × {LEAVES} leaves, over MLflow listing those runs",
        ours / theirs,
        at_most=0.2,
        detail=f"{ours:.3f} s and {theirs:.2f} s, both over HTTP",
    )
    yield Figure(
        "The same verdict on ten times the runs", more_runs / ours, at_most=12, detail=f"{more_runs:.2f} s"
    )
    yield Figure(
        "The same verdict on ten times the leaves",
        more_leaves / ours,
        at_most=12,
        detail=f"{more_leaves:.2f} s",
    )
    yield Figure("The same verdict with IQM on every leaf", trimmed / ours, detail=f"{trimmed:.2f} s")


def _fill(db: Database, runs: int, leaves: int, over_runs: str) -> int:
    caller, generator = credentials.administrator(db), np.random.default_rng(0)
    project_id = projects.create(db, caller, name=f"{runs} runs, {leaves} leaves, {over_runs}").id
    metrics, steps = [Metric(f"m{leaf}") for leaf in range(leaves)], np.arange(STEPS, dtype=np.float64)
    for variant in range(VARIANTS):
        with db.write() as session:
            owner = variants.ensure(session, project_id, f"v{variant}").id
            rows = [
                RunRow(project_id=project_id, variant_id=owner, name=str(run), state="finished")
                for run in range(runs)
            ]
            session.add_all(rows)
            session.flush()
            values = generator.normal(generator.uniform(0.3, 0.7, (leaves, 1)), 0.1, (runs, leaves, STEPS))
            stored_series.append(
                session,
                (
                    (row.id, Series(metric, points, steps))
                    for row, own in zip(rows, values, strict=True)
                    for metric, points in zip(metrics, own, strict=True)
                ),
            )
    scale = {"worst": 0, "best": 1}
    nodes = [{"name": m.name, "metric": m.name, "scale": scale, "over_runs": over_runs} for m in metrics]
    groups = [
        {"name": f"group {start}", "children": nodes[start : start + 5]} for start in range(0, leaves, 5)
    ]
    trees.create(
        db,
        caller,
        project_id=project_id,
        tree=parse_tree({"name": "All", "root": {"name": "Root", "children": groups}}),
    )
    return project_id


def _verdict(client: httpx.Client, project_id: int) -> Callable[[], object]:
    """The first request caches each run's reductions. Each tries another weight, and so scores and resamples anew."""
    weights = count(2)

    def ask() -> httpx.Response:
        return client.get(
            f"/projects/{project_id}/verdict", params={"weight.m0": next(weights)}
        ).raise_for_status()

    first, second = (ask().json()["verdict"]["variants"] for _ in range(2))
    assert len(first) == VARIANTS and all(variant["interval"] for variant in first)
    assert first[0]["score"] != second[0]["score"]
    return ask


def _listing(client: httpx.Client) -> Callable[[], object]:
    for number in range(VARIANTS * RUNS):
        started = client.post(
            "/runs/create", json={"experiment_id": "0", "start_time": number}
        ).raise_for_status()
        batch = {
            "run_id": started.json()["run"]["info"]["run_id"],
            "params": [{"key": "variant", "value": f"v{number // RUNS}"}],
            "metrics": [
                {"key": f"m{leaf}", "value": 0.5, "timestamp": 0, "step": 0} for leaf in range(LEAVES)
            ],
        }
        client.post("/runs/log-batch", json=batch).raise_for_status()
    search = {"experiment_ids": ["0"], "max_results": VARIANTS * RUNS}
    assert len(client.post("/runs/search", json=search).raise_for_status().json()["runs"]) == VARIANTS * RUNS
    return lambda: client.post("/runs/search", json=search).raise_for_status()
