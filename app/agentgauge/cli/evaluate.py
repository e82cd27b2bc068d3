"""`agentgauge evaluate`: a verdict, and a gate if one is asked for, straight from files."""

import atexit
import gc
import os
from dataclasses import fields, replace
from pathlib import Path
from typing import Annotated

import typer

from agentgauge.cli.evidence import evidence_of
from agentgauge.cli.gating import Gating, read_tree, show_gate, with_gating
from agentgauge.cli.options import with_read_options
from agentgauge.cli.output import PlainConsole, print_json, print_warnings
from agentgauge.cli.played import with_matches
from agentgauge.cli.verdict_tables import show_verdict
from agentgauge.errors import BadInput
from agentgauge.formats.base import ReadOptions
from agentgauge.formats.reading import read_files
from agentgauge.records.limits import Limits
from agentgauge.scoring.gates.gate import run_gate
from agentgauge.scoring.verdicts.verdict import judge

app = typer.Typer()


@app.command()
@with_read_options
@with_gating
def evaluate(
    tree_file: Annotated[Path, typer.Argument(metavar="TREE", help="A tree, as YAML or JSON.")],
    files: Annotated[
        list[Path], typer.Argument(metavar="FILE...", help="Results, journals, matches, or folders of them.")
    ],
    options: ReadOptions,
    gating: Gating,
    leaf: Annotated[
        list[str] | None, typer.Option(help="Score only this leaf. Repeatable.", metavar="NAME")
    ] = None,
) -> None:
    """Score the variants in some files with a tree. With a gate option, exit 1 unless the candidate passes."""
    gated, node = _is_gated(gating, leaf), gating.options.node
    limits = _limits()
    tree = read_tree(tree_file, limits)
    metrics = tree.under(node).metrics
    reading = read_files(files, options, limits)
    evidence, known = evidence_of(reading, metrics)
    evidence, offered, opponents = with_matches(evidence, reading, metrics)
    known |= offered
    verdict = judge(tree, evidence, node=node, leaves=leaf, known_metrics=known)
    gate = None
    if gated:
        unnamed = opponents.fixed - {gating.options.baseline, gating.options.candidate}
        builds = tuple(name for name in evidence.variants if name not in unnamed)
        gate = run_gate(tree, replace(evidence, variants=builds), gating.options, known)
        if gating.options.candidate is None:
            opponents.check_candidate(gate.candidate)
        gate = replace(gate, warnings=(*reading.warnings, *gate.warnings))
        gating.write_reports(gate)
    warnings = list(dict.fromkeys((*reading.warnings, *verdict.warnings, *(gate.warnings if gate else ()))))
    print_warnings(warnings)
    if gating.as_json:
        document = {field.name: getattr(verdict, field.name) for field in fields(verdict)}
        print_json(document | {"warnings": warnings, "gate": gate})
    else:
        show_verdict(PlainConsole(), verdict, (gate.baseline, gate.candidate) if gate else ())
        if gate:
            show_gate(PlainConsole(), gate)
    if gate and not gate.passed:
        raise typer.Exit(1)
    # Nothing is left to close, and Python takes a tenth of a second to free what the system frees at once.
    atexit.register(gc.freeze)


def _limits() -> Limits:
    """The limits in force. Loading the settings takes longer than reading most files, so it waits for a reason."""
    if not any(name.upper().startswith("AGENTGAUGE_MAX_") for name in os.environ):
        return Limits()
    from agentgauge.settings import from_environment

    return from_environment().limits


def _is_gated(gating: Gating, leaves: list[str] | None) -> bool:
    options = gating.options
    gated = (options.baseline, options.candidate, options.fail_under) != (None, None, None)
    if not gated and (gating.markdown_file or gating.junit_file):
        raise BadInput(
            "--markdown and --junit report on a gate. Add --baseline, --candidate or --fail-under."
        )
    if gated and leaves:
        raise BadInput("A gate covers the whole tree or one --node, so it takes no --leaf.")
    return gated
