"""Small sweeps for tests."""

import threading

from agentgauge.anytime.engines import open_engine
from agentgauge.anytime.planning import SweepRequest, make_plan
from agentgauge.anytime.running import SweepProgress, run
from agentgauge.records.limits import Limits

SMALL = {
    "side": 12,
    "agents": 5,
    "iterations": 30,
    "observation": "1-3",
    "communication": "1-3",
    "repeats": 70,
}


def plan_of(**changes):
    return make_plan(SweepRequest(**{**SMALL, **changes}), Limits())


def played(plan, tally=None, threads=2):
    """The tally of the plan, played to its end."""
    progress = SweepProgress(plan, tally)
    with open_engine(threads) as engine:
        for _ in run(progress, engine, threading.Event()):
            pass
    return progress.tally


def numbers(tally):
    return tally.repeats, tally.folds.tolist(), tally.squares.tolist(), tally.by_task.tolist()
