"""Reads the tree's file and the gate's options, and reports the gate's result, for `evaluate` and `gate`."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import typer
from rich.console import Console
from rich.text import Text

from agentgauge.cli.options import option_group
from agentgauge.errors import BadInput, writing
from agentgauge.records.limits import Limits
from agentgauge.scoring.gates.gate import Gate
from agentgauge.scoring.gates.options import GateOptions
from agentgauge.scoring.gates.reports import explanation, junit, markdown, title_of
from agentgauge.scoring.trees.files import load_tree
from agentgauge.scoring.trees.tree import Tree
from agentgauge.wording import count, listing


@dataclass(frozen=True, slots=True)
class Gating:
    """The gate that was asked for, and where its result goes."""

    options: GateOptions
    markdown_file: Path | None
    junit_file: Path | None
    as_json: bool

    def write_reports(self, gate: Gate) -> None:
        for path, report in ((self.markdown_file, markdown), (self.junit_file, junit)):
            if path is not None:
                with writing(path):
                    path.parent.mkdir(parents=True, exist_ok=True)
                    path.write_text(report(gate), encoding="utf-8", errors="replace")


def _option(help_text: str, metavar: str | None = None, *names: str) -> Any:
    return typer.Option(*names, help=help_text, metavar=metavar, rich_help_panel="Gate")


def _gating(
    node: Annotated[
        str | None, typer.Option(help="Score only the sub-tree under this node.", metavar="NAME")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
    baseline: Annotated[
        str | None, _option('Fail if worse than this variant, the "previous" or the "last-good".', "NAME")
    ] = None,
    candidate: Annotated[str | None, _option("The variant to gate. Else the newest.", "NAME")] = None,
    fail_under: Annotated[float | None, _option("Fail if the score is under this.", "SCORE")] = None,
    allow_failed_runs: Annotated[
        bool, _option("Pass despite diverged, crashed or blank runs.", None, "--allow-failed-runs")
    ] = False,
    markdown_file: Annotated[
        Path | None, _option("Write a summary for a pull request.", "FILE", "--markdown")
    ] = None,
    junit_file: Annotated[Path | None, _option("Write JUnit XML.", "FILE", "--junit")] = None,
) -> Gating:
    options = GateOptions(baseline, candidate, fail_under, node, allow_failed_runs)
    return Gating(options, markdown_file, junit_file, as_json)


with_gating = option_group(_gating, "gating")


def read_tree(path: Path, limits: Limits) -> Tree:
    try:
        with path.open("rb") as file:
            content = file.read(limits.body_bytes + 1)
    except OSError as error:
        raise BadInput(f"{path}: the tree cannot be read: {error.strerror}.") from None
    return load_tree(content, str(path), limits)


def show_gate(console: Console, gate: Gate) -> None:
    colour = {"passed": "green", "failed": "red", "cannot_tell": "yellow"}[gate.outcome]
    console.print(Text.assemble((f"{title_of(gate)}. ", f"bold {colour}"), gate.headline), soft_wrap=True)
    doubts = [check for check in gate.checks if check.needs]
    # Where the gate cannot tell, its headline gives the first doubt.
    untold = doubts[1:] if gate.outcome == "cannot_tell" else doubts
    for check in gate.checks:
        if check.outcome == "failed":
            console.print(Text.assemble(("  ✗ ", "red"), explanation(check)), soft_wrap=True)
        elif check in untold:
            console.print(Text.assemble(("  ? ", "yellow"), explanation(check)), soft_wrap=True)
    outcomes = [check.outcome for check in gate.checks]
    tally = (f"{outcomes.count(o):,} {o}" for o in ("passed", "failed", "skipped") if o in outcomes)
    console.print(f"{count(len(outcomes), 'check')}: {listing(tally)}.", style="dim")
