"""`agentgauge gate`: gate a project's newest build, after importing it if its files are given."""

from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import Annotated, Any

import typer

from agentgauge.cli.gating import Gating, read_tree, show_gate, with_gating
from agentgauge.cli.imports import import_files
from agentgauge.cli.options import with_read_options
from agentgauge.cli.output import PlainConsole, print_json, print_warnings
from agentgauge.cli.projects import Token, Url, open_project
from agentgauge.errors import BadInput
from agentgauge.features.runs.variants import VariantUpdate
from agentgauge.formats.base import ReadOptions
from agentgauge.formats.reading import Reading, read_files
from agentgauge.scoring.scores.scored import known_variant
from agentgauge.settings import from_environment
from agentgauge.wording import count, listing, quoted

app = typer.Typer()


def _build(help_text: str, metavar: str) -> Any:
    return typer.Option(help=help_text, metavar=metavar, rich_help_panel="About the imported build")


@app.command()
@with_read_options
@with_gating
def gate(
    project: Annotated[str, typer.Option(help="The project's name.", metavar="NAME")],
    options: ReadOptions,
    gating: Gating,
    files: Annotated[
        list[Path] | None, typer.Argument(metavar="[FILE]...", help="A build to import first.")
    ] = None,
    tree_file: Annotated[
        Path | None, typer.Option("--tree", help="Else the project's tree.", metavar="FILE")
    ] = None,
    url: Url = None,
    token: Token = None,
    commit: Annotated[str | None, _build("Its commit.", "HASH")] = None,
    note: Annotated[str | None, _build("What changed in it.", "TEXT")] = None,
    date: Annotated[
        str | None, _build("When it was made, in ISO 8601. Else the date in its name, or now.", "DATE")
    ] = None,
    accept: Annotated[
        bool,
        typer.Option(
            "--accept", help="The build's drop is meant: hold later builds to it.", rich_help_panel="Gate"
        ),
    ] = False,
) -> None:
    """Exit 1 unless a project's build is as good as its pinned baseline or, with none pinned, the last good build."""
    details = VariantUpdate(commit=commit, note=note, date=_date(date))
    if details != VariantUpdate() and not files:
        raise BadInput("--commit, --note and --date describe a build that is imported. Give its files.")
    limits, asked = from_environment().limits, gating.options
    tree = None if tree_file is None else read_tree(tree_file, limits)
    if tree and asked.node is not None:
        tree.find(asked.node)
    # The files are read before they are imported, so that those which make several builds by mistake store nothing.
    build = _candidate_in(read_files(files, options, limits), asked.candidate) if files else None
    notes = []
    with open_project(project, url, token, create=bool(files)) as opened:
        if files and build is not None:
            summary = import_files(opened, files, options).summary
            assert summary is not None
            build, notes = summary.renamed.get(build, build), summary.warnings
            asked = replace(asked, candidate=build)
            if details != VariantUpdate():
                opened.change_variant(build, details)
        result = opened.gate(asked, tree)
        if accept:
            opened.change_variant(result.candidate, VariantUpdate(accepted=True))
            result = opened.gate(replace(asked, candidate=result.candidate), tree)
    result = replace(result, warnings=(*notes, *result.warnings))
    gating.write_reports(result)
    print_warnings(result.warnings)
    if gating.as_json:
        print_json(result)
    else:
        show_gate(PlainConsole(), result)
    if not result.passed:
        raise typer.Exit(1)


def _date(text: str | None) -> datetime | None:
    try:
        return None if text is None else datetime.fromisoformat(text)
    except ValueError:
        raise BadInput(f"--date is {quoted(text)}. Write it like 2026-03-14 or 2026-03-14T02:00Z.") from None


def _candidate_in(reading: Reading, candidate: str | None) -> str:
    builds = list(dict.fromkeys(run.variant for run in reading))
    if candidate is None and len(builds) > 1:
        raise BadInput(
            f"These files hold {count(len(builds), 'variant')}: {listing(map(quoted, builds))}. To make them one "
            "build, add --variant NAME or --variant-from folder. To import them all, name the --candidate."
        )
    return builds[0] if candidate is None else known_variant(candidate, builds, "candidate")
