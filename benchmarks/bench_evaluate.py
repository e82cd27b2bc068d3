"""`agentgauge evaluate` on ten million points, beside a Polars script that only reads them, as whole processes."""

import json
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from benchmarks.measure import Figure
from benchmarks.peer import POLARS

VARIANTS, SEEDS, POINTS_A_SERIES, METRICS, AGENTS = 4, 25, 10_000, 10, 20
WORST, BEST = -5, 10
TURNS = 3
# Rows draw on so many sets of values, which is a prime so that every run has other ones.
_DRAWS = 9973
# A process's peak memory starts at its parent's, so a small one stands in between.
_TIMER = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], check=True)
usage = resource.getrusage(resource.RUSAGE_CHILDREN)
print(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss)
"""


@dataclass(frozen=True)
class Shape:
    name: str
    long: bool = False
    interleaved: bool = False
    agents: bool = False


SHAPES = (
    Shape("a wide table"),
    Shape("a wide table, its runs interleaved", interleaved=True),
    Shape("a wide table with 20 agents", agents=True),
    Shape("a long table", long=True),
    Shape("a long table, its runs interleaved", long=True, interleaved=True),
)


@dataclass(frozen=True)
class Ran:
    seconds: float
    processor_seconds: float
    megabytes: float
    output: bytes


def write_table(path: Path, shape: Shape) -> list[float]:
    """Write the table, and return each variant's score."""
    values = (
        np.random.default_rng(0).normal(size=(_DRAWS, METRICS)) + np.arange(VARIANTS)[:, None, None]
    ).round(6)
    if shape.long:
        cells = [[["", *(f"m{m},{x:.6f}\n" for m, x in enumerate(row))] for row in own] for own in values]
    else:
        cells = [[["", ",".join(f"{x:.6f}" for x in row) + "\n"] for row in own] for own in values]
    runs, points = range(VARIANTS * SEEDS), range(POINTS_A_SERIES)
    rows = (
        ((r, p) for p in points for r in runs)
        if shape.interleaved
        else ((r, p) for r in runs for p in points)
    )
    places = [f"{p // AGENTS},agent_{p % AGENTS}" if shape.agents else str(p) for p in points]
    measured = "metric,value" if shape.long else ",".join(f"m{m}" for m in range(METRICS))
    with path.open("w", newline="") as file:
        file.write(f"variant,{'run' if shape.long else 'seed'},step,{'agent,' * shape.agents}{measured}\n")
        file.writelines(
            f"v{r // SEEDS},{r % SEEDS},{places[p]},".join(cells[r // SEEDS][(r * len(points) + p) % _DRAWS])
            for r, p in rows
        )
    draws = np.arange(len(runs) * len(points)).reshape(VARIANTS, -1) % _DRAWS
    return [
        (own.mean(axis=1)[drawn].mean() - WORST) / (BEST - WORST)
        for own, drawn in zip(values, draws, strict=True)
    ]


def write_tree(path: Path) -> Path:
    scale = {"worst": WORST, "best": BEST}
    leaves = [
        {"name": f"M{m}", "metric": f"m{m}", "over_steps": "mean", "scale": scale} for m in range(METRICS)
    ]
    path.write_text(json.dumps({"name": "Ten", "root": {"name": "Overall", "children": leaves}}))
    return path


def run(*command: str | Path) -> Ran:
    *output, figures = subprocess.check_output([sys.executable, "-c", _TIMER, *command]).splitlines()
    seconds, processor_seconds, peak = map(float, figures.split())
    # The peak is given in bytes on macOS, and in kilobytes elsewhere.
    return Ran(
        seconds, processor_seconds, peak * (1 if sys.platform == "darwin" else 1024) / 1e6, b"".join(output)
    )


def check(ran: Ran, expected: Sequence[float]) -> None:
    found = {variant["name"]: variant["score"] for variant in json.loads(ran.output)["variants"]}
    if not np.allclose([found[f"v{v}"] for v in range(VARIANTS)], expected, rtol=1e-9, atol=0):
        raise RuntimeError(f"The scores are {found}, and should be {expected}.")


def measure() -> Iterable[Figure]:
    polars, peak = POLARS.program(), 0.0
    with tempfile.TemporaryDirectory() as folder:
        table, tree = Path(folder, "points.csv"), write_tree(Path(folder, "tree.json"))
        ours: tuple[str | Path, ...] = (sys.executable, "-m", "agentgauge", "evaluate", tree, table, "--json")
        theirs = (polars, "-c", "import sys, polars; polars.read_csv(sys.argv[1])", table)
        for shape in SHAPES:
            expected = write_table(table, shape)
            own, peer = zip(*((run(*ours), run(*theirs)) for _ in range(TURNS)), strict=True)
            check(own[0], expected)
            peak = max(peak, *(ran.megabytes for ran in own))
            seconds = [min(ran.seconds for ran in turns) for turns in (own, peer)]
            busy = [min(ran.processor_seconds for ran in turns) for turns in (own, peer)]
            yield Figure(
                f"`evaluate` on {shape.name}, against Polars reading it",
                seconds[0] / seconds[1],
                at_most=3,
                detail="{:.2f} s and {:.2f} s; of processor time, {:.2f} s and {:.2f} s".format(
                    *seconds, *busy
                ),
            )
    yield Figure("`evaluate`'s peak memory on any of them", peak, "MB", at_most=500)
