"""The server's CPU time for twenty readers of one dashboard of twenty live pins, against that for one."""

import tempfile
import time
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import httpx
import numpy as np

from benchmarks.measure import Figure
from benchmarks.servers import Server, our_server

READERS, PINS = 20, 20
BUILDS, LEVELS, SEEDS, METRICS = 36, 5, 10, 20
GROUPS = 4
REPEATS = 2


def measure() -> Iterable[Figure]:
    with (
        tempfile.TemporaryDirectory() as folder,
        our_server(Path(folder)) as server,
        server.client("/api/v1") as api,
        server.client() as member,
        httpx.Client(base_url=server.url, timeout=600, trust_env=False) as guest,
    ):
        project = _project(api)
        board = _dashboard(api, project)
        link = urlsplit(_post(api, f"{board}/links", {})["url"]).path
        edits = iter(range(1000))

        def cost(read: Callable[[], str], readers: int, at_once: int) -> float:
            """Change the project, so that nothing that was shown still holds, and let the readers come."""
            name = f"Edition {next(edits)}"
            newest = _post(api, f"{project}/variants", {"name": f"build {BUILDS}"})["id"]
            api.patch(f"/variants/{newest}", json={"note": name}).raise_for_status()
            before = _cpu_seconds(server)
            with ThreadPoolExecutor(at_once) as pool:
                pages = list(pool.map(lambda _: read(), range(readers)))
            seconds = _cpu_seconds(server) - before
            for page in pages:
                assert page.count('<figure class="chart"') == PINS, "A pin shows no chart."
                assert name in page, "A reader was shown the project as it was before."
            return seconds

        for who, client, page in (("members", member, project + board), ("guests of a link", guest, link)):
            read = partial(_read, client, page)
            read()
            rounds = [
                [cost(read, *crowd) for crowd in ((1, 1), (READERS, READERS), (READERS, 1))]
                for _ in range(REPEATS)
            ]
            alone, *crowds = np.median(rounds, axis=0)
            for when, seconds in zip(("at once", "one after another"), crowds, strict=True):
                yield Figure(
                    f"CPU time for {READERS} {who} who read a dashboard of {PINS} pins {when}, over that for one",
                    float(seconds / alone),
                    at_most=2,
                    detail=f"{seconds:.2f} s and {alone:.2f} s, just after a change to {BUILDS} builds",
                )


def _read(client: httpx.Client, page: str) -> str:
    return client.get(page).raise_for_status().text


def _cpu_seconds(server: Server) -> float:
    """Read the server's CPU time once it has come to rest."""
    last = None
    while last != (seconds := sum(server.process.cpu_times()[:2])):
        last = seconds
        time.sleep(0.2)
    return float(seconds)


def _post(api: httpx.Client, path: str, body: object) -> Any:
    return api.post(path, json=body).raise_for_status().json()


def _project(api: httpx.Client) -> str:
    """Make a project of nightly builds with a tree, and return its path."""
    project = f"/projects/{_post(api, '/projects', {'name': 'Nightlies'})['id']}"
    metrics, generator = [f"m{number}" for number in range(METRICS)], np.random.default_rng(0)
    lines = [",".join(["build", "level", "seed", *metrics])]
    for build, level, seed in np.ndindex(BUILDS, LEVELS, SEEDS):
        values = (f"{value:.4f}" for value in generator.normal(0.7, 0.05, METRICS))
        lines.append(",".join([f"build {build + 1}", f"level {level}", str(seed), *values]))
    # The client's own content type is for JSON.
    upload = httpx.Request("POST", "http://localhost", files={"file": ("nights.csv", "\n".join(lines))})
    kind = {"Content-Type": upload.headers["Content-Type"]}
    made = api.post(f"{project}/imports", content=upload.read(), headers=kind).raise_for_status().json()
    while (state := api.get(f"/imports/{made['id']}").json()["state"]) != "done":
        assert state != "failed", "The import failed."
        time.sleep(0.2)
    leaves = [{"name": name, "metric": name, "scale": {"worst": 0, "best": 1}} for name in metrics]
    groups = [{"name": f"g{number}", "children": leaves[number::GROUPS]} for number in range(GROUPS)]
    _post(api, f"{project}/trees", {"name": "All", "root": {"name": "Root", "children": groups}})
    return project


def _dashboard(api: httpx.Client, project: str) -> str:
    """Pin verdicts, their charts, histories and metrics, and return the dashboard's path."""
    board = f"/dashboards/{_post(api, f'{project}/dashboards', {'name': 'Weekly'})['id']}"
    pins = [
        ("/verdict", None),
        *(("/verdict", chart) for chart in ("waterfall", "icicle", "heatmap")),
        *((f"/verdict?node=g{number}", None) for number in range(GROUPS)),
        *(("/history", chart) for chart in ("line", "grid")),
        *((f"/history?node=g{number}", "line") for number in range(GROUPS)),
    ]
    pins += [(f"/metrics?metric=m{number}", "chart") for number in range(PINS - len(pins))]
    for page, chart in pins:
        kind = "chart" if chart else "verdict"
        _post(api, f"{board}/pins", {"kind": kind, "address": project + page, "chart": chart})
    return board
