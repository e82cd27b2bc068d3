"""Makes a sweep's plan from the options, plays it, and puts the results where they were asked for."""

import sys
from collections.abc import Sequence
from contextlib import redirect_stdout
from pathlib import Path
from typing import get_args

import typer

from agentgauge.anytime import upload
from agentgauge.anytime.analyses import tables
from agentgauge.anytime.analyses.surface import Surface, surfaces_of
from agentgauge.anytime.budget import BudgetChange
from agentgauge.anytime.checkpoint import Checkpoint
from agentgauge.anytime.engines import cores
from agentgauge.anytime.planning import SweepRequest, make_plan
from agentgauge.anytime.policies.loading import load_policy
from agentgauge.anytime.running import SweepProgress
from agentgauge.anytime.world import TALKING_MODES, Mode
from agentgauge.cli.output import print_json, print_warnings, say
from agentgauge.cli.sweep import options
from agentgauge.cli.sweep.playing import play
from agentgauge.cli.sweep.printing import print_result
from agentgauge.errors import BadInput, writing
from agentgauge.formats.spreadsheet import csv_pieces
from agentgauge.settings import from_environment

app = typer.Typer()


@app.command()
def sweep(
    agents: options.Agents = "20",
    mode: options.Modes = None,
    policy: options.OwnPolicy = None,
    relay: options.Relay = None,
    leader: options.Leader = "oracle",
    observation: options.SensorRanges = None,
    communication: options.RadioRanges = None,
    target_score: options.TargetScore = None,
    observation_cost: options.SensorCost = 1.0,
    communication_cost: options.RadioCost = 1.0,
    cost_per: options.CostPer = "radius",
    side: options.Side = "50",
    iterations: options.Iterations = 200,
    repeats: options.Repeats = None,
    target_se: options.TargetSe = None,
    seed: options.Seed = 0,
    threads: options.Threads = None,
    scheduler: options.Scheduler = None,
    checkpoint: options.CheckpointFile = None,
    analysis: options.Analysis = None,
    entropy: options.Bits = "share",
    csv: options.CsvFile = None,
    report: options.ReportFile = None,
    as_json: options.AsJson = False,
    project: options.Project = None,
    name: options.SweepName = "",
    variant: options.Variant = None,
    url: options.Url = None,
    token: options.Token = None,
) -> None:
    """Find the sensor and radio ranges that a group of agents needs, on the anytime test.

    With no options this is the paper's whole experiment. Ctrl-C stops it and keeps what is finished.
    """
    settings = from_environment()
    # What a policy prints must not spoil the results.
    with redirect_stdout(sys.stderr):
        own = None if policy is None else load_policy(policy)
    label, code, fingerprint = (own.name, own.policy, own.fingerprint) if own else (None, None, None)
    modes = mode or (get_args(Mode) if own else TALKING_MODES)
    sizes = side, agents, observation, communication, iterations
    budget = BudgetChange(target_score, observation_cost, communication_cost, cost_per).of()
    plan = make_plan(
        SweepRequest(modes, *sizes, repeats, target_se, seed, relay, leader, label, budget), settings.limits
    )
    tables.check_name(analysis or "cells", plan)
    for path in filter(None, (checkpoint, csv, report)):
        _check_destination(path)

    kept = Checkpoint(checkpoint, fingerprint) if checkpoint else None
    earlier, warnings = kept.load(plan) if kept else (None, [])
    progress = earlier or (upload.fresh_progress(plan) if project or own else SweepProgress(plan))
    destination = None
    if project is not None:
        from agentgauge.cli.sweep.projects import Destination

        destination = Destination(project, name, variant, url, token)
        destination.check(progress)
    elif name or variant or url or token:
        raise BadInput("--name, --variant, --url and --token need a --project to send the results to.")
    scheduler = scheduler or (None if threads else settings.scheduler)
    with redirect_stdout(sys.stderr):
        failure = play(progress, threads or settings.threads or cores(), scheduler, kept, code)

    surfaces, warnings = surfaces_of(plan, progress.result, entropy), warnings + progress.shortfalls()
    if plan.budget and plan.target_score is None:
        warnings.append("This answer does not weigh the costs. Add --target-score for the cheapest ranges.")
    print_warnings(warnings)
    if as_json:
        state = {"plan": plan, "repeats": progress.result.repeats, "finished": progress.finished}
        print_json({**tables.document(surfaces), **state, "warnings": warnings})
    else:
        print_result(surfaces, analysis)
    if csv:
        chosen = tables.table(analysis or "cells", surfaces)
        _write(csv, "".join(csv_pieces(chosen.columns, chosen.rows)))
    if report:
        _write_report(report, name or label or "Anytime test", surfaces)
    if destination:
        say(destination.send(progress), err=True)
    if failure:
        raise failure


def _write_report(path: Path, title: str, surfaces: Sequence[Surface]) -> None:
    from agentgauge.features.sweeps.views import html_report

    _write(path, html_report(title, surfaces))


def _check_destination(path: Path) -> None:
    """Refuse a path that cannot be written, before any time is spent on the sweep."""
    if path.is_dir() or not path.parent.is_dir():
        cause = "it is a folder" if path.is_dir() else f"there is no folder {path.parent}"
        raise BadInput(f"{path} cannot be written: {cause}.")


def _write(path: Path, text: str) -> None:
    with writing(path):
        path.write_text(text, encoding="utf-8", newline="")
