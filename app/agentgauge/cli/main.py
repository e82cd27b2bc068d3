"""The `agentgauge` command. Exits 0 on success, 1 when a gate fails and 2 on bad input or any other fault."""

import gc
import io
import sys
from importlib import import_module
from typing import Annotated

import typer

from agentgauge import __version__
from agentgauge.cli.output import say
from agentgauge.errors import Refusal

# Each module holds a Typer named `app`. Only the one that is asked for is imported, so that
# `evaluate` does not load the server, nor `serve` the compiler.
COMMANDS = {
    "serve": "agentgauge.cli.serve",
    "evaluate": "agentgauge.cli.evaluate",
    "import": "agentgauge.cli.imports",
    "gate": "agentgauge.cli.gate",
    "journal": "agentgauge.cli.journal",
    "rank": "agentgauge.cli.rank",
    "sweep": "agentgauge.cli.sweep.command",
    "send": "agentgauge.cli.send",
    "token": "agentgauge.cli.accounts",
    "user": "agentgauge.cli.accounts",
    "backup": "agentgauge.cli.storage",
    "restore": "agentgauge.cli.storage",
    "archive": "agentgauge.cli.storage",
    "purge": "agentgauge.cli.storage",
}


def _print_version(asked: bool) -> None:
    if asked:
        say(f"agentgauge {__version__}")
        raise typer.Exit


def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """Find out which version of your agents is better, why, and how sure you can be."""


def main(arguments: list[str] | None = None) -> None:
    """Run one command. Always ends by raising `SystemExit`."""
    arguments = sys.argv[1:] if arguments is None else arguments
    for stream in (sys.stdout, sys.stderr):
        # Any text is a valid name, and a pipe on Windows would otherwise be cp1252.
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    app = typer.Typer(
        callback=_root, no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False
    )
    asked = COMMANDS.get(arguments[0]) if arguments else None
    # Loading modules makes many objects and no garbage, so looking for it would only slow the start.
    gc.disable()
    for module in [asked] if asked else dict.fromkeys(COMMANDS.values()):
        app.add_typer(import_module(module).app)
    gc.enable()
    try:
        app(arguments, prog_name="agentgauge")
    except Refusal as refusal:
        say(f"Error: {refusal.message}", err=True)
        sys.exit(2)
    except Exception as error:
        # Python would exit with 1, which tells CI that the build is worse.
        sys.excepthook(type(error), error, error.__traceback__)
        sys.exit(2)
