"""Prints results to standard output, and progress and warnings to standard error.

All that a command prints passes through here, so that no control character in a name reaches the terminal.
"""

from collections.abc import Iterable
from typing import TYPE_CHECKING

import typer

from agentgauge.wording import CONTROLS, visible

if TYPE_CHECKING:
    from rich.console import Console


def say(*fields: object, err: bool = False) -> None:
    """Print one line, with tabs between its fields."""
    typer.echo("\t".join(visible(str(field)) for field in fields), err=err)


def results() -> "Console":
    """Make a console for results."""
    from agentgauge.cli.console import PlainConsole

    return PlainConsole()


def notices() -> "Console":
    """Make a console for progress and warnings."""
    from agentgauge.cli.console import PlainConsole

    return PlainConsole(stderr=True)


def print_json(document: object) -> None:
    """Print strict JSON: a value that is not finite becomes null."""
    import msgspec

    text = CONTROLS.sub(lambda found: f"\\u{ord(found[0]):04x}", msgspec.json.encode(document).decode())
    typer.echo(msgspec.json.format(text))


def print_warnings(warnings: Iterable[str]) -> None:
    for warning in warnings:
        say(f"Warning: {warning}", err=True)
