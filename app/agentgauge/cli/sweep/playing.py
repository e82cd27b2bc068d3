"""Plays a sweep in a terminal, with an estimate of its time, a progress bar, Ctrl-C and a checkpoint."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager

import rich.progress

from agentgauge.anytime import chunks
from agentgauge.anytime.checkpoint import Checkpoint
from agentgauge.anytime.engines import open_engine
from agentgauge.anytime.planning import agent_steps
from agentgauge.anytime.policies.interface import Policy
from agentgauge.anytime.running import SweepProgress, run
from agentgauge.cli.output import PlainConsole
from agentgauge.errors import Refusal
from agentgauge.wording import count, duration

_WORTH_A_WORD_SECONDS = 5


def play(
    progress: SweepProgress,
    threads: int,
    scheduler: str | None,
    checkpoint: Checkpoint | None,
    policy: type[Policy] | None,
) -> Refusal | None:
    """Play the sweep. Return what cut it short, if there are results to show all the same."""
    console = PlainConsole(stderr=True)
    if not progress.finished and scheduler is None and policy is None:
        _announce(progress, threads)
    bar = rich.progress.Progress(console=console, transient=True, disable=not console.is_terminal)
    try:
        with _interruption() as stop, open_engine(threads, scheduler, policy) as engine, bar:
            task, saved = bar.add_task("Starting", total=1), progress.tally
            for _ in run(progress, engine, stop):
                done = f"{progress.tally.repeats:,} of {count(progress.plan.repeats, 'repeat')}"
                bar.update(task, completed=progress.share, description=done)
                if checkpoint and progress.tally is not saved:
                    checkpoint.save(progress)
                    saved = progress.tally
    except Refusal as refusal:
        if not progress.result.repeats:
            raise
        return refusal
    return None


def _announce(progress: SweepProgress, threads: int) -> None:
    plan = progress.plan
    if (seconds := chunks.estimated_seconds(plan, threads, progress.tally.repeats)) > _WORTH_A_WORD_SECONDS:
        PlainConsole(stderr=True).print(
            f"{'Up to ' if plan.target_se else ''}{agent_steps(plan, plan.repeats):,} agent-steps: "
            f"about {duration(round(seconds))} on {count(threads, 'thread')}. Ctrl-C keeps what is finished.",
            soft_wrap=True,
        )


@contextmanager
def _interruption() -> Iterator[threading.Event]:
    """Yield an event that Ctrl-C sets."""
    stop = threading.Event()
    earlier = signal.signal(signal.SIGINT, lambda *_: stop.set())
    try:
        yield stop
    finally:
        signal.signal(signal.SIGINT, earlier)
