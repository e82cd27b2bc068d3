"""What `evaluate` and `gate` share: the tree's file, the gate's options, and how its result is given."""

from pathlib import Path
from typing import Annotated, Any

import typer
from rich.console import Console
from rich.text import Text

from agentgauge.errors import BadInput
from agentgauge.records.limits import Limits
from agentgauge.scoring.gates.gate import Gate
from agentgauge.scoring.gates.reports import explanation, junit, markdown
from agentgauge.scoring.trees.files import load_tree
from agentgauge.scoring.trees.tree import Tree
from agentgauge.wording import count, listing


def _option(help_text: str, metavar: str | None = None, *names: str) -> Any:
    return typer.Option(*names, help=help_text, metavar=metavar, rich_help_panel="Gate")


Baseline = Annotated[str | None, _option('Fail if worse than this variant, or than the "previous".', "NAME")]
Candidate = Annotated[str | None, _option("The variant to gate. Else the newest.", "NAME")]
FailUnder = Annotated[float | None, _option("Fail if the score is under this.", "SCORE")]
AllowFailedRuns = Annotated[
    bool, _option("Pass despite diverged or crashed runs.", None, "--allow-failed-runs")
]
MarkdownFile = Annotated[Path | None, _option("Write a summary for a pull request.", "FILE", "--markdown")]
JunitFile = Annotated[Path | None, _option("Write JUnit XML.", "FILE", "--junit")]
NodeName = Annotated[
    str | None, typer.Option(help="Score only the sub-tree under this node.", metavar="NAME")
]


def read_tree(path: Path, limits: Limits) -> Tree:
    try:
        with path.open("rb") as file:
            content = file.read(limits.body_bytes + 1)
    except OSError as error:
        raise BadInput(f"{path}: the tree cannot be read: {error.strerror}.") from None
    return load_tree(content, str(path), limits)


def write_reports(gate: Gate, markdown_file: Path | None, junit_file: Path | None) -> None:
    for path, report in ((markdown_file, markdown), (junit_file, junit)):
        if path is not None:
            try:
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_text(report(gate), encoding="utf-8", errors="replace")
            except OSError as error:
                raise BadInput(f"{path} cannot be written: {error.strerror}.") from None


def show_gate(console: Console, gate: Gate) -> None:
    label = ("Gate passed. ", "bold green") if gate.passed else ("Gate failed. ", "bold red")
    console.print(Text.assemble(label, gate.headline), soft_wrap=True)
    for check in gate.checks:
        if check.outcome == "failed":
            console.print(Text.assemble(("  ✗ ", "red"), explanation(check)), soft_wrap=True)
    outcomes = [check.outcome for check in gate.checks]
    tally = (f"{outcomes.count(o):,} {o}" for o in ("passed", "failed", "skipped") if o in outcomes)
    console.print(f"{count(len(outcomes), 'check')}: {listing(tally)}.", style="dim")
