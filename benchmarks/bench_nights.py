"""A project's main pages after one more night, with ten years of nightly builds beside 36 of them.

Everything comes in as a user's would: the history as one CSV, and each further night as another.
"""

import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from functools import partial
from itertools import count, product
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import httpx
import numpy as np

from agentgauge.access import credentials
from agentgauge.store.migrate import open_database
from benchmarks.measure import Figure
from benchmarks.servers import Server, our_server

FEW, MANY = 36, 3_650
LEVELS, SEEDS = ("bay", "fog", "ice", "mine", "town"), range(10)
METRICS = [f"metric {number}" for number in range(20)]
# This build is far ahead of the rest, so a verdict that forgot the old builds would name another.
BEST = 7
NIGHTS_A_PAGE = 3

# Each page's address, and what it must say. The project and its tree are the first of their databases.
PAGES = {
    "Home": ("/", f"build {BEST} "),
    "Overview": ("/projects/1", f"build {BEST} "),
    "Verdict": ("/projects/1/verdict", f"build {BEST} "),
    "History": ("/projects/1/history", "build {newest}"),
    "The editor": ("/projects/1/trees/1", METRICS[-1]),
}
IMPORT = "Importing a night"


@dataclass
class Costs:
    """The server's processor seconds for each page and for the whole history's arrival, and its peak memory."""

    seconds: dict[str, list[float]] = field(default_factory=dict)
    arrival: float = 0.0
    megabytes: float = 0.0


def measure() -> Iterable[Figure]:
    few, many = _costs(FEW), _costs(MANY)
    for name in (*PAGES, IMPORT):
        short, long = median(few.seconds[name]), median(many.seconds[name])
        yield Figure(
            f"{name} at {MANY:,} builds over {FEW}",
            long / short,
            at_most=3 if name in PAGES else None,
            detail=f"{long:.2f} s against {short:.2f} s",
        )
    yield Figure(
        "The server's peak memory in all that, and in importing the ten years",
        many.megabytes,
        "MB",
        at_most=600,
        detail=f"{few.megabytes:.0f} MB at {FEW} builds",
    )
    yield Figure(
        f"A build's import and summary, among {MANY:,} over {FEW}",
        (many.arrival / MANY) / (few.arrival / FEW),
        detail=f"{many.arrival:.0f} s against {few.arrival:.1f} s for them all",
    )


def _costs(builds: int) -> Costs:
    costs = Costs()
    with (
        TemporaryDirectory() as name,
        our_server(Path(name)) as server,
        server.client("/api/v1") as api,
        _signed_in(server, Path(name)) as browser,
        _weighing(server, costs),
    ):
        api.post("/projects", json={"name": "Nightlies"}).raise_for_status()
        api.post("/projects/1/trees", json=_tree()).raise_for_status()
        del api.headers["Content-Type"]
        costs.arrival = _seconds(server, partial(_add, api, range(1, builds + 1)))
        costs.arrival += _seconds(server, partial(_wait_until_idle, server))
        for address, _ in PAGES.values():
            browser.get(address).raise_for_status()
        nights = count(builds + 1)
        for _, (page, (address, expected)) in product(range(NIGHTS_A_PAGE), PAGES.items()):
            newest = next(nights)
            adding = partial(_add, api, [newest])
            costs.seconds.setdefault(IMPORT, []).append(_seconds(server, adding))
            opening = partial(_open, browser, address, expected.format(newest=newest))
            costs.seconds.setdefault(page, []).append(_seconds(server, opening))
    return costs


def _tree() -> dict[str, object]:
    leaves = [{"name": metric, "metric": metric, "scale": {"worst": 0, "best": 1}} for metric in METRICS]
    groups = [{"name": f"group {at}", "children": leaves[at : at + 5]} for at in range(0, len(leaves), 5)]
    return {"name": "All", "root": {"name": "Root", "children": groups}}


def _table(builds: Iterable[int]) -> bytes:
    lines = [",".join(["build", "level", "seed", *METRICS])]
    for build in builds:
        chance = np.random.default_rng(build)
        for level, seed in product(LEVELS, SEEDS):
            values = chance.normal(0.8 if build == BEST else 0.7, 0.05, len(METRICS))
            lines.append(f"build {build},{level},{seed}," + ",".join(f"{value:.4f}" for value in values))
    return "\n".join(lines).encode()


def _add(api: httpx.Client, builds: Iterable[int]) -> None:
    files = {"file": ("results.csv", _table(builds))}
    found = api.post("/projects/1/imports", files=files).raise_for_status().json()
    while found["job"]:
        time.sleep(1)
        found = api.get(f"/imports/{found['id']}").raise_for_status().json()
    if found["state"] != "done":
        raise RuntimeError(found["error"])


def _open(browser: httpx.Client, address: str, expected: str) -> None:
    if expected not in browser.get(address).raise_for_status().text:
        raise AssertionError(f"{address} does not say {expected!r}.")


def _seconds(server: Server, work: Callable[[], object]) -> float:
    began = _busy(server)
    work()
    return _busy(server) - began


def _busy(server: Server) -> float:
    return float(sum(server.process.cpu_times()[:2]))


def _wait_until_idle(server: Server) -> None:
    """Wait for a lull that is longer than the background work waits before it starts."""
    while _seconds(server, lambda: time.sleep(12)) > 0.3:
        pass


@contextmanager
def _signed_in(server: Server, folder: Path) -> Iterator[httpx.Client]:
    with closing(open_database(folder / "agentgauge.db")) as db:
        link = credentials.create_link(db, credentials.administrator(db))
    with server.client() as browser:
        del browser.headers["Authorization"]
        browser.get(f"/sign-in/{link}")
        yield browser


@contextmanager
def _weighing(server: Server, costs: Costs) -> Iterator[None]:
    ended = threading.Event()

    def weigh() -> None:
        while not ended.wait(0.02):
            costs.megabytes = max(costs.megabytes, server.process.memory_info().rss / 1e6)

    thread = threading.Thread(target=weigh)
    thread.start()
    try:
        yield
    finally:
        ended.set()
        thread.join()
