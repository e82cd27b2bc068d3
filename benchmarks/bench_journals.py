"""Importing a million events, and opening their page."""

import json
import random
import tempfile
import time
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime, timedelta
from functools import partial
from pathlib import Path
from typing import Any

import httpx

from benchmarks.measure import Figure, best_of
from benchmarks.servers import Server, our_server

LARGE, SMALL = 1_000_000, 10_000

_KINDS = (
    "message",
    "message",
    "action",
    "action",
    "intention",
    "feature",
    "emotion",
    "knows",
    "needs",
    "stuck",
)


def measure() -> Iterable[Figure]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        large, small = _write(folder / "large.jsonl", LARGE), _write(folder / "small.jsonl", SMALL)
        parsing = best_of(partial(_parse, large), times=2)
        with our_server(folder / "server") as server, server.client() as client:
            del client.headers["Content-Type"]
            project = client.post("/api/v1/projects", json={"name": "Journals"}).json()["id"]
            _import(server, client, project, small)
            seconds, megabytes = _import(server, client, project, large)
            yield Figure(
                "Import of 1,000,000 events, to `json.loads` over their lines",
                seconds / parsing,
                at_most=10,
                detail=f"{seconds:.1f} s from upload to evidence, against {parsing:.1f} s",
            )
            yield Figure("Server's memory during that import", megabytes, "MB", at_most=500)
            yield _page(client, project)
            project = client.post("/api/v1/projects", json={"name": "Previewed"}).json()["id"]
            previewed, _ = _import(server, client, project, large, preview=True)
            yield Figure(
                "Those events with a preview first, to their import in one call",
                previewed / seconds,
                detail=f"{previewed:.1f} s; the preview reads the whole file, and so does adding it",
            )


def _events(count: int) -> Iterator[dict[str, object]]:
    rng, start = random.Random(0), datetime(2024, 3, 2, tzinfo=UTC)
    for number in range(count):
        when = (start + timedelta(milliseconds=50 * number)).isoformat(timespec="milliseconds")
        kind = rng.choice(_KINDS)
        event: dict[str, object] = {"time": when, "agent": f"Guard {rng.randrange(50)}", "kind": kind}
        if kind == "message":
            event |= {"to": f"Guard {rng.randrange(50)}", "text": f"All quiet at post {number}."}
        elif kind == "stuck":
            event |= {"x": rng.randrange(100), "y": rng.randrange(100)}
        else:
            event["name"] = f"{'step' if kind in ('action', 'intention') else 'thing'} {rng.randrange(5)}"
        yield event | {"value": round(rng.random(), 3)} if kind in ("feature", "emotion") else event


def _write(path: Path, count: int) -> Path:
    with path.open("w", encoding="utf-8") as file:
        file.writelines(f"{json.dumps(event)}\n" for event in _events(count))
    return path


def _parse(path: Path) -> None:
    with path.open(encoding="utf-8") as file:
        for line in file:
            json.loads(line)


def _import(
    server: Server, client: httpx.Client, project: int, path: Path, *, preview: bool = False
) -> tuple[float, float]:
    """Seconds until the import is done, and the most memory seen meanwhile."""
    start = time.perf_counter()
    with path.open("rb") as file:
        reply = client.post(
            f"/api/v1/projects/{project}/imports", params={"preview": preview}, files={"file": file}
        )
    found, megabytes = _awaited(server, client, reply)
    if preview:
        found, megabytes = _awaited(server, client, client.post(f"/api/v1/imports/{found['id']}/confirm"))
    if found["state"] != "done":
        raise RuntimeError(f"{path.name} was not imported: {found['error']}")
    return time.perf_counter() - start, megabytes


def _awaited(server: Server, client: httpx.Client, reply: httpx.Response) -> tuple[dict[str, Any], float]:
    found, megabytes = reply.raise_for_status().json(), 0.0
    while found["job"]:
        for _ in range(10):
            megabytes = max(megabytes, server.megabytes())
            time.sleep(0.05)
        found = client.get(f"/api/v1/imports/{found['id']}").json()
    return found, megabytes


def _page(client: httpx.Client, project: int) -> Figure:
    listed = client.get(f"/api/v1/projects/{project}/journals").json()["items"]
    runs = {journal["outline"]["events"]: journal["run_id"] for journal in listed}

    def open_page(events: int) -> None:
        client.get(f"/projects/{project}/journals/{runs[events]}").raise_for_status()

    small = best_of(partial(open_page, SMALL), times=10)
    first = best_of(partial(open_page, LARGE), times=1)
    large = best_of(partial(open_page, LARGE), times=9)
    return Figure(
        "Journal page of 1,000,000 events, to one of 10,000",
        large / small,
        at_most=3,
        detail=f"{large * 1000:.0f} ms ({first * 1000:.0f} ms the first time), against {small * 1000:.0f} ms",
    )
