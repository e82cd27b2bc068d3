"""Very large trees, posted for a preview by an editor and by a viewer."""

import tempfile
from collections.abc import Callable, Iterable
from contextlib import closing
from functools import partial
from itertools import count, product
from pathlib import Path
from typing import Any

import httpx
import numpy as np

from agentgauge.access import credentials
from agentgauge.store.migrate import open_database
from agentgauge.wording import number
from benchmarks.measure import Figure, best_of
from benchmarks.servers import our_server

Document = dict[str, Any]

VARIANTS, RUNS, METRICS = 5, 10, 20
USUAL, VIEWERS, LARGE, LARGEST = 20, 300, 500, 5_000
DEPTH = 30

_DRAFTS = count()


def _leaves(many: int) -> list[Document]:
    return [
        {"name": f"l{n}", "metric": f"m{n % METRICS}", "scale": {"worst": 0, "best": 1 + n / 1e4}}
        for n in range(many)
    ]


def _wide(nodes: int) -> Document:
    return {"name": "All", "children": _leaves(nodes - 1)}


def _deep(nodes: int) -> Document:
    leaves, below = _leaves(nodes - DEPTH), list[Document]()
    for level in range(DEPTH):
        aggregate = "geometric_mean" if level % 2 else "weighted_mean"
        below = [{"name": f"g{level}", "aggregate": aggregate, "children": [*below, *leaves[level::DEPTH]]}]
    return below[0]


def _of_formulas(nodes: int) -> Document:
    groups = [
        {"name": f"g{n}", "aggregate": "formula", "formula": "+".join([f"l{n}"] * 30), "children": [leaf]}
        for n, leaf in enumerate(_leaves((nodes - 1) // 2))
    ]
    return {"name": "All", "children": groups}


SHAPES: dict[str, Callable[[int], Document]] = {
    "in one group": _wide,
    f"{DEPTH} deep": _deep,
    "with long formulas": _of_formulas,
}


def measure() -> Iterable[Figure]:
    with (
        tempfile.TemporaryDirectory() as folder,
        our_server(Path(folder)) as server,
        closing(open_database(Path(folder) / "agentgauge.db")) as db,
        server.client("/api/v1") as editor,
        server.client("/api/v1") as viewer,
    ):
        token = credentials.create_token(db, credentials.administrator(db), name="viewer", read_only=True)
        viewer.headers["Authorization"] = f"Bearer {token.token}"
        _fill(editor)

        def seconds(client: httpx.Client, root: Document, status: int = 200, times: int = 3) -> float:
            asking = partial(_preview, client, root, status)
            return best_of(asking, times, lambda: float(sum(server.process.cpu_times()[:2])))

        usual = max(seconds(viewer, _wide(USUAL)), 0.01)
        for name, nodes, status, most in (
            (f"Refusing a viewer's tree of {LARGEST:,} nodes", LARGEST, 413, 3),
            (f"A viewer's preview of {VIEWERS} nodes, the most there", VIEWERS, 200, 15),
        ):
            taken = seconds(viewer, _wide(nodes), status)
            detail = f"{number(taken, 2)} s against {number(usual, 2)} s"
            yield Figure(f"{name}, over a preview of {USUAL}", taken / usual, at_most=most, detail=detail)
        for name, shape in SHAPES.items():
            large, largest = seconds(editor, shape(LARGE)), seconds(editor, shape(LARGEST), times=1)
            yield Figure(
                f"An editor's preview of {LARGEST:,} nodes {name}, over {LARGE}",
                largest / large,
                at_most=12,
                detail=f"{number(largest, 2)} s against {number(large, 2)} s",
            )


def _fill(client: httpx.Client) -> None:
    """Import a few variants, of which the last is clearly the best."""
    chance = np.random.default_rng(0)
    lines = [",".join(["variant", "seed", *(f"m{n}" for n in range(METRICS))])]
    for variant, seed in product(range(VARIANTS), range(RUNS)):
        values = chance.normal(0.3 + variant / 10, 0.02, METRICS)
        lines.append(",".join([f"v{variant}", str(seed), *map(str, values)]))
    del client.headers["Content-Type"]
    client.post("/projects", json={"name": "Trees"}).raise_for_status()
    client.post("/projects/1/imports", files={"file": ("results.csv", "\n".join(lines))}).raise_for_status()


def _preview(client: httpx.Client, root: Document, status: int) -> None:
    # The server would remember its answer for the very same tree.
    reply = client.post("/projects/1/trees/preview", json={"name": f"Draft {next(_DRAFTS)}", "root": root})
    assert reply.status_code == status, reply.text[:500]
    assert status != 200 or reply.json()["winner"] == f"v{VARIANTS - 1}"
