"""The anytime kernel beside NumPy's random draw and a Mesa model, and as a sweep grows."""

import os
import re
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import numba
import numpy as np

from agentgauge.anytime import kernel, rules
from agentgauge.anytime.engines import open_engine
from agentgauge.anytime.kernel.compiling import OPTIONS
from agentgauge.anytime.plan import Plan
from agentgauge.anytime.planning import SweepRequest, agent_steps, make_plan
from agentgauge.anytime.running import SweepProgress, run
from agentgauge.anytime.world import TALKING_MODES, Cell
from agentgauge.records.limits import MEGABYTE, Limits
from benchmarks import mesa_anytime
from benchmarks.measure import Figure, best_of

FEW_RADII = SweepRequest(observation="1,4,12", communication="2,8,20", repeats=128)
# Not getrusage, whose peak starts at that of the parent process.
PEAK_MEMORY = """
import atexit, re, sys
from agentgauge.cli.main import main
atexit.register(lambda: print(int(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1]) * 1024))
main(sys.argv[1:])
"""


def measure() -> Iterable[Figure]:
    for agents in (20, 200):
        kernel.totals([Cell("direct", 10, agents, 1, 1, 1)], 0, range(1))
    yield from beside_the_draw()
    yield from beside_mesa()
    yield from at_ten_times()
    yield from at_wider_ranges()
    yield from whole_sweeps()
    yield from compiling()


def play(plan: Plan, threads: int) -> None:
    with open_engine(threads) as engine:
        for _ in run(SweepProgress(plan), engine, threading.Event()):
            pass


def step_ns(wish: SweepRequest, times: int = 2) -> float:
    """CPU time for each agent-step of a whole sweep, with its tasks, chunks and tally."""
    plan = make_plan(wish, Limits())
    return 1e9 * best_of(partial(play, plan, 1), times, time.process_time) / agent_steps(plan, plan.repeats)


def draw_ns() -> float:
    generator, numbers = np.random.default_rng(0), np.empty(65_536)
    seconds = best_of(lambda: [generator.random(out=numbers) for _ in range(200)], 7, time.process_time)
    return 1e9 * seconds / (200 * len(numbers))


def beside_the_draw() -> Iterator[Figure]:
    steps = {mode: step_ns(SweepRequest([mode], repeats=128)) for mode in TALKING_MODES}
    others = {mode: step_ns(SweepRequest([mode], repeats=2048)) for mode in ("isolated", "oracle", "random")}
    draw, mean = draw_ns(), float(np.mean(list(steps.values())))
    detail = f"{mean:.2f} ns against {draw:.2f} ns"
    yield Figure(
        "An agent-step, over the paper's 3 × 576 cells", mean / draw, "draws", at_most=7, detail=detail
    )
    for mode, step in (*steps.items(), *others.items()):
        yield Figure(f"An agent-step, {mode}", step / draw, "draws", detail=f"{step:.2f} ns")


def beside_mesa() -> Iterator[Figure]:
    for mode in TALKING_MODES:
        wish = SweepRequest([mode], observation="2,8", communication="2,8", repeats=1024)
        cells = make_plan(wish, Limits()).panels[0].cells
        start = time.process_time()
        for cell in cells:
            mesa_anytime.score(cell, seed=0)
        peer = 1e9 * (time.process_time() - start) / sum(cell.agent_steps for cell in cells)
        ours = step_ns(wish)
        detail = f"{ours:.1f} ns against {peer / 1000:.0f} µs an agent-step, at radii 2 and 8"
        yield Figure(f"Faster than Mesa, {mode}", peer / ours, detail=detail)


def at_ten_times() -> Iterator[Figure]:
    usual = step_ns(FEW_RADII)
    for name, wish in {
        "10× the agents": replace(FEW_RADII, agents=200, repeats=32),
        "10× the side": replace(FEW_RADII, side=500),
        "10× the repeats": replace(FEW_RADII, repeats=1280),
        "side 1,000 with 1,000 agents": replace(FEW_RADII, side=1000, agents=1000, repeats=16),
    }.items():
        grown = step_ns(wish, times=1)
        yield Figure(
            f"An agent-step's cost at {name}", grown / usual, detail=f"{grown:.1f} ns against {usual:.1f} ns"
        )


def widened(times: int, **changes: Any) -> SweepRequest:
    """FEW_RADII with its side and every radius multiplied."""
    observation, communication = (
        ",".join(str(times * radius) for radius in radii) for radii in ((1, 4, 12), (2, 8, 20))
    )
    return replace(
        FEW_RADII, side=50 * times, observation=observation, communication=communication, **changes
    )


def at_wider_ranges() -> Iterator[Figure]:
    wide = Cell("stigmergy", 500, 20, 2, 120, 80)
    moved = [[list(place) for place in places] for places, _ in rules.play(wide, 0, 0)]
    if kernel.trace(wide, 0, 0)[1][1:].tolist() != moved:
        raise AssertionError("At wide ranges the kernel does not make the moves of the plain rules.")
    for name, times, changes, target in (
        ("10× the side and the radii", 10, {}, 4),
        ("20× the side and the radii", 20, {}, None),
        (
            "10× the side and the radii, with 200 agents at both sizes",
            10,
            {"agents": 200, "repeats": 32},
            None,
        ),
    ):
        steps = {
            mode: [step_ns(widened(each, modes=[mode], **changes), times=3) for each in (1, times)]
            for mode in TALKING_MODES
        }
        worst = max(steps, key=lambda mode: steps[mode][1] / steps[mode][0])
        for title, (usual, grown) in {
            f"An agent-step's cost at {name}": np.mean(list(steps.values()), axis=0).tolist(),
            f"The same in the worst mode, {worst}": steps[worst],
        }.items():
            yield Figure(
                title, grown / usual, at_most=target, detail=f"{grown:.1f} ns against {usual:.1f} ns"
            )


def whole_sweeps() -> Iterator[Figure]:
    plan = make_plan(SweepRequest(repeats=96), Limits())
    one, two = (best_of(partial(play, plan, threads), 2) for threads in (1, 2))
    yield Figure(
        "Two threads against one", one / two, at_least=1.7, detail=f"{two:.2f} s against {one:.2f} s"
    )
    rough = best_of(partial(play, replace(plan, repeats=16), 2))
    yield Figure(
        "The first whole heatmaps of the paper's experiment", rough, "s", detail="16 repeats, two threads"
    )
    if sys.platform == "linux":
        _, smaller = command("--repeats", "100")
        seconds, peak = command()
        yield Figure("The paper's experiment, `agentgauge sweep --threads 2`", seconds, "s", at_most=55)
        yield Figure(
            "Its peak memory", peak, "MB", at_most=500, detail=f"{smaller:.0f} MB with a tenth of the repeats"
        )


def command(*options: str, **environment: str) -> tuple[float, float]:
    """The seconds and the megabytes that `agentgauge sweep` takes."""
    arguments = [sys.executable, "-c", PEAK_MEMORY, "sweep", "--threads", "2", *options]
    start = time.perf_counter()
    done = subprocess.run(arguments, check=True, capture_output=True, env=os.environ | environment)
    return time.perf_counter() - start, int(done.stdout.split()[-1]) / MEGABYTE


def compiling() -> Iterator[Figure]:
    if sys.platform == "linux":
        with tempfile.TemporaryDirectory() as empty:
            (cold, peak), (warm, _) = (command("--side", "6", NUMBA_CACHE_DIR=empty) for _ in range(2))
        detail = f"once for each machine, in {peak:.0f} MB; a tiny sweep then takes {warm:.1f} s"
        yield Figure("Compiling the kernel", cold - warm, "s", detail=detail)
    # A cached function has no assembly to show, so it is compiled again.
    cached = vars(kernel)["play"]
    fresh = numba.njit(cached.signatures[0], **OPTIONS)(cached.py_func)
    (assembly,) = fresh.inspect_asm().values()
    vector = len(re.findall(r"^.*(?:%[yz]mm\d|\bv\d+\.(?:8h|4s|16b)).*$", assembly, re.MULTILINE))
    yield Figure(
        "Vector instructions in the kernel", vector, "", at_least=500, detail="AVX2, AVX-512 or NEON"
    )
