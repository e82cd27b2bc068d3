"""`agentgauge import`: files into the local database, or onto a server."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer
from rich.progress import Progress

from agentgauge import settings
from agentgauge.cli.options import with_read_options
from agentgauge.cli.output import PlainConsole, print_json, print_warnings, say
from agentgauge.cli.projects import OpenProject, Token, Url, open_project
from agentgauge.features.imports.history import Import
from agentgauge.features.imports.summary import outcome
from agentgauge.formats.base import ReadOptions
from agentgauge.formats.reading import read_files
from agentgauge.wording import count, quoted

app = typer.Typer()


@app.command("import")
@with_read_options
def import_command(
    files: Annotated[
        list[Path], typer.Argument(help="Files or folders.", metavar="FILE...", show_default=False)
    ],
    project: Annotated[str, typer.Option(help="The project's name. It is made if need be.", metavar="NAME")],
    options: ReadOptions,
    url: Url = None,
    token: Token = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the import as JSON.")] = False,
) -> None:
    """Add measurements, journals and matches to a project: all of them, or none."""
    # Most faults show at once, before a project is made or a byte is sent.
    read_files(files, options, settings.from_environment().limits)
    with open_project(project, url, token, create=True) as opened:
        done = import_files(opened, files, options)
    assert done.summary is not None
    print_warnings(done.summary.warnings)
    if as_json:
        print_json(done)
        return
    if repeats := sum(file.added_by is not None for file in done.summary.files):
        say(f"Passed over {count(repeats, 'file')} that {quoted(project)} already holds.")
    if done.summary.totals.runs or done.summary.matches:
        say(f"{outcome(done.summary)} {'to' if done.summary.all_new else 'into'} {quoted(project)}.")
    if matches := done.summary.matches:
        say(
            f"Matches: {matches.fates}."
            + (f" Unfinished: {matches.unfinished:,}." if matches.unfinished else "")
        )
    if done.summary.totals.runs:
        say(f"Design: {done.summary.design}.")
    if done.summary.counts:
        say(f"Runs: {done.summary.counts}.")


def import_files(project: OpenProject, paths: Sequence[Path], options: ReadOptions) -> Import:
    """Import the files behind a progress bar, and wait for the end."""
    console = PlainConsole(stderr=True)
    with Progress(console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task("Importing", total=1)

        def show(share: float) -> bool:
            bar.update(task, completed=share)
            return True

        return project.add_files(paths, options, show)
