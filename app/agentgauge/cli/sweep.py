"""`agentgauge sweep`: the anytime test, with no server."""

import signal
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, redirect_stdout
from pathlib import Path
from typing import Annotated, get_args

import numpy as np
import rich.progress
import rich.table
import typer

from agentgauge.anytime import checkpoint, cost, upload
from agentgauge.anytime.analyses import answers, tables
from agentgauge.anytime.analyses.budget import Budget, CostUnit
from agentgauge.anytime.analyses.surface import Entropy, Surface, surfaces_of
from agentgauge.anytime.engines import cores, open_engine
from agentgauge.anytime.plan import Plan
from agentgauge.anytime.planning import Wish, agent_steps, make_plan
from agentgauge.anytime.policies.interface import Policy
from agentgauge.anytime.policies.loading import load_policy
from agentgauge.anytime.running import Progress, run
from agentgauge.anytime.world import TALKING_MODES, Mode
from agentgauge.cli.output import notices, print_json, print_warnings, results
from agentgauge.errors import BadInput, Refusal
from agentgauge.formats.spreadsheet import csv_pieces
from agentgauge.settings import from_environment
from agentgauge.wording import count, duration, number

app = typer.Typer()

_GRID_LINES = 8
_RADII = "Like 4, 1-24 or 1,2,8. By default all that fit, or with --policy 1,2,4,8."


@app.command()
def sweep(
    mode: Annotated[
        list[str] | None,
        typer.Option(
            help="stigmergy, direct, imitation, isolated, oracle or random. By default the first three, "
            "or with --policy all."
        ),
    ] = None,
    policy: Annotated[
        str | None, typer.Option(metavar="MODULE:CLASS", help="Set your own agents beside those modes.")
    ] = None,
    observation: Annotated[str | None, typer.Option(help=f"How far agents see. {_RADII}")] = None,
    communication: Annotated[str | None, typer.Option(help=f"How far agents talk. {_RADII}")] = None,
    side: Annotated[str, typer.Option(help="The side of the grid, or several: 30,50.")] = "50",
    agents: Annotated[str, typer.Option(help="The size of the group, or several: 10,20.")] = "20",
    iterations: Annotated[int, typer.Option(help="The length of an episode.")] = 200,
    repeats: Annotated[
        int | None, typer.Option(help="Episodes for each cell: 1000, or with --target-se at most 100000.")
    ] = None,
    target_se: Annotated[
        float | None, typer.Option(help="Stop when no standard error is above this.")
    ] = None,
    seed: Annotated[int, typer.Option(help="The same seed gives the same numbers.")] = 0,
    relay: Annotated[
        bool | None, typer.Option(help="Pass news along chains of links. By default, only in imitation.")
    ] = None,
    leader: Annotated[
        str, typer.Option(help="Whom imitators follow: oracle, random or adversary.")
    ] = "oracle",
    threads: Annotated[
        int | None, typer.Option(min=1, max=1024, help="By default, one for each core.")
    ] = None,
    scheduler: Annotated[str | None, typer.Option(help="Play on the Dask cluster at this address.")] = None,
    keep: Annotated[
        Path | None, typer.Option("--checkpoint", help="Keep the results in this file, and go on from it.")
    ] = None,
    entropy: Annotated[
        Entropy, typer.Option(help="Bits as a share of the grid's, or log₂ of the cells.")
    ] = "share",
    analysis: Annotated[
        str | None, typer.Option(help=f"The table to print, and for --csv: {', '.join(tables.NAMES)}.")
    ] = None,
    target_score: Annotated[
        float | None, typer.Option(help="Find the cheapest radii that reach this.")
    ] = None,
    observation_cost: Annotated[float, typer.Option(help="What seeing further costs.")] = 1.0,
    communication_cost: Annotated[float, typer.Option(help="What talking further costs.")] = 1.0,
    cost_per: Annotated[CostUnit, typer.Option(help="What those costs are for.")] = "radius",
    csv: Annotated[
        Path | None, typer.Option(help="Write the cells, or the --analysis, to this file.")
    ] = None,
    report: Annotated[Path | None, typer.Option(help="Write a self-contained HTML report.")] = None,
    project: Annotated[
        str | None, typer.Option(help="Add the results to this project. It is made if need be.")
    ] = None,
    name: Annotated[str, typer.Option(help="The sweep's name in the project.", show_default=False)] = "",
    variant: Annotated[
        str | None, typer.Option(help="Make the policy's one cell this variant's anytime.score.")
    ] = None,
    url: Annotated[
        str | None, typer.Option(help="The project's server. Else AGENTGAUGE_URL, else the local database.")
    ] = None,
    token: Annotated[str | None, typer.Option(help="The server's token. Else AGENTGAUGE_TOKEN.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print every analysis as JSON.")] = False,
) -> None:
    """Find out whether agents gain more from seeing further or from talking further.

    With no options this is the paper's whole experiment. Ctrl-C stops it and keeps what is finished.
    """
    settings = from_environment()
    sizes = side, agents, observation, communication, iterations
    # What a policy prints must not spoil the results.
    with redirect_stdout(sys.stderr):
        label, code = (None, None) if policy is None else load_policy(policy)
    modes = mode or (get_args(Mode) if code else TALKING_MODES)
    plan = make_plan(Wish(modes, *sizes, repeats, target_se, seed, relay, leader, label), settings.limits)
    costs = observation_cost, communication_cost, cost_per
    budget = None if target_score is None else Budget(target_score, *costs)
    tables.check_name(analysis or "cells", budget)
    for path in filter(None, (keep, csv, report)):
        _check_destination(path)
    progress = (keep and checkpoint.load(keep, plan)) or _fresh(plan, bool(project or code))
    destination = None
    if project is not None:
        from agentgauge.cli.sweep_projects import Destination

        destination = Destination(project, name, variant, url, token)
        destination.check(progress)
    elif name or variant or url or token:
        raise BadInput("--name, --variant, --url and --token need a --project to send the results to.")
    scheduler = scheduler or (None if threads else settings.scheduler)
    with redirect_stdout(sys.stderr):
        failure = _play(progress, threads or settings.threads or cores(), scheduler, keep, code)

    surfaces, warnings = surfaces_of(plan, progress.result, entropy), _shortfalls(progress)
    print_warnings(warnings)
    if as_json:
        state = {"plan": plan, "repeats": progress.result.repeats, "finished": progress.finished}
        print_json({**tables.document(surfaces, budget), **state, "warnings": warnings})
    else:
        _print_result(surfaces, analysis, budget)
    if csv:
        chosen = tables.table(analysis or "cells", surfaces, budget)
        _write(csv, "".join(csv_pieces(chosen.columns, chosen.rows)))
    if report:
        from agentgauge.web.sweep_report import html_report

        _write(report, html_report(name or label or "Anytime test", surfaces, budget))
    if destination:
        typer.echo(destination.send(progress), err=True)
    if failure:
        raise failure


def _fresh(plan: Plan, may_be_sent: bool) -> Progress:
    keeps_episodes = may_be_sent and plan.rows * plan.repeats <= upload.MOST_EPISODES
    return Progress(plan, episodes=np.zeros((plan.rows, 0), dtype=np.int32) if keeps_episodes else None)


def _play(
    progress: Progress, threads: int, scheduler: str | None, keep: Path | None, policy: type[Policy] | None
) -> Refusal | None:
    """Returns what cut the sweep short, if there are results to show all the same."""
    plan, console = progress.plan, notices()
    if not progress.finished and scheduler is None and policy is None:
        seconds = cost.seconds(plan, threads, progress.tally.repeats)
        if seconds > 5:
            console.print(
                f"{'Up to ' if plan.target_se else ''}{agent_steps(plan, plan.repeats):,} agent-steps: "
                f"about {duration(round(seconds))} on {count(threads, 'thread')}. Ctrl-C keeps what is finished.",
                soft_wrap=True,
            )
    bar = rich.progress.Progress(console=console, transient=True, disable=not console.is_terminal)
    try:
        with _interruption() as stop, open_engine(threads, scheduler, policy) as engine, bar:
            task, saved = bar.add_task(plan.policy or "Loading the kernel", total=1), progress.tally
            for _ in run(progress, engine, stop):
                bar.update(
                    task, completed=progress.share, description=count(progress.tally.repeats, "repeat")
                )
                if keep and progress.tally is not saved:
                    checkpoint.save(keep, progress)
                    saved = progress.tally
    except Refusal as refusal:
        if not progress.result.repeats:
            raise
        return refusal
    return None


@contextmanager
def _interruption() -> Iterator[threading.Event]:
    """An event that Ctrl-C sets."""
    stop = threading.Event()
    earlier = signal.signal(signal.SIGINT, lambda *_: stop.set())
    try:
        yield stop
    finally:
        signal.signal(signal.SIGINT, earlier)


def _shortfalls(progress: Progress) -> list[str]:
    plan, result = progress.plan, progress.result
    if not result.known.all():
        return [f"Stopped early: only {result.known.sum():,} of {count(plan.rows, 'cell')} have a score."]
    if not progress.finished:
        return [f"Stopped early: every cell has {result.repeats:,} of {count(plan.repeats, 'repeat')}."]
    worst = float(result.scores(plan)[1].max())
    if plan.target_se is not None and not worst <= plan.target_se:
        return [
            f"After {count(result.repeats, 'repeat')} a standard error is still {number(worst)}. Allow more."
        ]
    return []


def _print_result(surfaces: Sequence[Surface], analysis: str | None, budget: Budget | None) -> None:
    console, headline = results(), answers.headline(surfaces)
    console.print(headline, style="bold")
    if analysis is None:
        for surface in surfaces:
            if surface.panel.plan.policy and surface.panel.mode != "policy":
                continue
            if surface.complete and (finding := answers.finding(surface)) != headline:
                console.print(f"\n{finding}")
            if surface.score.size > 1:
                console.print(_grid(surface))
    if name := analysis or (budget and "cheapest") or (surfaces[0].panel.plan.policy and "comparison"):
        chosen = tables.table(name, surfaces, budget)
        listed = rich.table.Table(*chosen.columns, box=None)
        for row in chosen.rows:
            listed.add_row(
                *(number(each, 4) if isinstance(each, float | None) else str(each) for each in row)
            )
        # Wide enough that no column is cut; a terminal wraps what is left over.
        console.width = 250
        if analysis is None:
            console.print()
        nothing = "No cell is sure to reach the target score." if name == "cheapest" else "It has no rows."
        console.print(listed if chosen.rows else nothing)


def _grid(surface: Surface) -> rich.table.Table:
    """Evenly spaced rows and columns of the heatmap, as many as fit a terminal."""
    panel = surface.panel
    rows, columns = (
        np.unique(np.linspace(0, n - 1, _GRID_LINES).round().astype(int)) for n in surface.score.shape
    )
    grid = rich.table.Table("see \\ talk", box=None)
    for column in columns:
        grid.add_column(str(panel.communication[column]), justify="right")
    for row in rows:
        scores = ("–" if np.isnan(score) else f"{score:z.3f}" for score in surface.score[row, columns])
        grid.add_row(str(panel.observation[row]), *scores)
    return grid


def _check_destination(path: Path) -> None:
    """Before the sweep, so that its time is not spent in vain."""
    if path.is_dir() or not path.parent.is_dir():
        cause = "it is a folder" if path.is_dir() else f"there is no folder {path.parent}"
        raise BadInput(f"{path} cannot be written: {cause}.")


def _write(path: Path, text: str) -> None:
    try:
        path.write_text(text, encoding="utf-8", newline="")
    except OSError as error:
        raise BadInput(f"{path} cannot be written: {error.strerror}.") from None
